"""The timeline that a notebook shows over a result's table."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from scant.document import Document
from scant.schema import VDL
from scant.util.messages import excerpt

SCENE_COLOURS, VDL_COLOUR, CAST_COLOUR = ("#56a5d8", "#0b5d99"), "#d55e00", "#009e73"
_LABELS, _WIDTH, _HEIGHT, _GAP = 150, 750, 14, 4  # pixels
_BINS = 250
_MOST_CHAPTER_NUMBERS = 25


class Mark(NamedTuple):
    start: float
    end: float
    colour: str
    tip: str = ""
    opacity: float = 1


def timeline(document: Document, lanes: Sequence[tuple[str, Iterable[Mark]]]) -> str:
    """A row of marks for each lane, from the story's first word to its last, under the chapters' numbers."""
    chapters = document.layout.contents.chapters
    if not chapters:
        return ""
    first, last = chapters[0].start, chapters[-1].end

    def x(offset: float) -> float:
        return _LABELS + _WIDTH * (min(max(offset, first), last) - first) / max(last - first, 1)

    shapes, top = [], 0
    if len(chapters) > 1:
        shapes, top, free = [_label("chapter", 0)], _HEIGHT + _GAP, 0.0
        for number, chapter in enumerate(chapters, 1):
            if (at := x(chapter.start)) >= free and at < _LABELS + _WIDTH - 20:
                shapes.append(f'<path d="M{at:.1f} 2v{_HEIGHT}" stroke="currentColor" opacity=".4"/>')
                shapes.append(f'<text x="{at + 2:.1f}" y="11">{number}</text>')
                free = at + _WIDTH / _MOST_CHAPTER_NUMBERS
    for name, marks in lanes:
        shapes.append(_label(name, top))
        for start, end, colour, tip, opacity in (Mark(first, last, "#888", opacity=0.15), *marks):
            shapes.append(
                f'<rect x="{x(start):.1f}" y="{top}" width="{max(x(end) - x(start), 0.5):.1f}" '
                f'height="{_HEIGHT}" fill="{colour}" opacity="{opacity:.2f}">'
                f"{f'<title>{escape(tip)}</title>' if tip else ''}</rect>"
            )
        top += _HEIGHT + _GAP
    return (
        f'<svg viewBox="0 0 {_LABELS + _WIDTH} {top}" style="width:100%;max-width:{_LABELS + _WIDTH}px" '
        f'role="img" aria-label="timeline" font-size="12" fill="currentColor">{"".join(shapes)}</svg>'
    )


def vdl_lane(document: Document) -> tuple[str, list[Mark]]:
    """The darker a stretch, the more of it is VDL."""
    size, covered = len(document.text) // _BINS + 1, [0] * _BINS
    for start, end in (piece for span in document.annotation.select(VDL) for piece in span.fragments):
        for at in range(start // size, (end - 1) // size + 1):
            covered[at] += min(end, (at + 1) * size) - max(start, at * size)
    most = max(covered)
    return "visual description", [
        Mark(at * size, (at + 1) * size, VDL_COLOUR, f"{count / size:.0%} VDL", count / most)
        for at, count in enumerate(covered)
        if count
    ]


def _label(name: str, top: int) -> str:
    return f'<text x="{_LABELS - 8}" y="{top + 11}" text-anchor="end">{escape(excerpt(name, 20))}</text>'
