"""Tell the user where a split may be wrong, and above all where it may have lost story."""

from collections.abc import Iterator, Sequence
from statistics import median

from scant.text.book import Book
from scant.text.bounds import story_start
from scant.text.contents import Chapter
from scant.text.gutenberg import holds_story
from scant.text.headings import Heading
from scant.text.listing import listed_count
from scant.text.matter import has_dialogue
from scant.text.series import DATE, Choice

_LONG_TEXT = 20_000  # words
_LONG_MATTER = 1000  # words
_OUTSIZED = 8  # times the median chapter
_MOST_BREAKS = 3


def find_doubts(choice: Choice, parts: Sequence[Chapter]) -> Iterator[str]:
    book = choice.book
    chapters = [part for part in parts if part.kind == "chapter"]
    yield from frame_doubts(book.text, book.start, book.end)
    if not chapters:
        return
    yield from _matter_doubts(choice, chapters)
    if len(chapters) > 1:
        yield from _number_doubts(choice, chapters)
        yield from _size_doubts(book, chapters)
    elif book.words > _LONG_TEXT and not chapters[0].heading and not _is_dated(book):
        yield f"No chapter headings were found in {book.words:,} words, so the text is one chapter."


def frame_doubts(text: str, start: int, end: int) -> Iterator[str]:
    """For a text of which only `start` to `end` is kept, as `body_range` gives them."""
    for name, first, last in (("header", 0, start), ("footer", end, len(text))):
        if holds_story(text, first, last):
            yield f"Project Gutenberg's {name} holds running prose, which was left out and may be story."


def _matter_doubts(choice: Choice, chapters: Sequence[Chapter]) -> Iterator[str]:
    book = choice.book
    # A preview of another book is story, but not this one's.
    previews = (book.offset(one.line) for one in book.having("matter") if one.style == "preview")
    end = min((offset for offset in previews if offset >= chapters[-1].end), default=book.end)
    front, back = book.text[book.start : chapters[0].start], book.text[chapters[-1].end : end]
    is_first = bool(choice.headings) and chapters[0].body > book.offset(choice.headings[0].line)
    unlabelled = story_start(book, choice.headings[0].line).words if is_first else 0
    for name, matter in (("front", front), ("back", back)):
        words = len(matter.split())
        if name == "front" and unlabelled > 100:
            yield f"{unlabelled:,} words before the first chapter were left out, as the contents omit them."
        elif words > max(_LONG_MATTER, book.words / 4) or has_dialogue(matter):
            yield f"The {name} matter runs to {words:,} words and may hold some of the story."


def _number_doubts(choice: Choice, chapters: Sequence[Chapter]) -> Iterator[str]:
    book, series = choice.book, choice.series
    if not series:
        return
    openings = sum(chapter.body <= book.offset(series[0].line) for chapter in chapters)
    if openings and series[0].number > openings + 1:
        yield f"The first chapter found is {_quoted(book, series[0])}; earlier ones may have been missed."
    # One misprint between two right numbers loses nothing.
    misprints = {
        b for a, b, c in zip(series, series[1:], series[2:], strict=False) if c.number == a.number + 2
    }
    breaks = [(a, b) for a, b in choice.breaks(series) if a not in misprints and b not in misprints]
    for a, b in breaks[:_MOST_BREAKS]:
        yield f"The numbering goes from {_quoted(book, a)} to {_quoted(book, b)}."
    if len(breaks) > _MOST_BREAKS:
        yield f"The numbering breaks {len(breaks)} times in all."
    listed = listed_count(book, choice.entries, book.line_from(chapters[0].start))
    if listed and not len(series) <= listed <= len(chapters):
        yield f"The contents list {listed} chapters, but {len(chapters)} were found."


def _size_doubts(book: Book, chapters: Sequence[Chapter]) -> Iterator[str]:
    sizes = [len(book.text[chapter.body : chapter.end].split()) for chapter in chapters]
    limit = max(_OUTSIZED * median(sizes), _LONG_TEXT / 2)
    for number, (chapter, size) in enumerate(zip(chapters, sizes, strict=True), 1):
        if size > limit:
            name = f'"{chapter.heading}"' if chapter.heading else f"Chapter {number}"
            yield f"{name} is {size:,} words long, far more than the rest; it may hide a heading."


def _is_dated(book: Book) -> bool:
    """Whether it is a diary or a run of letters, which needs no chapters."""
    dates = sum(line.opens and DATE.match(line.text[:40]) is not None for line in book.lines)
    return dates > book.words / 5000


def _quoted(book: Book, heading: Heading) -> str:
    return '"{}"'.format(" ".join(book.lines[heading.line].text.split()))
