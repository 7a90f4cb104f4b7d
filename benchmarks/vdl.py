"""The shipped VDL tagger's speed beside a saved CRF's: `python benchmarks/vdl.py NOVEL CRF`."""

import os
import sys
import tempfile
from pathlib import Path

from timing import SCANT, measure

from scant.util.tables import Table


def speed(novel: Path, crf: str, scratch: Path) -> Table:
    os.environ["OMP_NUM_THREADS"] = "1"
    text = novel.read_text(encoding="utf-8")
    (line := scratch / "line.txt").write_text("The red barn stood on a hill.\n")
    rows = []
    for model in ("vdl", crf):
        start, whole = (measure(*SCANT, "vdl", path, "--model", model, repeats=1) for path in (line, novel))
        rate = len(text.split()) / (whole.cpu_seconds - start.cpu_seconds)
        rows.append(
            [Path(model).name, start.cpu_seconds, whole.cpu_seconds, round(rate), round(whole.megabytes)]
        )
    columns = ["model", "CPU s, one line", "CPU s, novel", "words a second after the start", "peak MB"]
    return Table(f"{novel.name}, {len(text.split()):,} words", columns, rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        print(speed(Path(sys.argv[1]), sys.argv[2], Path(folder)).as_text())
