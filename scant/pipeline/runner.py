"""Run steps over the documents of a corpus, and keep or write what comes out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry
from scant.corpus.overwriting import require_replaceable, stamp_output
from scant.document import Document
from scant.errors import UsageError
from scant.formats.writer import Writer
from scant.pipeline.folders import add_each, files_of
from scant.util.batch import Batch
from scant.util.checkpoints import Piece
from scant.util.output import StrPath, write_folder
from scant.util.parallel import Jobs
from scant.validation.options import Options

_COST_OF_A_STEP = 20
"""How many times as long a shipped model takes over a text as checking its annotations does."""


class Step(Protocol):
    """Marks one layer, and keeps the others. It may run elsewhere, and its `repr` gives its settings."""

    def __call__(self, document: Document) -> Document: ...


@dataclass(frozen=True)
class Pipeline:
    """With `skip_invalid`, a document that fails is left out, with a warning."""

    corpus: Corpus
    steps: Sequence[Step] = ()
    jobs: Jobs = 1
    skip_invalid: bool = False

    def documents(self) -> Iterator[tuple[Entry, Document]]:
        with self._batch(None) as batch:
            yield from batch.results(self._function(), "texts")

    def write(
        self,
        writer: Writer,
        out: StrPath | None,
        force: bool = False,
        written: Callable[[Entry, Piece], None] = lambda *_: None,
    ) -> Batch[Entry]:
        """Write to a file, a folder or standard output. `written` gets each document's piece."""
        suffix, target = writer.file_suffix, Path(out or "-")
        alone = target == Path("-") or (suffix != ".ann" and target.suffix.lower() == suffix)
        if suffix and alone and len(self.corpus) > 1:
            raise UsageError(
                f"a {suffix} file holds one document, not {len(self.corpus)}; name a folder with -o"
            )

        may_change = require_replaceable(out, [self.corpus], writer, force)
        with self._batch(out, writer, bool(suffix) and not alone, force if suffix else may_change) as batch:
            function = partial(_piece, self._function(), writer, bool(self.steps))
            pieces = batch.pieces(function, "texts" if self.steps else "exporting")
            if suffix and self.steps:  # hours of work must not wait for the last book, or be lost to it
                pieces = add_each(batch, target, suffix, pieces)
            pieces = _telling(written, pieces)
            if suffix and self.steps:
                deque(pieces, maxlen=0)
            elif suffix and not alone:
                batch.add_files(files_of(pieces, suffix, self.corpus.has_several_annotators))
            elif suffix and target != Path("-"):  # it holds annotations, so it is guarded as a folder's are
                write_folder(target.parent, ((target.name, piece.content) for _, piece in pieces), force)
            else:
                with batch.open() as stream:
                    writer.join((piece.content for _, piece in pieces), stream)
                stamp_output(out)
        return batch

    def _function(self) -> Callable[[Entry], Document]:
        """It does not hold the corpus, which would travel with every task."""
        return partial(_run, self.corpus.options, self.steps)

    def _batch(
        self, out: StrPath | None, writer: Writer | None = None, to_folder: bool = False, force: bool = False
    ) -> Batch[Entry]:
        options = self.corpus.options
        return Batch(
            self.corpus.entries,
            out,
            (self.steps, writer, options.sceneml, sorted(options.ignore), options.vocabulary),
            to_folder=to_folder,
            jobs=self.jobs,
            skip_invalid=self.skip_invalid,
            force=force,
            cost=_COST_OF_A_STEP * len(self.steps) or 1,
        )


def _run(options: Options, steps: Iterable[Step], entry: Entry) -> Document:
    document = entry.document(options)
    for step in steps:
        document = step(document)
    return document


def _piece(function: Callable[[Entry], Document], writer: Writer, with_doubts: bool, entry: Entry) -> Piece:
    document = function(entry)
    piece = writer.piece(document)
    return piece._replace(doubts=(*document.layout.contents.doubts, *piece.doubts)) if with_doubts else piece


def _telling(
    written: Callable[[Entry, Piece], None], pieces: Iterable[tuple[Entry, Piece]]
) -> Iterator[tuple[Entry, Piece]]:
    for entry, piece in pieces:
        written(entry, piece)
        yield entry, piece
