"""`scant vdl`: the visually descriptive language in one text, or in many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, overload

from scant.corpus.entries import Entry
from scant.corpus.overwriting import require_replaceable
from scant.corpus.texts import Texts
from scant.document import Document
from scant.errors import UsageError
from scant.formats.brat import BratWriter
from scant.formats.iob import IobWriter
from scant.formats.writer import Style, Writer
from scant.models.cache import ModelSource, model_for
from scant.models.registry import AnyModel
from scant.pipeline.findings import Findings, VisualSentence, VisualSpan
from scant.pipeline.runner import Pipeline
from scant.pipeline.steps import SHIPPED_TAGGER, FindVdl
from scant.pipeline.texts import (
    Processed,
    RowsWriter,
    Text,
    documents_of,
    format_for,
    identity,
    is_one,
    library,
    process,
    run_on,
)
from scant.pipeline.vdl_summary import Summary, require_plottable, tally
from scant.schema import VDL
from scant.util.checkpoints import Piece
from scant.util.checks import require_choice
from scant.util.messages import counted
from scant.util.output import StrPath
from scant.util.tables import Table, present


@overload
def find_vdl(text: Text, model: StrPath | AnyModel = ...) -> Findings: ...  # type: ignore[overload-overlap]
@overload
def find_vdl(text: Iterable[Text], model: StrPath | AnyModel = ...) -> list[Findings]: ...
def find_vdl(
    text: Text | Iterable[Text], model: StrPath | AnyModel = SHIPPED_TAGGER
) -> Findings | list[Findings]:
    """Find VDL spans and each sentence's class. Project Gutenberg's header and licence are passed over.

    Args:
        text: The text itself, a `Path` to a file, or a `Document`, whose other layers are kept.
            A list, dict or column of them gives a list.
        model: A shipped model's name, a saved model's folder, or a loaded model.
    """
    found = list(map(Findings, run_on(FindVdl(model_for("vdl", model)), documents_of(text))))
    return found[0] if is_one(text) else found


def find_vdl_in_files(
    texts: Texts,
    out: StrPath | None = None,
    *,
    model: StrPath = SHIPPED_TAGGER,
    format: str | None = None,
    sentences: bool = False,
    summary: bool = False,
    plot: StrPath | None = None,
    by: str = "book",
    force: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Processed:
    """Find VDL in many texts. One that fails is left out, and a large run that was stopped goes on.

    Args:
        texts: Files, folders or archives of texts, or names of corpora.
        out: A folder for brat, a file for the other formats, or None for standard output.
        model: A shipped model's name, or a saved model's folder.
        format: `text`, `json`, `csv`, `latex`, `iob` or `brat`. By default it follows from `out`.
        sentences: List every sentence with its class, not the spans.
        summary: Return the share of each class too, and write it in place of the spans, unless to brat.
        plot: A PNG, SVG or PDF file to draw the summary in.
        by: The summary's rows: `book`, or `author`, which is the folder that holds a book.
        force: Replace annotations that are in the way.
        jobs: The number of processes, or None for all cores on large input.
        scheduler: The address of a Dask cluster to work on.
    """
    form = format_for(out, format)
    summary = summary or bool(plot) or by == "author"
    _check_choices(form, by, sentences, summary)
    corpus, source = library(texts, out, form), ModelSource.of("vdl", model)
    names = {entry.id: _author(entry) if by == "author" else entry.id for entry in corpus.entries}
    if plot:
        require_plottable(plot, len(set(names.values())))
        require_replaceable(plot, [corpus])

    shares = Summary(by, source.signature(), source.load().finds_spans)
    writer: Writer
    if form == "brat":
        writer = _TalliedBratWriter()
    elif summary:
        writer = _SummaryWriter(form=form, summary=shares)
    elif form == "iob":
        writer = _BodyIobWriter(Style(types=(VDL,)))
    else:
        writer = _FindingsWriter(
            form=form, signature=shares.signature, sentences=sentences or not shares.has_spans
        )
    done = process(
        *(Pipeline(corpus, [FindVdl(source)], jobs), writer, out, form, force, scheduler),
        written=lambda entry, piece: shares.add(names[entry.id], piece.counts),
    )
    done.summary = shares if summary else None
    if plot:
        shares.plot(plot)
    if not shares.has_spans and form in ("brat", "iob"):
        done.notes.append(f"{model} classifies whole sentences, so only the wholly visual ones are marked")
    if form == "brat":
        done.notes.append(f"Wrote {counted(done.documents, 'text')} with VDL spans to {out}")
    if summary and form == "csv":  # it has no place for the signature
        done.notes.append(shares.signature)
    return done


def _check_choices(form: str, by: str, sentences: bool, summary: bool) -> None:
    require_choice("format", form, ("text", "json", "csv", "latex", "iob", "brat"))
    require_choice("kind of row", by, ("book", "author"))
    if sentences and (summary or form in ("brat", "iob")):
        raise UsageError("--sentences is a table of its own; write it as text, json, csv or latex")
    if summary and form == "iob":
        raise UsageError("a summary is a table; write it as text, json, csv or latex")


def _author(entry: Entry) -> str:
    return Path(entry.text_path).parent.resolve().name


@dataclass(frozen=True)
class _FindingsWriter(RowsWriter):
    sentences: bool = False

    @property
    def columns(self) -> Sequence[str]:
        return (VisualSentence if self.sentences else VisualSpan)._fields

    def piece(self, document: Document) -> Piece:
        findings = Findings(document)
        table = Table(document.id, self.columns, findings.sentences if self.sentences else findings.spans)

        def as_json() -> object:
            return {
                **identity(document),
                "spans": [span._asdict() for span in findings.spans],
                "sentences": [sentence._asdict() for sentence in findings.sentences],
            }

        return self.piece_of(table, table.as_ragged_text, as_json)


class _BodyIobWriter(IobWriter):
    def piece(self, document: Document) -> Piece:
        return super().piece(replace(document, layout=document.layout.select(document.layout.body)))


class _TalliedBratWriter(BratWriter):
    def piece(self, document: Document) -> Piece:
        return super().piece(document)._replace(counts=tally(Findings(document)))


@dataclass(frozen=True, kw_only=True)
class _SummaryWriter(Writer):
    form: str
    summary: Summary = field(repr=False)
    """It fills up as the documents are counted."""

    def __getstate__(self) -> dict[str, object]:
        return {}  # a worker only counts, and the summary would grow each task

    def piece(self, document: Document) -> Piece:
        return Piece(b"", tally(Findings(document)))

    def join(self, contents: Iterable[bytes], stream: BinaryIO) -> None:
        stream.writelines(contents)
        stream.write(present(self.summary, self.form).encode(errors="backslashreplace"))
