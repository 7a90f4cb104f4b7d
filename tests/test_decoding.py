import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from scant.errors import UsageError
from scant.models.decoding import DECODERS, Decoding, best_threshold, decode

quick = settings(max_examples=300)
# Few distinct values make ties, which is where an exact search goes wrong.
score = st.one_of(st.sampled_from([0.0, 0.5, 1.0]), st.integers(0, 1000).map(lambda value: value / 1000))
score_lists = st.lists(score, min_size=2, max_size=11)


def length_cost(length, even, how):
    excess = (length - even) / even
    if how.decoder == "equidistant":
        return abs(excess)
    return -math.log(excess + 1) / how.beta if excess < 0 else excess / 2


def cost(scores, cuts, how):
    gain = sum(scores[cut] for cut in cuts)
    if how.decoder == "top-k":
        return -gain
    even = len(scores) / (len(cuts) + 1)
    lengths = sum(length_cost(end - start, even, how) for start, end in pairwise([0, *cuts, len(scores)]))
    return (1 - how.alpha) * lengths - how.alpha * gain


@pytest.mark.parametrize("decoder", ["top-k", "equidistant", "asymmetric"])
@quick
@given(score_lists, st.integers(1, 12), st.sampled_from([0, 0.3, 0.8, 1]), st.sampled_from([0.5, 2, 9]))
def test_counted_decoders_equal_brute_force(decoder, scores, scenes, alpha, beta):
    how = Decoding(decoder, scenes=scenes, alpha=alpha, beta=beta)
    cuts = decode(scores, how)
    every = list(combinations(range(1, len(scores)), min(scenes, len(scores)) - 1))
    assert tuple(cuts) in every
    assert cost(scores, cuts, how) == pytest.approx(min(cost(scores, other, how) for other in every))


@pytest.mark.parametrize("decoder", ["equidistant", "asymmetric"])
@pytest.mark.parametrize("levels", [1, 2, 1000])
def test_longer_texts_cost_what_the_papers_recurrence_gives(decoder, levels):
    size, how = 150, Decoding(decoder, scenes=13)
    scores = np.random.default_rng(levels).integers(levels, size=size) / levels
    row = {0: 0.0}
    for _ in range(how.scenes):
        row = {
            end: min(
                total + (1 - how.alpha) * length_cost(end - start, size / how.scenes, how)
                for start, total in row.items()
                if start < end
            )
            - (how.alpha * scores[end] if end < size else 0)
            for end in range(min(row) + 1, size + 1)
        }
    assert cost(scores, decode(scores, how), how) == pytest.approx(row[size])


@quick
@given(score_lists, st.integers(0, 4))
def test_local_decoders_equal_their_definitions(scores, radius):
    gaps = range(1, len(scores))
    local = [gap for gap in gaps if scores[gap] >= 0.5]
    assert decode(scores, Decoding()) == local
    assert decode(scores, Decoding("window", radius=radius)) == [
        gap
        for gap in local
        if all((scores[gap], -gap) >= (scores[other], -other) for other in gaps if abs(other - gap) <= radius)
    ]


def test_the_asymmetric_cost_moves_crowded_cuts_and_keeps_their_number():
    scores = np.zeros(60)
    scores[[20, 21, 40]] = 0.9, 0.55, 0.45
    assert decode(scores, Decoding()) == [20, 21]
    assert decode(scores, Decoding("asymmetric")) == [20, 40]


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("scores", [[], [1.0], [1.0, 0.0, 0.0]])
def test_nothing_to_cut(decoder, scores):
    assert decode(scores, Decoding(decoder)) == []


@settings(quick, max_examples=40)
@given(st.lists(st.tuples(score.filter(bool), st.booleans()), min_size=1, max_size=8))
def test_no_threshold_beats_the_best(pairs):
    scores, labels = map(np.array, zip(*pairs, strict=True))
    found, *others = (
        f1_score(labels, scores >= level, zero_division=0)
        for level in (best_threshold(scores, labels), *scores)
    )
    assert found == pytest.approx(max(others))


def test_a_score_of_zero_is_never_chosen():
    assert best_threshold(np.array([0, 0, 0.4]), np.array([True, True, True])) == 0.2


@pytest.mark.parametrize(
    "wrong", [{"decoder": "viterbi"}, {"alpha": 2}, {"beta": 0}, {"threshold": math.nan}]
)
def test_bad_settings_are_refused(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        Decoding(**wrong)
