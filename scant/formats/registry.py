"""Every format that scant reads or writes, for SOURCE, TEXT and `export` alike. Listing them imports none.

A format is a module in this package. If it is read, it has `read(file, name) -> Document`, which raises
`FormatError`; a bundle has `parts(file, name)` instead. If it is written, it has a subclass of `Writer`.
"""

import posixpath
import re
from contextlib import suppress
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from scant.util.files import File, UnreadableError
from scant.util.tables import WORKBOOK_SUFFIXES

if TYPE_CHECKING:
    from collections.abc import Iterable
    from mmap import mmap

    from scant.document import Document
    from scant.formats.parts import Part
    from scant.formats.writer import Style, Writer


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...] = ()
    """Those of the files that it reads."""
    signature: bytes = b""
    """A pattern that its content starts with, after any byte order mark and blank space."""
    annotated: bool = True
    """Whether it is a SOURCE. Otherwise it holds a story alone."""
    writer: str = ""
    bundle: bool = False
    """Whether one file holds several documents."""

    def read(self, file: File, name: str) -> "Document":
        document: Document = resolve_name(f"scant.formats.{self.module}:read")(file, name)
        return document

    def parts(self, file: File, name: str) -> "Iterable[Part]":
        parts: Iterable[Part] = resolve_name(f"scant.formats.{self.module}:parts")(file, name)
        return parts

    def new_writer(self, style: "Style") -> "Writer":
        writer: Writer = resolve_name(f"scant.formats.{self.module}:{self.writer}")(style)
        return writer

    def is_written_by(self, writer: "Writer") -> bool:
        return bool(self.writer) and isinstance(writer, type(self.new_writer(writer.style)))

    def recognises(self, file: File) -> bool:
        with suppress(UnreadableError):
            return bool(self.signature) and self.matches(file.read())
        return False

    def matches(self, content: "bytes | mmap") -> bool:
        pattern = rb"(?:\xef\xbb\xbf)?\s*(?!\s)(?:%b)" % self.signature
        return bool(self.signature and re.match(pattern, content, re.DOTALL))


# `scant vdl --sentences` adds `confidence`. That is a result, so in a folder it is not taken for a source.
_COLUMN = rb"""(?=(?:[^\n]{0,999}[,;\t|{])? *"?(?i:%b)"? *[,;\t|:\r\n])"""
_TABLE_HEADER = (
    _COLUMN % b"sentence"
    + _COLUMN % b"opens|boundary|segment[_ ]type|scene|vdl"
    + rb"(?![^\n]{0,999}\bconfidence\b)"
)
_TAG = rb"(?:[OIB]|[BIESLU]-\S+)\r?\n"
_HEAD = 1_000_000

FORMATS = {
    "text": Format("plain", (".txt",), annotated=False),
    "iob": Format(
        "iob",
        (".iob", ".iob2", ".bio", ".conll", ".tsv"),
        rb"(?:#[^\n]*\n){0,99}(?:-DOCSTART-|\S+\t%b|(?:(?:\S+[ \t]+){1,9}%b){2})" % (_TAG, _TAG),
        writer="IobWriter",
        bundle=True,
    ),
    "sentences": Format(
        "table",
        (".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", *WORKBOOK_SUFFIXES),
        rb"PAR1|(?:[^\n]{0,999}\n){0,19}?" + _TABLE_HEADER,
        writer="TableWriter",
        bundle=True,
    ),
    "jsonl": Format(
        "jsonl",
        (".jsonl", ".ndjson"),
        rb'\{(?=[^\n]*"text"\s*:)(?:(?=[^\n]*"id"\s*:)[^\n]*"spans"\s*:|"id": [^\n]{0,999}"annotator": )',
        writer="JsonLinesWriter",
        bundle=True,
    ),
    # Two files a document, which `corpus.folders` pairs.
    "brat": Format("brat", signature=rb"T\d+\t\S+ \d+ \d+|R\d+\t\S+ Arg1:", writer="BratWriter"),
    "stss": Format("stss", (".json",), rb'\{(?=.*?"text"\s*:).*?"scenes"\s*:\s*\[', writer="StssWriter"),
    "sceneml": Format("sceneml", (".xml",), rb"(?=<).*?<(?i:sceneml|sds)\b", writer="SceneMlWriter"),
    "spacy": Format("docbin", writer="DocBinWriter"),
    "EPUB": Format("books.epub", (".epub",), annotated=False),
    "HTML": Format("books.html", (".html", ".htm", ".xhtml"), annotated=False),
    "TEI": Format(
        "books.tei",
        (".xml", ".tei"),
        rb"(?=<).*?<(?:\w+:)?(?:TEI|tei\.2|teiCorpus)\b|[\xfe\xff]{2}.*?<\0T\0E\0I\0",  # or in UTF-16
        annotated=False,
    ),
}
PLAIN = FORMATS["text"]
BOOKS: dict[Format | None, str] = {
    one: name for name, one in FORMATS.items() if one.module.startswith("books.")
}
STORY_SUFFIXES = tuple(end for one in FORMATS.values() if not one.annotated for end in one.suffixes)
REPORT_PAGE = FORMATS["HTML"]._replace(
    signature=rb'<!DOCTYPE html>.{0,999}<meta name="generator" content="scant '
)
WRITTEN = [name for name, one in FORMATS.items() if one.writer]


def format_of(name: str, file: File) -> Format | None:
    """By the suffix of its name. Where formats share one, its content decides, or else their order."""
    suffix = posixpath.splitext(name)[1].lower()
    rivals = [one for one in FORMATS.values() if suffix in one.suffixes and not one.bundle]
    found = (one for one in rivals if len(rivals) == 1 or one.recognises(file))
    return next(found, rivals[0]) if rivals else None


def bundle_format_of(name: str, file: File, in_folder: bool) -> Format | None:
    """A file that was named needs the content or the suffix of a format, and one in a folder needs both."""
    suffix = posixpath.splitext(name)[1].lower()
    bundles = [one for one in FORMATS.values() if one.bundle]
    rivals = [one for one in bundles if suffix in one.suffixes]
    head = b""
    with suppress(UnreadableError):  # the reader reports it
        head = file.head(_HEAD) if rivals or not in_folder else head
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "ignore").encode()
    found = next((one for one in (rivals if in_folder else bundles) if one.matches(head)), None)
    return found or (rivals[-1] if rivals and not in_folder else None)
