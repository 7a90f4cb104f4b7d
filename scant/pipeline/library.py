"""Apply a model of any task to a library of plain texts, and write what it finds."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from errno import EEXIST, EILSEQ, EINVAL, EISDIR, ENAMETOOLONG, ENOTDIR
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scant.corpus.texts import PlainText, find_texts
from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.models.base import Task
from scant.models.cache import ModelSource
from scant.models.registry import AnyModel
from scant.package import signature
from scant.text.sentences import SPLITTER
from scant.util.batch import Batch, SetupError
from scant.util.checkpoints import Piece
from scant.util.cluster import workers_for
from scant.util.output import ANN_SUFFIXES, StrPath
from scant.util.tables import FORMS_BY_SUFFIX, WORKBOOK_SUFFIXES, delimited

if TYPE_CHECKING:
    from scant.pipeline.vdl_summary import Summary

COST = 20
"""How many times as long a shipped model takes over a text as checking its annotations does."""

_OTHER_FILES = (".txt", ".ann", ".tsv", ".jsonl", ".parquet", *WORKBOOK_SUFFIXES)
_FAULTS_OF_A_NAME = (EEXIST, EILSEQ, EINVAL, EISDIR, ENAMETOOLONG, ENOTDIR)

Texts = StrPath | Iterable[StrPath]
Render = Callable[[AnyModel, Document], tuple[str, Counter[str]]]
"""Gives one text's share of the output, and what it counted. It may run in another process."""


@dataclass(slots=True)
class Processed:
    """How a run over plain texts went. `failures` has a line for each text that was left out."""

    format: str
    documents: int
    failures: list[str]
    notes: list[str] = field(default_factory=list)
    summary: "Summary | None" = field(default=None, repr=False)


class Frame(NamedTuple):
    """What a file holds before, between and after its documents."""

    head: str = ""
    between: str = ""
    tail: Callable[[], str] = str

    @classmethod
    def of(cls, form: str, columns: Iterable[str], stamp: str) -> "Frame":
        return {
            "text": cls(between="\n"),
            "csv": cls(delimited([["document", *columns]])),
            "json": cls(f'{{"signature": {json.dumps(stamp)}, "documents": [\n', ",\n", lambda: "\n]}\n"),
        }.get(form, cls())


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


class Library:
    """Texts, the model that is to read them, and where the result goes."""

    def __init__(self, texts: Texts, task: Task, model: StrPath, out: StrPath | None, form: str) -> None:
        self.texts = find_texts(texts)
        if not self.texts:
            raise UsageError("name at least one text")
        self.source = ModelSource.of(task, model)
        self.out, self.form = out, form
        if out and Path(out).is_file():
            paths = {text.file.path for text in self.texts}
            if any(Path(path).is_file() and Path(out).samefile(path) for path in paths):
                raise UsageError(f"{out} is one of the texts; write to another file")
        elif out and form == "brat" and Path(out).is_dir():
            self.texts = _without_copies(self.texts, Path(out))

    def signature(self, **settings: object) -> str:
        return signature(model=Path(self.source.place).name, **settings, splitter=SPLITTER)

    def write(
        self,
        render: Render,
        frame: Frame,
        settings: object,
        *,
        force: bool,
        jobs: int | None,
        scheduler: str | None,
        count: Callable[[PlainText, Counter[str]], None] = lambda *_: None,
    ) -> Processed:
        """`settings` are all that `render` depends on. `count` is told of each text once it is written."""
        brat = self.form == "brat"
        with (
            workers_for(jobs, scheduler) as workers,
            Batch(
                self.texts,
                self.out,
                (self.source.digest, self.form, settings),
                to_folder=brat,
                jobs=workers,
                skip_invalid=True,
                force=force and brat,
                cost=COST,
            ) as batch,
        ):
            pieces = batch.pieces(partial(_piece, render, self.source, brat), "texts")
            if brat:
                for text, piece in pieces:
                    if _add_pair(batch, Path(str(self.out)), text, piece):
                        count(text, piece.counts)
            else:
                with batch.open() as stream:
                    for number, (text, piece) in enumerate(pieces):
                        stream.writelines([(frame.between if number else frame.head).encode(), piece.content])
                        count(text, piece.counts)
                    stream.write(frame.tail().encode(errors="backslashreplace"))
        return Processed(self.form, len(self.texts) - len(batch.failures), batch.failures)


def _without_copies(texts: list[PlainText], folder: Path) -> list[PlainText]:
    """The output may lie inside the library, and what an earlier run wrote there is no new text."""
    by_place = {os.path.abspath(text.text_path): text for text in texts}
    copies = set()
    for text in texts:
        copy = by_place.get(os.path.abspath(folder / f"{text.id}.txt"), text)
        if copy is not text and (copy.size == text.size or (folder / f"{text.id}.ann").exists()):
            copies.add(copy.id)
    return [text for text in texts if text.id not in copies]


def _piece(render: Render, source: ModelSource, with_text: bool, text: PlainText) -> Piece:
    try:
        model = source.load()
    except ScantError as error:
        raise SetupError(f"on a worker, {error}") from None
    document = text.document()
    content, counts = render(model, document)
    return Piece(
        content.encode(errors="backslashreplace"), counts, document.text.encode() if with_text else b""
    )


def _add_pair(batch: Batch[PlainText], folder: Path, text: PlainText, piece: Piece) -> bool:
    name = text.id
    try:
        # Where case matters, such a file would be shadowed rather than replaced.
        for other in (folder / f"{name}{suffix}" for suffix in ANN_SUFFIXES):
            if other.exists() and not (folder / f"{name}.ann").exists():
                raise ScantError(f"{other} exists; write to another folder")
        batch.add_files([(f"{name}.txt", piece.text), (f"{name}.ann", piece.content)])
    except UsageError:
        raise
    except ScantError as error:
        batch.fail(str(error))
        return False
    except OSError as error:
        if error.errno not in _FAULTS_OF_A_NAME:  # a full disk would fail the others too
            raise
        batch.fail(f"{text.text_path}: it cannot be written as {folder / name}: {error.strerror}; rename it")
        return False
    return True
