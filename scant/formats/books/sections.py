"""Choose the level of a book's outline at which its chapters stand.

The outline joins all the evidence. Under the entries of the table of contents come the headings that it
omits, and under those the headings that only our rules for plain text find.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from statistics import median

from scant.formats.books.draft import BookDivision, BookParagraph
from scant.formats.books.manuscript import Manuscript, heading_of, is_same_title
from scant.formats.books.pages import STYLED, UNLISTED
from scant.text.contents import Chapter
from scant.text.headings import Heading
from scant.text.lines import QUOTES
from scant.text.matter import kind_of

_GUESSED = 50  # the level of what our rules find
_LONGEST_CHAPTER = 15_000  # words, as a median: longer ones with numbered sections are parts
_FILE_LABEL = re.compile(
    r"(?:(?:section|part|page|text|split|file) ?\d*)?"
    r"|start|begin(?:ning)?|unknown|untitled|\S*(?:_|\.x?html?)\S*",
    re.IGNORECASE,
)


@dataclass(slots=True, eq=False)
class BookSection:
    start: int
    level: int
    label: str = ""
    kind: str = ""
    heading: Heading | None = None
    is_listed: bool = False
    body: int = 0
    """Where our rules would start its prose."""
    end: int = 0
    children: list["BookSection"] = field(default_factory=list)
    leads: bool = False
    """Whether it is only what stands above its first chapter."""
    is_whole: bool = False
    """Whether its heading is that of the whole book."""

    @property
    def rank(self) -> str:
        return self.heading.rank if self.heading else "title"

    @property
    def number(self) -> int:
        return self.heading.number if self.heading else 0

    @property
    def is_chapter(self) -> bool:
        """By its own word, or by the markup's."""
        return self.kind == "chapter" or self.rank == "chapter"

    @property
    def is_part(self) -> bool:
        return self.kind == "part" or (self.rank == "part" and not self.kind)


def marked_sections(
    book: Manuscript, divisions: Sequence[BookDivision], start: int, end: int
) -> list[BookSection]:
    """One for each place between these two where the markup starts anything."""
    found = {
        at: BookSection(at, UNLISTED + one.level)
        for at, one in enumerate(book.paragraphs[start:end], start)
        if one.sort == "heading" and one.level
    }
    outer = []  # a part may start at the very place of its first chapter
    for division in _telling(book, divisions):
        if start <= (at := division.start) < end:
            section = found.setdefault(at, BookSection(at, division.level))
            if section.level < division.level < UNLISTED:
                section.heading = heading_of(section.label)
                outer.append(section)
                section = found[at] = BookSection(at, division.level)
            section.level = min(section.level, division.level)
            section.label = division.label or section.label
            section.kind = max(section.kind, division.kind, key=("", "part", "chapter").index)
            section.is_listed |= division.is_listed
    for section in found.values():
        _name(book, section)
    sections = sorted([*outer, *found.values()], key=lambda one: one.start)
    _unnumber_strays(sections)
    sections = [one for one in sections if not _demote_sign(book, one)]
    _level_unlisted(book, sections)
    return _without_inner(book, _joined(book, sections), divisions)


def _unnumber_strays(sections: Sequence[BookSection]) -> None:
    """A heading such as "L. Frank Baum" opens no fiftieth chapter."""
    numbers = {one.number for one in sections} - {0}
    for section in sections:
        is_alone = numbers.isdisjoint((section.number - 1, section.number + 1))
        if section.heading and section.rank == "numeral" and section.heading.title and is_alone:
            section.heading = None


def _telling(book: Manuscript, divisions: Sequence[BookDivision]) -> Iterator[BookDivision]:
    """Leave out what a converter made up for arbitrary files, and what pointed at things that are gone."""
    filled = [one for one in divisions if one.start < len(book)]
    headed = {one.start for one in filled if _is_headed(book, one.start, one.label)}
    listed = [one.start for one in filled if one.is_listed]
    has_headings = len(list(islice(filter(_may_open_chapter, book.paragraphs), 2))) > 1
    lists_files = has_headings and 2 * sum(start in headed for start in listed) < len(listed)
    places = headed.union(listed)
    for division in filled:
        if not division.is_listed:
            is_weak = division.level >= UNLISTED and not (division.kind or division.label)
            if division.start in places or not (is_weak and (has_headings or listed)):
                yield from [division] * (division.end != division.start or not division.end)
        elif not _is_idle(division, division.start in headed, lists_files):
            yield division


