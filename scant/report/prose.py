"""A text as paragraphs to be set in type: with italics, a direction, and everybody's VDL."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from textwrap import shorten
from typing import NamedTuple

from scant.document import Document
from scant.schema import IVDL, VDL_LAYER, VISUAL_TYPES
from scant.text.layout import Layout
from scant.text.paragraphs import trim

_LONGEST_NAME = 60
_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_DIRECTION_MARKS = re.compile("[\u200f\u202a-\u202e\u2066-\u2069]")
# One of the two underscores may stand inside a word, as in `_un_likely`. With both inside, it is a name.
_ITALICS = re.compile(r"(?<!\w)_(?!\s)[^_]+(?<!\s)_(?!_)|(?<!_)_(?!\s)[^_]+(?<!\s)_(?!\w)")
_HALF_OF_A_PAIR = re.compile(r"(?<!\w)_(?=[^\s_])|(?<=[^\s_])_(?!\w)")


class Run(NamedTuple):
    """Words that the same annotators marked as visual, or that nobody did."""

    pieces: Sequence[tuple[str, bool]]
    """Each with whether it is in italics."""
    votes: int
    label: str
    """Who marked it, unless all did, and whether as IVDL."""


class Paragraph(NamedTuple):
    start: int
    end: int
    runs: Sequence[Run]
    continued: bool
    """Whether it began in the passage before."""
    role: str
    direction: str


def direction(words: str) -> str:
    """That of most letters. A browser would go by the first, and turn an English scene round for one name."""
    if not _RIGHT_TO_LEFT.search(words):
        return "ltr"
    letters = "".join(filter(str.isalpha, words))
    return "rtl" if 2 * len(_RIGHT_TO_LEFT.findall(letters)) > len(letters) else "ltr"


def reorders(words: str) -> bool:
    """Whether they may change the order in which their neighbours are shown."""
    return not words.isascii() and bool(_RIGHT_TO_LEFT.search(words) or _DIRECTION_MARKS.search(words))


def excerpt(words: str, width: int) -> str:
    """A few words for a label: on one line, and without the underscores that stand for italics."""
    words = _HALF_OF_A_PAIR.sub("", _ITALICS.sub(lambda found: found[0][1:-1], words[: 10 * width]))
    short = shorten(words, width, placeholder="…", break_on_hyphens=False)
    if short == "…":  # a script without spaces
        return words[:width] + "…"
    return re.sub(r"[ ·,;:.]+…$", "…", short)


def distinct_names(names: Iterable[str]) -> list[str]:
    """As labels, and each once: neither "the Lion" nor a signature in capitals is another name."""
    found: dict[str, str] = {}
    for name in names:
        label = excerpt(name, _LONGEST_NAME)
        found.setdefault(label.casefold().removeprefix("the "), label)
    return list(found.values())


class TypesetText:
    """A text's paragraphs, for any range of it."""

    def __init__(self, layout: Layout, documents: Mapping[str, Document]) -> None:
        self._layout, text = layout, layout.text
        self.visual_annotators = [name for name, one in documents.items() if VDL_LAYER in one.layers]
        self._directions = [direction(text[start:end]) for start, end in layout.paragraphs]
        self._underscores = [
            at
            for start, end in layout.paragraphs
            if text.find("_", start, end) >= 0
            for found in _ITALICS.finditer(text, start, end)
            for at in (found.start(), found.end() - 1)
        ]
        steps: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter, {0: Counter()})
        for name, document in documents.items():
            for span in document.annotation.select(*VISUAL_TYPES):
                for start, end in span.pieces(text):
                    steps[start][name, span.type] += 1
                    steps[end][name, span.type] -= 1
        self._edges = sorted(steps)
        self._marks_after_edge = []
        depths: Counter[tuple[str, str]] = Counter()
        for edge in self._edges:
            depths += steps[edge]  # which drops whatever has closed
            self._marks_after_edge.append(self._votes(sorted(depths)))

    def between(self, start: int, end: int) -> Iterator[Paragraph]:
        paragraphs = self._layout.paragraphs
        for number in range(bisect_right(paragraphs, start, key=itemgetter(1)), len(paragraphs)):
            opens, closes = paragraphs[number]
            if opens >= end:
                break
            part = trim(self._layout.text, max(opens, start), min(closes, end))
            yield Paragraph(
                *part, self._runs(*part), opens < start, self._role(*part), self._directions[number]
            )

    def _votes(self, marks: Sequence[tuple[str, str]]) -> tuple[int, str]:
        names, kinds = {name for name, _ in marks}, {kind for _, kind in marks}
        if len(names) == len(self.visual_annotators) and (len(kinds) == 1 or len(names) == 1):
            return len(names), IVDL if IVDL in kinds else ""
        return len(names), ", ".join(f"{name}: {IVDL}" if kind == IVDL else name for name, kind in marks)

    def _role(self, start: int, end: int) -> str:
        sentences = self._layout.sentences
        first = bisect_right(sentences, start, key=itemgetter(1))
        roles = set(self._layout.roles[first : bisect_left(sentences, end, key=itemgetter(0))])
        return roles.pop() if len(roles) == 1 else "prose"

    def _runs(self, start: int, end: int) -> list[Run]:
        first, last = bisect_right(self._edges, start), bisect_left(self._edges, end)
        runs = (
            Run(self._pieces(left, right), *self._marks_after_edge[number])
            for number, (left, right) in enumerate(
                pairwise([start, *self._edges[first:last], end]), first - 1
            )
        )
        return [run for run in runs if run.pieces]

    def _pieces(self, start: int, end: int) -> list[tuple[str, bool]]:
        first, last = bisect_left(self._underscores, start), bisect_left(self._underscores, end)
        gaps = enumerate(pairwise([start - 1, *self._underscores[first:last], end]), first)
        return [(words, bool(n % 2)) for n, (a, b) in gaps if (words := self._layout.text[a + 1 : b])]
