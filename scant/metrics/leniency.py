"""How far apart two boundaries may lie and still count as one."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from scant.errors import UsageError
from scant.util.messages import counted


@dataclass(frozen=True, slots=True)
class Window:
    """A number of sentences, or a percentage of the median SDS length."""

    size: int
    relative: bool = False

    @classmethod
    def parse(cls, window: int | str) -> "Window":
        found = re.fullmatch(r"([0-9]{1,9})(%?)", str(window).strip())
        if not found:
            raise UsageError(
                f"a window is a number of sentences or a percentage, as in 3 or 30%; got {window!r}"
            )
        return cls(int(found[1]), bool(found[2]))

    def __str__(self) -> str:
        return f"{self.size}{'%' * self.relative}"

    def in_words(self) -> str:
        if not self.size:
            return "exact"
        return f"within {f'{self} of an SDS' if self.relative else counted(self.size, 'sentence')}"

    def reach(self, median_length: float | None, strict: bool = False) -> int:
        """The largest distance that matches. `strict` keeps it below the window, as Table 5.5 does."""
        size = self.size * (median_length or 0) / 100 if self.relative else self.size
        return max(0, math.ceil(size) - 1) if strict else math.floor(size)


def parse_windows(windows: int | str | Iterable[int | str]) -> list[Window]:
    if isinstance(windows, str) or not isinstance(windows, Iterable):
        windows = [windows]
    parsed = [Window.parse(window) for window in windows]
    if not parsed:
        raise UsageError("name at least one window")
    return list(dict.fromkeys(parsed))


def median_length(sides: Sequence[Sequence[int]], pooled: bool = True) -> float | None:
    """The median of all annotators' SDS lengths, or else the mean of each one's median."""
    if not any(sides):
        return None
    if pooled:
        return float(median(length for side in sides for length in side))
    return fmean(median(side) for side in sides if side)
