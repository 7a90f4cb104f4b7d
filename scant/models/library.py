"""Apply a model of any task to a library of plain texts, and write what it finds."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scant.batches.batch import Batch, SetupError
from scant.batches.cluster import workers_for
from scant.batches.unfinished import Piece
from scant.corpus.texts import PlainText, find_texts
from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.models.applying import ModelSource
from scant.models.base import Task
from scant.models.registry import AnyModel
from scant.output import StrPath
from scant.package import signature
from scant.tables import FORMS_BY_SUFFIX
from scant.text.sentences import SPLITTER

if TYPE_CHECKING:
    from scant.models.vdl.summary import Summary

COST = 20
"""How many times as long a shipped model takes over a text as checking its annotations does."""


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
    tail: str = ""

    @classmethod
    def json(cls, stamp: str) -> "Frame":
        return cls(f'{{"signature": {json.dumps(stamp)}, "documents": [\n', ",\n", "\n]}\n")


def format_for(out: StrPath | None, named: str | None) -> str:
    """The format that was named, or else the one that `-o` implies."""
    if out is None or out == "-":
        if named == "brat":
            raise UsageError("brat is two files for each text; name a folder with -o")
        return named or "text"
    suffix = Path(out).suffix.lower()
    if not named and suffix in (".txt", ".ann", ".tsv", ".jsonl", ".xlsx") and not Path(out).is_dir():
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

    def signature(self, **settings: object) -> str:
        return signature(model=Path(self.source.place).name, **settings, splitter=SPLITTER)

    @contextmanager
    def batch(
        self, settings: object, force: bool, jobs: int | None, scheduler: str | None
    ) -> Iterator[Batch[PlainText]]:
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
            yield batch

    def write(
        self, batch: Batch[PlainText], render: Render, frame: Frame | None
    ) -> Iterator[tuple[PlainText, Counter[str]]]:
        """Yield each text with its counts once it is written. With no frame, only brat is written."""
        brat = self.form == "brat"
        pieces = batch.pieces(partial(_piece, render, self.source, brat), "texts")
        if brat or frame is None:
            for text, piece in pieces:
                if not brat or _add_pair(batch, Path(str(self.out)), text.id, piece):
                    yield text, piece.counts
            return
        with batch.open() as stream:
            for number, (text, piece) in enumerate(pieces):
                stream.writelines([(frame.between if number else frame.head).encode(), piece.content])
                yield text, piece.counts
            stream.write(frame.tail.encode())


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


def _add_pair(batch: Batch[PlainText], folder: Path, name: str, piece: Piece) -> bool:
    try:
        # Where case matters, such a file would be shadowed rather than replaced.
        for other in (folder / f"{name}{suffix}" for suffix in (".ANN", ".Ann")):
            if other.exists() and not (folder / f"{name}.ann").exists():
                raise ScantError(f"{other} exists; write to another folder")
        batch.add_files([(f"{name}.txt", piece.text), (f"{name}.ann", piece.content)])
    except UsageError:
        raise
    except ScantError as error:
        batch.fail(str(error))
        return False
    return True
