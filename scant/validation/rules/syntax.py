"""Rules about the lines of a `.ann` and the ids that join them. They need no text."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from scant.brat.disputes import DISPUTE, disputes_on
from scant.brat.finished import LAYER_WORDS, finished_in, words_in
from scant.brat.lines import LINE_BREAKS, rewrite
from scant.brat.parser import parse_record
from scant.brat.records import Line, Malformed, Note, Record, TextBound, references
from scant.text.offsets import BOM
from scant.util.messages import counted, excerpt
from scant.validation.problems import Finding
from scant.validation.rules.loading import unloadable_lines

SEPARATOR = re.compile(f"[{LINE_BREAKS[1:]}](?!\n|\\Z)|[{LINE_BREAKS[2:]}]")
_ID = re.compile(r"[A-Z#][A-Za-z]*[0-9]\S*")
_BLANKS = r"[ \t]+"
_DATA_BEFORE_TEXT = {
    "T": rf"\S+{_BLANKS}\d+{_BLANKS}\d+(?:;\d+ \d+)*",
    "N": rf"\S+{_BLANKS}\S+{_BLANKS}\S+",
    "#": rf"\S+{_BLANKS}\S+",
}


def with_tabs(line: Line) -> Record | None:
    """The record that a malformed line holds, if only the white space between its fields is wrong."""
    row = line.raw.lstrip(BOM + " \t").rstrip("\r\n")
    data = _DATA_BEFORE_TEXT.get(row[:1], r".*")
    found = re.fullmatch(rf"(\S+){_BLANKS}({data})(?:{_BLANKS}(.*))?", row)
    record = found and parse_record(f"{found[1]}\t{' '.join(found[2].split())}\t{found[3] or ''}")
    if not record or isinstance(record, Malformed):
        return None
    # Prose may start like a record: "A1 was the road that he took."
    return record if all(map(_ID.fullmatch, references(record))) else None


def tabbed(line: Line) -> Line:
    record = type(line.record) is Malformed and with_tabs(line)
    return rewrite(line, record) if record else line


def unparsed_lines(lines: Sequence[Line]) -> Iterator[Finding]:
    for line in lines:
        if line.record is None:
            if line.raw != BOM:
                yield Finding(line.number, "blank-line", "brat reports an empty line as a parse error")
        elif type(line.record) is Malformed:
            if with_tabs(line):
                yield Finding(line.number, "spaces-for-tabs", "the fields are not separated by single tabs")
            else:
                fix = None if line.record.id else "correct the line, or run `scant fix` if it is loose prose"
                yield Finding(line.number, "malformed-record", line.record.reason, fix)


def side_faults(content: str, lines: Sequence[Line]) -> Iterator[Finding]:
    """What is wrong with lines as they are written, beside any fault in what they say."""
    yield from _stray_characters(content, lines)
    yield from unloadable_lines(lines)
    for line in lines if DISPUTE in content else ():
        if number := disputes_on(line):
            yield Finding(
                line.number, "open-dispute", f"{counted(number, 'dispute')} that nobody has settled"
            )
    for number, _, record in lines if " sent:" in content else ():
        if (words := words_in(record)) is not None and finished_in(record) is None:
            unknown = [f"'{excerpt(word)}' is no layer" for word in words if word not in LAYER_WORDS]
            cause = unknown[0] if unknown else "it names no layer"
            yield Finding(number, "unclear-finished", f"this note marks nothing as finished, since {cause}")


def _stray_characters(content: str, lines: Sequence[Line]) -> Iterator[Finding]:
    suspect = BOM in content or any(character in content for character in LINE_BREAKS[1:])
    for line in lines if suspect else ():
        if line.raw.startswith(BOM):
            yield Finding(line.number, "bom", "a byte order mark hides this line's id from brat")
        if not isinstance(line.record, Malformed) and (found := SEPARATOR.search(line.raw)):
            message = f"brat will break this record at U+{ord(found[0]):04X} when it loads the file"
            yield Finding(line.number, "line-separator", message)


def broken_ids(lines: Sequence[Line]) -> Iterator[Finding]:
    defined: dict[str, int] = {}
    for number, _, record in lines:
        if record is None or defined.setdefault(record.id, number) == number:
            continue
        if record.id != "*" and type(record) is not Malformed:
            yield Finding(number, "duplicate-id", f"{record.id} is also on line {defined[record.id]}")
    for number, _, record in lines:
        if record is None or isinstance(record, (TextBound, Malformed)):
            continue
        if missing := list(filterfalse(defined.__contains__, references(record))):
            code = "orphaned-note" if isinstance(record, Note) else "dangling-reference"
            yield Finding(number, code, f"{record.id} points at {', '.join(missing)}, which is not defined")
