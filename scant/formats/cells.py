"""The cells of a table, as text, whether it came as CSV, TSV, Parquet, JSON Lines or a DataFrame."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol, runtime_checkable

from scant.errors import FormatError
from scant.formats.parts import RowError
from scant.limits import MAX_ROWS, require_at_most, require_few_values
from scant.schema import fold
from scant.text.encodings import decode_plain
from scant.util.files import MAX_FILE_BYTES, File
from scant.util.messages import excerpt, listed

LABELS = ("opens", "boundary", "segment_type", "scene", "vdl")
TAGS = ("segment", "entity", "vdl")
_NAMES = ("document", "annotator", "split", "sentence", "start", "end", "text", "token", "grade")
_BY_SPELLING = {fold(name): name for name in (*_NAMES, *LABELS, *TAGS)}

_LINES_ABOVE_THE_HEADER = 20
_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_GUARD = re.compile(r"'[=+\-@\t\r]")
_NUMBER = re.compile(r"([0-9]{1,3}(?:[,. '\xa0\u202f][0-9]{3}){1,3}|[0-9]{1,12})(?:[.,]0+)?")
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]{1,12})?[eE]\+?0?[0-9]")

Line = tuple[int, Sequence[Any]]
"""A row's cells, after the number that a message gives for it."""


@runtime_checkable
class Frame(Protocol):
    """A pandas DataFrame. Importing pandas only to name its type would slow every command."""

    def itertuples(self, index: bool = ..., name: None = ...) -> Iterable[tuple[Any, ...]]: ...


class Grid(NamedTuple):
    columns: Sequence[str]
    """Those that scant knows, under its own spelling."""
    rows: Iterator[tuple[int, Sequence[str]]]
    """Without the empty ones."""


def grid_of_file(file: File) -> Grid:
    content = file.read()
    if content.startswith(b"PAR1"):
        return _grid(_parquet_lines(content))
    text = text_of_sheet(content)
    if re.match(r'\s*\{\s*"', text):
        return _grid(_json_lines(text))
    for delimiter in "\t,;|":
        lines = delimited_lines(text[:100_000], delimiter)
        for skipped, (_, cells) in enumerate(islice(lines, _LINES_ABOVE_THE_HEADER)):
            if len(known := set(_known(cells))) > 2 or (len(known) > 1 and None not in known):
                return _grid(islice(delimited_lines(text, delimiter), skipped, None))
    raise FormatError(
        f"it has no header with `document`, `sentence` and a label ({', '.join(LABELS)}) "
        f"in its first {_LINES_ABOVE_THE_HEADER} lines"
    )


def text_of_sheet(content: bytes) -> str:
    if content.startswith(_WORKBOOKS):
        raise FormatError("it is a workbook; save the sheet as CSV")
    return decode_plain(content).removeprefix("\ufeff")


def grid_of_frame(frame: Any) -> Grid:
    """Rows are numbered from 1, since an index may repeat."""
    if any(_known(name for name in frame.index.names if name not in list(frame.columns))):
        frame = frame.reset_index()

    def lines() -> Iterator[Line]:
        yield 0, list(frame.columns)
        yield from enumerate(frame.astype(object).where(frame.notna(), None).itertuples(False, None), 1)

    return _grid(lines())


def _known(header: Iterable[Any]) -> list[str | None]:
    return [_BY_SPELLING.get(fold(str(name).strip())) for name in header]


def _grid(lines: Iterator[Line]) -> Grid:
    line, header = next(lines)
    names = _known(header)
    columns = [name for name in names if name]
    _require_columns(columns, {str(name).strip().lower() for name in header}, line or None)
    places = [place for place, name in enumerate(names) if name]
    heading = [str(header[place]) for place in places]

    def rows() -> Iterator[tuple[int, Sequence[str]]]:
        for count, (number, cells) in enumerate(lines, 1):
            require_at_most(MAX_ROWS, count, "rows")
            row = [_as_text(cells[place]) if place < len(cells) else "" for place in places]
            if any(map(str.strip, row)) and row != heading:  # tables that were joined repeat their header
                yield number, row

    return Grid(columns, rows())


