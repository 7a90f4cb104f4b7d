"""Lenient-window agreement on the sentences that start or end an SDS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from scant.comparison.pairs import Pair
from scant.comparison.reasons import EMPTY_TEXT, explained
from scant.metrics.averages import mean
from scant.metrics.bootstrap import bootstrap_interval
from scant.metrics.chance import Run, chance_kappas
from scant.metrics.kappa import Counts, beyond_chance, cohen_kappa, fleiss_kappa, krippendorff_alpha
from scant.metrics.leniency import Window, median_length
from scant.metrics.matching import matched
from scant.metrics.segmentation import sds_lengths
from scant.schema import SDS
from scant.segmentation import Segmentation
from scant.util.messages import listed


@dataclass(frozen=True, slots=True)
class Kappas:
    """With more than two annotators, `kappa` and `chance` are means over the pairs."""

    kappa: float | None = None
    chance: float | None = None
    fleiss: float | None = None
    alpha: float | None = None
    reason: str | None = None
    """Why a score is undefined."""

    @property
    def corrected(self) -> float | None:
        return beyond_chance(self.kappa, self.chance)

    @classmethod
    def averaged(cls, scores: Sequence["Kappas"]) -> "Kappas":
        defined = [(s.kappa, s.chance, s.fleiss, s.alpha) for s in scores if s.kappa is not None]
        if not defined:
            return cls(reason="kappa is undefined on every document")
        kappa, chance, fleiss, alpha = map(mean, zip(*defined, strict=True))
        return cls(kappa, chance, fleiss, alpha)

    def by_name(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in ("kappa", "chance", "corrected", "fleiss", "alpha")}

    def as_json(self) -> dict[str, float | str | None]:
        reason = self.reason or "every order of these segments agrees fully, so nothing beats chance"
        return explained(self.by_name(), reason)


@dataclass(frozen=True, slots=True)
class DocumentKappas:
    """One document at one window."""

    id: str
    scores: Kappas
    pairs: Mapping[Pair, float | None]
    median_length: float | None


@dataclass(frozen=True, slots=True)
class WindowResult:
    """All documents at one window."""

    window: str
    mean: Kappas
    interval: tuple[float, float] | None
    """The 95% bootstrap interval of the mean kappa, resampling documents."""
    pairs: Mapping[Pair, float | None]
    documents: Sequence[DocumentKappas]
    signature: str

    @classmethod
    def of(
        cls, window: Window, documents: Sequence[DocumentKappas], seed: int, signature: str
    ) -> "WindowResult":
        by_pair = defaultdict(list)
        for document in documents:
            for pair, kappa in document.pairs.items():
                by_pair[pair].append(kappa)
        scores = [document.scores for document in documents]
        interval = bootstrap_interval([score.kappa for score in scores], seed)
        pairs = {pair: mean(kappas) for pair, kappas in by_pair.items()}
        return cls(str(window), Kappas.averaged(scores), interval, pairs, documents, signature)

    def as_json(self) -> dict[str, object]:
        interval: dict[str, object] = {"interval": self.interval}
        if self.interval is None:
            interval["interval_reason"] = "it takes two documents with a kappa"
        return {
            "window": self.window,
            "mean": self.mean.as_json() | interval,
            "pairs": [{"annotators": pair, "kappa": kappa} for pair, kappa in self.pairs.items()],
            "documents": [
                {"id": document.id, **document.scores.as_json(), "median_sds_length": document.median_length}
                for document in self.documents
            ],
            "signature": self.signature,
        }


def score_document(
    name: str, sides: Mapping[str, Segmentation], windows: Sequence[Window], thesis: bool, seed: int
) -> list[DocumentKappas]:
    """Score one document at each window."""
    boundaries = {annotator: side.boundaries() for annotator, side in sides.items()}
    median = median_length([sds_lengths(side) for side in sides.values()], pooled=not thesis)
    size = max((len(side.sentences) for side in sides.values()), default=0)
    if reason := _unscorable(boundaries, size, thesis):
        return [DocumentKappas(name, Kappas(reason=reason), {}, median)] * len(windows)
    reaches = [window.reach(median, strict=thesis) for window in windows]
    runs = {annotator: _runs(side) for annotator, side in sides.items()}
    pairs = list(combinations(sides, 2))
    counts = [[_counts(boundaries[a], boundaries[b], size, reach) for reach in reaches] for a, b in pairs]
    chances = [chance_kappas(runs[a], runs[b], reaches, seed) for a, b in pairs]
    results = []
    for tables, levels in zip(zip(*counts, strict=True), zip(*chances, strict=True), strict=True):
        kappas = dict(zip(pairs, map(cohen_kappa, tables), strict=True))
        scores = Kappas(
            mean(kappas.values()), mean(levels), fleiss_kappa(tables), krippendorff_alpha(tables, len(sides))
        )
        results.append(DocumentKappas(name, scores, kappas, median))
    return results


def _counts(first: Sequence[int], second: Sequence[int], sentences: int, reach: int) -> Counts:
    return Counts(sentences, len(first), len(second), matched(first, second, reach))


def _unscorable(boundaries: Mapping[str, Sequence[int]], sentences: int, thesis: bool) -> str | None:
    if len(boundaries) < 2:
        return f"only {listed(list(boundaries))} marked segments" if boundaries else "nobody marked segments"
    if not sentences:
        return EMPTY_TEXT
    if not any(boundaries.values()):
        return "nobody marked an SDS"
    if all(len(marked) == sentences for marked in boundaries.values()):
        return "every sentence is a boundary for everybody"
    if thesis and not all(boundaries.values()):
        return "an annotator marked no SDS, and the thesis leaves such a text out"
    return None


def _runs(side: Segmentation) -> list[Run]:
    return [(length, segment.type == SDS) for segment, length in side.runs()]
