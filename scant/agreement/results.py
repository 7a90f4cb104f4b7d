"""What `scant.agree` gives back, and its forms as JSON and tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scant.agreement.boundaries import WindowResult
from scant.agreement.habits import Habits
from scant.agreement.origins import Start
from scant.comparison.layer import LayerResult
from scant.comparison.pairs import Pair
from scant.comparison.reasons import grouped
from scant.metrics.averages import Scores, mean
from scant.util.messages import counted, listed
from scant.util.tables import Cell, Table, render


@dataclass(frozen=True, slots=True)
class Agreement:
    annotators: Sequence[str]
    results: Sequence[WindowResult]
    """One for each window."""
    unpaired: Mapping[str, str]
    """The documents that only one annotator has, each with that annotator."""
    unmarked: Sequence[str]
    """`ANNOTATOR/ID` of each annotation with no segments, which may only be unfinished."""
    not_segmenting: Sequence[str]
    """The annotators who marked no segment anywhere, and so have no part in `results`."""
    layers: Mapping[str, LayerResult]
    """Those that anybody marked: `segmentation`, `gamma`, `entities`, `vdl`, `same_scene`, `progression`."""
    habits: Habits
    origins: Sequence[Start]
    """The predictions that annotations started from. One that is `shared` inflates agreement."""
    thesis: bool = False

    def __repr__(self) -> str:
        return render(self.tables())

    def as_json(self) -> dict[str, Any]:
        return {
            "annotators": self.annotators,
            "results": [result.as_json() for result in self.results],
            "layers": {name: layer.as_json() for name, layer in self.layers.items()},
            **self.habits.as_json(),
            "unpaired": [{"id": name, "annotator": annotator} for name, annotator in self.unpaired.items()],
            "unmarked": self.unmarked,
            "not_segmenting": self.not_segmenting,
            "origins": [start.as_json() for start in self.origins],
        }

    def tables(self) -> list[Table]:
        layers = [layer.table() for layer in self.layers.values()]
        if self.thesis:
            return [self._thesis_table(), *layers]
        pairwise = [self._by_pair()] if len(self.annotators) > 2 else []
        by_document = [self._by_document(), *([self._layers_by_document()] if layers else [])]
        return [self._overall(), *pairwise, self.habits.table(), *layers, *by_document]

    def flat(self) -> Table:
        """One row a score. A row with no pair, or with no document, is over all of them."""
        rows: list[list[Cell]] = [
            [layer, window, *(pair or (None, None)), document, measure, value]
            for layer, window, pair, document, scores in self._score_sets()
            for measure, value in scores.items()
        ]
        notes = [*self._caveats(), *self.habits.warnings()]
        notes += [f"{name}: {note}" for name, layer in self.layers.items() for note in layer.notes()]
        return Table(
            "Scores", ["layer", "window", "first", "second", "document", "measure", "value"], rows, notes
        )

    def _score_sets(self) -> Iterator[tuple[str, str | None, Pair | None, str | None, Scores]]:
        for result in self.results:
            low, high = result.interval or (None, None)
            where = "boundaries", result.window
            yield *where, None, None, {**result.mean.by_name(), "kappa_low": low, "kappa_high": high}
            yield from ((*where, pair, None, {"kappa": kappa}) for pair, kappa in result.pairs.items())
            for one in result.documents:
                yield *where, None, one.id, one.scores.by_name()
                yield from ((*where, pair, one.id, {"kappa": kappa}) for pair, kappa in one.pairs.items())
        for name, layer in self.layers.items():
            for document, summary in (None, layer.overall), *layer.documents.items():
                yield name, None, None, document, summary.mean
                yield from ((name, None, pair, document, scores) for pair, scores in summary.pairs.items())

    def _overall(self) -> Table:
        columns = ["window", "kappa", "95% from", "to", "chance", "corrected", "Fleiss", "alpha"]
        rows: list[list[Cell]] = []
        for result in self.results:
            kappa, *others = result.mean.by_name().values()
            rows.append([result.window, kappa, *(result.interval or (None, None)), *others])
        scored = sum(document.scores.kappa is not None for document in self.results[0].documents)
        compared = [name for name in self.annotators if name not in self.not_segmenting] or ["nobody"]
        title = f"Agreement on SDS boundaries: {listed(compared)}; mean of {counted(scored, 'document')}"
        reading = "chance: kappa with the segments shuffled. corrected: (kappa - chance) / (1 - chance)."
        return Table(title, columns, rows, [reading, *self._caveats()])

    def _by_pair(self) -> Table:
        rows = [[*pair, *(result.pairs[pair] for result in self.results)] for pair in self.results[0].pairs]
        return Table("Kappa by pair", ["first", "second", *self._window_names()], rows)

    def _by_document(self) -> Table:
        columns = [name for window in self._window_names() for name in (window, "chance")]
        rows: list[list[Cell]] = [
            [windows[0].id, *(value for one in windows for value in (one.scores.kappa, one.scores.chance))]
            for windows in zip(*(result.documents for result in self.results), strict=True)
        ]
        return Table("Kappa by document", ["document", *columns], rows)

    def _layers_by_document(self) -> Table:
        columns = [
            (heading, result.documents, key)
            for result in self.layers.values()
            for key, heading in result.layer.headlines.items()
        ]
        rows: list[list[Cell]] = [
            [one.id, *(scored[one.id].mean[key] if one.id in scored else None for _, scored, key in columns)]
            for one in self.results[0].documents
        ]
        return Table("Other scores by document", ["document", *(heading for heading, _, _ in columns)], rows)

    def _thesis_table(self) -> Table:
        scored = [
            windows
            for windows in zip(*(result.documents for result in self.results), strict=True)
            if windows[0].scores.kappa is not None
        ]
        rows: list[list[Cell]] = [
            [windows[0].id, windows[0].median_length, *(one.scores.kappa for one in windows)]
            for windows in scored
        ]
        median = mean(windows[0].median_length for windows in scored)
        rows.append(["Average", median, *(result.mean.kappa for result in self.results)])
        rows.append(["Chance", None, *(result.mean.chance for result in self.results)])
        rows.append(["Corrected", None, *(result.mean.corrected for result in self.results)])
        title = "Kappa as in Table 5.5: distance below N, and the mean of the annotators' medians"
        notes = [*self.habits.warnings(), *self._caveats()]
        return Table(title, ["document", "SDS median", *self._window_names()], rows, notes)

    def _window_names(self) -> list[str]:
        return [f"N={result.window}" for result in self.results]

    def _caveats(self) -> list[str]:
        undefined = [one for one in self.results[0].documents if one.scores.kappa is None]
        remarks = [
            *(remark for start in self.origins for remark in start.remarks()),
            *((f"Undefined, since {one.scores.reason}", one.id) for one in undefined),
            *((f"Unpaired, only {annotator} has", name) for name, annotator in self.unpaired.items()),
            *(("Left out, having marked no segment anywhere", name) for name in self.not_segmenting),
            *(("No segments, so read as all non-scene", name) for name in self.unmarked),
        ]
        _, settings = self.results[0].signature.split("|", 1)
        signature = f"Signature: window:{','.join(result.window for result in self.results)}|{settings}"
        return [*grouped(remarks), signature]
