"""`scant vdl`: find VDL in many texts, and write it in one format."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from scant.brat import Note, format_annotation
from scant.corpus.texts import PlainText
from scant.formats import iob
from scant.models.applying import Batch
from scant.models.vdl.finding import Findings, VisualSentence, VisualSpan, findings_in
from scant.models.vdl.summary import Summary, require_plottable, tally
from scant.output import StrPath, open_output
from scant.package import signature
from scant.schema import VDL
from scant.tables import Table, delimited
from scant.text.sentences import SPLITTER


class Search:
    """One pass over the texts. The summary fills as they are read, whatever is written."""

    def __init__(self, paths: Iterable[StrPath], model: StrPath, by: str, jobs: int | None) -> None:
        self.batch = Batch(findings_in, paths, "vdl", model, jobs)
        self.has_spans = self.batch.model.finds_spans
        self._names = {text.id: _author(text) if by == "author" else text.id for text in self.batch.texts}
        stamp = signature(model=Path(model).resolve().name, splitter=SPLITTER)
        self.summary = Summary(by, stamp, self.has_spans)

    def check_outputs(self, out: StrPath | None, plot: StrPath | None) -> None:
        if plot:
            require_plottable(plot, len(set(self._names.values())))
        self.batch.protect_texts(out)

    def __iter__(self) -> Iterator[Findings]:
        for findings in self.batch:
            self.summary.add(self._names[findings.document.id], tally(findings))
            yield findings

    def count(self) -> None:
        """Fill the summary, and write nothing."""
        for _ in self:
            pass

    def write_brat(self, out: StrPath, force: bool) -> int:
        return self.batch.write_brat(out, ((one.document, _standoff(one)) for one in self), force)

    def write(self, form: str, out: StrPath | None, sentences: bool) -> None:
        """A table has a row for each span, or with `sentences` for each sentence."""
        with open_output(out) as stream:
            for part in _WRITERS[form](self, sentences or not self.has_spans):
                stream.write(part.encode(errors="backslashreplace"))


def _author(text: PlainText) -> str:
    return Path(str(text.file)).parent.resolve().name


def _standoff(findings: Findings) -> str:
    annotation = findings.document.annotation
    notes = [
        Note(f"#{number}", "AnnotatorNotes", span.id, f"confidence {found.confidence:.2f}")
        for number, (span, found) in enumerate(zip(annotation.spans, findings.spans, strict=True), 1)
        if found.confidence is not None
    ]
    return format_annotation(annotation, findings.document.text, notes)


def _table(findings: Findings, sentences: bool) -> Table:
    if sentences:
        return Table(findings.document.id, VisualSentence._fields, findings.sentences)
    return Table(findings.document.id, VisualSpan._fields, findings.spans)


def _text(search: Search, sentences: bool) -> Iterator[str]:
    for number, findings in enumerate(search):
        table = _table(findings, sentences)
        # The rule under the last column would be as long as the longest sentence.
        title, blank, head, rule, rows = table.as_text().split("\n", 4)
        yield "\n" * (number > 0) + "\n".join([title, blank, head, rule[: len(head)], rows])


def _latex(search: Search, sentences: bool) -> Iterator[str]:
    return (_table(findings, sentences).as_latex() for findings in search)


def _csv(search: Search, sentences: bool) -> Iterator[str]:
    yield delimited([["document", *(VisualSentence if sentences else VisualSpan)._fields]])
    for findings in search:
        yield delimited([findings.document.id, *row] for row in _table(findings, sentences).rows)


def _iob(search: Search, _: bool) -> Iterator[str]:
    for findings in search:
        sentences = [(sentence.start, sentence.end) for sentence in findings.sentences]
        yield iob.write(findings.document, sentences, [VDL], "iob2", "words")[0]


def _json(search: Search, _: bool) -> Iterator[str]:
    """One object, written a document at a time."""
    yield f'{{"signature": {json.dumps(search.summary.signature)}, "documents": ['
    for number, findings in enumerate(search):
        document = {
            "id": findings.document.id,
            "spans": [span._asdict() for span in findings.spans],
            "sentences": [sentence._asdict() for sentence in findings.sentences],
        }
        yield "," * (number > 0) + "\n" + json.dumps(document, ensure_ascii=False)
    yield "\n]}\n"


_WRITERS: dict[str, Callable[[Search, bool], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "csv": _csv,
    "latex": _latex,
    "iob": _iob,
}