def _is_idle(entry: BookDivision, is_headed: bool, lists_files: bool) -> bool:
    named = heading_of(entry.label)
    if entry.label.lower() == "cover" or (named and named.style == "contents"):
        return True
    if named and named.rank == "matter":
        return entry.end <= entry.start
    if _FILE_LABEL.fullmatch(entry.label):
        return not (is_headed and named and named.number)
    return not is_headed and lists_files and named is not None and named.number != 0 and not named.title


def _may_open_chapter(paragraph: BookParagraph) -> bool:
    is_heading = paragraph.sort == "heading" and kind_of(paragraph.text) == "chapter"
    return not paragraph.is_matter and (is_heading or _is_numbered(paragraph.text))


def _is_numbered(text: str) -> bool:
    is_short = len(text) < 60 and not text.startswith(QUOTES)
    return is_short and (named := heading_of(text)) is not None and named.number != 0


def _is_headed(book: Manuscript, place: int, label: str) -> bool:
    text = book.paragraphs[place].text
    return book.is_heading(place) or is_same_title(text, label) or _is_numbered(text)


def _name(book: Manuscript, section: BookSection) -> None:
    """Find its heading among paragraphs that are only styled as one, and what it says."""
    for at, paragraph in enumerate(book.paragraphs[section.start : section.start + 2]):
        is_title = is_same_title(paragraph.text, section.label) or (not at and _is_numbered(paragraph.text))
        if paragraph.sort == "text" and is_title:
            paragraph.sort = "heading"
        elif paragraph.sort != "heading":
            break
    printed = book.paragraphs[section.start].text if book.is_heading(section.start) else ""
    own, listed = heading_of(printed), heading_of(section.label)
    says_less = own and listed and own.rank == "numeral" and listed.rank in ("part", "chapter")
    if own and own.rank != "title" and not says_less:
        section.heading, section.label = own, printed
    else:
        section.heading = listed or own
        section.label = section.label if listed and listed.rank != "title" else printed or section.label


def _demote_sign(book: Manuscript, section: BookSection) -> bool:
    """What the sentence above leads up to is a sign in the story, though it is marked as a heading."""
    at = section.start
    is_led_up_to = (
        at > 0 and book.prose(at - 1, at) and book.paragraphs[at - 1].text.rstrip("-—").endswith(":")
    )
    if is_sign := bool(is_led_up_to and book.is_heading(at) and section.rank == "title" and not section.kind):
        book.paragraphs[at].sort = "text"
    return is_sign


def _level_unlisted(book: Manuscript, sections: Sequence[BookSection]) -> None:
    """A table of contents may omit a heading that is marked and numbered like those in it."""
    listed = [one for one in sections if one.is_listed]
    levels = {book.paragraphs[one.start].level: one.level for one in listed}
    alike = {(book.paragraphs[one.start].level, one.rank) for one in listed}
    for section in sections:
        if section.level >= UNLISTED:
            level = book.paragraphs[section.start].level
            is_alike = (level, section.rank) in alike or section.rank in ("episode", "matter", "chapter")
            if level and level in levels and is_alike:
                section.level = levels[level]


def _joined(book: Manuscript, sections: Sequence[BookSection]) -> list[BookSection]:
    """A number and the title below it are one heading, unless that is the first title of several."""
    kept = list(sections[:1])
    for above, section in pairwise(sections):
        is_below = section.start == above.start + 1 and book.is_heading(above.start)
        is_bare = above.heading is not None and above.number != 0 and not above.heading.title
        is_title = (
            not section.number and not section.kind and (section.level <= above.level or above.is_chapter)
        )
        if not (is_below and is_bare and is_title):
            kept.append(section)
    return kept


def _without_inner(
    book: Manuscript, sections: Sequence[BookSection], divisions: Sequence[BookDivision]
) -> list[BookSection]:
    """Nothing divides a declared chapter, unless a part or the whole book was declared as one."""
    declared = sorted(
        (one.start, -one.end) for one in divisions if one.kind == "chapter" and one.start < one.end
    )
    starts = [one.start for one in sections if one.is_chapter]
    is_inner = [False] * len(book)
    reach = 0
    for start, end in ((start, -end) for start, end in declared):
        holds = bisect_left(starts, end) - bisect_right(starts, start)
        is_most = 4 * book.words(start, end) > 3 * book.words(0, len(book))
        if start >= reach and holds < (1 if is_most else 2):
            is_inner[start + 1 : end], reach = [True] * (end - start - 1), end
    return [one for one in sections if not is_inner[one.start]]


