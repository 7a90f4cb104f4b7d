"""Write records as brat does."""

import re
from collections.abc import Iterable

from scant.brat.records import (
    Argument,
    Attribute,
    BinaryRelation,
    Equivalence,
    Event,
    Line,
    Normalization,
    Note,
    Record,
    TextBound,
)
from scant.text.offsets import BOM, Range

LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
"""Where brat ends a record on loading, so no quote that we write holds one."""

_TRIMMED_LINE = re.compile(rf"\S(?:[^{LINE_BREAKS}]*\S)?")


def format_record(record: Record) -> str:
    """One line, without its ending."""
    match record:
        case TextBound(name, kind, fragments, quote):
            return f"{name}\t{kind} {';'.join([f'{start} {end}' for start, end in fragments])}\t{quote}"
        case BinaryRelation(name, kind, arguments):
            return f"{name}\t{kind}{_listed(arguments)}\t"
        case Equivalence(name, kind, members):
            return f"{name}\t{kind} {' '.join(members)}"
        case Attribute(name, kind, target, value):
            return f"{name}\t{kind} {target}" + (f" {value}" if value else "")
        case Event(name, kind, trigger, arguments):
            return f"{name}\t{kind}:{trigger}{_listed(arguments)}"
        case Normalization(name, kind, target, reference, text):
            return f"{name}\t{kind} {target} {reference}\t{text}"
        case Note(name, kind, target, text):
            return f"{name}\t{kind} {target}\t{' '.join(text.splitlines())}"


def _listed(arguments: Iterable[Argument]) -> str:
    return "".join(f" {role}:{filler}" for role, filler in arguments)


def format_lines(lines: Iterable[Line]) -> str:
    return "".join([line.raw for line in lines])


def rewrite(line: Line, record: Record) -> Line:
    """Put another record on a line, keeping the line's ending, and its bytes if nothing changed."""
    if record == line.record:
        return line
    opening = BOM if line.raw.startswith(BOM) else ""
    ending = "\r\n" if line.raw.endswith("\r\n") else "\n" if line.raw.endswith("\n") else ""
    return Line(line.number, opening + format_record(record) + ending, record)


def mark(name: str, kind: str, ranges: Iterable[Range], text: str) -> TextBound:
    """Mark ranges as a swipe would: one trimmed fragment for each line of the text."""
    parts = [part for start, end in ranges for part in _TRIMMED_LINE.finditer(text, start, end)]
    return TextBound(name, kind, tuple(part.span() for part in parts), " ".join(part[0] for part in parts))
