"""The numbers that a book prints over its chapters, which need not be their positions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scant.text.contents import Chapter
from scant.text.headings import LAST, NUMBERED_RANKS, Heading, parse
from scant.text.lines import plain, read_lines

BETWEEN_LINES = " · "


class NumberedChapter(NamedTuple):
    words: str
    """Those of its heading, from the number on."""
    number: int | None
    """In a book that prints no number at all, its position."""
    heading: Heading | None
    """The line with the printed number."""
    volume: str
    """Such as `Book 2`."""
    needs_volume: bool
    """Whether the number alone is unclear, since the numbers start again."""


def numbered(text: str, chapters: Sequence[Chapter]) -> Iterator[NumberedChapter]:
    read = [_read_heading(text, chapter) for chapter in chapters]
    numbers = [own.number for _, own, _ in read if own]
    volume, number, restarts = "", 0, numbers.count(1) > 1
    for position, (words, own, opened) in enumerate(read, 1):
        volume = opened or volume
        if own:
            number = number + 1 if own.number == LAST else own.number
            yield NumberedChapter(words, number, own, volume, restarts and bool(volume))
        else:
            yield NumberedChapter(words, None if numbers else position, None, volume, False)


def _read_heading(text: str, chapter: Chapter) -> tuple[str, Heading | None, str]:
    """Its words from the chapter's number on, the line with that number, and any volume that opens here."""
    lines = read_lines(text, chapter.start, chapter.body)
    found = [heading for index in range(len(lines)) if (heading := parse(lines, index))]
    volumes = [f"{one.style.title()} {one.number}" for one in found if one.rank == "part" and one.number > 0]
    ranked = (one for rank in NUMBERED_RANKS for one in found if one.rank == rank)
    words = chapter.heading
    if own := next(ranked, None):
        words = plain(lines[own.line].text)
        for at, line in enumerate(lines[own.line + 1 :]):
            is_new = (
                line.opens
                or not (at or own.title)
                or lines[own.line + at].text.isupper() > line.text.isupper()
            )
            words = (words.rstrip(".") + BETWEEN_LINES if is_new else words + " ") + plain(line.text)
    return words, own, volumes[-1] if volumes else ""
