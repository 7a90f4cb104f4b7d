"""Say on standard error how far a long job has got: as a bar on a terminal, and now and then in a log."""

import shutil
import sys
from collections.abc import Generator, Iterable, Sequence
from itertools import accumulate
from time import monotonic
from typing import TypeVar

SECONDS_BEFORE_A_BAR = 2.0
SECONDS_BETWEEN_LINES = 60.0
_SECONDS_BETWEEN_BARS = 0.2

Result = TypeVar("Result")


def tracked(results: Iterable[Result], sizes: Sequence[int], doing: str) -> Generator[Result, None, None]:
    """Pass the results on. The time left follows the sizes, since one book may be a hundred times another."""
    terminal = sys.stderr is not None and sys.stderr.isatty()
    started, total, drawn = monotonic(), sum(sizes), ""
    due = SECONDS_BEFORE_A_BAR if terminal else SECONDS_BETWEEN_LINES
    try:
        for count, (result, done) in enumerate(zip(results, accumulate(sizes), strict=True), 1):
            yield result
            if (elapsed := monotonic() - started) < due or count == len(sizes):
                continue
            line = _meter(f"{doing}: {count:,} of {len(sizes):,}", done, total, elapsed, terminal)
            # The cursor goes back, so that a warning is written over the bar and not after it.
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)
            drawn = line * terminal
            due = elapsed + (_SECONDS_BETWEEN_BARS if terminal else SECONDS_BETWEEN_LINES)
    finally:
        if drawn:
            print(" " * len(drawn), end="\r", file=sys.stderr, flush=True)


def _meter(label: str, done: int, total: int, elapsed: float, with_bar: bool) -> str:
    from tqdm import tqdm

    layout = "{desc} " + "|{bar}| " * with_bar + "{percentage:.0f}%, {remaining} left"
    width = min(shutil.get_terminal_size().columns, 80) - 1
    return tqdm.format_meter(done, total or 1, elapsed, width, label, ascii=True, bar_format=layout)
