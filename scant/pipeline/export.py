"""`scant.export`: write a whole corpus in one format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scant.corpus.dataset import Corpus, on_entry
from scant.corpus.entries import Entry
from scant.corpus.loader import ReadingOptions, read
from scant.corpus.sources import Source
from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.formats import docbin, jsonl, rows, sceneml, stss
from scant.labels.tokens import SCHEMES
from scant.package import require
from scant.pipeline import pieces
from scant.schema import SEGMENT_TYPES, VDL, VISUAL_TYPES, fold
from scant.text.tokens import TOKENIZERS
from scant.util.batch import Batch
from scant.util.checkpoints import Piece
from scant.util.checks import require_choice
from scant.util.cluster import workers_for
from scant.util.messages import counted, listed
from scant.util.output import StrPath, write_folder
from scant.util.parallel import Jobs
from scant.util.tables import WORKBOOK_SUFFIXES, delimited

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_DOCBIN_BYTES = 100_000_000
"""A DocBin is written and read whole, and takes over a hundred times its text in memory."""

_Convert = Callable[[Document], Piece]


@dataclass(slots=True)
class Export:
    """What was written. `notes` say what was chosen for the caller, and what the format could not carry."""

    documents: int = 0
    notes: list[str] = field(default_factory=list)


def export(
    source: Source,
    out: StrPath | None = None,
    *,
    format: str,
    types: str | Iterable[str] = (),
    scheme: str = "iob2",
    sentences: str = "auto",
    tokens: str = "words",
    text: bool = True,
    force: bool = False,
    annotator: str | None = None,
    scheduler: str | None = None,
    **options: Unpack[ReadingOptions],
) -> Export:
    """Write a source to `out`, or to standard output.

    If the source has errors, nothing is written. A large export that was stopped goes on where it was.
    `options` are `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    names = [name.strip() for name in (types.split(",") if isinstance(types, str) else types) if name.strip()]
    style = pieces.Style(scheme, sentences, tokens, text)
    _check_choices(format, style, out)
    reading: dict[str, Any] = dict(options)
    with workers_for(reading.pop("jobs", 1), scheduler) as jobs:
        corpus = read(source, annotator=annotator, types=names, jobs=jobs, **reading)
        writing = _Writing(corpus, out, format, names, style, force, options.get("skip_invalid", False), jobs)
        WRITERS[format](writing)
    if corpus.unmarked and format != "brat":
        writing.note(f"nothing is marked in {listed(corpus.unmarked)}, so all of it counts as non-scene")
    return writing.done


def _check_choices(format: str, style: pieces.Style, out: StrPath | None) -> None:
    """Before the source is read, which may take long."""
    require_choice("format", format, WRITERS)
    require_choice("scheme", style.scheme, SCHEMES)
    require_choice("way of finding sentences", style.sentences, ("auto", "lines"))
    require_choice("way of finding tokens", style.tokens, TOKENIZERS)
    for option, given, formats in [
        ("--scheme", style.scheme != "iob2", ["iob"]),
        ("--tokens", style.tokens != "words", ["iob", "sentences"]),
        ("--sentences", style.sentences != "auto", ["iob", "sentences"]),
        ("--no-text", not style.text, ["sentences"]),
    ]:
        if given and format not in formats:
            raise UsageError(f"{option} applies to {' and '.join(formats)}, not to {format}")
    if format == "sentences" and (suffix := _suffix(out)) in (".json", *WORKBOOK_SUFFIXES):
        raise UsageError(f"sentences cannot be written as {suffix}; use .tsv, .csv, .jsonl or .parquet")
    if format == "brat" and out in (None, "-"):
        raise UsageError("brat is two files for each document; name a folder with -o")
    if format == "spacy" and out is None:
        raise UsageError("a DocBin is binary; name a file with -o, such as train.spacy")
    if format == "spacy":
        require("spacy", "writing a DocBin")


def _suffix(out: StrPath | None) -> str:
    return Path(out or "").suffix.lower()


@dataclass(slots=True)
class _Writing:
    corpus: Corpus
    out: StrPath | None
    format: str
    types: Sequence[str]
    style: pieces.Style
    force: bool
    skip_invalid: bool
    jobs: Jobs
    done: Export = field(default_factory=Export)

    def note(self, line: str) -> None:
        self.done.notes.append(line)

    @contextmanager
    def batch(
        self, convert: _Convert, to_folder: bool = False
    ) -> Iterator[tuple[Batch[Entry], Iterator[tuple[Entry, Piece]]]]:
        entries, options = self.corpus.entries, self.corpus.options
        settings = (
            self.format,
            self.types,
            self.style,
            options.sceneml,
            sorted(options.ignore),
            options.vocabulary,
        )
        with Batch(
            entries,
            self.out,
            settings,
            to_folder=to_folder,
            jobs=self.jobs,
            skip_invalid=self.skip_invalid,
            force=self.force,
        ) as batch:
            yield batch, batch.pieces(partial(on_entry, convert, options), "exporting")
        self.done.documents = len(entries) - len(batch.failures)
        self.done.notes += [f"{what}: {count:,}" for what, count in batch.counts.items()]

    def stream(self, convert: _Convert, head: str = "") -> None:
        with self.batch(convert) as (batch, converted), batch.open() as stream:
            stream.write(head.encode())
            stream.writelines(piece.content for _, piece in converted)

    def files(self, convert: _Convert, suffix: str) -> None:
        several = self.corpus.has_several_annotators

        def named(converted: Iterable[tuple[Entry, Piece]]) -> Iterator[tuple[str, bytes]]:
            for entry, piece in converted:
                stem = entry.name if several else entry.id
                if suffix == ".ann":
                    yield f"{stem}.txt", piece.text
                yield stem + suffix, piece.content

        with self.batch(convert, to_folder=True) as (batch, converted):
            batch.add_files(named(converted))


def _write_iob(writing: _Writing) -> None:
    corpus, given = writing.corpus, writing.types
    corpus.require_one_annotator("IOB")
    present, types_of = corpus.span_types, {}
    if present is None:
        types_of = dict(corpus.map(_span_types, writing.jobs))
        present = frozenset().union(*types_of.values())
    wanted = {fold(corpus.options.vocabulary.read(name)): name for name in given}
    types = list((wanted | {fold(name): name for name in sorted(present) if fold(name) in wanted}).values())
    if not types:
        types = [VDL] if VDL in present else list(SEGMENT_TYPES)
        writing.note(f"tagging {' and '.join(types)}; --types picks others")
    if absent := [name for name in types if name not in present and (given or not present & set(types))]:
        writing.note(
            f"no span has the type {' or '.join(absent)}; the input has {listed(sorted(present)) or 'none'}"
        )
    if set(types) <= set(VISUAL_TYPES) and corpus.release and not absent:
        # Nobody looked for VDL in the others, so tagging them O would teach a model that they have none.
        labelled = {name for name, kinds in types_of.items() if kinds.intersection(VISUAL_TYPES)}
        if unlabelled := len(corpus) - len(labelled):
            writing.note(f"left out {counted(unlabelled, 'document')} without a VDL layer")
            writing.corpus = corpus.keep(lambda entry: entry.id in labelled)
    writing.types = types
    writing.stream(partial(pieces.as_iob, writing.style, types))


def _span_types(document: Document) -> tuple[str, set[str]]:
    return document.id, {span.type for span in document.spans}


def _write_sentences(writing: _Writing) -> None:
    suffix = _suffix(writing.out)
    if suffix == ".parquet":
        with (
            writing.batch(partial(pieces.as_arrow, writing.style)) as (batch, converted),
            batch.open() as stream,
        ):
            rows.write_parquet((piece.content for _, piece in converted), rows.SENTENCE_COLUMNS, stream)
    elif suffix in (".jsonl", ".ndjson"):
        writing.stream(partial(pieces.as_json_rows, writing.style))
    else:
        delimiter = "," if suffix == ".csv" else "\t"
        header = delimited([list(rows.SENTENCE_COLUMNS)], delimiter)
        writing.stream(partial(pieces.as_sheet, writing.style, delimiter), header)


def _write_files(convert: _Convert, suffix: str, writing: _Writing) -> None:
    """A file for each document in a folder; one document alone may also go to a named file or be printed."""
    target = Path(writing.out or "-")
    if target != Path("-") and _suffix(target) != suffix:
        writing.files(convert, suffix)
    elif len(writing.corpus) > 1:
        raise UsageError(
            f"a {suffix} file holds one document, not {len(writing.corpus)}; name a folder with -o"
        )
    elif target == Path("-"):
        writing.stream(convert)
    else:  # it holds annotations, so it is guarded as a folder's files are
        with writing.batch(convert) as (_, converted):
            write_folder(
                target.parent, ((target.name, piece.content) for _, piece in converted), writing.force
            )


def _write_docbin(writing: _Writing) -> None:
    writing.corpus.require_one_annotator("a DocBin")
    if sum(entry.size for entry in writing.corpus.entries) > MAX_DOCBIN_BYTES:
        limit = f"the limit of {MAX_DOCBIN_BYTES // 10**6} MB for one DocBin"
        raise ScantError(f"{writing.corpus.name} is over {limit}; export one folder or split at a time")
    docs = docbin.new_bin()
    with writing.batch(pieces.as_docbin) as (batch, converted), batch.open() as stream:
        for _, piece in converted:
            docs.merge(docbin.new_bin().from_bytes(piece.content))
        stream.write(docs.to_bytes())


WRITERS: dict[str, Callable[[_Writing], None]] = {
    "iob": _write_iob,
    "sentences": _write_sentences,
    "jsonl": lambda writing: writing.stream(partial(pieces.as_text, jsonl.write)),
    "brat": lambda writing: writing.files(pieces.as_brat, ".ann"),
    "stss": partial(_write_files, partial(pieces.as_text, stss.write), ".json"),
    "sceneml": partial(_write_files, partial(pieces.as_text, sceneml.write), ".xml"),
    "spacy": _write_docbin,
}
