"""Maximum one-to-one matching of boundaries that lie within a distance of each other.

Points on a line need no general matching algorithm: giving each point, from left to right, the
leftmost free partner in reach is optimal.
"""

from bisect import bisect_left
from collections.abc import Sequence


def matched(first: Sequence[int], second: Sequence[int], reach: int) -> int:
    """The size of the largest matching between two sets of points, each in order."""
    free = matches = 0
    for point in first:
        free = bisect_left(second, point - reach, free)
        if free < len(second) and second[free] <= point + reach:
            free += 1
            matches += 1
    return matches
