"""Choose on dev how sure the network must be, and which rare links it may mark at all."""

from collections.abc import Sequence
from typing import NamedTuple

from scant.metrics.classification import Matches
from scant.models.setting.excerpts import TokenRows
from scant.models.setting.outputs import ENTRANCES, KINDS, Reading
from scant.models.setting.targets import UNSAID, Target
from scant.schema import SEQUENCE

_UNTUNED = 0.3
_FOR_SPANS = [step / 20 for step in range(5, 15)]
_SLACK = 0.01
_FOR_LINKS = [step / 20 for step in range(8, 20)]
_LEAST_PRECISION, _FEWEST_RIGHT = 0.6, 3


class DevSegment(NamedTuple):
    reading: Reading
    target: Target
    story: TokenRows


def choose_thresholds(segments: Sequence[DevSegment]) -> dict[str, float]:
    """A rare link gets the lowest threshold at which it is mostly right, or none. It is then never marked."""
    if not segments:
        return dict.fromkeys(KINDS, _UNTUNED)
    chosen = {kind: _for_spans(segments, kind) for kind in KINDS}
    for kind in ENTRANCES:
        if kind != SEQUENCE and (
            safe := [one for one in _FOR_LINKS if _is_mostly_right(segments, kind, one)]
        ):
            chosen[kind] = safe[0]
    return chosen


def _for_spans(segments: Sequence[DevSegment], kind: str) -> float:
    """The highest threshold whose F1 is nearly the best, since a wrong place does more harm than none."""
    scores = {least: _f1(segments, kind, least) for least in _FOR_SPANS}
    return max(least for least, score in scores.items() if score >= max(scores.values()) - _SLACK)


def _f1(segments: Sequence[DevSegment], kind: str, least: float) -> float:
    right = labelled = marked = 0
    for reading, target, story in segments:
        if rows := target.mentions.get(kind):
            labelled += rows != UNSAID
            if reading.mentions[kind].probability >= least:
                first, end = story.rows(*reading.mentions[kind].extent)
                marked += 1
                right += first < rows[1] and rows[0] < end
    return Matches(right, labelled, marked).scores()["f1"] or 0.0


def _is_mostly_right(segments: Sequence[DevSegment], kind: str, least: float) -> bool:
    """It must be so at both granularities. The coarse one has few segments of a rare kind."""
    marked = [target for reading, target, _ in segments if reading.entrances.get(kind, 0) >= least]
    fine, coarse = ([one.entrance == kind for one in marked if one.is_coarse == way] for way in (False, True))
    return sum(fine) >= _FEWEST_RIGHT and all(
        sum(one) >= _LEAST_PRECISION * len(one) for one in (fine, coarse)
    )
