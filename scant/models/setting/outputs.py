"""What the networks say of a scene, and the span that follows from it."""

from typing import NamedTuple

import numpy as np

from scant.models.setting.excerpts import LEAD, SegmentRows, TokenRows
from scant.models.stream import GAP
from scant.models.wordpieces import Floats
from scant.schema import ANALEPSIS, CONCURRENT, LOCATION, SAME_SCENE, SEQUENCE, TIME
from scant.text.offsets import Range

KINDS = (LOCATION, TIME)
RETURN = "return"
"""A scene is resumed after another one. `same_scene` is for one that is resumed after non-scene text."""
ENTRANCES = (SEQUENCE, ANALEPSIS, CONCURRENT, SAME_SCENE, RETURN)
"""How a segment follows the one before. Flash-forwards are too rare to learn."""
OPENS, GOES_ON = slice(0, 2), slice(2, 4)
"""The columns of a token's probabilities: for each of `KINDS`, that the span opens here unless it has opened
earlier, and that it takes in this token if it has the last one."""


class Candidate(NamedTuple):
    probability: float
    """That the scene's first mention overlaps it, at least."""
    extent: Range


class Reading(NamedTuple):
    """Of one segment."""

    mentions: dict[str, Candidate]
    entrances: dict[str, float]
    """Empty at the start of a chapter: no label says how one follows another."""

    @classmethod
    def of(
        cls, story: TokenRows, segment: SegmentRows, probabilities: Floats, entrances: Floats
    ) -> "Reading":
        rows = slice(segment.own[0], segment.own[0] + segment.length)
        own, places = probabilities[LEAD:][: segment.length], story.places[:, rows]
        # A span never runs into the next sentence, or over the middle of a long one, which is not read.
        adjoins = (story.stream[rows, GAP] == 0) & (np.diff(story.tokens[rows], prepend=0) == 1)
        goes_on = own[:, GOES_ON] * adjoins[:, None]
        mentions = {}
        for column, kind in enumerate(KINDS):
            probability, first, last = _likeliest(own[:, OPENS][:, column], goes_on[:, column])
            mentions[kind] = Candidate(probability, (int(places[0, first]), int(places[1, last])))
        follows = segment.before[0] < segment.before[1]
        return cls(mentions, dict(zip(ENTRANCES, entrances.tolist(), strict=True)) if follows else {})


def _likeliest(opens: Floats, goes_on: Floats) -> tuple[float, int, int]:
    """Find the token that is most likely in the span, and then the likeliest span around it."""
    starts = (opens * np.concatenate([[1], np.cumprod(1 - opens[:-1])])).tolist()
    inside = best = 0.0
    first, found = 0, (0.0, 0, 0)
    for at, (start, onward) in enumerate(zip(starts, goes_on.tolist(), strict=True)):
        inside, best = start + inside * onward, best * onward
        if start >= best:
            first, best = at, start
        if inside > found[0]:
            found = inside, first, at
    probability, first, peak = found
    later = goes_on[peak + 1 :]
    ends = np.concatenate([[1], np.cumprod(later)]) * np.concatenate([1 - later, [1]])
    return probability, first, peak + int(ends.argmax())
