"""What `scant.evaluate` gives back, and its forms as JSON and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scant.comparison.reasons import FEW, NOWHERE_DEFINED, Remark, explained, grouped
from scant.evaluation.layers import DIGITS, LayerScores, on_intervals
from scant.metrics.averages import Scores
from scant.metrics.bootstrap import Interval
from scant.metrics.classification import BINARY_HEADINGS
from scant.schema import SEGMENT_LAYER
from scant.util.tables import Cell, Table, Tabular

EVEN_SPACING = "Even spacing is a baseline that cuts each text into as many equal parts as gold has."

_STSS = {"stss_f1": "STSS micro F1", "stss_macro_f1": "STSS macro F1"}
_SEGMENT_HEADINGS = {
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    **_STSS,
    "pk": "Pk",
    "window_diff": "WindowDiff",
    "boundary_similarity": "B",
}


@dataclass(frozen=True, slots=True)
class DocumentEvaluation:
    id: str
    scores: Scores
    floor: Scores
    """The scores of even spacing, with as many segments as gold has."""
    reason: str | None
    """Why a score is undefined."""


@dataclass(frozen=True, slots=True, repr=False)
class Evaluation(Tabular):
    """`mean`, `floor`, `interval` and `documents` are of the segments, and `layers` has the rest."""

    window: str
    mean: dict[str, float | None]
    floor: dict[str, float | None]
    """The scores of even spacing."""
    documents: Sequence[DocumentEvaluation]
    every_layer: Mapping[str, LayerScores]
    missing: Sequence[str]
    """Gold documents with no prediction."""
    remarks: Sequence[Remark]
    remarks_on_gold: Sequence[Remark]
    signature: str
    is_shared_task: bool
    """Whether gold came in the shared task's format, so that its scores are the ones wanted."""

    @property
    def layers(self) -> dict[str, LayerScores]:
        """Those that were scored, of `vdl`, `entities`, `cast`, `links` and `same_scene`."""
        return {name: one for name, one in self.every_layer.items() if name != SEGMENT_LAYER}

    @property
    def interval(self) -> Interval | None:
        """The 95% bootstrap interval of the mean F1."""
        return self._segments.intervals["f1"] if self._segments else None

    @property
    def _segments(self) -> LayerScores | None:
        return self.every_layer.get(SEGMENT_LAYER)

    @property
    def _remarks(self) -> list[Remark]:
        return [*self.remarks, *self.remarks_on_gold]

    def as_json(self) -> dict[str, Any]:
        why = {} if self.interval else {"interval_reason": "it takes two documents with an F1"}
        reason = NOWHERE_DEFINED if self._segments else "the segments were not scored"
        return {
            "window": self.window,
            "mean": {**explained(self.mean, reason), "interval": self.interval, **why},
            "floor": explained(self.floor, reason),
            "documents": [{"id": one.id, **explained(one.scores, one.reason)} for one in self.documents],
            "left_out": self._segments.left_out if self._segments else [],
            "layers": {name: one.as_json() for name, one in self.layers.items()},
            "missing": self.missing,
            "notes": grouped(self._remarks),
            "signature": self.signature,
        }

    def summary(self) -> list[Table]:
        """The short form: a few rows for each layer, and all that changes how they are to be read."""
        rows: list[list[Cell]] = []
        notes = []
        if cuts := self._segments:
            count = len(cuts.documents)
            rows.append([cuts.subject, "F1", *cuts.cells("f1"), self.floor["f1"], count])
            others = {"precision": "precision", "recall": "recall", "pk": "Pk (lower is better)"}
            for key, words in (others | (_STSS if self.is_shared_task else {})).items():
                subject = cuts.subject if key == words else "scene boundaries"
                rows.append([subject, words, self.mean[key], "", "", self.floor[key], count])
            notes.append(EVEN_SPACING)
        rows += [
            [one.subject, words, *one.cells(key), *[""] * bool(cuts), len(one.documents)]
            for one in self.layers.values()
            for key, words in one.measures.items()
        ]
        columns = ["on", "measure", "score", "95% from", "to", *["even spacing"] * bool(cuts), "documents"]
        undefined = [
            (f"No F1, since {one.reason}", one.id) for one in self.documents if one.scores["f1"] is None
        ]
        notes += [*on_intervals(list(self.every_layer.values())), *grouped([*self._remarks, *undefined], FEW)]
        notes += ["--all adds every score and document.", f"Signature: {self.signature}"]
        return [Table("Scores against gold", columns, rows, notes, DIGITS)]

    def tables(self) -> list[Table]:
        *tables, last = *self._segment_tables(), *(one.table() for one in self.layers.values())
        notes = [*last.notes, *on_intervals(list(self.every_layer.values())), *self._notes()]
        return [*tables, replace(last, notes=notes)]

    def _segment_tables(self) -> list[Table]:
        if not self._segments:
            return []
        systems = [("predicted", self.mean), ("even spacing", self.floor)]
        documents = [(document.id, document.scores) for document in self.documents]
        reading = [EVEN_SPACING, "Pk and WindowDiff count errors. STSS is the shared task's own score."]
        if self.interval:
            reading.append("The 95% interval of F1 is {:.4f} to {:.4f}.".format(*self.interval))
        title = f"Segmentation, F1 at window {self.window}; mean of {self._segments.extent}"
        tables = [
            _table(title, "system", systems, _SEGMENT_HEADINGS, reading),
            _table("The boundary label, as in Table 6.2", "system", systems, BINARY_HEADINGS, digits=2),
        ]
        if len(documents) > 1:
            tables.append(_table("By document", "document", documents, _SEGMENT_HEADINGS))
        return tables

    def flat(self) -> Table:
        """Every score in one table. The rows with no document are over all of them."""
        cells: dict[tuple[str, str | None], dict[str, float | None]] = {("predicted", None): dict(self.mean)}
        if self._segments:
            cells["even spacing", None] = dict(self.floor)
            cells |= {("predicted", one.id): dict(one.scores) for one in self.documents}
            cells |= {("even spacing", one.id): dict(one.floor) for one in self.documents}
        for name, layer in self.layers.items():
            for document, scores in (None, layer.mean), *layer.documents.items():
                row = cells.setdefault(("predicted", document), {})
                row |= {f"{name}_{key}": value for key, value in scores.items()}
        columns = list(cells["predicted", None])
        rows: list[list[Cell]] = [[*where, *map(scores.get, columns)] for where, scores in cells.items()]
        return Table("Scores", ["system", "document", *columns], rows, self._notes())

    def _notes(self) -> list[str]:
        undefined = [
            (f"Some scores are undefined, since {d.reason}", d.id) for d in self.documents if d.reason
        ]
        return [*grouped([*self._remarks, *undefined]), f"Signature: {self.signature}"]


def _table(
    title: str,
    kind: str,
    named: Sequence[tuple[str, Scores]],
    headings: Mapping[str, str],
    notes: Sequence[str] = (),
    digits: int = 4,
) -> Table:
    rows: list[list[Cell]] = [[name, *(scores[key] for key in headings)] for name, scores in named]
    return Table(title, [kind, *headings.values()], rows, notes, digits)
