"""What `segment`, `vdl` and `analyze` share: their input, the choice of format, and the frame of a table."""

import json
import warnings
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry
from scant.corpus.texts import Texts, find_texts
from scant.document import Document
from scant.errors import ScantError, ScantWarning, UsageError
from scant.formats.registry import STORY_SUFFIXES
from scant.formats.writer import Writer
from scant.pipeline.folders import earlier_copies
from scant.pipeline.runner import Pipeline, Step
from scant.util.checkpoints import Piece
from scant.util.checksums import sha256
from scant.util.cluster import workers_for
from scant.util.messages import excerpt
from scant.util.output import StrPath
from scant.util.tables import FORMS_BY_SUFFIX, WORKBOOK_SUFFIXES, Table, delimited

if TYPE_CHECKING:
    from scant.pipeline.vdl_summary import Summary

Text = str | PathLike[str] | Document
"""A `str` is the text itself, and a `Path` a file."""

_OTHER_FILES = (".txt", ".ann", ".tsv", ".jsonl", ".parquet", *WORKBOOK_SUFFIXES)


@dataclass(slots=True)
class Processed:
    """How a run over texts went. `failures` has a line for each text that was left out."""

    format: str
    documents: int
    failures: list[str]
    notes: list[str] = field(default_factory=list)
    summary: "Summary | None" = field(default=None, repr=False)


def is_one(texts: Text | Iterable[Text]) -> bool:
    return isinstance(texts, str | bytes | PathLike | Document) or not isinstance(texts, Iterable)


def documents_of(texts: Text | Iterable[Text], with_annotations: bool = False) -> list[Document]:
    """One text, or each of several. In a dict or a pandas column, a string goes by its label."""
    if is_one(texts):
        return [_document(texts, "", with_annotations)]
    if isinstance(texts, IOBase):
        raise UsageError("an open file would be taken line by line; give its `Path`, or its `read()`")
    if hasattr(texts, "columns"):
        raise UsageError('give one column of the table, as in frame["text"]')
    pairs = list(texts.items() if hasattr(texts, "items") else enumerate(cast(Iterable[Text], texts)))
    are_named = hasattr(texts, "items") and len({str(label) for label, _ in pairs}) == len(pairs)
    documents = []
    for label, text in pairs:
        if not isinstance(text, str | PathLike | Document):
            raise UsageError(f"item {label!r} is {excerpt(repr(text))}, and no text; leave it out")
        documents.append(_document(text, str(label) * are_named, with_annotations))
    return documents


def _document(text: object, name: str, with_annotations: bool) -> Document:
    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        if text[-6:].lower().endswith(STORY_SUFFIXES) and "\n" not in text:
            message = f"a str is the text itself, and {text!r} looks like a path; pass a `Path`"
            warnings.warn(message, ScantWarning, stacklevel=4)
        # Two texts must not pass for one document.
        return Document(name or f"text-{sha256(text.encode(errors='replace'))[:8]}", text)
    if not isinstance(text, PathLike):
        raise UsageError(f"give the text itself, a `Path` or a `Document`, not a {type(text).__name__}")
    if len(corpus := find_texts(text, with_annotations)) > 1:
        raise UsageError(f"{text} holds {len(corpus)} texts; name one, or use the `_files` function")
    [(_, document)] = Pipeline(corpus).documents()
    return document


def run_on(
    step: Step, documents: Sequence[Document], doubts: Callable[[Document], Iterable[str]] = lambda _: ()
) -> list[Document]:
    """In this process. Of several texts, the one that fails is named."""
    done = []
    for number, document in enumerate(documents):
        try:
            done.append(document := step(document))
        except ScantError as error:
            if len(documents) == 1:
                raise
            raise ScantError(f"item {number}, {document.id}: {error}") from None
        for doubt in (*document.layout.contents.doubts, *doubts(document)):
            warnings.warn(f"{document.id}: {doubt}", ScantWarning, stacklevel=3)
    return done


def identity(document: Document) -> dict[str, str]:
    """How its JSON starts: its id, and its title and author if its file names them."""
    return {"id": document.id} | {
        key: document.metadata[key] for key in ("title", "author") if key in document.metadata
    }


def format_for(out: StrPath | None, named: str | None) -> str:
    """The format that was named, or else the one that `-o` implies."""
    if out is None or out == "-":
        if named == "brat":
            raise UsageError("brat is two files for each text; name a folder with -o")
        return named or "text"
    suffix = Path(out).suffix.lower()
    if not named and suffix in _OTHER_FILES and not Path(out).is_dir():
        raise UsageError(f"{out} looks like a file; name a folder for brat, or give --format")
    return named or FORMS_BY_SUFFIX.get(suffix, "brat")


def library(texts: Texts, out: StrPath | None, form: str, with_annotations: bool = False) -> Corpus:
    """The texts to work on. brat keeps the layers that they have already, so it always needs them."""
    corpus = find_texts(texts, with_annotations or form == "brat")
    if not corpus:
        raise UsageError("name at least one text")
    if out and form == "brat" and (copies := earlier_copies(corpus.entries, Path(out))):
        return corpus.keep(lambda entry: entry.id not in copies)
    return corpus


def process(
    pipeline: Pipeline,
    writer: Writer,
    out: StrPath | None,
    form: str,
    force: bool,
    scheduler: str | None,
    written: Callable[[Entry, Piece], None] = lambda *_: None,
) -> Processed:
    with workers_for(pipeline.jobs, scheduler) as workers:
        batch = replace(pipeline, jobs=workers, skip_invalid=True).write(writer, out, force, written)
    return Processed(form, len(batch.items) - len(batch.failures), batch.failures)


@dataclass(frozen=True)
class RowsWriter(Writer):
    """Each document's rows as `text`, `csv`, `latex` or `json`."""

    form: str = "text"
    signature: str = ""

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]: ...

    def piece_of(self, table: Table, as_text: Callable[[], str], as_json: Callable[[], object]) -> Piece:
        content = {
            "text": as_text,
            "json": lambda: json.dumps(as_json(), ensure_ascii=False),
            "csv": lambda: delimited([table.title, *row] for row in table.rows),
            "latex": table.as_latex,
        }[self.form]()
        return Piece(content.encode(errors="backslashreplace"), Counter())

    def join(self, contents: Iterable[bytes], stream: BinaryIO) -> None:
        head, between, tail = {
            "text": ("", "\n", ""),
            "json": (f'{{"signature": {json.dumps(self.signature)}, "documents": [\n', ",\n", "\n]}\n"),
            "csv": (delimited([["document", *self.columns]]), "", ""),
            "latex": ("", "", ""),
        }[self.form]
        for number, content in enumerate(contents):
            stream.writelines([(between if number else head).encode(), content])
        stream.write(tail.encode())
