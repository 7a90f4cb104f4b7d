"""The notes that `adjudicate` leaves where a vote settled nothing. Whoever settles one deletes it."""

from scant.brat.parser import parse
from scant.brat.records import Line, Note

DISPUTE = "DISPUTE:"
"""Starts each dispute. A note may hold several, since brat shows only one note on a span."""


def disputes_on(line: Line) -> int:
    return line.record.text.count(DISPUTE) if type(line.record) is Note else 0


def count_open_disputes(standoff: str) -> int:
    """How many of the decisions that `adjudicate` left open in this `.ann` nobody has settled."""
    return sum(map(disputes_on, parse(standoff))) if DISPUTE in standoff else 0
