"""What tells how a segment follows the one before: tense, person, speech and the words of telling.

A flashback shows in a whole scene, not in its opening, and the labels have too few to learn words from.
"""

from collections.abc import Sequence

import numpy as np

from scant.models.prose import Gap
from scant.models.setting.excerpts import SegmentRows, TokenRows
from scant.models.stream import GAP
from scant.models.wordpieces import Floats
from scant.text.offsets import Range

_GROUPS = (
    "had 'd ’d",
    "was were",
    "is are am have has",
    "i me my we",
    "you your",
    "he she his her",
    "ago before earlier yesterday previous once last",
    "meanwhile meantime while",
    "next later after following now presently",
    "years year day night evening morning",
    "remember remembered recall recalled recollect recollected",
    "story tell told tale happened began",
    "said asked cried",
    "says",
    '“ "',
    "”",
    "‘ '",
    "?",
)
_GROUP_OF = {word: number for number, group in enumerate(_GROUPS, 1) for word in group.split()}
_OPENING, _START, _EDGE = 25, 100, 60  # in tokens


def cues_of(story: TokenRows, segments: Sequence[SegmentRows]) -> Floats:
    """A row for each segment."""
    group_of = {word: _GROUP_OF.get(word.lower(), 0) for word in set(story.words)}
    groups = np.fromiter(map(group_of.__getitem__, story.words), np.int64)[story.tokens]
    kinds = 2 * groups + np.diff(story.quoted)

    def counts(first: int, end: int) -> Floats:
        """By group, the tokens in narration and in speech."""
        return np.bincount(kinds[first:end], minlength=2 * len(_GROUPS) + 2).reshape(-1, 2).astype(np.float32)

    def row(own: Range, before: Range) -> Floats:
        whole, last = counts(*own), counts(*before)
        opening, start, edge = (counts(own[0], min(own[1], own[0] + n)) for n in (_OPENING, _START, _EDGE))
        close = counts(max(before[0], before[1] - _EDGE), before[1])
        rates = [_rates(one.sum(1)) for one in (whole, last, opening, start, close)]
        voices = map(_rates, (*whole.T, *last.T))
        speech = [one[:, 1].sum() / max(1, one.sum()) for one in (whole, last, edge, close)]
        lengths = np.log1p([whole.sum(), last.sum(), own[0] - before[1]])
        others = [speech[0] - speech[1], story.stream[own[0], GAP] < Gap.PARAGRAPH]
        return np.concatenate(
            [*rates, rates[0] - rates[1], *voices, speech, lengths, others], dtype=np.float32
        )

    return np.stack([row(one.own, one.before) for one in segments])


def _rates(counts: Floats) -> Floats:
    """Of each group. Those of a short passage are drawn towards 0."""
    rates: Floats = np.sqrt(counts[1:] / (counts.sum() + 10))
    return rates
