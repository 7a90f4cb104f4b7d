"""What `scant.evaluate` gives back, and its forms as JSON and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scant.comparison.reasons import NOWHERE_DEFINED, explained, grouped
from scant.metrics.averages import Scores, means
from scant.metrics.classification import BINARY_HEADINGS
from scant.util.messages import counted
from scant.util.tables import Cell, Table, render

_SEGMENT_HEADINGS = {
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "stss_f1": "STSS F1",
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


@dataclass(frozen=True, slots=True)
class Evaluation:
    window: str
    documents: Sequence[DocumentEvaluation]
    interval: tuple[float, float] | None
    """The 95% bootstrap interval of the mean F1, resampling documents."""
    missing: Sequence[str]
    """Gold documents with no prediction."""
    remarks: Sequence[tuple[str, str]]
    """What a reader of the scores should know, each with the document that it is about."""
    signature: str

    def __repr__(self) -> str:
        return render(self.tables())

    @property
    def mean(self) -> dict[str, float | None]:
        return means([document.scores for document in self.documents])

    @property
    def floor(self) -> dict[str, float | None]:
        return means([document.floor for document in self.documents])

    def as_json(self) -> dict[str, Any]:
        why = {} if self.interval else {"interval_reason": "it takes two documents with an F1"}
        return {
            "window": self.window,
            "mean": {**explained(self.mean, NOWHERE_DEFINED), "interval": self.interval, **why},
            "floor": explained(self.floor, NOWHERE_DEFINED),
            "documents": [{"id": one.id, **explained(one.scores, one.reason)} for one in self.documents],
            "missing": self.missing,
            "notes": grouped(self.remarks),
            "signature": self.signature,
        }

    def tables(self) -> list[Table]:
        systems = [("predicted", self.mean), ("even spacing", self.floor)]
        documents = [(document.id, document.scores) for document in self.documents]
        reading = [
            "Even spacing is the floor, with as many segments as gold. Pk and WindowDiff count errors."
        ]
        if self.interval:
            reading.append("The 95% interval of F1 is {:.4f} to {:.4f}.".format(*self.interval))
        title = f"Segmentation, F1 at window {self.window}; mean of {counted(len(documents), 'document')}"
        tables = [
            _table(title, "system", systems, _SEGMENT_HEADINGS, [*reading, *self._notes()]),
            _table("The boundary label, as in Table 6.2", "system", systems, BINARY_HEADINGS, digits=2),
        ]
        if len(documents) > 1:
            tables.append(_table("By document", "document", documents, _SEGMENT_HEADINGS))
        return tables

    def flat(self) -> Table:
        """Every score in one table. The rows with no document are the means."""
        rows: list[list[Cell]] = [
            ["predicted", None, *self.mean.values()],
            ["even spacing", None, *self.floor.values()],
            *(["predicted", one.id, *one.scores.values()] for one in self.documents),
            *(["even spacing", one.id, *one.floor.values()] for one in self.documents),
        ]
        return Table("Scores", ["system", "document", *self.mean], rows, self._notes())

    def _notes(self) -> list[str]:
        undefined = [
            (f"Some scores are undefined, since {d.reason}", d.id) for d in self.documents if d.reason
        ]
        return [*grouped([*self.remarks, *undefined]), f"Signature: {self.signature}"]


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
