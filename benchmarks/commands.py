"""Time every command and its Python twin: `python benchmarks/commands.py NOVELS [JOB...]`.

Each input has two annotators and every layer. A cell is the seconds of the whole process on one core, and in
brackets those of the Python call.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from project import cuts, write
from timing import SCANT, Timing, measure, measure_call

import scant

INPUTS = {
    # The number of chapters, and whether they are one document.
    "1 chapter": (1, False),
    "50 chapters": (50, False),
    "500 chapters": (500, False),
    "1 MB as one": (50, True),
    "10 MB as one": (500, True),
}
TENFOLD = [("50 chapters", "500 chapters"), ("1 MB as one", "10 MB as one")]
REPEATED_UNDER = 0.5
"""Seconds. A run that is shorter is made three times, and the quickest counts."""


class Job(NamedTuple):
    """Both run in the input's folder, and may write to `out`."""

    command: str
    call: str | None = None
    scale: float = 1
    """A slow job takes this share of the chapters, and one that reads no input takes 0."""


def export(form: str, name: str = "all") -> Job:
    out = f"out/{name}"
    return Job(
        f"export project/a --format {form} -o {out} --jobs 1",
        f"export('project/a', '{out}', format='{form}')",
    )


JOBS = {
    "init": Job("init out project/a --annotators a,b --jobs 1", "init('out', 'project/a', 'a,b')"),
    "init --chapters": Job(
        "init out project/a --annotators a,b --chapters --jobs 1",
        "init('out', 'project/a', 'a,b', chapters=True)",
    ),
    "validate": Job("validate project --jobs 1", "validate('project')"),
    "fix, clean": Job("fix project --jobs 1", "fix('project')"),
    "fix, drifted": Job("fix drifted --jobs 1", "[one.diff for one in fix('drifted').repairs]"),
    "stats": Job("stats project --jobs 1", "stats('project')"),
    **{f"export {form}": export(form) for form in ("iob", "jsonl", "brat", "stss", "sceneml")},
    "export sentences": export("sentences", "all.tsv"),
    "export spacy": export("spacy", "all.spacy"),
    "agree": Job("agree project --jobs 1", "agree('project')"),
    "adjudicate": Job("adjudicate project -o out --jobs 1", "adjudicate('project', 'out')"),
    "evaluate": Job("evaluate project/a project/b --jobs 1", "evaluate('project/a', 'project/b')"),
    "report": Job("report project -o out/page.html --jobs 1", "write_report('project', 'out/page.html')"),
    "corpus release": Job(
        "corpus release project --name tales --version 1.0.0 -o out --jobs 1",
        "release('project', 'out', name='tales', version='1.0.0')",
    ),
    "corpus verify": Job("corpus verify release"),
    "corpus diff": Job("corpus diff project/a project/b --jobs 1", "diff('project/a', 'project/b')"),
    "corpus show": Job("corpus show release"),
    "corpus fetch": Job("corpus fetch offsets --from project/a", "fetch('offsets', 'project/a')"),
    "corpus list": Job("corpus list", scale=0),
    "models": Job("models", scale=0),
    "segment": Job("segment project/a -o out --jobs 1", "segment_files('project/a', 'out')"),
    "vdl": Job("vdl project/a -o out --jobs 1", "find_vdl_in_files('project/a', 'out')"),
    "train": Job(
        "train texttiling project/a -o out --jobs 1", "train('texttiling', 'project/a', 'out')", 0.1
    ),
    "experiment": Job(
        "experiment scenes project/a --models even,texttiling --protocol thesis --folds 2 --jobs 1",
        "experiment('scenes', 'project/a', models=['even', 'texttiling'], protocol='thesis', folds=2)",
        0.1,
    ),
}


class Run(NamedTuple):
    command: Timing
    call: Timing | None


