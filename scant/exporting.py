"""`scant.export`: write a whole corpus in one format, a document at a time."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

from scant.corpus.checking import read
from scant.corpus.dataset import Corpus
from scant.corpus.entries import BratEntry
from scant.corpus.releases import ReleaseEntry
from scant.corpus.sources import Source
from scant.document import Document, Range
from scant.errors import UsageError
from scant.formats import docbin, iob, jsonl, rows, sceneml, stss
from scant.labels.sentences import sentences_of
from scant.labels.tokens import SCHEMES
from scant.output import StrPath, open_output, write_folder
from scant.package import require
from scant.schema import SEGMENT_TYPES, VDL, VISUAL_TYPES, fold
from scant.tables import counted, delimited, listed
from scant.text.paragraphs import split_lines
from scant.text.tokens import TOKENIZERS
from scant.validation.options import require_choice

_ROWS_IN_A_PARQUET_GROUP = 50_000

_Converter = Callable[[Document], tuple[str, Counter[str]]]


@dataclass(slots=True)
class Export:
    """What was written. `notes` say what was chosen for the caller, and what the format could not carry."""

    documents: int
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Request:
    out: StrPath | None
    types: Sequence[str]
    scheme: str
    sentences: str
    tokens: str
    text: bool
    force: bool
    jobs: int | None

    def sentences_of(self, document: Document) -> Sequence[Range]:
        return list(split_lines(document.text)) if self.sentences == "lines" else sentences_of(document)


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
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    skip_invalid: bool = False,
    jobs: int | None = 1,
) -> Export:
    """Write a source to `out`, or to standard output. If it has errors, nothing is written."""
    names = [name.strip() for name in (types.split(",") if isinstance(types, str) else types) if name.strip()]
    require_choice("format", format, WRITERS)
    require_choice("scheme", scheme, SCHEMES)
    require_choice("way of finding sentences", sentences, ("auto", "lines"))
    require_choice("way of finding tokens", tokens, TOKENIZERS)
    for option, given, formats in [
        ("--scheme", scheme != "iob2", ["iob"]),
        ("--tokens", tokens != "words", ["iob", "sentences"]),
        ("--sentences", sentences != "auto", ["iob", "sentences"]),
        ("--no-text", not text, ["sentences"]),
    ]:
        if given and format not in formats:
            raise UsageError(f"{option} applies to {' and '.join(formats)}, not to {format}")
    corpus = read(
        source,
        annotator=annotator,
        schema=schema,
        ignore=ignore,
        map=map,
        types=names,
        skip_invalid=skip_invalid,
        jobs=jobs,
    )
    done = WRITERS[format](corpus, _Request(out, names, scheme, sentences, tokens, text, force, jobs))
    if corpus.unmarked and format != "brat":
        done.notes.append(f"nothing is marked in {listed(corpus.unmarked)}, so all of it counts as non-scene")
    return done


def _write_iob(corpus: Corpus, request: _Request) -> Export:
    corpus.require_one_annotator("IOB")
    notes = []
    present, types_of = corpus.span_types, {}
    if present is None:
        types_of = dict(corpus.map(_span_types, request.jobs))
        present = frozenset().union(*types_of.values())
    wanted = {fold(corpus.options.vocabulary.read(name)): name for name in request.types}
    types = list((wanted | {fold(name): name for name in sorted(present) if fold(name) in wanted}).values())
    if not types:
        types = [VDL] if VDL in present else list(SEGMENT_TYPES)
        notes.append(f"tagging {' and '.join(types)}; --types picks others")
    if absent := [
        name for name in types if name not in present and (request.types or not present & set(types))
    ]:
        notes.append(
            f"no span has the type {' or '.join(absent)}; the input has {listed(sorted(present)) or 'none'}"
        )
    if set(types) <= set(VISUAL_TYPES) and corpus.release and not absent:
        # Nobody looked for VDL in the others, so tagging them O would teach a model that they have none.
        labelled = {name for name, kinds in types_of.items() if kinds.intersection(VISUAL_TYPES)}
        if unlabelled := len(corpus) - len(labelled):
            notes.append(f"left out {counted(unlabelled, 'document')} without a VDL layer")
            corpus = corpus.keep(lambda entry: entry.id in labelled)
    return Export(len(corpus), notes + _stream(partial(_iob, request, types), corpus, request))


def _stream(
    convert: Callable[[Document], tuple[bytes, Counter[str]]], corpus: Corpus, request: _Request
) -> list[str]:
    """Write all documents into one file, and give the notes on what changed."""
    changes: Counter[str] = Counter()
    with open_output(request.out, request.force) as stream:
        for content, changed in corpus.map(convert, request.jobs):
            stream.write(content)
            changes += changed
    return _notes(changes)


def _notes(changes: Counter[str]) -> list[str]:
    return [f"{what}: {count:,}" for what, count in changes.items() if count]


def _span_types(document: Document) -> tuple[str, set[str]]:
    return document.id, {span.type for span in document.spans}


def _iob(request: _Request, types: Sequence[str], document: Document) -> tuple[bytes, Counter[str]]:
    content, changes = iob.write(
        document, request.sentences_of(document), types, request.scheme, request.tokens
    )
    if set(types) <= set(VISUAL_TYPES) and not document.annotation.select(*VISUAL_TYPES):
        changes["documents tagged O throughout, which may not have been labelled for VDL"] += 1
    return content.encode(), changes


def _write_sentences(corpus: Corpus, request: _Request) -> Export:
    suffix = Path(request.out or "").suffix.lower()
    if suffix in (".json", ".xlsx", ".xls", ".ods"):
        raise UsageError(f"sentences cannot be written as {suffix}; use .tsv, .csv, .jsonl or .parquet")
    with open_output(request.out, request.force) as stream:
        if suffix == ".parquet":
            _write_parquet(corpus.map(partial(_sentence_rows, request), request.jobs), stream)
        elif suffix in (".jsonl", ".ndjson"):
            stream.writelines(corpus.map(partial(_sentence_json, request), request.jobs))
        else:
            delimiter = "," if suffix == ".csv" else "\t"
            stream.write(delimited([list(rows.SENTENCE_COLUMNS)], delimiter).encode())
            stream.writelines(corpus.map(partial(_sentence_sheet, request, delimiter), request.jobs))
    return Export(len(corpus))


def _sentence_rows(request: _Request, document: Document) -> list[rows.Row]:
    return rows.sentence_rows(document, request.sentences_of(document), request.text)


def _sentence_json(request: _Request, document: Document) -> bytes:
    records = (
        dict(zip(rows.SENTENCE_COLUMNS, row, strict=True)) for row in _sentence_rows(request, document)
    )
    return "".join(map(jsonl.json_line, records)).encode()


def _sentence_sheet(request: _Request, delimiter: str, document: Document) -> bytes:
    at = list(rows.SENTENCE_COLUMNS).index("text")
    unwrapped = (
        (*row[:at], row[at] and " ".join(row[at].split()), *row[at + 1 :])
        for row in _sentence_rows(request, document)
    )
    return delimited(unwrapped, delimiter).encode()


def _write_parquet(documents: Iterable[list[rows.Row]], stream: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(stream, rows.to_arrow([], rows.SENTENCE_COLUMNS).schema) as writer:
        group: list[rows.Row] = []
        for document_rows in documents:
            if len(group) >= _ROWS_IN_A_PARQUET_GROUP:
                writer.write_table(rows.to_arrow(group, rows.SENTENCE_COLUMNS))
                group = []
            group += document_rows
        writer.write_table(rows.to_arrow(group, rows.SENTENCE_COLUMNS))


def _write_jsonl(corpus: Corpus, request: _Request) -> Export:
    return Export(len(corpus), _stream(partial(_converted, jsonl.write), corpus, request))


def _converted(convert: _Converter, document: Document) -> tuple[bytes, Counter[str]]:
    content, lost = convert(document)
    return content.encode(), lost + _brat_extras(document)


def _brat_extras(document: Document) -> Counter[str]:
    """Only brat's own format carries these."""
    found = re.findall(r"\n[AMEN#]\S*\t", "\n" + (document.standoff or ""))
    return Counter({"notes, attributes, events and normalizations dropped": len(found)})


