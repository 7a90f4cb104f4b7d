"""What `scant.agree` gives back, and its forms as JSON and tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scant.agreement.boundaries import WindowResult
from scant.agreement.habits import Habits
from scant.agreement.layers import LayerResult
from scant.agreement.origins import Start
from scant.comparison.pairs import Pair
from scant.comparison.reasons import FEW, Remark, grouped
from scant.corpus.finished import UnfinishedWork, left_out_notes
from scant.metrics.averages import Scores, mean
from scant.metrics.leniency import Window
from scant.util.messages import counted, listed
from scant.util.tables import Cell, Table, Tabular

_CHANCE = "chance: kappa with the segments shuffled. corrected: (kappa - chance) / (1 - chance)."


@dataclass(frozen=True, slots=True, repr=False)
class Agreement(Tabular):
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
    """Those that anybody marked: `segmentation`, `gamma`, `grades`, `entities`, `casts`, `vdl`, `same_scene`
    and `progression`."""
    habits: Habits
    origins: Sequence[Start]
    """The predictions that annotations started from. One that is `shared` inflates agreement."""
    thesis: bool
    keep_unmarked: bool
    unstarted: Mapping[str, Sequence[str]]
    """The documents that were left out since under two annotators have begun them, each with any who has."""
    unfinished: Sequence[UnfinishedWork]
    """The annotations, or their layers, that were left out as not finished."""
    renamed: Sequence[Remark]
    leading_windows: Sequence[str]
    """Those in the short form."""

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
            "unstarted": [{"id": name, "started_by": names} for name, names in self.unstarted.items()],
            "unfinished": [one._asdict() for one in self.unfinished],
            "notes": self._notes(),
        }

    def summary(self) -> list[Table]:
        """The short form: a row or two for each layer, and all that changes how they are to be read."""
        if self.thesis:
            return self.tables()
        layers = [one for one in self.layers.values() if one.layer.leading]
        # Those who mark only VDL or entities need not be told that they have no scenes.
        segmented = any(usage.segments for usage in self.habits.totals.values()) or not layers
        rows: list[list[Cell]] = [
            [
                *(f"scene boundaries, {Window.parse(one.window).in_words()}", "kappa", one.mean.kappa),
                *(one.interval or (None, None)),
                *(one.mean.chance, one.mean.corrected, self._scored()),
            ]
            for one in self.results
            if one.window in self.leading_windows and segmented
        ]
        rows += [
            [one.layer.described(one.mean), measure, one.mean[key], "", "", "", "", one.scored]
            for one in layers
            for key, measure in one.layer.leading.items()
        ]
        columns = ["on", "measure", "score", "95% from", "to", "chance", "corrected", "documents"]
        notes = [f"1 is full agreement. {_CHANCE}"] * segmented
        notes += [*self._notes(segmented, FEW), *self.habits.warnings()]
        notes += [note for one in layers for note in one.caveats(self.unstarted)]
        if not segmented:
            columns, rows = [*columns[:3], columns[-1]], [[*row[:3], row[-1]] for row in rows]
        signatures = [self._signature()] if segmented else [f"Signature: {one.signature}" for one in layers]
        notes += ["--all adds every score, pair and document.", *signatures]
        return [Table(f"Agreement of {listed(self.annotators)}", columns, rows, notes)]

    def tables(self) -> list[Table]:
        layers = [layer.table() for layer in self.layers.values()]
        if self.thesis:
            return [self._thesis_table(), *layers]
        pairwise = [self._by_pair()] if len(self.annotators) > 2 else []
        by_document = [self._by_document(), *([self._layers_by_document()] if layers else [])]
        habits = [self.habits.table()] if self.habits.totals else []
        return [self._overall(), *pairwise, *habits, *layers, *by_document]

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
        scored = self._scored()
        compared = [name for name in self.annotators if name not in self.not_segmenting] or ["nobody"]
        title = f"Agreement on SDS boundaries: {listed(compared)}; mean of {counted(scored, 'document')}"
        return Table(title, columns, rows, [_CHANCE, *self._caveats()])

    def _scored(self) -> int:
        return sum(document.scores.kappa is not None for document in self.results[0].documents)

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
        return [*self._notes(), self._signature()]

    def _notes(self, on_boundaries: bool = True, most: int = 20) -> list[str]:
        return [*left_out_notes(self.unfinished, most), *grouped(self._remarks(on_boundaries), most)]

    def _remarks(self, on_boundaries: bool) -> Iterator[Remark]:
        yield from (remark for start in self.origins for remark in start.remarks())
        yield from self.renamed
        yield from ((f"Unpaired, only {annotator} has", name) for name, annotator in self.unpaired.items())
        for name, started in self.unstarted.items():
            yield f"Left out, as not started by anybody{f' but {started[0]}' if started else ''}", name
        if not on_boundaries:
            return
        undefined = {one.id: one.scores.reason for one in self.results[0].documents if one.scores.reason}
        for name, reason in undefined.items():
            if name not in self.unstarted:
                yield f"No kappa on boundaries, since {reason}", name
        yield from (("No boundaries, having marked no segment anywhere", one) for one in self.not_segmenting)
        if self.keep_unmarked:
            yield from (("No segments, so read as all non-scene", name) for name in self.unmarked)
        else:  # two others were compared without them
            named = {f"{annotator}/{name}" for annotator in self.annotators for name in undefined}
            yield from (("No segments yet, so left out", name) for name in self.unmarked if name not in named)

    def _signature(self) -> str:
        _, settings = self.results[0].signature.split("|", 1)
        return f"Signature: window:{','.join(result.window for result in self.results)}|{settings}"
