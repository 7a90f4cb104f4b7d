"""A table with a row for each sentence: TSV, CSV, JSON Lines or Parquet."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, BinaryIO

from scant.document import Document
from scant.errors import UsageError
from scant.formats.jsonl import json_line
from scant.formats.rows import SENTENCE_COLUMNS, sentence_rows, to_arrow
from scant.formats.writer import Writer
from scant.util.checkpoints import Piece
from scant.util.tables import WORKBOOK_SUFFIXES, delimited

if TYPE_CHECKING:
    import pyarrow

_JSON_LINES = (".jsonl", ".ndjson")
_TEXT = list(SENTENCE_COLUMNS).index("text")
_ROWS_IN_A_GROUP = 50_000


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
