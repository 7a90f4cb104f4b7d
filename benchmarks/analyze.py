"""A whole novel on one core, beside spaCy finding its names: `python benchmarks/analyze.py NOVEL...`.

It needs `python -m spacy download en_core_web_sm`.
"""

import os
import sys
from pathlib import Path

from timing import PEERS, SCANT, measure

from scant.util.tables import Table

REPEATS = 3


def row(novel: Path) -> list[str | int | float]:
    """The two take turns, so that a busy machine slows both."""
    commands = [*SCANT, "analyze", novel, "--format", "json", "--jobs", 1], [*PEERS, "names", novel]
    runs = [[measure(*command, repeats=1) for command in commands] for _ in range(REPEATS)]
    ours, theirs = (min(side, key=lambda run: run.cpu_seconds) for side in zip(*runs, strict=True))
    return [
        *(novel.stem, len(novel.read_text("utf-8-sig").split())),
        *(ours.cpu_seconds, round(ours.megabytes), theirs.cpu_seconds, round(theirs.megabytes)),
        theirs.cpu_seconds / ours.cpu_seconds,
    ]


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    columns = ["novel", "words", "scant", "MB", "spaCy", "MB", "times as fast"]
    rows = [row(Path(novel)) for novel in sys.argv[1:]]
    print(Table(f"CPU seconds of the whole process, best of {REPEATS}", columns, rows, digits=1).as_text())
