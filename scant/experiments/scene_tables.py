"""The thesis' Tables 6.2 to 6.4, and beside them the scores of the segments and of each decoder."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from scant.comparison.units import units_of
from scant.experiments.design import Row
from scant.experiments.significance import mann_whitney
from scant.metrics.averages import Scores
from scant.metrics.bootstrap import Units, as_part_of_mean, interval_of
from scant.metrics.classification import BINARY_HEADINGS, confusion_scores
from scant.util.messages import counted
from scant.util.tables import Cell, Table

WINDOW = 3
MAJORITY = "majority"
MEASURES = {"f1": "F1", "f1_within": f"F1 within {WINDOW}", "stss_f1": "STSS F1"}
DECODINGS = {
    # The decoder, and whether it is told how many segments gold has.
    "threshold": ("threshold", False),
    "window": ("window", False),
    "equidistant": ("equidistant", False),
    "asymmetric": ("asymmetric", False),
    "top-k*": ("top-k", True),
    "equidistant*": ("equidistant", True),
    "asymmetric*": ("asymmetric", True),
}

_SEGMENT_COLUMNS = MEASURES | {
    "stss_macro_f1": "STSS macro F1",
    "pk": "Pk",
    "window_diff": "WindowDiff",
    "boundary_similarity": "B",
}
_UNREADING = (MAJORITY, "even", "random")


def label_scores_of(matrices: Iterable[Sequence[Sequence[int]]]) -> Scores:
    """Table 6.2's columns, from confusion matrices with a row for each gold label."""
    total = np.sum(list(matrices), axis=0)
    return confusion_scores({(gold, guess): int(n) for (gold, guess), n in np.ndenumerate(total)}, (0, 1))


def scene_summary(rows: Sequence[Row], scope: str, thesis: bool) -> list[Table]:
    head = ["model", "F1, exact", f"F1 within {WINDOW}", "95% from", "to", "Pk", "cuts"]
    body: list[list[Cell]] = [
        [
            row.model,
            row.mean["f1"],
            row.mean["f1_within"],
            *_interval(row),
            row.mean["pk"],
            _count(row, "cuts"),
        ]
        for row in rows
    ]
    segments = Table(f"Scene boundaries: {scope}", head, body, _segment_notes(rows))
    return [_labels(rows, scope), segments] if thesis else [segments]


def scene_tables(rows: Sequence[Row], scope: str) -> list[Table]:
    makers = _labels, _segments, _between_models, _against_majority, _decoders
    return [table for make in makers if (table := make(rows, scope)).rows]


def _labels(rows: Sequence[Row], scope: str) -> Table:
    body: list[list[Cell]] = [[row.model, *map(row.mean.get, BINARY_HEADINGS)] for row in rows]
    notes = [
        f"{row.model} chose on dev: {', '.join(f'{key}={value}' for key, value in row.tuned.items())}"
        for row in rows
        if row.tuned and len(row.scores) == 1
    ]
    notes.append("A model of this label is scored on its own decisions, and any other through its SDSs.")
    title = f"The boundary label, as in Table 6.2: {scope}"
    return Table(title, ["model", *BINARY_HEADINGS.values()], body, notes)


def _segments(rows: Sequence[Row], scope: str) -> Table:
    body: list[list[Cell]] = []
    for row in rows:
        low, high = _interval(row)
        spread = None if low is None else f"{low:.2f} to {high:.2f}"
        body.append([row.model, *map(row.mean.get, _SEGMENT_COLUMNS), spread, _count(row, "cuts")])
    notes = [*_segment_notes(rows), "STSS F1 is the shared task's micro average."]
    return Table(f"Segments: {scope}", ["model", *_SEGMENT_COLUMNS.values(), "interval", "cuts"], body, notes)


def _segment_notes(rows: Sequence[Row]) -> list[str]:
    cuts = counted(_count(rows[0], "gold_cuts"), "cut")
    return [
        f"Means over documents. A lower Pk is better. Gold has {cuts}.",
        f"The 95% interval is of F1 within {WINDOW} sentences, resampling {_units(rows[0]).name}s.",
    ]


def _units(row: Row) -> Units:
    return units_of({one["id"]: one.get("work") for one in row.documents})


def _interval(row: Row) -> Sequence[float | None]:
    parts = [as_part_of_mean(one["scores"]["f1_within"]) for one in row.documents]
    return interval_of(_units(row).resampled(parts)) or (None, None)


def _count(row: Row, key: str) -> int:
    return sum(len(document[key].split()) for document in row.documents)


def _between_models(rows: Sequence[Row], scope: str) -> Table:
    pairs = combinations([row for row in rows if row.model != MAJORITY], 2)
    body: list[list[Cell]] = [
        [one.model, other.model, *(_p_value(one, other, key) for key in ("balanced_accuracy", "f1_class_1"))]
        for one, other in pairs
    ]
    head = ["model", "against", "Balanced Acc", "F1 class 1"]
    return Table(f"Mann-Whitney p-values, as in Table 6.3: {scope}", head, body, _test_notes(rows), digits=5)


def _against_majority(rows: Sequence[Row], scope: str) -> Table:
    baseline = next(row for row in rows if row.model == MAJORITY)
    body: list[list[Cell]] = [
        [row.model, _p_value(row, baseline, "balanced_accuracy")] for row in rows if row is not baseline
    ]
    title = f"Mann-Whitney p-values against the majority class, as in Table 6.4: {scope}"
    return Table(title, ["model", "Balanced Acc"], body, _test_notes(rows), digits=5)


def _samples(row: Row) -> Sequence[Scores]:
    if len(row.scores) > 1:
        return row.scores
    return [label_scores_of([matrix]) for matrix in row.observations[0]["books"].values()]


def _p_value(one: Row, other: Row, key: str) -> float | None:
    return mann_whitney(*([sample[key] for sample in _samples(row)] for row in (one, other)))


def _test_notes(rows: Sequence[Row]) -> list[str]:
    count, unit = len(_samples(rows[0])), "folds" if len(rows[0].scores) > 1 else "books"
    if count < 2:
        return ["One book is too few for a test."]
    return [f"Two-sided, on the scores of {count} {unit}, and not corrected for the number of tests."]


def _decoders(rows: Sequence[Row], scope: str) -> Table:
    body: list[list[Cell]] = [
        [row.model, heading, *(row.overall[f"{label}/{key}"] for label in DECODINGS)]
        for row in rows
        if row.name not in _UNREADING
        for key, heading in MEASURES.items()
    ]
    notes = ["The same scores under each decoder. Those marked * are told how many segments gold has."]
    return Table(f"Decoders: {scope}", ["model", "measure", *DECODINGS], body, notes)
