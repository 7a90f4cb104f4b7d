"""Time the agreement scores beside their peers: `python benchmarks/agreement.py NOVELS`."""

import sys
import tempfile
import time
import timeit
from itertools import pairwise
from pathlib import Path

import segeval
from project import generate
from sklearn.metrics import cohen_kappa_score

from scant.agreement.agree import DEFAULT_WINDOWS
from scant.agreement.boundaries import score_document
from scant.comparison.pairs import pair_up
from scant.metrics.leniency import parse_windows
from scant.metrics.segmentation import cuts
from scant.metrics.windows import boundary_similarity, window_errors
from scant.text.sentences import split_sentences
from scant.util.tables import Table

DOCUMENTS = 1000


def cpu_seconds(function, cases, repeats=5) -> float:
    """The quickest of several runs over all the cases."""
    timer = timeit.Timer(lambda: [function(*case) for case in cases], timer=time.process_time)
    return min(timer.repeat(repeats, number=1))


def in_process(project: Path) -> Table:
    panels = [list(panel.read().values()) for panel in pair_up([project]).panels]
    pairs = [(first.labels, second.labels) for first, second in panels]
    windows = parse_windows(DEFAULT_WINDOWS)
    splitting = cpu_seconds(split_sentences, [(first.document.text,) for first, _ in panels])

    def kappas(first, second):
        return score_document("", {"a": first, "b": second}, windows, thesis=False, seed=0)

    def ours(first, second, sentences):
        return window_errors(first, second, sentences), boundary_similarity(first, second)

    def theirs(first, second):
        return [
            score(second, first) for score in (segeval.pk, segeval.window_diff, segeval.boundary_similarity)
        ]

    cut = [(cuts(first), cuts(second), len(first.sentences)) for first, second in pairs]
    masses = [[[b - a for a, b in pairwise([0, *side, size])] for side in sides] for *sides, size in cut]
    columns = [[column(side.boundaries(), len(side.sentences)) for side in pair] for pair in pairs]
    jobs = {
        "splitting sentences once": splitting,
        "kappa, chance, Fleiss and alpha at five windows": cpu_seconds(kappas, pairs),
        "scikit-learn: exact kappa alone": cpu_seconds(cohen_kappa_score, columns, 3),
        "Pk, WindowDiff and B": cpu_seconds(ours, cut),
        "segeval: Pk, WindowDiff and B": cpu_seconds(theirs, masses, 3),
    }
    rows = [[job, seconds, seconds / splitting] for job, seconds in jobs.items()]
    return Table(f"In process, {DOCUMENTS} pairs", ["job", "CPU seconds", "of splitting"], rows)


def column(points, length) -> list[int]:
    marked = set(points)
    return [int(number in marked) for number in range(length)]


def main(novels: Path, project: Path) -> None:
    for seed, annotator in enumerate("ab"):
        generate(novels, project / annotator, DOCUMENTS, seed)
    print(in_process(project).as_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
