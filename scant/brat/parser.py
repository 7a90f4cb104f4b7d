"""Read a `.ann` into lines. A bad line becomes a `Malformed` record, so one run finds them all."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from operator import lt
from typing import NamedTuple

from scant.brat.records import (
    Argument,
    Attribute,
    BinaryRelation,
    Equivalence,
    Event,
    Line,
    Malformed,
    Normalization,
    Note,
    Record,
    RisingFragments,
    TextBound,
    text_bounds,
)
from scant.limits import MAX_COVERED, MAX_FRAGMENTS, MAX_RECORDS, require_at_most, require_modest_cover
from scant.text.offsets import BOM, Range

MAX_ID = 200
"""One id may stand in thousands of messages."""

_ID = rf"(?=\S{{,{MAX_ID}}}\t)([A-Z#][A-Za-z]*[0-9]\S*)\t"
_ARGUMENT = r" +[^\s:]+:\S+"
_OFFSETS = r"[0-9]{1,15} [0-9]{1,15}"
_TAIL = r" *(?:\t(.*))?"
_LOOKS_LIKE_A_RECORD = re.compile(r"\ufeff?\s*([TRAMEN#][0-9][\w-]*(?=\s|$)|\*(?=\t| +\w+ +T[0-9]))")
# Spaces may stand for tabs in these two, since `fix` reads such lines too.
_LIST_OF_IDS = re.compile(r"\n[\ufeff \t]*[*E]\S*\t?([^\t\n]*)")
_LIST_OF_OFFSETS = re.compile(r"\n[\ufeff \t]*T\S*[ \t]+\S+([ \t\d;]*)")


class _Kind(NamedTuple):
    pattern: re.Pattern[str]
    build: Callable[[re.Match[str]], Record | Malformed]
    form: str


def _text_bound(found: re.Match[str]) -> TextBound:
    name, kind, offsets, quote = found.groups("")
    edges = list(map(int, offsets.replace(";", " ").split()))
    starts_and_ends = iter(edges)
    pairs = zip(starts_and_ends, starts_and_ends)  # noqa: B905 - the pattern pairs them
    is_rising = edges[0] < edges[1] if len(edges) == 2 else all(map(lt, edges, edges[1:]))
    return TextBound(name, kind, RisingFragments(pairs) if is_rising else tuple(pairs), quote)


def _arguments(listed: str) -> tuple[Argument, ...]:
    return tuple([argument.partition(":")[::2] for argument in listed.split()])


def _relation(found: re.Match[str]) -> BinaryRelation | Malformed:
    name, kind, role, first, other, second, tail = found.groups()
    if role == other:
        return Malformed(name, f"both arguments are called {role}")
    if tail and (glued := _LOOKS_LIKE_A_RECORD.match(tail)):
        return Malformed(name, f"{glued[1]} follows on the same line; put a line break before it")
    return BinaryRelation(name, kind, ((role, first), (other, second)))


_ATTRIBUTE = _Kind(
    re.compile(rf"{_ID}(\S+) +(\S+)(?: +(\S(?:[^\t]*\S)?))?{_TAIL}"),
    lambda found: Attribute(found[1], found[2], found[3], found[4]),
    "A1<tab>Name T1 [value]",
)
_KINDS = {
    "T": _Kind(
        re.compile(rf"{_ID}(\S+) +({_OFFSETS}(?:;{_OFFSETS})*){_TAIL}"),
        _text_bound,
        "T1<tab>Type start end[;start end]<tab>text",
    ),
    "R": _Kind(
        re.compile(rf"{_ID}(\S+) +([^\s:]+):(\S+) +([^\s:]+):(\S+){_TAIL}"),
        _relation,
        "R1<tab>type Arg1:T1 Arg2:T2",
    ),
    "*": _Kind(
        re.compile(rf"(\*)\t(\S+)((?: +\S+){{2,}}){_TAIL}"),
        lambda found: Equivalence(found[1], found[2], tuple(found[3].split())),
        "*<tab>type T1 T2 ...",
    ),
    "A": _ATTRIBUTE,
    "M": _ATTRIBUTE,
    "E": _Kind(
        re.compile(rf"{_ID}([^\s:]+):(\S+)((?:{_ARGUMENT})*){_TAIL}"),
        lambda found: Event(found[1], found[2], found[3], _arguments(found[4])),
        "E1<tab>Type:T1 Role:T2 ...",
    ),
    "N": _Kind(
        re.compile(rf"{_ID}(\S+) +(\S+) +([^\s:]+:\S+){_TAIL}"),
        lambda found: Normalization(*found.groups("")),
        "N1<tab>Type T1 database:key<tab>text",
    ),
    "#": _Kind(
        re.compile(rf"(#\S*)\t(\S+) +(\S+){_TAIL}"),
        lambda found: Note(*found.groups("")),
        "#1<tab>AnnotatorNotes T1<tab>note",
    ),
}


def parse(content: str, length: int = 0) -> list[Line]:
    """Read every line. Only LF ends one; a CR before it belongs to the ending.

    Raises `FormatError` if it holds too much, or if it marks too much of a text of this `length`.
    """
    if len(content) > MAX_RECORDS:
        _require_modest_size(content)
    rows = content.split("\n")
    lines: list[Line] = []
    number = 0
    while number < len(rows):
        row = rows[number]
        record = parse_record(row.removesuffix("\r").removeprefix(BOM))
        if (
            (record is None or type(record) is Malformed)
            and lines
            and (more := _run_on(lines[-1], rows, number))
        ):
            lines[-1] = _joined(lines[-1], rows[number : number + more])
            number += more
        else:
            number += 1
            lines.append(Line(number, row + "\n", record))
    last = lines.pop()  # the one row that no LF follows
    if last.raw != "\n":
        lines.append(last._replace(raw=last.raw[:-1]))
    if (len(lines) + content.count(";")) * length > MAX_COVERED:
        require_modest_cover(_reaches(lines), length)
    return lines


def _require_modest_size(content: str) -> None:
    """Count before anything is built, so that a refusal takes little time and memory."""
    records, what = content.count("\n") + (not content.endswith("\n")), "lines and linked ids"
    require_at_most(MAX_RECORDS, records, what)
    content = "\n" + content  # a pattern finds a line break far sooner than the start of a line
    listed = (content.count(" ", *found.span(1)) for found in _LIST_OF_IDS.finditer(content))
    require_at_most(MAX_RECORDS, records + sum(listed), what)
    if records + content.count(";") > MAX_FRAGMENTS:
        fragments = (content.count(";", *found.span(1)) + 1 for found in _LIST_OF_OFFSETS.finditer(content))
        require_at_most(MAX_FRAGMENTS, sum(fragments), "fragments")


def _reaches(lines: list[Line]) -> Iterator[Range]:
    """The stretches of text that checking the spans will read: their fragments, and the gaps between."""
    for span in text_bounds(lines).values():
        edges = list(chain.from_iterable(span.fragments))
        if edges == sorted(edges):
            yield edges[0], edges[-1]
        else:
            yield from span.fragments
            yield from ((end, start) for (_, end), (start, _) in pairwise(sorted(span.fragments)))


def parse_record(row: str) -> Record | Malformed | None:
    """Read one line, given without its ending."""
    kind = _KINDS.get(row[:1])
    if kind and (found := kind.pattern.fullmatch(row)):
        return kind.build(found)
    if not row.strip():
        return None
    start = _LOOKS_LIKE_A_RECORD.match(row)
    if not start:
        return Malformed("", "the line does not start with an id such as T1, R1, A1, E1, N1, #1 or *")
    if len(start[1]) > MAX_ID:
        return Malformed(start[1], f"its id is over the limit of {MAX_ID} characters")
    return Malformed(start[1], f"expected {_KINDS[start[1][0]].form}")


def _run_on(previous: Line, rows: list[str], first: int) -> int:
    """Count the rows that continue a quote, which brat breaks over lines when a span is moved."""
    record = previous.record
    if not isinstance(record, TextBound) or previous.number != first:
        return 0
    expected = sum(end - start + 1 for start, end in record.fragments) - 1
    missing = expected - len(record.quote)
    count = 0
    for index in range(first, len(rows)):
        if missing <= 0 or _LOOKS_LIKE_A_RECORD.match(rows[index]):
            break
        missing -= len(rows[index]) + 1
        if rows[index].strip() or (missing == 0 and index < len(rows) - 1):
            count = index - first + 1
    return count


def _joined(line: Line, rows: list[str]) -> Line:
    assert isinstance(line.record, TextBound)
    raw = line.raw + "\n".join(rows)
    quote = raw.removesuffix("\r").split("\t", 2)[2:]
    return Line(line.number, raw + "\n", line.record._replace(quote="".join(quote)))
