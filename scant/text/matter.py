"""What a heading or a paragraph shows by its own words: running prose, or the matter around a story."""

import re
from collections.abc import Sequence

from scant.text.contents import Kind
from scant.text.lines import DASHES, QUOTES, is_strict_title, is_title, plain

_WHOSE = r"(?:(?:author|editor|translator|publisher)['’]?s?['’]? )"
_WHO = r"(?:authors?|editor|translator|illustrator|publisher)"
_LABELS = {
    "contents": r"(?:table of |list of )?contents",
    "introduction": rf"{_WHOSE}?introduct(?:ion|ory)(?: note| (?:to the|by) .*)?",
    "preface": rf"{_WHOSE}?(?:preface|foreword|prefatory note|advertisement)(?: (?:to|of|by) .*)?",
    "dedication": r"dedication|epistle dedicatory|dedicatory .*",
    "note": r"note|summary|synopsis|blurb",
    "aside": rf"{_WHOSE}(?:notes?|profile|bio(?:graphy)?)|(?:historical|biographical) note"
    rf"|(?:note|word|message|letter) (?:from the {_WHO}|to (?:the )?readers?|(?:on|about) the (?:text|type))"
    rf"|(?:about|meet) (?:the|this) (?:{_WHO}|book|series|edition)|acknowledge?ments?|disclaimer"
    r"|(?:content|trigger) warnings?|(?:advance )?praise for .*",
    "list": r"(?:list of )?(?:illustrations|plates)|dramatis person(?:ae|æ)|cast of characters|copyright"
    r"|title page|half title|epigraph|imprint|colophon|uncopyright|(?:also|(?:other |more )?books) by\b.*"
    r"|by the same author|also available(?: from .*)?",
    "transcriber": r"(?:original )?transcriber['’]?s?['’]? (?:notes?|list|comments?|changes)"
    r"(?: (?:for|of) .*)?|errata",
    "footnotes": r"(?:foot|end) ?notes?(?: [0-9]{1,3})?",
    "appendix": r"appendi(?:x|ces)(?: (?:[a-z]|[ivx]{1,4}|[0-9]{1,2}))?|notes|glossary|index|afterword"
    r"|bibliography|authorities|etymology|extracts|(?:discussion|book club) questions"
    r"|reading group guide|advertisements",
    "preview": r"(?:sneak peek|(?:special )?preview|excerpt(?= from))(?: (?:at|of|from) .*)?",
    "invitation": r"(?:read on|keep reading|turn the page) for (?:\S+ ){0,3}"
    r"(?:peek|preview|excerpt|extract|look|taste|chapter)\b.*",
}
_LABEL = re.compile(
    "(?:the |an? )?(?:{})".format("|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items()))
    + rf"(?:[.:]| ?[.:{DASHES}]+ ?(?P<subtitle>.+))?",
    re.IGNORECASE,
)
_STORY_TITLE = re.compile(  # "Notes" is a label, but "The Notes" names something in the story
    r"the (?:notes?|summary|advertisements?|appendix|index|authorities|extracts)\.?", re.IGNORECASE
)
_ONLY_BEFORE = ("introduction", "note")  # after the story, they are a part of it

_NAME = r"(?:[A-Z][\w.'’-]*|van|von|de[lr]?|d[aiu]|l[ae]|and|&)"
_BYLINE = re.compile(
    r"(?i:(?:(?:written|told|illustrated|edited|translated) )?by)"
    rf"(?::? {_NAME}(?:,? {_NAME}){{1,6}}| [A-Z]\w+|)"
    r"|(?i:author|title): .{1,80}"
)
_IMPRINT = re.compile(
    r"(?:^(?:\S+ ){0,2}|copyright,? )©|\bISBN\b[-:\d ]{6}"
    r"|^copyright,? (?:\(c\)|\d{4}|by\b)|(?:^|\. )all rights reserved"
    r"|library of congress cat|(?:^|\. )no part of this (?:book|publication)"
    r"|^(?:this|the following)(?: book| novel| story)? is a work of fiction",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"(?:first |originally )?(?:published|printed|manufactured)(?: in| by|,? \d{4})"
    r"|(?:first|second|third|\w+th) (?:\w+ )?(?:printing|edition|impression)\b"
    r"|(?:cover|jacket) (?:art|design|painting|illustration|image|by)"
    r"|(?:rating|fandoms?|pairings?|relationships?|characters|category|(?:archive )?warnings?"
    r"|(?:additional )?tags|language|stats|words|genre|status|published|updated|release date):",
    re.IGNORECASE,
)
_PRODUCTION = re.compile(
    r"\be-?text\b|\bthis e-?book\b|any resemblance to (?:actual|real)|^(?:summary|title):|\bpublic domain\b",
    re.IGNORECASE,
)
_DEDICATION = re.compile(
    r"(?:To|For|TO|FOR|Dedicated to|In (?:loving )?memory of)(?: (?:my|our|all|the|[A-Z])|$)"
)
_DEDICATES = re.compile(
    # A sentence of the story goes on after such a clause: "For Anna, who hated boats, it was a long day."
    r", (?:who|with|without|always)\b[^,]*(?:$|, (?:and|with|who)\b)|dedicat|^In\b|^(?:\S+ ){1,3}\S+\.$",
    re.IGNORECASE,
)
_FAREWELL = re.compile(
    r"thank(?:s| you)(?: so much)? for reading"
    r"|enjoyed this (?:book|story|novel)\?"
    r"|(?:if|i hope|did) you (?:have )?(?:enjoy|like)e?d? (?:reading|this (?:book|story|novel))",
    re.IGNORECASE,
)
_PRICE = re.compile(r"[$£] ?\d+\.\d\d|\b\d\d(?:c|¢| cents)\b|\b\d+s\. ?\d+d\.|\b(?:12|16|8)[mv]o\b")
_SENTENCE_END = re.compile(r"""[.!?…]["”'’)_*]*(?: |$)|[-—:]["”'’]?$""")
_ENTRY = re.compile(r"(?i:chap(?:ter|\.) |(?:[0-9]{1,3}|[ivxlc]{1,7})[.)] )|[-*+] |.*[\s.][0-9]{1,4}$")
_PAGE = re.compile(r"(?:\s{3}|\t|(?: ?\.){4})_?(?:[0-9]{1,4}|frontispiece)_?$", re.IGNORECASE)
_SPEECH = re.compile(r"""[,?!]["”'’] (?:[\w.]+ ){0,3}(?:said|asked|cried|replied|answered|whispered)\b""")


def kind_of(heading: str, *, after_story: bool = False) -> Kind:
    """Whether a heading opens front matter, a chapter or back matter.

    Args:
        heading: Its words, such as "Preface", "About the Author" or "The Lamp".
        after_story: Whether any of the story comes before it.
    """
    label = matter_label(plain(heading))
    if label is None or (after_story and label in _ONLY_BEFORE):
        return "chapter"
    return "back" if after_story else "front"


def matter_label(heading: str) -> str | None:
    """The sort of matter that a plain heading names. A sentence with the same first words names none."""
    match = _LABEL.fullmatch(heading)
    if not match or _STORY_TITLE.fullmatch(heading):
        return None
    label = next(name for name in _LABELS if match[name])
    words = heading.rstrip(".:")
    is_sentence = heading.endswith((".", "!", "?", ",")) and not words.isupper() and not words.istitle()
    if label == "note" and match["subtitle"]:
        return None
    if label == "invitation":
        return "preview"
    # Most labels may be followed by any words, which must then be those of a title.
    is_sentence |= len(match[label].split()) > 6 and label != "transcriber" and not is_title(words)
    is_sentence |= label == "appendix" and (match["subtitle"] or "")[:1].islower()
    is_bare = (
        len(words.split()) <= 2 and not match["subtitle"] and not words.lower().startswith(("the ", "a"))
    )
    return label if is_bare or not is_sentence else None


def is_prose(lines: Sequence[str]) -> bool:
    """Whether a paragraph runs on in sentences, unlike a title, a list or an imprint."""
    if 2 * sum(_ENTRY.match(line[:100]) is not None for line in lines[:20]) > min(len(lines), 20) > 1:
        return False
    if _PAGE.search(lines[-1][-30:]):  # a caption in the list of illustrations
        return False
    text = " ".join(lines)
    words = text[:600].split()
    small = sum(word[0].islower() for word in words[1:])
    ends = _SENTENCE_END.search(text) is not None
    if len(words) >= 25:
        return 2 * small >= len(words) or (ends and len(text) >= 50 * len(lines))
    return ends and (3 * small >= len(words) or (text.startswith(QUOTES) and not text.isupper()))


def is_verse(lines: Sequence[str]) -> bool:
    ended = sum(_SENTENCE_END.search(line[-3:]) is not None for line in lines)
    return 3 * ended <= 2 * len(lines) > 4 and all(len(line) < 60 and not line[0].islower() for line in lines)


def is_imprint(paragraph: str) -> bool:
    """Words that only a copyright page has."""
    return _IMPRINT.search(paragraph) is not None and not paragraph.startswith(QUOTES)


def is_byline(line: str) -> bool:
    return len(line) < 100 and _BYLINE.fullmatch(plain(line)) is not None


def is_credit(paragraph: str) -> bool:
    """A line on how the book or the file was made, or a fan fiction archive's tags."""
    if paragraph.startswith(QUOTES):
        return False
    is_brief = _CREDIT.match(paragraph) is not None and len(paragraph.split()) <= 15
    return is_brief or _PRODUCTION.search(paragraph) is not None


def is_dedication(paragraph: str) -> bool:
    if len(paragraph.split()) > 40 or not _DEDICATION.match(paragraph):
        return False
    return (
        paragraph.isupper() or not _SENTENCE_END.search(paragraph[-3:]) or bool(_DEDICATES.search(paragraph))
    )


def is_attribution(line: str) -> bool:
    """The name under an epigraph."""
    return line.startswith(tuple(DASHES)) and len(line) < 100 and is_strict_title(plain(line).rstrip("."))


def is_farewell(paragraph: str) -> bool:
    """An author's last word to the reader."""
    return _FAREWELL.match(paragraph) is not None


def has_price(paragraph: str) -> bool:
    return _PRICE.search(paragraph) is not None


def count_speeches(text: str) -> int:
    return len(_SPEECH.findall(text))


def is_dialogue(speeches: int, words: int) -> bool:
    """Whether people talk as often as they do in a story, and seldom in a preface."""
    return speeches >= max(3, words / 400)


def has_dialogue(text: str) -> bool:
    words = text.split()
    return is_dialogue(count_speeches(" ".join(words)), len(words))