def prepare(novels: Path, scratch: Path, chapters: int, joined: bool) -> Path:
    """Two annotators' `project`, its `release`, the `offsets` alone, and a copy that has `drifted`."""
    folder = scratch / f"{chapters}-{'joined' if joined else 'apart'}"
    if not folder.exists():
        texts = list(islice(cuts(novels), chapters))
        for seed, annotator in enumerate("ab"):
            write(
                folder / "project" / annotator,
                ["\n".join(texts)] if joined else texts,
                seed,
                every_layer=True,
            )
        for path in shutil.copytree(folder / "project/a", folder / "drifted").glob("*.txt"):
            path.write_bytes(b"A title that was added later\n\n" + path.read_bytes())
        for name in "release", "offsets":
            scant.release(
                folder / "project", folder / name, name="tales", version="1.0.0", texts=name == "release"
            )
    return folder


def quickest(timer: Callable[[], Timing]) -> Timing:
    runs: list[Timing] = []
    while not runs or (len(runs) < 3 and runs[0].seconds < REPEATED_UNDER):
        shutil.rmtree("out", ignore_errors=True)
        runs.append(timer())
    return min(runs)


def time_job(job: Job, novels: Path, scratch: Path) -> dict[str, Run]:
    runs = {}
    for name, (chapters, joined) in islice(INPUTS.items(), None if job.scale else 1):
        os.chdir(prepare(novels, scratch, max(1, round(chapters * job.scale)), joined))
        os.environ["SCANT_DATA"] = os.path.abspath("out/cache")  # nothing is kept from run to run
        runs[name] = Run(
            quickest(lambda: measure(*SCANT, *job.command.split(), repeats=1)),
            quickest(lambda: measure_call(job.call)) if job.call else None,
        )
    return runs


def row(name: str, runs: dict[str, Run], clock: str) -> list[str]:
    seconds = {key: [getattr(timing, clock) for timing in run if timing] for key, run in runs.items()}
    cells = [("{:.2f}", "{:.2f} ({:.2f})")[len(both) - 1].format(*both) for both in seconds.values()]
    # The call's, where there is one, since starting Python would flatter the command's.
    growth = [f"{seconds[large][-1] / seconds[usual][-1]:.1f}" for usual, large in TENFOLD if large in runs]
    peaks = [f"{runs[large].command.megabytes:.0f}" for _, large in TENFOLD if large in runs]
    scale = JOBS[name].scale
    return [
        name + (f", on {scale:.0%} of each" if 0 < scale < 1 else ""),
        *cells,
        *[""] * (len(INPUTS) - len(cells)),
        ", ".join(growth),
        ", ".join(peaks) or f"{max(run.command.megabytes for run in runs.values()):.0f}",
    ]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", type=lambda path: Path(path).resolve(), help="a folder of plain texts")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="the start of a job's name; default: all")
    parser.add_argument("--cpu", action="store_true", help="show CPU seconds, for a busy machine")
    parser.add_argument("--json", type=lambda path: Path(path).resolve(), help="save every timing here")
    parser.add_argument("--inputs", type=lambda path: Path(path).resolve(), help="keep the inputs here")
    options = parser.parse_args()
    if unknown := [start for start in options.jobs if not any(name.startswith(start) for name in JOBS)]:
        parser.error(f"no job starts with {unknown[0]!r}; there are {'; '.join(JOBS)}")
    print_row("Job", *INPUTS, "Growth: many, one", "Peak MB: many, one")
    print_row("---", *["--:"] * (len(INPUTS) + 2))
    saved = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in (name for name in JOBS if name.startswith(tuple(options.jobs) or "")):
            runs = time_job(JOBS[name], options.novels, options.inputs or Path(scratch))
            print_row(*row(name, runs, "cpu_seconds" if options.cpu else "seconds"))
            saved[name] = {
                key: {side: timing._asdict() for side, timing in run._asdict().items() if timing}
                for key, run in runs.items()
            }
            if options.json:
                options.json.write_text(json.dumps(saved, indent=2) + "\n")


if __name__ == "__main__":
    main()
