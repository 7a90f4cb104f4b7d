"""One prediction's scores on one layer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scant.comparison.reasons import explained
from scant.metrics.averages import Scores
from scant.metrics.bootstrap import Interval, Units, interval_of
from scant.util.messages import counted
from scant.util.tables import Cell, Table

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DIGITS = 3
_FEW_UNITS = 10


@dataclass(frozen=True, slots=True)
class LayerScores:
    subject: str
    measures: Mapping[str, str]
    """The scores that matter most, each in plain words. They have intervals."""
    mean: Scores
    documents: Mapping[str, Scores] = field(repr=False)
    left_out: Sequence[str] = field(repr=False)
    """The gold documents that do not have the layer."""
    reason: str = field(repr=False)
    """Why a score can be undefined."""
    units: Units = field(repr=False)
    resamples: Mapping[str, NDArray[np.float64]] = field(repr=False, compare=False)

    def __getitem__(self, name: str) -> float | None:
        return self.mean[name]

    @property
    def intervals(self) -> dict[str, Interval | None]:
        return {name: interval_of(resamples) for name, resamples in self.resamples.items()}

    @property
    def extent(self) -> str:
        books = f" of {counted(len(self.units.members), 'book')}" * (self.units.name == "book")
        return counted(len(self.documents), "document") + books

    def cells(self, measure: str) -> list[Cell]:
        """A score, and the ends of its interval."""
        return [self.mean[measure], *(self.intervals.get(measure) or (None, None))]

    def as_json(self) -> dict[str, Any]:
        return {
            **explained(self.mean, self.reason),
            "intervals": self.intervals,
            "resampled": self.units.name,
            "documents": [
                {"id": name, **explained(one, self.reason)} for name, one in self.documents.items()
            ],
            "left_out": self.left_out,
        }

    def table(self) -> Table:
        intervals = self.intervals
        rows: list[list[Cell]] = [
            [name, value, *(intervals.get(name) or ("", ""))] for name, value in self.mean.items()
        ]
        notes = [f"Some scores are undefined, since {self.reason}."] * (None in self.mean.values())
        title = f"Scores on {self.subject}; {self.extent}"
        return Table(title, ["measure", "score", "95% from", "to"], rows, notes, DIGITS)


def on_intervals(layers: Sequence[LayerScores]) -> list[str]:
    """What the intervals rest on, if there are any."""
    units = [one.units for one in layers if any(one.intervals.values())]
    if not units:
        return []
    names = " or ".join(sorted({f"{one.name}s" for one in units}))
    fewest = min(len(one.members) for one in units)
    doubt = f" With only {fewest}, they tend to be too narrow." * (fewest < _FEW_UNITS)
    return [f"The 95% intervals come from resampling {names}.{doubt}"]
