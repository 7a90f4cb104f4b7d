"""brat's standoff format: syntax only, and lossless.

`format_lines(parse(content)) == content` for any content, well formed or not.
"""

from scant.brat.lines import format_lines, format_record, mark, rewrite
from scant.brat.parser import parse
from scant.brat.records import (
    Attribute,
    BinaryRelation,
    Equivalence,
    Event,
    Line,
    Malformed,
    Normalization,
    Note,
    Record,
    TextBound,
)

__all__ = [
    "Attribute",
    "BinaryRelation",
    "Equivalence",
    "Event",
    "Line",
    "Malformed",
    "Normalization",
    "Note",
    "Record",
    "TextBound",
    "format_lines",
    "format_record",
    "mark",
    "parse",
    "rewrite",
]