def with_guessed(
    book: Manuscript, marked: Sequence[BookSection], guessed: Sequence[Chapter]
) -> list[BookSection]:
    """Add the chapters that our rules find where the markup has none."""
    starts = [one.start for one in marked]
    numbers = {one.number for one in marked if one.is_chapter}
    added = []
    for chapter in guessed:
        start, body = book.place(chapter.start), book.place(chapter.body)
        if known := marked[bisect_left(starts, start) : bisect_left(starts, max(body, start + 1))]:
            for section in known:
                section.body = body
        elif chapter.heading:
            named = [
                heading_of(one.text.partition("\n")[0])
                for one in book.paragraphs[start : max(body, start + 1)]
            ]
            heading = next((one for one in named if one and one.number and one.rank != "part"), named[0])
            added.append(BookSection(start, _GUESSED, chapter.heading, heading=heading, body=body))
    if len(added) < sum(one.level < UNLISTED + STYLED for one in marked):  # only fill gaps in the numbering
        added = [one for one in added if not one.is_chapter or (numbers and one.number not in numbers)]
    return sorted([*marked, *added], key=lambda one: one.start)


def chapter_level(book: Manuscript, sections: Sequence[BookSection], end: int) -> list[BookSection]:
    """The sections that are not divided further, in order, each after the headings of the parts above it."""
    top = BookSection(0, -1, end=end)
    above = [top]
    for section in _without_subheadings(sections):
        while above[-1].level >= section.level:
            above.pop().end = section.start
        above[-1].children.append(section)
        above.append(section)
    for section in above:
        section.end = end
    return list(_flattened(book, top.children, book.words(sections[0].start, end))) if sections else []


def _without_subheadings(sections: Sequence[BookSection]) -> list[BookSection]:
    """Some books mark "Chapter 3" and the headings inside it alike."""
    chapters = [one for one in sections if one.rank == "chapter"]
    if len(chapters) < 2:
        return list(sections)
    level = Counter(one.level for one in chapters).most_common(1)[0][0]
    between = [
        one
        for one in sections
        if one.level == level
        and not one.kind
        and chapters[0].start < one.start
        and one.rank in ("title", "numeral")
    ]
    inside = [one for one in between if one.start < chapters[-1].start]
    is_many = len(inside) >= len(chapters)
    dropped = {one for one in between if (is_many and not one.is_listed) or (one.number and inside)}
    return [one for one in sections if one not in dropped]


def _flattened(book: Manuscript, siblings: Sequence[BookSection], words: int) -> Iterator[BookSection]:
    told = [
        one for one in siblings if one.rank not in ("matter", "episode") and book.prose(one.start, one.end)
    ]
    are_parts = _are_parts(book, told)
    for section in siblings:
        children = [one for one in section.children if book.words(one.start, one.end)]
        is_most = 4 * book.words(section.start, section.end) > 3 * words
        if section.is_chapter:
            divides = any(one.is_chapter and one.start > section.start + 1 for one in children)
        elif section.rank == "matter":
            divides = 2 * book.words(section.start, section.end) > words or any(one.kind for one in children)
        else:
            is_sole = is_most and (len(children) > 1 >= len(told) or not _has_own_prose(book, section))
            is_bare = are_parts and not _has_own_prose(book, section)
            divides = section.is_part or is_sole or is_bare or _holds_chapters(section)
        if divides and children:
            section.leads, section.is_whole = True, is_most and not section.is_part
            section.end = section.children[0].start
            yield section
            yield from _flattened(book, section.children, words)
        else:
            yield section


def _holds_chapters(section: BookSection) -> bool:
    return any(one.is_chapter or one.is_part or _holds_chapters(one) for one in section.children)


def _has_own_prose(book: Manuscript, section: BookSection) -> bool:
    end = section.children[0].start if section.children else section.end
    return any(
        book.prose(at, at + 1) and not book.paragraphs[at].is_set_off for at in range(section.start, end)
    )


def _are_parts(book: Manuscript, told: Sequence[BookSection]) -> bool:
    """Whether these have only titles, and chapters below them. Numbers that start again mark sections."""
    bare = [one for one in told if len(one.children) > 1 and not _has_own_prose(book, one)]
    if 2 * len(bare) <= len(told):
        return False
    children = [child for one in bare for child in one.children]
    untitled = [
        one for one in children if not one.label or (one.heading and one.number and not one.heading.title)
    ]
    if 2 * len(untitled) < len(children) or any(one.children[0].number > 1 for one in bare):
        return True
    return median(book.words(one.start, one.end) for one in bare) > _LONGEST_CHAPTER
