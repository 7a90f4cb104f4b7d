"""From a network's probabilities to graded cuts, and how the numbers for that are chosen."""

from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from scant.metrics.classification import retrieval
from scant.metrics.matching import matched
from scant.models.decoding import Doubles
from scant.models.prose import Gap, Prose
from scant.models.scene_model import Scored
from scant.models.segmenter.targets import GRADE_2, GRADE_3, IN_SCENE, OPENS
from scant.models.weights import Proportion
from scant.models.wordpieces import Floats, Integers

_PEAK_RADIUS = 2  # sentences on each side
_THRESHOLDS = np.arange(10, 91, 2) / 100
_BIASES = np.arange(0, 4.1, 0.5)
_TOKENS_A_POINT = 10  # so many that surely are summary weigh as much as 1 in the log probability of a cut
_EDGE_COST = 0.5
_SURE_FROM = 32  # sentences. In a shorter text the network is less sure, and the full bias would hide scenes

Moderate = Annotated[float, msgspec.Meta(ge=-100, le=100)]


class Cutting(msgspec.Struct, frozen=True):
    """The defaults leave the probabilities as they are, and give no grades."""

    slope: Moderate = 1
    offset: Moderate = 0
    """These two calibrate the log odds of a cut."""
    summary_bias: Moderate = 0
    """Added to the log odds that a sentence lies in no scene."""
    grades: tuple[Proportion, Proportion] | None = None
    """The thresholds for grades 2 and 3."""

    def scored(self, prose: Prose, probabilities: Doubles) -> Scored:
        opens, in_scene = probabilities[:, OPENS], self.in_scene(probabilities[:, IN_SCENE])
        confidences = self.confidences(peaks(opens, prose.gaps))
        if self.grades is None:
            return prose.scored(confidences, in_scene)
        middle, high = (peaks(probabilities[:, grade], prose.gaps) for grade in (GRADE_2, GRADE_3))
        grades = np.where((middle >= self.grades[0]) | _summary_edges(prose, opens, in_scene), 2.0, 1.0)
        grades[(high >= self.grades[1]) | (prose.gaps >= Gap.BREAK)] = 3
        return prose.scored(confidences, in_scene)._replace(
            grades=prose.spread(grades, 1), strengths=prose.spread(confidences + middle + high)
        )

    def confidences(self, scores: Doubles) -> Doubles:
        return _sigmoid(self.slope * _logit(scores) + self.offset)

    def in_scene(self, probabilities: Doubles) -> Doubles:
        return _sigmoid(_logit(probabilities) - self.summary_bias * min(1, len(probabilities) / _SURE_FROM))


class HeldOut(NamedTuple):
    """Labelled sentences that the network did not learn from, in one row."""

    probabilities: Doubles
    targets: Floats
    gaps: Integers
    lengths: Integers

    def choose(self, graded: bool) -> tuple[Cutting, float]:
        """How to cut, and the threshold for a cut of any grade."""
        scores, wanted = self._column(OPENS)
        cutting = Cutting(*_platt(scores, wanted), max(_BIASES.tolist(), key=self._summary_f2))
        if graded:
            grades = _best_threshold(*self._column(GRADE_2)), _best_threshold(*self._column(GRADE_3))
            cutting = msgspec.structs.replace(cutting, grades=grades)
        return cutting, _best_threshold(cutting.confidences(scores), wanted)

    def _column(self, output: int) -> tuple[Doubles, NDArray[np.bool_]]:
        """The scores and the labels, where there is a label and the layout does not decide."""
        asked = (self.gaps < Gap.BREAK) & ~np.isnan(self.targets[:, output])
        return peaks(self.probabilities[:, output], self.gaps)[asked], self.targets[asked, output] == 1

    def _summary_f2(self, bias: float) -> float:
        """Over tokens. Summary is the rare class, and so its recall counts more than its precision."""
        wanted, known = self.targets[:, IN_SCENE] == 0, ~np.isnan(self.targets[:, IN_SCENE])
        found = known & (Cutting(summary_bias=bias).in_scene(self.probabilities[:, IN_SCENE]) < 0.5)
        return float(self.lengths @ (wanted & found) / max(1, self.lengths @ (4 * wanted + found)))


def peaks(probabilities: Doubles, gaps: Integers) -> Doubles:
    """Neighbours often compete for one cut, so a probability is halved near a higher one."""
    neighbours = np.pad(np.where(gaps < Gap.BREAK, probabilities, 0), _PEAK_RADIUS)
    shifts = range(2 * _PEAK_RADIUS + 1)
    highest = np.max([neighbours[shift:][: len(probabilities)] for shift in shifts], axis=0)
    return np.where(probabilities < highest, probabilities / 2, probabilities)


def _summary_edges(prose: Prose, opens: Doubles, in_scene: Doubles) -> NDArray[np.bool_]:
    """Where scene turns into summary or back, on the best path through those two states (Viterbi).

    One edge of a summary is often a weak cut. Without it, the summary would be counted as part of a scene.
    """
    gains = (2 * in_scene - 1) * prose.tokens.lengths / _TOKENS_A_POINT
    costs = np.where(prose.gaps < Gap.BREAK, _EDGE_COST - np.log(opens.clip(1e-4)), 0)
    leads, lead = [], 0.0  # of the best path that ends in a scene, over the best that ends in summary
    for gain, cost in zip(gains.tolist(), costs.tolist(), strict=True):
        leads.append(lead)
        lead = min(max(lead, -cost), cost) + gain
    edges, is_scene = np.zeros(len(gains), np.bool_), lead >= 0
    for number in reversed(range(len(gains))):
        if (-leads[number] if is_scene else leads[number]) > costs[number]:
            edges[number], is_scene = True, not is_scene
    return edges


def _best_threshold(scores: Doubles, wanted: NDArray[np.bool_]) -> float:
    """By the mean of two F1 scores: exact, and within three sentences."""
    gold = np.flatnonzero(wanted).tolist()

    def f1(threshold: float) -> float:
        found = np.flatnonzero(scores >= threshold).tolist()
        both = (retrieval(matched(gold, found, reach), len(gold), len(found)).f1 for reach in (0, 3))
        return sum(1.0 if score is None else score for score in both)  # None: it rightly found nothing

    return float(max(_THRESHOLDS, key=f1))


def _platt(scores: Doubles, wanted: NDArray[np.bool_]) -> tuple[float, float]:
    """Logistic regression on the log odds. A prior keeps it near no change when there are few cuts."""
    rows, prior = np.stack([_logit(scores), np.ones_like(scores)], 1), np.array([1.0, 0.0])
    weights = prior.copy()
    curvature = rows.T @ rows / 4 + np.eye(2)  # an upper bound, so that no step overshoots
    for _ in range(300):
        weights -= np.linalg.solve(curvature, rows.T @ (_sigmoid(rows @ weights) - wanted) + weights - prior)
    return round(float(weights[0]), 3), round(float(weights[1]), 3)


def _logit(probabilities: Doubles) -> Doubles:
    clipped = probabilities.clip(1e-7, 1 - 1e-7)
    logits: Doubles = np.log(clipped) - np.log1p(-clipped)
    return logits


def _sigmoid(logits: Doubles) -> Doubles:
    return np.exp(-np.logaddexp(0, -logits))
