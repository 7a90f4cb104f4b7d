"""`scant analyze`: every layer of one text, or of many."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, overload

from scant.corpus.dataset import Corpus
from scant.corpus.overwriting import is_same_file, require_replaceable
from scant.corpus.texts import Texts
from scant.document import CastMember, Document
from scant.errors import ScantError, UsageError
from scant.formats.brat import BratWriter
from scant.formats.writer import Writer
from scant.models.cache import ModelSource, model_for
from scant.models.cast.corrections import Corrections, read_corrections, write_characters
from scant.models.registry import AnyModel
from scant.pipeline import network
from scant.pipeline.analysis import Analyses, Analysis, columns_of
from scant.pipeline.analysis_tables import ROW_KINDS, book_table, whole_cells
from scant.pipeline.completion import AddMissingLayers
from scant.pipeline.figures import plot_books, profile_of, require_drawable
from scant.pipeline.runner import Pipeline
from scant.pipeline.segment import signature_of
from scant.pipeline.steps import SHIPPED_SEGMENTER, FindScenes, Grain
from scant.pipeline.texts import (
    Processed,
    RowsWriter,
    Text,
    documents_of,
    format_for,
    is_one,
    library,
    process,
    run_on,
)
from scant.util.checkpoints import Piece
from scant.util.checks import require_choice
from scant.util.checksums import checksum
from scant.util.files import File
from scant.util.messages import counted
from scant.util.output import StrPath, real_path
from scant.util.tables import Table

_LIST_HEADER = re.compile(rb"[^\r\n]*\bname\W+role\W+aliases\b")
_WAYS_OUT = {
    **dict.fromkeys((".pdf", ".png", ".svg", ".jpg", ".eps"), "a picture is drawn with --plot"),
    **dict.fromkeys((".html", ".htm"), "`scant report` writes a page"),
    **dict.fromkeys((".gexf", ".gml", ".dot"), "the network is written as .graphml, which Gephi opens too"),
    **dict.fromkeys((".md", ".docx"), "a table is written as .csv or .tex"),
    ".xml": "write brat to a folder, and run `scant export FOLDER --format sceneml`",
}


@overload
def analyze(  # type: ignore[overload-overlap]
    text: Text,
    model: StrPath | AnyModel = ...,
    *,
    granularity: float | str | None = ...,
    scenes: int | None = ...,
    characters: StrPath | None = ...,
) -> Analysis: ...
@overload
def analyze(
    text: Iterable[Text],
    model: StrPath | AnyModel = ...,
    *,
    granularity: float | str | None = ...,
    scenes: int | None = ...,
    characters: StrPath | None = ...,
) -> Analyses: ...
def analyze(
    text: Text | Iterable[Text],
    model: StrPath | AnyModel = SHIPPED_SEGMENTER,
    *,
    granularity: float | str | None = None,
    scenes: int | None = None,
    characters: StrPath | None = None,
) -> Analysis | Analyses:
    """Find a story's scenes, with who is there, where and when, their links, and its VDL.

    Args:
        text: The text itself, a `Path` to a file or a `Document`; or a list, dict or column of them.
            Annotated layers are kept, and the others added.
        model: The scene model: a shipped one's name, a saved one's folder, or a loaded model.
        granularity: As in `segment`.
        scenes: As in `segment`.
        characters: A file with your corrections to the list of characters.
    """
    step = _step(model_for("scenes", model), model, granularity, scenes, characters)
    documents = documents_of(text, with_annotations=True)
    if documents:
        step.corrections.require_documents([one.id for one in documents])
    books = Analyses(map(Analysis, run_on(step, documents, step.doubts)))
    return books[0] if is_one(text) else books


def analyze_files(
    texts: Texts,
    out: StrPath | None = None,
    *,
    model: StrPath = SHIPPED_SEGMENTER,
    format: str | None = None,
    granularity: float | str | None = None,
    scenes: int | None = None,
    by: str | None = None,
    characters: StrPath | None = None,
    list_characters: StrPath | None = None,
    plot: StrPath | None = None,
    force: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Processed:
    """Analyse many texts. One that fails is left out, and a large run that was stopped goes on where it was.

    Args:
        texts: Files, folders or archives of texts, or names of corpora.
        out: A folder for brat, a file for the other formats, or None for standard output.
        model: The scene model: a shipped one's name, or a saved one's folder.
        format: `text`, `json`, `csv`, `latex`, `graphml` or `brat`. By default it follows from `out`.
        granularity: As in `segment`.
        scenes: As in `segment`, for each text.
        by: A table's rows: `scene`, `chapter`, `book`, `passage`, `character` or `pair`. JSON holds them all.
        characters: A file with your corrections to the list of characters.
        list_characters: A CSV file to write the list in, for you to correct.
        plot: A PDF, SVG or PNG file to draw pace and visual description in.
        force: Replace annotations that are in the way.
        jobs: The number of processes, or None for all cores on large input.
        scheduler: The address of a Dask cluster to work on.
    """
    form = _format(out, format, by)
    by = by or ("book" if form == "text" and (plot or list_characters) else "scene")
    source = ModelSource.of("scenes", model)
    step = _step(source, model, granularity, scenes, characters)
    corpus = library(texts, out, form, with_annotations=True)
    step.corrections.require_documents(corpus.ids)
    _require_outputs(corpus, characters, out, plot, list_characters)

    listed = {"characters": checksum(repr(step.corrections.rows))[:8]} if characters else {}
    signature = signature_of(source, step.scenes.grain, **listed)
    extras = _Extras(step, bool(plot), bool(list_characters))
    writer: Writer
    if form == "brat":
        writer = _AnalysedBratWriter(extras=extras)
    else:
        writer = _AnalysisWriter(form=form, signature=signature, by=by, alone=len(corpus) == 1, extras=extras)
    details: dict[str, Any] = {}
    done = process(
        *(Pipeline(corpus, [step], jobs), writer, out, form, force, scheduler),
        written=lambda entry, piece: details.update({entry.id: piece.details} if piece.details else {}),
    )
    if form == "brat":
        done.notes.append(f"Wrote {counted(done.documents, 'analysed text')} to {out}")
    if plot:
        plot_books([one["profile"] for one in details.values()], plot)
    if list_characters:
        casts = {name: [CastMember(*member) for member in one["cast"]] for name, one in details.items()}
        write_characters(casts, list_characters)
        done.notes.append(f"Correct {list_characters}, and then pass it as --characters")
    return done


def _step(
    model: ModelSource | AnyModel,
    named: StrPath | AnyModel,
    granularity: float | str | None,
    scenes: int | None,
    characters: StrPath | None,
) -> AddMissingLayers:
    return AddMissingLayers(
        FindScenes(model, Grain.of(granularity, scenes)),
        recut=(named, granularity, scenes) != (SHIPPED_SEGMENTER, None, None),
        corrections=read_corrections(characters) if characters else Corrections(),
    )


def _format(out: StrPath | None, named: str | None, by: str | None) -> str:
    suffix = "" if named or not out or Path(out).is_dir() else Path(out).suffix.lower()
    if suffix in _WAYS_OUT:
        raise UsageError(f"-o takes no {suffix} file; {_WAYS_OUT[suffix]}")
    form = format_for(out, named)
    if form == "iob":
        raise UsageError("for IOB, write brat to a folder and run `scant export` on it")
    require_choice("format", form, ("text", "json", "csv", "latex", "graphml", "brat"))
    require_choice("kind of row", by or "scene", ROW_KINDS)
    if by and by not in {"brat": ["scene"], "graphml": ["character", "pair"]}.get(form, ROW_KINDS):
        raise UsageError(
            f"--by {by} is a table, and {form} is none; name a .csv file with -o, or leave -o out"
        )
    return form


def _require_outputs(
    corpus: Corpus,
    characters: StrPath | None,
    out: StrPath | None,
    plot: StrPath | None,
    listing: StrPath | None,
) -> None:
    """Before the long work. `out` is checked further when it is opened."""
    outputs = [one for one in (out, plot, listing) if one and one != "-"]
    if len(set(map(real_path, outputs))) < len(outputs):
        raise UsageError("-o, --plot and --list-characters each need a file of their own")
    if characters and any(is_same_file(one, characters) for one in outputs):
        raise ScantError(f"{characters} holds your corrections, and would be replaced; write to another file")
    if out and os.path.isfile(out) and _LIST_HEADER.match(File.at(Path(out)).head(200)):
        raise ScantError(f"{out} is a list of characters, which may hold corrections; write to another file")
    if plot:
        require_drawable(plot, len(corpus))
    if listing and (listing == "-" or Path(listing).suffix.lower() != ".csv"):
        raise UsageError(f"the list of characters is a table, so {listing} must end in .csv")
    for one in plot, listing:
        require_replaceable(one, [corpus])


@dataclass(frozen=True)
class _Extras:
    """What a worker sends back beside a document's share of the output."""

    step: AddMissingLayers = field(repr=False)
    profile: bool
    cast: bool

    def added(self, piece: Piece, analysis: Analysis) -> Piece:
        details: dict[str, object] = {"profile": profile_of(analysis)} if self.profile else {}
        if self.cast:
            details["cast"] = [(one.name, one.aliases, one.narrator) for one in analysis.cast]
        return piece._replace(doubts=list(self.step.doubts(analysis.document)), details=details)


