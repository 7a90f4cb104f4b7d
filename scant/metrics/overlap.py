"""How far two sets of ranges cover the same ground."""

from collections.abc import Iterable, Iterator, Sequence

from scant.text.offsets import Range


def covered(ranges: Iterable[Range]) -> int:
    """The size of their union."""
    size = reach = 0
    for start, end in sorted(ranges):
        size += max(0, end - max(start, reach))
        reach = max(reach, end)
    return size


def counterparts(first: Sequence[Range], second: Sequence[Range]) -> Iterator[tuple[int, int]]:
    """The indices of ranges that share over half of each. Each side is in order, with no overlaps."""
    left = right = 0
    while left < len(first) and right < len(second):
        (start, end), (other_start, other_end) = first[left], second[right]
        shared = min(end, other_end) - max(start, other_start)
        if 2 * shared > max(end - start, other_end - other_start):
            yield left, right
        left += end <= other_end
        right += other_end <= end
