"""Rules about records that have one reading, but that brat's own parser does not load."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from scant.brat.records import (
    Attribute,
    BinaryRelation,
    Event,
    Line,
    Malformed,
    Note,
    RisingFragments,
    TextBound,
    references,
)
from scant.validation.problems import Finding
from scant.validation.rules.offsets import shared_offset

_NOTE_ID = re.compile(r"#[A-Za-z]*[0-9]")
# brat splits the other kinds of record at any white space.
_SPARE_SPACE = re.compile(
    r"\ufeff?(?:T\S*\t\S+ (?: |[^\t]*[ \n]\t)|A\S*\t\S+ (?: |\S+ +(?:\t|\r?$))|N\S*\t\S+ (?: |\S+  ))"
)


def unloadable_lines(lines: Sequence[Line]) -> Iterator[Finding]:
    suspects = [line for line in lines if not _is_plain(line)]
    for line in suspects:
        if reason := irregularity(line):
            message = f"{reason}, so brat will not load it"
            yield Finding(line.number, "irregular-record", message, recovered=True)
    if any(record and (type(record) is not Note or ":" in record.id) for _, _, record in suspects):
        yield from _bad_targets(lines)


def _is_plain(line: Line) -> bool:
    """A quick test that most spans and links pass, and that spares them a closer look."""
    _, raw, record = line
    if type(record) is not TextBound:
        return type(record) is BinaryRelation and ":" not in record.id
    name, kind, fragments, _ = record
    offsets_at = len(name) + len(kind) + 2
    return (
        raw[offsets_at] != " "
        and raw[raw.find("\t", offsets_at) - 1] not in " \n"
        and ":" not in name
        and (type(fragments) is RisingFragments or not fragments_collide(record))
    )


def irregularity(line: Line) -> str | None:
    """What keeps brat from loading a record, where writing it afresh is the cure."""
    record = line.record
    if record is None or type(record) is Malformed:
        return None
    if _SPARE_SPACE.match(line.raw):
        return f"{record.id} has white space to spare in its second field"
    if type(record) is TextBound:
        return f"the fragments of {record.id} touch out of order" if fragments_collide(record) else None
    if needs_new_id(line):
        return f"{record.id} is no id for {'a note' if type(record) is Note else 'an attribute with a value'}"
    is_flag = type(record) is Attribute and record.id[0] == "A" and record.value is None
    if is_flag and line.raw.count("\t") == 1 and line.raw.endswith(("\r\n", "\r")):
        return f"the target of {record.id} runs into the CR that ends its line"
    return None


def needs_new_id(line: Line) -> bool:
    record = line.record
    if type(record) is Note:
        return not _NOTE_ID.match(record.id)
    return type(record) is Attribute and record.id[0] == "M" and record.value is not None


def fragments_collide(span: TextBound) -> bool:
    """For brat, a fragment overlaps an earlier one even if it is empty, or ends where that starts."""
    reached = 0
    for start, end in span.fragments:
        if start < reached:
            break
        reached = end
    else:
        return False
    if any(start > end for start, end in span.fragments) or shared_offset(span) is not None:
        return False  # these have codes of their own
    earlier: list[tuple[int, int]] = []
    for start, end in span.fragments:
        at = bisect_left(earlier, (end + 1,))
        if at and start < earlier[at - 1][1]:
            return True
        earlier.insert(bisect_left(earlier, (start, end)), (start, end))
    return False


def _bad_targets(lines: Sequence[Line]) -> Iterator[Finding]:
    types = {record.id: record.type for _, _, record in lines if type(record) is TextBound}
    triggers = {record.trigger: record.id for _, _, record in lines if type(record) is Event}
    defined = {record.id for _, _, record in lines if record}
    for number, _, record in lines:
        if record is None or isinstance(record, TextBound | Malformed):
            continue
        reason = None
        if type(record) is Event and record.trigger in defined and types.get(record.trigger) != record.type:
            reason = f"the trigger of {record.id} is not a span of the type {record.type}"
        elif type(record) is not Note and not references(record):
            reason = f"only a note can point at a sentence, and {record.id} is none"
        for name in references(record):
            if name == "*" or (
                ":" in name and isinstance(record, BinaryRelation | Event) and name in defined
            ):
                reason = f"{record.id} points at {name}, which brat does not take for an id"
            elif name in triggers and record.id != "*" and not isinstance(record, BinaryRelation | Event):
                reason = f"{record.id} points at the trigger {name}, and not at its event {triggers[name]}"
        if reason:
            yield Finding(number, "bad-target", reason)
