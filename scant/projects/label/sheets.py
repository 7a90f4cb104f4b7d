"""A sheet is a stretch of a text with a number before each sentence, short enough to be read at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby, pairwise
from math import ceil
from operator import itemgetter

from scant.document import Document
from scant.package import bundled
from scant.text.layout import Layout

GUIDELINES = {"scenes": "sceneml.md", "vdl": "vdl.md"}
"""By the task that a labeller is given."""


@dataclass(frozen=True)
class Sheet:
    name: str
    layout: Layout
    numbers: range
    """Its sentences, numbered as everywhere else."""

    def __str__(self) -> str:
        """One paragraph a line."""
        lines = [f"# {self.name} (sentences {self.numbers[0]} to {self.numbers[-1]})"]
        for _, numbers in groupby(self.numbers, lambda number: _paragraph_of(self.layout, number)):
            lines.append(" ".join(f"[{number}] {self.sentence(number)}" for number in numbers))
        return "\n".join([*lines, ""])

    def sentence(self, number: int) -> str:
        return " ".join(self.layout.text[slice(*self.layout.sentences[number])].split())


def sheets_of(document: Document, size: int) -> list[Sheet]:
    """One for a text of up to `size` sentences. A longer one gets one for each chapter, or part of one."""
    layout = document.layout
    if len(layout.body) <= size:
        return [Sheet(document.id, layout, layout.body)] if layout.body else []
    parts = [part for chapter in _chapters(layout) for part in _parts(layout, chapter, size)]
    width = len(str(len(parts)))
    return [Sheet(f"{document.id}.{number:0{width}}", layout, part) for number, part in enumerate(parts, 1)]


def instructions(task: str) -> str:
    """All that a labeller needs to know: the form of the answers, and the guidelines."""
    pages = [files(__package__) / "instructions.md", files(__package__) / f"answers-{task}.md"]
    return "\n".join(page.read_text("utf-8") for page in (*pages, bundled("guidelines") / GUIDELINES[task]))


def _paragraph_of(layout: Layout, sentence: int) -> int:
    return bisect_right(layout.paragraphs, layout.sentences[sentence][0], key=itemgetter(0))


def _chapters(layout: Layout) -> Iterator[range]:
    for chapter in layout.contents.chapters:
        first, after = (
            bisect_left(layout.sentences, at, key=itemgetter(0)) for at in (chapter.start, chapter.end)
        )
        if first < after:
            yield range(first, after)


def _parts(layout: Layout, chapter: range, size: int) -> Sequence[range]:
    """Of about equal length, and cut at a paragraph where one starts nearby."""
    count = ceil(len(chapter) / size)
    slack = (size - ceil(len(chapter) / count)) // 2
    edges = [chapter.start]
    for even in (chapter.start + len(chapter) * part // count for part in range(1, count)):
        near = sorted(range(even - slack, even + slack + 1), key=lambda number: abs(number - even))
        opening = (at for at in near if _paragraph_of(layout, at) != _paragraph_of(layout, at - 1))
        edges.append(next((at for at in opening if edges[-1] < at < chapter.stop), even))
    return [range(first, after) for first, after in pairwise([*edges, chapter.stop]) if first < after]
