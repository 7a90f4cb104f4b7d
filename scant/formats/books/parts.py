"""A book's front matter, chapters and back matter: by its markup, and by our rules where that is silent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from scant.formats.books.draft import BookDivision
from scant.formats.books.manuscript import Manuscript, heading_of, is_same_title
from scant.formats.books.sections import BookSection, chapter_level, marked_sections, with_guessed
from scant.text.book import Book
from scant.text.bounds import LIST_ENTRY, story_end, story_start
from scant.text.chapters import split_chapters
from scant.text.contents import Chapter, Contents
from scant.text.lines import QUOTES
from scant.text.matter import has_dialogue, is_byline, kind_of
from scant.text.paragraphs import split_paragraphs
from scant.text.series import PART_TITLE

# Lengths, in words.
_TITLE_PAGE = 30  # at most, of prose
_BLURB = 400  # at most: unmarked prose among the pages of matter
_STORY = 1000  # at least: an unnumbered story after the notes to a novel

_NEVER_STORY = ("list", "aside", "transcriber", "footnotes")  # labels that no chapter has as its title


def find_parts(book: Manuscript, divisions: Sequence[BookDivision], landmark: int) -> Contents:
    """`landmark` is where the book says that its story starts."""
    start, end = _unmarked(book, divisions, landmark)
    marked = marked_sections(book, divisions, start, end)
    declared = [book.words(one.start, one.end) for one in divisions if one.kind == "chapter" and one.end]
    is_declared = len(declared) > 1 and 4 * sum(declared) > 3 * book.words(start, end)
    guess = None if is_declared else _by_rules(book, start, end)
    sections = chapter_level(book, with_guessed(book, marked, guess.chapters) if guess else marked, end)
    start, end = _within_labels(book, sections, start, end)
    sections = [one for one in sections if start <= one.start < end]
    opening = _chapter_sections(book, sections)
    if set(opening).isdisjoint(marked):
        chapters, doubts = (guess := _by_rules(book, start, end, guess)).chapters, guess.doubts
    else:
        chapters = tuple(_chapters(book, sections, opening, start, end))
        doubts = tuple(_doubts(book, chapters))
    headings = frozenset(book.offsets[at] for at in range(len(book)) if book.is_heading(at))
    return Contents(tuple(_tiled(chapters, len(book.text))), doubts, headings)


def _unmarked(book: Manuscript, divisions: Sequence[BookDivision], landmark: int) -> tuple[int, int]:
    """What lies between the matter that the markup names."""
    paragraphs = book.paragraphs
    if not any(one.sort == "text" and not one.is_matter for one in paragraphs):
        for paragraph in paragraphs:  # it cannot all be matter
            paragraph.is_matter = False
    end = max(at + 1 for at, one in enumerate(paragraphs) if not one.is_matter)
    story = sum(book.prose(at, at + 1) for at in range(end) if not paragraphs[at].is_matter)
    declared = {one.start for one in divisions if one.kind or _opens_story(one.label)}
    start = prose = 0
    for at, paragraph in enumerate(paragraphs[:end]):
        if at == landmark and not has_dialogue(book.between(start, at)):
            start, prose = at, 0
        if paragraph.is_matter:
            start, prose = at + 1, 0
        else:
            prose += book.prose(at, at + 1)
            if at in declared or prose > min(_BLURB, story / 4) or _opens_story(paragraph.text):
                break
    return start, end


def _opens_story(words: str) -> bool:
    return (named := heading_of(words)) is not None and named.rank in ("chapter", "episode")


def _by_rules(book: Manuscript, start: int, end: int, earlier: Contents | None = None) -> Contents:
    offset = book.offsets[start]
    if earlier and (earlier.parts[0].start, earlier.parts[-1].end) == (offset, book.offsets[end]):
        return earlier
    found = split_chapters(book.between(start, end))
    moved = (
        replace(p, start=p.start + offset, body=p.body + offset, end=p.end + offset) for p in found.parts
    )
    return replace(found, parts=tuple(moved))


def _is_labelled(book: Manuscript, section: BookSection) -> bool:
    """Whether its heading names matter, and nothing speaks against that."""
    if section.heading is None or section.rank != "matter" or section.heading.style == "contents":
        return False
    if section.heading.style in _NEVER_STORY:
        return True
    is_vague = section.heading.style in ("introduction", "note", "appendix")
    return not section.kind and not (is_vague and has_dialogue(book.between(section.start, section.end)))


def _within_labels(
    book: Manuscript, sections: Sequence[BookSection], start: int, end: int
) -> tuple[int, int]:
    """Narrow the story to what lies between a labelled preface and a labelled afterword, or their like."""
    labelled = {one for one in sections if _is_labelled(book, one)}
    told = [one for one in sections if one not in labelled and _has_text(book, one)]
    if not told:
        return start, end
    words = book.words(start, end)
    for label, after in pairwise(sections):  # the first chapter of another book may follow
        is_preview = label in labelled and label.heading is not None and label.heading.style == "preview"
        is_sequel = label in labelled and after.rank == "chapter" and after.number == 1
        if (
            (is_preview or is_sequel)
            and book.words(start, label.start) > 0.7 * words
            and told[0].start < label.start
        ):
            told = [one for one in told if one.start < label.start]
            break
    sure = [one for one in told if _is_sure(one) or book.prose(one.start, one.end) > min(_BLURB, words / 10)]
    first = (sure or told)[0]
    is_numbered = 2 * sum(map(_is_sure, told)) > len(told) - told.index(first)
    last = [
        one for one in told if not is_numbered or _is_sure(one) or book.prose(one.start, one.end) > _STORY
    ][-1]
    if last is not told[-1]:  # advertisements have headings too
        closing = next((at for at in range(told[-1].start, last.start, -1) if _says_the_end(book, at)), end)
        end = end if has_dialogue(book.between(closing, end)) else closing
    for section in sections:
        if section not in labelled:
            continue
        if section.start < min(first.start, last.start):
            start = section.end
        elif section.start > last.start and kind_of(section.label, after_story=True) == "back":
            end = min(end, section.start)
        elif section.heading and section.heading.style in _NEVER_STORY:
            for paragraph in book.paragraphs[section.start : section.end]:
                paragraph.is_matter = True
    return start, end


def _says_the_end(book: Manuscript, place: int) -> bool:
    return (named := heading_of(book.paragraphs[place].text)) is not None and named.rank == "end"


def _is_sure(section: BookSection) -> bool:
    return section.is_chapter or section.number != 0 or section.rank == "episode"


def _has_text(book: Manuscript, section: BookSection) -> bool:
    if book.paragraphs[section.start].is_matter or not (words := book.words(section.start, section.end)):
        return False
    prose = book.prose(section.start, section.end)
    if section.rank == "end":
        return prose > LIST_ENTRY  # a chapter may have that title
    if section.heading and section.heading.style == "contents":
        return False
    if (section.leads or section.is_part) and not section.is_chapter:
        is_first_chapter = section.body > section.start + 1 or not section.leads
        return prose > PART_TITLE or (is_first_chapter and _has_plain_prose(book, section.start, section.end))
    return _is_sure(section) or prose > 0 or words > LIST_ENTRY


def _has_plain_prose(book: Manuscript, start: int, end: int) -> bool:
    return any(book.prose(at, at + 1) and not book.paragraphs[at].is_set_off for at in range(start, end))


def _chapter_sections(book: Manuscript, sections: Sequence[BookSection]) -> list[BookSection]:
    """Those that open a chapter. What may be a title page is left to our rules."""
    told = [one for one in sections if _has_text(book, one)]
    if all(_is_labelled(book, one) for one in told):
        return []
    least = min(_TITLE_PAGE, median(book.prose(one.start, one.end) for one in told) / 4)
    for at, section in enumerate(told):
        is_name = is_byline(section.label) or any(is_same_title(section.label, name) for name in book.names)
        is_title_page = is_name or section.is_whole or (len(told) == 1 and not section.label)
        if _is_sure(section) or not (is_title_page or book.prose(section.start, section.end) < least):
            return told[at:]
    return []


def _chapters(
    book: Manuscript, sections: Sequence[BookSection], opening: Sequence[BookSection], start: int, end: int
) -> Iterator[Chapter]:
    index = {section: at for at, section in enumerate(sections)}
    firsts = []
    for above, section in pairwise([None, *opening]):
        assert section is not None
        firsts.append(
            _first_heading(
                book, sections[index[above] + 1 if above else 0 : index[section]], section, not above
            )
        )
    if (before := _story_before(book, start, firsts[0], end)) < firsts[0]:
        yield _chapter(book, before, BookSection(before, 0), firsts[0])
    for first, section, stop in zip(firsts, opening, [*firsts[1:], end], strict=True):
        chapter = _chapter(book, first, section, _before_matter(book, section.start, stop))
        yield _without_closing(book, chapter, section) if section is opening[-1] else chapter


def _first_heading(
    book: Manuscript, above: Sequence[BookSection], section: BookSection, is_first: bool
) -> int:
    """A chapter starts at the headings of the parts that open with it."""
    first = section.start
    for other in reversed(above):
        is_part = other.is_part or (other.leads and not other.is_whole)
        is_bare = (
            not is_first and not book.words(other.start, other.end) and other.rank not in ("end", "matter")
        )
        if other.end != first or book.paragraphs[other.start].is_matter or not (is_part or is_bare):
            break
        first = other.start
    return first


def _chapter(book: Manuscript, first: int, section: BookSection, end: int) -> Chapter:
    body = section.start
    while body < end and book.is_heading(body):
        named = heading_of(book.paragraphs[body].text)
        if (
            body > section.start
            and named
            and named.rank == "numeral"
            and not named.title
            and not section.is_part
        ):
            break  # the number of its first section
        body += 1
    if body == section.start + 1 and section.number == 0:
        section.body = 0  # only a number has its title on another line
    body = max(body, min(section.body, end - 1))
    titles = [
        one.text
        for at, one in enumerate(book.paragraphs[first:body], first)
        if one.sort == "heading" or at >= section.start
    ]
    heading = " ".join(" ".join(titles + [section.label] * (body == section.start)).split())
    if _has_plain_prose(book, first, section.start):  # a part opens with some of the story
        body = next(at for at in range(first, section.start) if not book.is_heading(at))
    return Chapter(book.offsets[first], book.offsets[body], book.offsets[end], heading, "chapter")


def _story_before(book: Manuscript, start: int, first: int, end: int) -> int:
    """Where any story ahead of the first chapter starts, with its title."""
    if not _has_plain_prose(book, start, first) and book.prose(start, first) <= PART_TITLE:  # an epigraph
        return first
    lines = _lines(book.between(start, end))
    found = story_start(lines, lines.line_from(book.offsets[first] - book.offsets[start]))
    place = book.place(book.offsets[start] + lines.offset(found.line))
    prose = next((at for at in range(place, first) if book.prose(at, at + 1)), first)
    return prose - 1 if start < prose < first and book.is_heading(prose - 1) else prose


def _before_matter(book: Manuscript, start: int, end: int) -> int:
    """A chapter ends at marked matter, unless the story goes on after that."""
    stop, prose = end, 0
    for at in range(end - 1, start, -1):
        if book.paragraphs[at].is_matter:
            stop, prose = at, 0
        else:
            prose += book.prose(at, at + 1)
            if prose > min(_BLURB, book.prose(start, at) / 4) or book.paragraphs[at].text.startswith(QUOTES):
                break
    return stop


def _without_closing(book: Manuscript, chapter: Chapter, section: BookSection) -> Chapter:
    """ "THE END", and whatever unmarked matter follows the last chapter."""
    lines = _lines(book.text[chapter.body : chapter.end])
    end = chapter.body + lines.offset(story_end(lines, 0))
    is_declared = (
        section.kind == "chapter" and book.prose(book.place(end), book.place(chapter.end)) > _TITLE_PAGE
    )
    return chapter if is_declared else replace(chapter, end=end)


def _lines(text: str) -> Book:
    return Book(text, list(split_paragraphs(text)))


def _doubts(book: Manuscript, chapters: Sequence[Chapter]) -> Iterator[str]:
    sides = {"front": (0, book.place(chapters[0].start)), "back": (book.place(chapters[-1].end), len(book))}
    for name, (start, end) in sides.items():
        if has_dialogue(" ".join(one.text for one in book.paragraphs[start:end] if not one.is_matter)):
            words = book.words(start, end)
            yield f"The {name} matter runs to {words:,} words and may hold some of the story."


def _tiled(chapters: Sequence[Chapter], length: int) -> Iterator[Chapter]:
    position = 0
    for chapter in chapters:
        if position < chapter.start:
            yield Chapter(position, position, chapter.start, "", "back" if position else "front")
        yield chapter
        position = chapter.end
    if position < length:
        yield Chapter(position, position, length, "", "back" if position else "front")
