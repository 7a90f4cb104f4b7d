"""Run over a whole folder of novels, and estimate a larger library: `python benchmarks/library.py NOVELS`."""

import shutil
import sys
import tempfile
from pathlib import Path

from distributed import LocalCluster
from project import write
from timing import SCANT, measure

from scant.util.tables import Table

BOOKS = 70_000


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def main(novels: Path, scratch: Path, scheduler: str) -> None:
    texts = [path.read_text(encoding="utf-8-sig") for path in sorted(novels.glob("*.txt"))]
    annotated, scale = write(scratch / "annotated", texts), BOOKS / len(texts)
    rows = []
    for job, source, name in [
        ("segment", novels, "out"),
        ("vdl", novels, "out"),
        ("export --format iob", annotated, "out.iob"),
        ("export --format sentences", annotated, "out.parquet"),
    ]:
        timings = []
        for workers in (["--jobs", "1"], [], ["--scheduler", scheduler]):
            shutil.rmtree(scratch / "results", ignore_errors=True)
            out = scratch / "results" / name
            timings.append(measure(*SCANT, *job.split(), source, "-o", out, *workers, repeats=1))
        alone = timings[0]
        estimate = [alone.seconds * scale / 3600, round(size_of(out) * scale / 1e9)]
        rows.append([job, *(timing.seconds for timing in timings), round(alone.megabytes), *estimate])
    words = sum(len(text.split()) for text in texts)
    title = (
        f"{len(texts)} books, {size_of(novels) / 1e6:.0f} MB, {words:,} words; estimates for {BOOKS:,} alike"
    )
    columns = ["job", "--jobs 1", "all cores", "Dask", "peak MB", "core hours", "GB written"]
    print(Table(title, columns, rows, digits=1).as_text())


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
    ):
        main(Path(sys.argv[1]), Path(folder), cluster.scheduler_address)