def _write_brat(corpus: Corpus, request: _Request) -> Export:
    if request.out in (None, "-"):
        raise UsageError("brat is two files for each document; name a folder with -o")
    write_folder(str(request.out), corpus.brat_files(), request.force)
    converted = corpus.keep(lambda entry: not isinstance(entry, BratEntry | ReleaseEntry))
    return Export(len(corpus), _notes(sum(map(stss.lost_elsewhere, converted), Counter())))


def _write_files(convert: _Converter, suffix: str, corpus: Corpus, request: _Request) -> Export:
    """A file for each document in a folder; one document alone may also go to a named file or be printed."""
    changes: Counter[str] = Counter()
    target = Path(request.out or "-")

    def files() -> Iterator[tuple[str, bytes]]:
        converted = corpus.map(partial(_converted, convert), request.jobs)
        for stem, (content, lost) in zip(corpus.stems, converted, strict=True):
            changes.update(lost)
            yield stem + suffix, content

    if target.name != "-" and target.suffix.lower() != suffix:
        write_folder(target, files(), request.force)
    elif len(corpus) > 1:
        raise UsageError(f"a {suffix} file holds one document, not {len(corpus)}; name a folder with -o")
    elif target.name == "-":
        with open_output(None) as stream:
            stream.writelines(content for _, content in files())
    else:
        write_folder(target.parent, ((target.name, content) for _, content in files()), request.force)
    return Export(len(corpus), _notes(changes))


def _write_docbin(corpus: Corpus, request: _Request) -> Export:
    corpus.require_one_annotator("a DocBin")
    if request.out is None:
        raise UsageError("a DocBin is binary; name a file with -o, such as train.spacy")
    require("spacy", "writing a DocBin")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    vocab, docs = Vocab(), DocBin(store_user_data=True)
    changes: Counter[str] = Counter()
    for document in corpus:
        doc, changed = docbin.to_doc(document, vocab)
        docs.add(doc)
        changes += changed + _brat_extras(document)
    with open_output(request.out, request.force) as stream:
        stream.write(docs.to_bytes())
    return Export(len(corpus), _notes(changes))


WRITERS: dict[str, Callable[[Corpus, _Request], Export]] = {
    "iob": _write_iob,
    "sentences": _write_sentences,
    "jsonl": _write_jsonl,
    "brat": _write_brat,
    "stss": partial(_write_files, stss.write, ".json"),
    "sceneml": partial(_write_files, sceneml.write, ".xml"),
    "spacy": _write_docbin,
}
