"""Time the commands that read annotations beside their peers: `python benchmarks/annotations.py NOVELS`."""

import sys
import tempfile
from pathlib import Path

from project import generate
from timing import PEERS, SCANT, measure

from scant.util.tables import Table

DOCUMENTS = 1000


def main(novels: Path, scratch: Path) -> None:
    scenes = generate(novels, scratch / "scenes", DOCUMENTS)
    layered = generate(novels, scratch / "layered", DOCUMENTS, entities=True)
    rows = []
    for job, ours, peer, repeats in [
        ("validate, SDSs and links", ["validate", scenes], ["brat", scenes], 5),
        ("validate, with entities", ["validate", layered], ["brat", layered], 5),
        ("export --format iob", ["export", scenes, "--format", "iob"], ["spacy", scenes], 1),
    ]:
        theirs = measure(*PEERS, *peer, repeats=repeats)
        for jobs in ([], ["--jobs", "1"]):
            timing = measure(*SCANT, *ours, *jobs, repeats=max(3, repeats))
            ratio = theirs.seconds / timing.seconds
            rows.append(
                [
                    " ".join([job, *jobs]),
                    timing.seconds,
                    round(timing.megabytes),
                    peer[0],
                    theirs.seconds,
                    ratio,
                ]
            )
    start = measure(*SCANT, "--help", repeats=10)
    rows.append(["--help", start.seconds, round(start.megabytes), None, None, None])
    size = sum(path.stat().st_size for path in scenes.glob("*.txt")) / 1e6
    columns = ["job", "seconds", "peak MB", "peer", "seconds", "times as fast"]
    print(Table(f"{DOCUMENTS} documents, {size:.0f} MB of text", columns, rows).as_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
