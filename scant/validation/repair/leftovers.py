"""Tell the prose that brat leaves in a `.ann` from what a person wrote there.

A span that was moved over line breaks runs on into further lines, and deleting it removes only the first.
Each line that is left starts as a line of the text does.
"""

from bisect import bisect_left
from itertools import accumulate

_SURE = 3
"""Fewer words may start a line of the text by chance."""
_KEY, _MOST_TRIED = 200, 50


class Leftovers:
    def __init__(self, text: str) -> None:
        lines = [line for row in text.split("\n")[1:] if (line := " ".join(row.split()))]
        self._whole = set(lines)
        self._text = " ".join(lines)
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self._openings = sorted((self._text[start : start + _KEY], start) for start in starts)

    def include(self, row: str, after: str = "") -> bool:
        """Whether a row is evidently text of the document. `after` is the row before it, if that was."""
        words, before = row.split(), after.split()
        return (
            " ".join(words) in self._whole
            or (len(words) >= _SURE and self._opens_a_line(" ".join(words)))
            or (bool(before) and self._opens_a_line(" ".join(before + words)))
        )

    def _opens_a_line(self, words: str) -> bool:
        first = bisect_left(self._openings, (words[:_KEY],))
        return any(
            self._text.startswith(words, start) for _, start in self._openings[first : first + _MOST_TRIED]
        )
