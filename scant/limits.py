"""How much one document may hold, in any format. Below these, work grows in step with the input."""

from collections.abc import Iterable

from scant.errors import FormatError
from scant.text.offsets import Range

MAX_RECORDS = 1_000_000
"""A 10 MB novel with an entity on every tenth word has 180,000."""
MAX_FRAGMENTS = 2_000_000
"""One span over that novel, hard-wrapped, has 160,000."""
MAX_COVERED = 200_000_000
"""A few digits can cover a whole novel, so a file's size does not bound this."""
MAX_SEARCHED = 5_000_000_000
"""Characters that are read in looking for the words of spans that have no usable offsets."""
MAX_VALUES = 5_000_000
"""In one JSON text."""
MAX_ROWS = 5_000_000
"""In a table, which is held whole, since its rows may be in any order."""
MAX_PADDING = 10_000
"""A few digits in a table can ask for any length of blank text."""


def require_at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise FormatError(f"it is over the limit of {limit:,} {what}; split it")


def require_modest_cover(ranges: Iterable[Range], length: int) -> None:
    """What lies beyond the text is a fault of its own, and does not count."""
    covered = sum(min(end, length) - start for start, end in ranges if start < min(end, length))
    require_at_most(MAX_COVERED, covered, "characters under all spans together")


def require_few_values(content: str) -> None:
    """Parsed, each `[],` takes twenty times its size. So count the strings, then the marks between."""
    if len(content) <= MAX_VALUES:
        return
    plain = content.replace("\\\\", "").replace('\\"', "")
    require_at_most(MAX_VALUES, plain.count('"') // 2, "JSON values")
    structure = "".join(plain.split('"')[::2])
    require_at_most(MAX_VALUES, sum(map(structure.count, ",[{")), "JSON values")
