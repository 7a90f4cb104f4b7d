"""Split a book into front matter, chapters and back matter."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scant.text.book import Book, TextBlock
from scant.text.bounds import LIST_ENTRY, story_end, story_start
from scant.text.contents import Chapter, Contents
from scant.text.doubts import find_doubts
from scant.text.headings import Heading, first_prose_line
from scant.text.lines import QUOTES, is_title
from scant.text.matter import has_dialogue
from scant.text.offsets import BOM, Range
from scant.text.paragraphs import past_blanks, split_paragraphs
from scant.text.series import PART_TITLE, Choice

__all__ = ["Chapter", "Contents", "split_chapters"]

_MOST_TITLES = 3  # paragraphs in the heading of an opening; more are a title page
_LONGEST_TITLE = 80  # characters

Opened = tuple[int, int]
"""The line at which a chapter starts, and the line of its first prose."""


def split_chapters(text: str, paragraphs: Sequence[Range] | None = None) -> Contents:
    """Divide `text` into front matter, chapters and back matter."""
    book = Book(text, list(split_paragraphs(text)) if paragraphs is None else paragraphs)
    choice = Choice(book)
    opened = list(_headed(choice))
    opening = _opening(choice, opened[0][0] if opened else None)
    parts = tuple(_parts(book, opening + opened))
    return Contents(parts, tuple(find_doubts(choice, parts)))


def _headed(choice: Choice) -> Iterator[Opened]:
    book, headings = choice.book, choice.headings
    # Where few chapters have a title below the heading, what looks like one is an opening line.
    titled = sum(book.prose_line.get(h.line, 0) > h.line + 1 for h in headings)
    has_titles, floor = 3 * titled > len(headings), 0
    for heading, limit in zip(headings, [*(h.line for h in headings[1:]), len(book.lines)], strict=False):
        start = _first_line(choice, heading, floor)
        floor = heading.line + 1
        if has_titles or heading.title or heading.rank == "episode":
            floor = min(first_prose_line(heading, book.lines, has_titles and bool(heading.number)), limit)
        # With no other chapter to compare, a sentence is no title.
        is_opening = len(headings) == 1 and book.has_prose(heading.line + 1, floor)
        yield start, heading.line + 1 if is_opening else floor


def _first_line(choice: Choice, heading: Heading, floor: int) -> int:
    """Where a chapter starts: at the headings of the parts that open with it, if any."""
    book, first = choice.book, heading
    for line in range(heading.line - 1, floor - 1, -1):
        if first.position - book.position(line) > PART_TITLE:
            break
        above = book.at_line.get(line)
        if above is None:
            continue
        is_bare = above.rank == "numeral" and not above.title and line + 1 == first.line
        is_higher = floor > 0 and 0 < above.level < first.level and line + 1 == first.line
        is_part = (above.rank == "part" or is_bare) and above.style != first.style
        is_work = floor > 0 and line + 1 == first.line and above.rank == "title" and above in choice.listed
        if is_part or is_higher or is_work or line in choice.work_lines:
            first = above
        elif above.rank == "matter" or (above.number and book.prose_line.get(line - 1, 0) <= line):
            break
    return first.line


def _opening(choice: Choice, first_chapter: int | None) -> list[Opened]:
    """The story before the first heading, if there is any."""
    book = choice.book
    end = len(book.lines) if first_chapter is None else first_chapter
    start = story_start(book, first_chapter).line
    if start == end and len(choice.series) > 1 and choice.headings[0].number > 1:
        # The first chapter must be somewhere, even if that is under "Introduction".
        labels = [heading.line for heading in book.having("matter") if heading.line < end]
        start = labels[-1] if labels and book.has_prose(labels[-1], end, 2 * LIST_ENTRY) else end
    elif choice.is_collection and not has_dialogue(book.between(start, end)):
        return []  # the contents name every story, and not this
    lines = []
    for block in book.blocks(start, end):
        lines.append(block.line)
        if not _is_title(block):
            return [(lines[-_MOST_TITLES - 1 :][0], block.line)]
    return [(start, start)] if lines else []


def _is_title(block: TextBlock) -> bool:
    heading, text = block.heading, block.text
    if heading and (heading.level or heading.rank not in ("title", "numeral") or not heading.title):
        return True
    is_spoken = "\u2014" in (block.lines[0][0], block.lines[-1][-1]) or text.endswith(("!", "?"))
    is_sentence = is_spoken or block.is_prose
    is_short = len(text) <= _LONGEST_TITLE and not text.startswith(QUOTES) and not block.is_note
    return is_short and not is_sentence and (heading is not None or not text or is_title(text))


def _parts(book: Book, opened: Sequence[Opened]) -> Iterator[Chapter]:
    text = book.text
    back = story_end(book, opened[-1][1]) if opened else len(book.lines)
    chapters = []
    for (first, body), stop in zip(opened, [*(first for first, _ in opened[1:]), back], strict=False):
        words = [word for word in book.between(first, body).replace(BOM, "").split() if word.strip("#")]
        start, end = book.offset(first), book.offset(stop)
        chapters.append(Chapter(start, book.offset(body), end, " ".join(words), "chapter"))
    start, end = book.offset(opened[0][0] if opened else back), book.offset(back)
    if chapters and not past_blanks(text[:start]):
        chapters[0] = replace(chapters[0], start=0, body=chapters[0].body if chapters[0].heading else 0)
    elif start:
        yield Chapter(0, 0, start, "", "front")
    yield from chapters
    if end < len(text):
        yield Chapter(end, end, len(text), "", "back")
