"""What `scant.agree` gives back, and its forms as JSON and tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scant.agreement.boundaries import WindowResult
from scant.metrics.averages import mean
from scant.tables import Cell, Table, counted, listed, render


@dataclass(frozen=True, slots=True)
class Agreement:
    annotators: Sequence[str]
    results: Sequence[WindowResult]
    """One for each window."""
    unpaired: Mapping[str, str]
    """The documents that only one annotator has, each with that annotator."""
    unmarked: Sequence[str]
    """`ANNOTATOR/ID` of each empty annotation, which may only be unfinished."""
    thesis: bool = False

    def __str__(self) -> str:
        return render(self.tables())

    def as_json(self) -> dict[str, Any]:
        return {
            "annotators": self.annotators,
            "results": [result.as_json() for result in self.results],
            "unpaired": [{"id": name, "annotator": annotator} for name, annotator in self.unpaired.items()],
            "unmarked": self.unmarked,
        }

    def tables(self) -> list[Table]:
        if self.thesis:
            return [self._thesis_table()]
        pairwise = [self._by_pair()] if len(self.annotators) > 2 else []
        return [self._overall(), *pairwise, self._by_document()]

    def _overall(self) -> Table:
        columns = ["window", "kappa", "95% from", "to", "chance", "corrected", "Fleiss", "alpha"]
        rows: list[list[Cell]] = []
        for result in self.results:
            scores, interval = result.mean, result.interval or (None, None)
            rows.append(
                [
                    result.window,
                    scores.kappa,
                    *interval,
                    scores.chance,
                    scores.corrected,
                    scores.fleiss,
                    scores.alpha,
                ]
            )
        scored = sum(document.scores.kappa is not None for document in self.results[0].documents)
        title = (
            f"Agreement on SDS boundaries: {listed(self.annotators)}; mean of {counted(scored, 'document')}"
        )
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
        return Table(title, ["document", "SDS median", *self._window_names()], rows, self._caveats())

    def _window_names(self) -> list[str]:
        return [f"N={result.window}" for result in self.results]

    def _caveats(self) -> list[str]:
        left_out = defaultdict(list)
        for document in self.results[0].documents:
            if document.scores.kappa is None:
                left_out[f"Undefined, since {document.scores.reason}"].append(document.id)
        for name, annotator in self.unpaired.items():
            left_out[f"Unpaired, only {annotator} has"].append(name)
        if self.unmarked:
            left_out["Empty, so read as all non-scene"] = list(self.unmarked)
        _, settings = self.results[0].signature.split("|", 1)
        signature = f"Signature: window:{','.join(result.window for result in self.results)}|{settings}"
        return [*(f"{why}: {listed(names, 20)}" for why, names in left_out.items()), signature]
