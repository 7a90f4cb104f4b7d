"""Several predictions side by side, with paired intervals that show whether a lead is real."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from scant.comparison.reasons import FEW, Remark, grouped
from scant.evaluation.layers import DIGITS, LayerScores, on_intervals
from scant.evaluation.results import EVEN_SPACING, Evaluation
from scant.metrics.bootstrap import FEWEST_UNITS, Interval, interval_of
from scant.schema import SEGMENT_LAYER
from scant.util.tables import Cell, Table, Tabular


class Lead(NamedTuple):
    """By how much one system's score lies above another's, on the same documents."""

    layer: str
    measure: str
    system: str
    over: str
    lead: float
    interval: Interval | None
    clear: bool
    """Whether the 95% interval lies wholly on one side of 0, and rests on enough to show that."""

    @classmethod
    def of(
        cls, layer: str, measure: str, systems: Mapping[str, LayerScores], system: str, over: str
    ) -> "Lead":
        ours, theirs = systems[system], systems[over]
        interval = interval_of(ours.resamples[measure] - theirs.resamples[measure])
        enough = len(ours.units.members) >= FEWEST_UNITS
        clear = enough and interval is not None and not interval[0] <= 0 <= interval[1]
        return cls(
            layer, measure, system, over, (ours[measure] or 0) - (theirs[measure] or 0), interval, clear
        )

    def cells(self) -> list[Cell]:
        return [self.lead, *(self.interval or (None, None)), "yes" if self.clear else "no"]


@dataclass(frozen=True, repr=False)
class Comparison(Tabular):
    systems: Mapping[str, Evaluation]
    notes: Sequence[str]
    signature: str

    @cached_property
    def _layers(self) -> dict[str, dict[str, LayerScores]]:
        """For each layer, the systems that were scored on it."""
        layers: dict[str, dict[str, LayerScores]] = {}
        for system, evaluation in self.systems.items():
            for name, scores in evaluation.every_layer.items():
                layers.setdefault(name, {})[system] = scores
        return layers

    @cached_property
    def leads(self) -> list[Lead]:
        """For each pair of systems, in the order in which they were given."""
        return [
            Lead.of(layer, measure, systems, system, other)
            for layer, systems in self._layers.items()
            for (system, ours), (other, theirs) in combinations(systems.items(), 2)
            for measure in ours.measures
            if measure in theirs.measures
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "systems": {name: one.as_json() for name, one in self.systems.items()},
            "leads": [lead._asdict() for lead in self.leads],
            "notes": [*self.notes, *grouped(self._remarks())],
            "signature": self.signature,
        }

    def summary(self) -> list[Table]:
        """For each layer, the first system's first measure, and any that another system has in its place."""
        tables = []
        for layer, systems in self._layers.items():
            firsts = dict.fromkeys(key for one in systems.values() for key in list(one.measures)[:1])
            tables += [self._ranking(layer, measure) for measure in firsts]
        return self._with_notes(tables, [*grouped(self._remarks(), FEW), "--all adds every score."])

    def tables(self) -> list[Table]:
        tables = []
        for layer, systems in self._layers.items():
            measures = dict.fromkeys(key for one in systems.values() for key in one.measures)
            tables += [self._ranking(layer, measure) for measure in measures]
            keys = dict.fromkeys(key for one in systems.values() for key in one.mean)
            rows = [[key, *(one.mean.get(key) for one in systems.values())] for key in keys]
            title = f"Every score on {next(iter(systems.values())).subject}"
            tables.append(Table(title, ["measure", *systems], rows, digits=DIGITS))
        return self._with_notes(tables, grouped(self._remarks()))

    def flat(self) -> Table:
        """One row a score. A row with no document is over all of them, and one with `over` is a lead."""
        rows: list[list[Cell]] = []
        for layer, systems in self._layers.items():
            for system, scores in systems.items():
                intervals = scores.intervals
                for document, values in (None, scores.mean), *scores.documents.items():
                    for key, value in values.items():
                        low, high = (document is None and intervals.get(key)) or (None, None)
                        rows.append([system, None, layer, document, key, value, low, high])
        rows += [[one.system, one.over, one.layer, None, one.measure, *one.cells()[:3]] for one in self.leads]
        columns = ["system", "over", "layer", "document", "measure", "value", "low", "high"]
        [table] = self._with_notes([Table("Scores", columns, rows)], grouped(self._remarks()))
        return table

    def _ranking(self, layer: str, measure: str) -> Table:
        systems = {name: one for name, one in self._layers[layer].items() if measure in one.measures}
        first, scores = next(iter(systems.items()))
        leads = {one.over: one.cells() for one in self.leads if one[:3] == (layer, measure, first)}
        compared = [f"lead of {first}", "95% from", "to", "clear"] if leads else []
        rows = [
            [name, *systems[name].cells(measure), *leads.get(name, [""] * len(compared))]
            for name in sorted(systems, key=lambda name: -(systems[name][measure] or 0))
        ]
        notes = []
        if layer == SEGMENT_LAYER and (even := self.systems[first].floor["f1"]) is not None:
            notes = [f"{EVEN_SPACING} It scores {even:.{DIGITS}f}."]
        title = f"On {scores.subject}: {scores.measures[measure]}; {scores.extent}"
        return Table(title, ["system", "score", "95% from", "to", *compared], rows, notes, DIGITS)

    def _with_notes(self, tables: Sequence[Table], notes: Sequence[str]) -> list[Table]:
        *tables, last = tables
        reading = on_intervals([one for systems in self._layers.values() for one in systems.values()])
        reading += [
            f"A lead is clear if 0 lies outside its paired interval, on {FEWEST_UNITS} or more documents."
        ]
        notes = [*last.notes, *reading, *self.notes, *notes, f"Signature: {self.signature}"]
        return [*tables, Table(last.title, last.columns, last.rows, notes, last.digits)]

    def _remarks(self) -> Iterator[Remark]:
        for name, one in self.systems.items():
            yield from ((f"{name}: {remark}", document) for remark, document in one.remarks)
        yield from dict.fromkeys(remark for one in self.systems.values() for remark in one.remarks_on_gold)
