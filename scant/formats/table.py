"""A table with a row for each sentence: TSV, CSV, JSON Lines or Parquet."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from sys import intern
from typing import TYPE_CHECKING, BinaryIO

from scant.document import Document
from scant.errors import FormatError, ScantWarning, UsageError
from scant.formats.cells import TAGS, Grid, grid_of_file, unguarded, whole_number
from scant.formats.jsonl import json_line
from scant.formats.parts import BrokenPart, Part, RowError
from scant.formats.rows import SENTENCE_COLUMNS, sentence_rows, to_arrow
from scant.formats.sheet import SheetPart, sheet_part
from scant.formats.tags import Token, TokenRowsPart
from scant.formats.writer import Writer
from scant.schema import ENTITY_LAYER, SEGMENT_LAYER, VDL_LAYER
from scant.util.checkpoints import Piece
from scant.util.files import File
from scant.util.messages import listed
from scant.util.tables import WORKBOOK_SUFFIXES, delimited

if TYPE_CHECKING:
    import pyarrow

_JSON_LINES = (".jsonl", ".ndjson")
_TEXT = list(SENTENCE_COLUMNS).index("text")
_ROWS_IN_A_GROUP = 50_000
_LAYERS = dict(zip(TAGS, (SEGMENT_LAYER, ENTITY_LAYER, VDL_LAYER), strict=True))


def parts(file: File, name: str) -> Iterator[Part]:
    return parts_of_grid(grid_of_file(file), name, str(file))


def parts_of_grid(grid: Grid, name: str, path: str) -> Iterator[Part]:
    """The labels are read here and now, so that each doubt is told once, whatever the number of jobs."""
    doubts: dict[str, list[int]] = defaultdict(list)
    groups = _by_document(grid, name)
    for document, annotator in list(groups):
        lines, rows = groups.pop((document, annotator))
        cells = dict(zip(grid.columns, zip(*rows, strict=True), strict=True))
        split = cells["split"][0].strip() if "split" in cells else None
        blank = SheetPart(
            id=document, annotator=annotator or None, split=split, line=lines[0], named="document" in cells
        )
        try:
            if "token" in cells:
                yield _token_part(blank, lines, cells)
                continue
            part, found = sheet_part(blank, lines, cells)
        except FormatError as error:
            yield BrokenPart.of(blank, error)
            continue
        for doubt, places in found.items():
            doubts[doubt] += places
        yield part
    for doubt, places in doubts.items():
        where = f" (row{'s' * (len(places) > 1)} {listed(list(map(str, sorted(places))))})" * bool(places)
        warnings.warn(f"{path}: {doubt}{where}", ScantWarning, stacklevel=2)


def _by_document(grid: Grid, name: str) -> dict[tuple[str, str], tuple[list[int], list[Sequence[str]]]]:
    groups: dict[tuple[str, str], tuple[list[int], list[Sequence[str]]]] = defaultdict(lambda: ([], []))
    places = [grid.columns.index(one) if one in grid.columns else None for one in ("document", "annotator")]
    for line, row in grid.rows:
        document, annotator = (None if at is None else unguarded(row[at].strip()) for at in places)
        if document == "":
            raise RowError("`document` is empty; fill it in, or delete the row", line)
        lines, rows = groups[document or name, annotator or ""]
        lines.append(line)
        rows.append(tuple([cell if len(cell) > 40 else intern(cell) for cell in row]))  # most cells repeat
    if not groups:
        raise FormatError("it has no rows")
    return groups


def _token_part(blank: Part, lines: Sequence[int], cells: Mapping[str, Sequence[str]]) -> Part:
    """A column of tags that is empty marks nothing. `start` puts the rows in order, if it is there."""
    tags = {name: [tag.strip() for tag in cells[name]] for name in TAGS if any(cells.get(name, ()))}
    order: Sequence[int] = range(len(lines))
    if any(cells.get("start", ())):
        starts = []
        for line, cell in zip(lines, cells["start"], strict=True):
            try:
                starts.append(whole_number(cell, "start"))
            except RowError as error:
                raise RowError(f"{blank.id}: {error}", line) from None
        order = sorted(order, key=starts.__getitem__)
    sentences = cells.get("sentence") or [""] * len(lines)
    tokens = [
        Token(
            *(lines[row], cells["token"][row].strip(), sentences[row] != sentences[before]),
            [column[row] for column in tags.values()],
        )
        for before, row in zip([order[0], *order], order, strict=False)
    ]
    return TokenRowsPart(
        id=blank.id,
        annotator=blank.annotator,
        split=blank.split,
        line=blank.line,
        named=blank.named,
        size=6 * len(tokens),
        rows=tokens,
        layers=[_LAYERS[name] for name in tags],
    )


class TableWriter(Writer):
    options = ("tokens", "sentences", "text")

    def check(self, to_file: bool, size: int = 0) -> None:
        if (suffix := self.style.suffix) in (".json", *WORKBOOK_SUFFIXES):
            raise UsageError(f"sentences cannot be written as {suffix}; use .tsv, .csv, .jsonl or .parquet")

    def piece(self, document: Document) -> Piece:
        rows = sentence_rows(document, self.style.sentences_of(document), self.style.text)
        if self.style.suffix == ".parquet":
            return Piece(to_arrow(rows, SENTENCE_COLUMNS).serialize().to_pybytes(), Counter())
        if self.style.suffix in _JSON_LINES:
            content = "".join(json_line(dict(zip(SENTENCE_COLUMNS, row, strict=True))) for row in rows)
        else:
            unwrapped = (
                (*row[:_TEXT], row[_TEXT] and " ".join(row[_TEXT].split()), *row[_TEXT + 1 :]) for row in rows
            )
            content = delimited(unwrapped, self._delimiter)
        return Piece(content.encode(), Counter())

    def join(self, contents: Iterable[bytes], stream: BinaryIO) -> None:
        if self.style.suffix == ".parquet":
            _write_parquet(contents, SENTENCE_COLUMNS, stream)
            return
        if self.style.suffix not in _JSON_LINES:
            stream.write(delimited([list(SENTENCE_COLUMNS)], self._delimiter).encode())
        stream.writelines(contents)

    @property
    def _delimiter(self) -> str:
        return "," if self.style.suffix == ".csv" else "\t"


def _write_parquet(batches: Iterable[bytes], columns: dict[str, str], stream: BinaryIO) -> None:
    """Join serialized record batches. A row group for each document would make the file slow to read."""
    from pyarrow import Table, ipc, schema
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(stream, schema(columns.items())) as writer:
        group: list[pyarrow.RecordBatch] = []
        size = 0
        for content in batches:
            if size >= _ROWS_IN_A_GROUP:
                writer.write_table(Table.from_batches(group))
                group, size = [], 0
            group.append(ipc.read_record_batch(content, writer.schema))
            size += len(group[-1])
        writer.write_table(Table.from_batches(group, writer.schema))
