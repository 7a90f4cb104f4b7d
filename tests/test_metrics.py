import warnings
from itertools import combinations, pairwise

import krippendorff
import pytest
import segeval
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from scant.metrics.classification import confusion, confusion_scores, label_scores, pooled
from scant.metrics.kappa import nominal_agreement
from scant.metrics.overlap import counterparts, covered
from scant.metrics.segmentation import cuts, evenly_spaced, segmentation_scores, stss_scores
from scant.metrics.windows import boundary_similarity, window_errors


@st.composite
def two_segmentations(draw):
    length = draw(st.integers(3, 60))
    some_cuts = st.lists(st.integers(1, length - 1), unique=True).map(sorted)
    return draw(some_cuts), draw(some_cuts), length


def masses(points, length):
    return [after - first for first, after in pairwise([0, *points, length])]


@given(two_segmentations())
def test_window_scores_are_segevals(case):
    gold, predicted, length = case
    reference, hypothesis = masses(gold, length), masses(predicted, length)
    expected = [float(score(hypothesis, reference)) for score in (segeval.pk, segeval.window_diff)]
    assert window_errors(gold, predicted, length) == pytest.approx(expected)
    similarity = segeval.boundary_similarity(hypothesis, reference) if gold or predicted else 1
    assert boundary_similarity(gold, predicted) == pytest.approx(float(similarity))


def test_window_scores_hold_for_very_short_and_very_long_texts():
    assert window_errors([1], [], 2) == window_errors([], [], 0) == (None, None)
    many = list(range(10, 10_000, 10))
    assert window_errors(many, many, 10_000) == (0, 0)
    assert window_errors([5000], [], 10_000) == pytest.approx((1 / 3, 1 / 3))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_label_scores_are_scikit_learns(pairs):
    gold, predicted = zip(*pairs, strict=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of classes that one side lacks
        expected = {
            "accuracy": metrics.accuracy_score(gold, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(gold, predicted),
        }
        for average in ("weighted", "macro"):
            scores = metrics.precision_recall_fscore_support(gold, predicted, average=average)
            expected |= zip(
                (f"{name}_{average}" for name in ("precision", "recall", "f1")), scores, strict=False
            )
        classes = (f"f1_class_{label}" for label in sorted({*gold, *predicted}))
        expected |= zip(classes, metrics.f1_score(gold, predicted, average=None), strict=True)
    assert label_scores(gold, predicted) == pytest.approx(expected)


def test_counts_pool_and_an_absent_class_is_undefined():
    counts = pooled([confusion("aab", "abb"), confusion("b", "a")])
    assert confusion_scores(counts) == label_scores("aabb", "abba")
    assert label_scores([0], [0], classes=(0, 1))["f1_class_1"] is None
    assert set(label_scores([], []).values()) == {None}
    with pytest.raises(ValueError, match="shorter"):
        label_scores([0, 1], [0])


def test_the_shared_task_wants_the_offset_and_both_types():
    gold = [(0, 5, "Scene"), (5, 9, "Nonscene"), (9, 12, "Nonscene"), (12, 20, "Scene")]
    predicted = [(1, 5, "Scene"), (5, 9, "Nonscene"), (9, 13, "Scene"), (13, 15, "Scene"), (15, 20, "Scene")]
    assert stss_scores(gold, predicted) == pytest.approx((1 / 4, 1 / 3, 2 / 7))


@given(st.integers(0, 50), st.integers(0, 60))
def test_even_spacing_covers_the_text_in_equal_parts(length, count):
    even = evenly_spaced([(n, n + 1) for n in range(length)], count)
    sizes = [size for _, size in even.runs()]
    assert (sum(sizes), len(sizes)) == (length, min(max(count, 1), length))
    assert max(sizes, default=0) - min(sizes, default=0) <= 1
    assert segmentation_scores(even, even)["f1"] == (1 if cuts(even) else None)


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=2))
def test_kappas_of_several_classes(items):
    sides = list(zip(*items, strict=True))
    assume(len({*sides[0], *sides[1]}) > 1)
    assert nominal_agreement(confusion(*sides[:2]))["kappa"] == pytest.approx(
        metrics.cohen_kappa_score(*sides[:2])
    )
    fleiss = nominal_agreement(pooled(confusion(*pair) for pair in combinations(sides, 2)))["fleiss"]
    alpha = krippendorff.alpha(sides, level_of_measurement="nominal")
    assert 1 - (1 - fleiss) * (1 - 1 / (3 * len(items))) == pytest.approx(alpha)


@given(two_segmentations())
def test_overlaps_are_those_of_sets(case):
    first, second = (list(pairwise(points)) for points in case[:2])
    ours, theirs = ([set(range(*extent)) for extent in side] for side in (first, second))
    assert covered(first + second) == len(set().union(*ours, *theirs))
    assert list(counterparts(first, second)) == [
        (left, right)
        for left, a in enumerate(ours)
        for right, b in enumerate(theirs)
        if 2 * len(a & b) > max(len(a), len(b))
    ]
