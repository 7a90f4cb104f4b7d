"""`scant vdl`: find VDL in many texts, and write it in one format."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from scant.brat import Note, format_annotation
from scant.corpus.texts import PlainText
from scant.document import Document
from scant.errors import UsageError
from scant.formats import iob
from scant.models.registry import AnyModel
from scant.pipeline.findings import SHIPPED_TAGGER, Findings, VisualSentence, VisualSpan, findings_in
from scant.pipeline.library import Frame, Library, Processed, Texts, format_for
from scant.pipeline.vdl_summary import Summary, require_plottable, tally
from scant.schema import VDL
from scant.util.checks import require_choice
from scant.util.messages import counted
from scant.util.output import StrPath
from scant.util.tables import Table, delimited, present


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
    """Find VDL in files, folders or archives of texts, and write to `out` or to standard output.

    A text that fails is left out, with a warning. A large run that was stopped goes on where it was.
    With `summary`, that is returned too, and written in place of the spans unless they go to brat.
    """
    form = format_for(out, format)
    summary = summary or bool(plot) or by == "author"
    _check_choices(form, by, sentences, summary)
    library = Library(texts, "vdl", model, out, form)
    names = {text.id: _author(text) if by == "author" else text.id for text in library.texts}
    if plot:
        require_plottable(plot, len(set(names.values())))
    shares = Summary(by, library.signature(), library.source.load().finds_spans)
    sentences = sentences or not shares.has_spans
    shown = None if summary and form != "brat" else form
    columns = (VisualSentence if sentences else VisualSpan)._fields
    done = library.write(
        partial(_render, shown, sentences),
        Frame.of(form, columns, shares.signature) if shown else Frame(tail=lambda: present(shares, form)),
        (shown, sentences),
        force=force,
        jobs=jobs,
        scheduler=scheduler,
        count=lambda text, counts: shares.add(names[text.id], counts),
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
    require_choice("format", form, _WRITERS)
    require_choice("kind of row", by, ("book", "author"))
    if sentences and (summary or form in ("brat", "iob")):
        raise UsageError("--sentences is a table of its own; write it as text, json, csv or latex")
    if summary and form == "iob":
        raise UsageError("a summary is a table; write it as text, json, csv or latex")


def _author(text: PlainText) -> str:
    return Path(text.text_path).parent.resolve().name


def _render(
    form: str | None, sentences: bool, model: AnyModel, document: Document
) -> tuple[str, Counter[str]]:
    findings = findings_in(model, document)
    if sentences:
        table = Table(document.id, VisualSentence._fields, findings.sentences)
    else:
        table = Table(document.id, VisualSpan._fields, findings.spans)
    return _WRITERS[form](findings, table) if form else "", tally(findings)


def _text(_: Findings, table: Table) -> str:
    # The rule under the last column would be as long as the longest sentence.
    title, blank, head, rule, rows = table.as_text().split("\n", 4)
    return "\n".join([title, blank, head, rule[: len(head)], rows])


def _json(findings: Findings, _: Table) -> str:
    document = {
        "id": findings.document.id,
        "spans": [span._asdict() for span in findings.spans],
        "sentences": [sentence._asdict() for sentence in findings.sentences],
    }
    return json.dumps(document, ensure_ascii=False)


def _iob(findings: Findings, _: Table) -> str:
    sentences = [(sentence.start, sentence.end) for sentence in findings.sentences]
    return iob.write(findings.document, sentences, [VDL], "iob2", "words")[0]


def _standoff(findings: Findings, _: Table) -> str:
    annotation = findings.document.annotation
    notes = [
        Note(f"#{number}", "AnnotatorNotes", span.id, f"confidence {found.confidence:.2f}")
        for number, (span, found) in enumerate(zip(annotation.spans, findings.spans, strict=True), 1)
        if found.confidence is not None
    ]
    return format_annotation(annotation, findings.document.text, notes)


_WRITERS: dict[str, Callable[[Findings, Table], str]] = {
    "text": _text,
    "json": _json,
    "csv": lambda _, table: delimited([table.title, *row] for row in table.rows),
    "latex": lambda _, table: table.as_latex(),
    "iob": _iob,
    "brat": _standoff,
}