@dataclass(frozen=True, kw_only=True)
class _AnalysedBratWriter(BratWriter):
    extras: _Extras

    def piece(self, document: Document) -> Piece:
        return self.extras.added(super().piece(document), Analysis(document))


@dataclass(frozen=True, kw_only=True)
class _AnalysisWriter(RowsWriter):
    by: str
    alone: bool
    extras: _Extras

    @property
    def columns(self) -> Sequence[str]:
        return columns_of(self.by)

    @property
    def _is_one_table(self) -> bool:
        return self.by == "book" and self.form in ("text", "latex")

    def piece(self, document: Document) -> Piece:
        analysis = Analysis(document)
        if self.form == "graphml":
            piece = Piece("".join(network.graph_lines(analysis, self.alone)).encode(), Counter())
        elif self._is_one_table:
            piece = Piece(json.dumps({"id": document.id, **analysis.book_row._asdict()}).encode(), Counter())
        else:
            table = analysis.table(self.by)
            if self.form == "csv":
                table = Table(document.id, self.columns, list(map(whole_cells, analysis.records(self.by))))
            piece = self.piece_of(table, table.as_ragged_text, analysis.as_json)
        return self.extras.added(piece, analysis)

    def join(self, contents: Iterable[bytes], stream: BinaryIO) -> None:
        if self.form == "graphml":
            stream.write(network.HEAD.encode())
            stream.writelines(contents)
            stream.write(network.TAIL.encode())
        elif self._is_one_table:
            table = book_table(map(json.loads, contents))
            stream.write((table.as_ragged_text() if self.form == "text" else table.as_latex()).encode())
        else:
            super().join(contents, stream)
