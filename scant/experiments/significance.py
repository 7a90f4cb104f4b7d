"""Mann-Whitney U tests between models, as in the thesis' Tables 6.3 and 6.4."""

from collections.abc import Iterable


def mann_whitney(first: Iterable[float | None], second: Iterable[float | None]) -> float | None:
    """The two-sided p-value, by SciPy's defaults. It takes two defined scores on each side."""
    ours, theirs = ([score for score in side if score is not None] for side in (first, second))
    if min(len(ours), len(theirs)) < 2:
        return None
    if len({*ours, *theirs}) == 1:  # there is no variance to divide by
        return 1.0
    from scipy.stats import mannwhitneyu  # this takes a second, so not before it is needed

    return float(mannwhitneyu(ours, theirs).pvalue)
