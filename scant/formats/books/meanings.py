"""What publishers mean by an element's `epub:type`, `role`, `class` or `id`."""

import re
from functools import lru_cache
from typing import Literal

from scant.formats.books.tree import Node

Meaning = Literal[
    "",
    "chapter",  # declared as one
    "section",  # named as one, which a preface may be too
    "part",
    "matter",
    "likely-matter",
    "epigraph",
    "title",
    "subtitle",
    "break",
    "stanza",
    "line",
    "verse",
    "initial",
    "note",
    "mark",  # of a note or a page
    "page",  # a page's number, or the page itself
    "figure",
    "navigation",
    "unwanted",
]

_TYPES: dict[Meaning, str] = {
    "note": "footnotes? endnotes? rearnotes? note annotation marginalia sidebar pullquote",
    "mark": "noteref annoref backlink pagebreak",
    "navigation": "toc landmarks page-?list lo[itav] navigation",
    "unwanted": "banner contentinfo complementary search pageheader pagefooter",
    "chapter": "chapter prologue epilogue",
    "part": "part volume division",
    "epigraph": "epigraph",
    "matter": "frontmatter backmatter cover (?:half)?title-?page copyright-page imprint dedication foreword"
    " preface acknowledge?ments colophon afterword appendix glossary bibliography index errata contributors"
    " other-credits credits seriespage dramatis-personae",
    "subtitle": "subtitle",
    "verse": "verse poem song hymn",
}
# Hyphens, underscores and a number at the end are taken out of a class or an id before it is looked up.
_NAMES: dict[Meaning, str] = {
    "unwanted": "pgboilerplate pgheader pgfooter wsnoexport wsheader headertemplate licensecontainer noprint"
    " mweditsection mwjumplink catlinks printfooter (?:image|img|fig|figure|photo)?caption sronly"
    " screenreadertext landmark tocheading endnotelink msocomtxt",
    "mark": "(?:xebookmaker|ws)?page(?:num|no|number|nr) folion(?:um|o) linenum fn(?:anchor|ref) noteref"
    " (?:id|mso|sd)?(?:foot|end)note(?:ref|reference|anchor|anc|link|marker) msocomanchor reference",
    "page": "page pb",
    "note": "(?:id|mso|sd)?(?:foot|end)notes?(?:text)? ftn sidenote marginnote references reflist tnote"
    " transnote authors?notes?",
    "navigation": "toc tableofcontents msotoc nav navbar navigation breadcrumbs?",
    "figure": "fig(?:center|left|right|ure) illus(?:tration)?",
    "break": r"(?!no|before)\w*(?:scene|section|space|text|thought|ornamental)(?:break|change|divider)\w*"
    " tb transition dinkus asterism fleuron ornament orn separator divider",
    "initial": r"\w*dropcap\w* dropinitial initial(?:cap)? firstletter lettrine",
    "subtitle": "(?:chap(?:ter)?)?subtitle chaptersubhead(?:ing)?",
    "title": "(?:ch|chap|chapter|part|story)(?:title|head|heading|header|num|number|no|name) cn ct heading",
    "section": "chapter",
    "likely-matter": "cover(?:page)? (?:half)?titlepage halftitle copyright(?:page)? dedication imprint"
    r" colophon acknowledge?ments? about(?:the)?(?:author|publisher) alsoby\w* adcard praise newsletter"
    " teaser frontmatter backmatter preface afterword titleblockheader",
    "stanza": "stanza lg linegroup",
    "line": "line verseline",
    "verse": "poem poetry verse blockquote? extract letter epigraph",
}


def _pattern(vocabulary: dict[Meaning, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"({words.replace(' ', '|')})" for words in vocabulary.values()))


_TYPE, _NAME = _pattern(_TYPES), _pattern(_NAMES)
_NO_PART_OF_NAME = re.compile(r"[-_]|\d+$")


def meaning_of(node: Node) -> Meaning:
    if not node.attributes:
        return ""
    return (
        type_meaning(f"{node.get('epub:type')} {node.get('role')}")
        or name_meaning(node.get("class"))
        or (_id_meaning(node.get("id")) if node.tag in ("div", "section", "header", "footer") else "")
    )


@lru_cache(maxsize=1024)
def type_meaning(types: str) -> Meaning:
    words = (word.rpartition(":")[2].removeprefix("doc-") for word in types.lower().split())
    found = [match.lastindex for word in words if (match := _TYPE.fullmatch(word)) and match.lastindex]
    return list(_TYPES)[min(found) - 1] if found else ""


@lru_cache(maxsize=1024)
def name_meaning(names: str) -> Meaning:
    words = (_NO_PART_OF_NAME.sub("", word[:60]) for word in names.lower().split())
    found = [match.lastindex for word in words if (match := _NAME.fullmatch(word)) and match.lastindex]
    return list(_NAMES)[min(found) - 1] if found else ""


def _id_meaning(name: str) -> Meaning:
    """An id is often made from a chapter's title, such as "The Ornament", and so says less than a class."""
    meaning = name_meaning(name)
    return meaning if meaning in ("unwanted", "note", "navigation", "likely-matter", "section") else ""
