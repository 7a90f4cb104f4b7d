"""Once the spans are in place, leave nothing in a `.ann` that brat cannot load and that has one reading."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from scant.brat.lines import LINE_BREAKS, format_record, rewrite
from scant.brat.parser import MAX_ID
from scant.brat.records import Attribute, Line, Malformed, Record, TextBound, redirect
from scant.text.offsets import BOM
from scant.validation.repair.corrections import tidy
from scant.validation.repair.leftovers import Leftovers
from scant.validation.rules.loading import fragments_collide, irregularity, needs_new_id
from scant.validation.rules.offsets import matches, span_fault
from scant.validation.rules.syntax import SEPARATOR

_BEFORE_A_RECORD = re.compile(rf"[{LINE_BREAKS[1:]}](?=(?:[TRAMEN#][A-Za-z]*[0-9]\S{{,{MAX_ID}}}|\*)\t)")


def split_up(line: Line, text: str) -> Line:
    """Put LF between records that a lone CR or the like divides, as it does for brat."""
    raw = _BEFORE_A_RECORD.sub("\n", line.raw)
    is_quoted = raw != line.raw and type(line.record) is TextBound and matches(line.record, text)
    return line if is_quoted else line._replace(raw=raw)


def clean_up(lines: Sequence[Line], text: str) -> list[Line]:
    return [_loadable(line, text) for line in _with_new_ids(list(_without_litter(lines, text)))]


def _without_litter(lines: Sequence[Line], text: str) -> Iterator[Line]:
    """Drop blank lines and loose prose, except after a faulty record, whose quote they may continue."""
    leftovers = Leftovers(text) if any(type(line.record) is Malformed for line in lines) else None
    continued, dropped = False, ""
    for line in lines:
        record = line.record
        if not continued and record is None:
            continue
        if not continued and leftovers and type(record) is Malformed and leftovers.include(line.raw, dropped):
            dropped = line.raw
            continue
        if type(record) is TextBound:
            continued = (fault := span_fault(record, text)) is not None and fault[0] != "trimmed-quote"
        elif record and record.id:
            continued = type(record) is Malformed and record.id[0] == "T"
        dropped = ""
        yield line


def _with_new_ids(lines: list[Line]) -> list[Line]:
    if not any(map(needs_new_id, lines)):
        return lines
    uses = Counter(record.id for _, _, record in lines if record)

    def unused(prefix: str) -> Iterator[str]:
        return (name for number in count(1) if (name := f"{prefix}{number}") not in uses)

    free = {"#": unused("#"), "M": unused("A")}
    old = {line.number: line.record.id for line in lines if line.record and needs_new_id(line)}
    new = {number: next(free[name[0]]) for number, name in old.items()}
    moved = {old[number]: name for number, name in new.items() if uses[old[number]] == 1}
    return [
        rewrite(line, redirect(record, moved)._replace(id=new.get(line.number, record.id)))
        if (record := line.record) and not isinstance(record, Malformed)
        else line
        for line in lines
    ]


def _loadable(line: Line, text: str) -> Line:
    record = line.record
    if record is None or isinstance(record, Malformed):
        return line
    line = line._replace(raw=line.raw.removeprefix(BOM))
    broken = SEPARATOR.search(line.raw) is not None
    if isinstance(record, TextBound):
        fault = span_fault(record, text)
        if fault[0] == "trimmed-quote" if fault else broken or fragments_collide(record):
            return _afresh(line, tidy(record, text))
    elif broken:
        return line._replace(raw=SEPARATOR.sub(" ", line.raw))
    return _afresh(line, record) if irregularity(line) and not broken else line


def _afresh(line: Line, record: Record) -> Line:
    ending = "\r\n" if line.raw.endswith("\r\n") else "\n" * line.raw.endswith("\n")
    if ending == "\r\n" and isinstance(record, Attribute) and record.value is None:
        ending = "\t\r\n"  # or brat takes the CR for a part of the target
    return Line(line.number, format_record(record) + ending, record)
