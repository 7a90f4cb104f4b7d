"""brat's standoff format: syntax only, and lossless.

`format_lines(parse(content)) == content` for any content, well formed or not.
"""

from scant.brat.parser import parse
from scant.brat.records import (
    Attribute,
    Equivalence,
    Event,
    Line,
    Malformed,
    Normalization,
    Note,
    Record,
    Relation,
    TextBound,
)
from scant.brat.writer import format_annotation, format_lines, format_record, mark, rewrite, standoff_of

__all__ = [
    "Attribute",
    "Equivalence",
    "Event",
    "Line",
    "Malformed",
    "Normalization",
    "Note",
    "Record",
    "Relation",
    "TextBound",
    "format_annotation",
    "format_lines",
    "format_record",
    "mark",
    "parse",
    "rewrite",
    "standoff_of",
]