def _require_columns(columns: Sequence[str], header: set[str], line: int | None) -> None:
    if twice := [name for name in columns if columns.count(name) > 1]:
        raise FormatError(f"it has two columns called `{twice[0]}`; delete or rename one", line)
    if {"type", "opening"} <= header:
        cause = "it is the list of passages from `scant segment`, not a table of sentences"
        raise FormatError(f"{cause}; `scant segment -o FOLDER` writes annotations", line)
    labels = TAGS if "token" in columns else LABELS
    if not set(labels).intersection(columns):
        if {"confidence", "text"} <= header:
            cause = "it is the list of spans from `scant vdl`, not a table of sentences"
            raise FormatError(f"{cause}; run that with --sentences, --format iob or -o FOLDER", line)
        found = listed([excerpt(name) for name in sorted(header) if name])
        raise FormatError(f"it needs one of the columns {', '.join(labels)}, and has {found or 'none'}", line)
    if not {"sentence", "token"}.intersection(columns):
        raise FormatError("it needs the column `sentence`, with each sentence's number from 0", line)


def _as_text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else "" if cell != cell else str(cell)
    return "" if cell is None else str(cell)


def _lines_of(text: str) -> Iterator[str]:
    """With their ends. `io.StringIO` would copy the text, at four bytes a character."""
    return (found[0] for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def delimited_lines(text: str, delimiter: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    reader = csv.reader(_lines_of(text), delimiter=delimiter)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"it is not CSV: {error}", line) from None


def _json_lines(text: str) -> Iterator[Line]:
    """The first row's keys are the columns."""
    header = None
    for number, line in enumerate(_lines_of(text), 1):
        if not line.strip():
            continue
        try:
            require_few_values(line)
            row = json.loads(line)
            if "\\ud" in line.lower():  # half a surrogate pair could not be written again
                json.dumps(row, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise FormatError(f"it is not JSON: {getattr(error, 'msg', error)}", number) from None
        if not isinstance(row, dict):
            raise FormatError("it is not a row: each line is one JSON object", number)
        if header is None:
            yield number, (header := list(row))
        if late := [key for key in row.keys() - header if any(_known([key]))]:
            raise FormatError(f"it has `{late[0]}`, which the first row lacks; give it to every row", number)
        yield number, [row.get(key) for key in header]


def _parquet_lines(content: bytes) -> Iterator[Line]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        table = ParquetFile(pyarrow.BufferReader(content))
        names, metadata = table.schema_arrow.names, table.metadata
        require_at_most(MAX_ROWS, metadata.num_rows, "rows")
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        require_at_most(MAX_FILE_BYTES, sum(group.total_byte_size for group in groups), "bytes, unpacked")
        yield 0, names
        wanted = [name for name, known in zip(names, _known(names), strict=True) if known]
        count = size = 0
        # A value that repeats is stored once, so only reading shows how much there is.
        for batch in table.iter_batches(_rows_at_once(metadata), columns=wanted, use_threads=False):
            require_at_most(MAX_FILE_BYTES, size := size + batch.nbytes, "bytes, unpacked")
            blank = [None] * len(batch)
            columns = [batch[name].to_pylist() if name in wanted else blank for name in names]
            yield from enumerate(zip(*columns, strict=True), count + 1)
            count += len(batch)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise FormatError(f"it is not readable Parquet: {excerpt(str(error), 100)}") from None


def _rows_at_once(metadata: Any) -> int:
    """No value is larger than the group that holds it."""
    largest = max((metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups)), default=0)
    return int(min(10_000, max(1, 5 * MAX_FILE_BYTES // (largest + 1))))


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if _GUARD.match(cell) else cell


def whole_number(cell: str, column: str) -> int:
    """A spreadsheet may write 1204 as `1204.0` or `1,204`, and R writes 100000 as `1e+05`."""
    if _EXPONENT.fullmatch(cell) and (number := float(cell)).is_integer():
        return int(number)
    if not (found := _NUMBER.fullmatch(cell.strip())):
        raise RowError(f"`{column}` is {shown(cell)}, not a whole number")
    return int(cell) if cell.isdigit() else int(re.sub(r"\D", "", found[1]))


def shown(cell: str) -> str:
    return f"'{excerpt(cell)}'" if cell.strip() else "empty"
