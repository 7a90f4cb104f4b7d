"""Every format that scant reads or writes, for SOURCE, TEXT and `export` alike. Listing them imports none.

A format is a module in this package. If it is read, it has `read(file, name) -> Document`, which raises
`FormatError`. If it is written, it has a subclass of `Writer`.
"""

import posixpath
import re
from contextlib import suppress
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from scant.util.files import File, UnreadableError

if TYPE_CHECKING:
    from mmap import mmap

    from scant.document import Document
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
    as_exported: bytes = b""
    """How an export starts that a later one may replace. A spreadsheet or an editor often changes that."""

    def read(self, file: File, name: str) -> "Document":
        document: Document = resolve_name(f"scant.formats.{self.module}:read")(file, name)
        return document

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

    def is_as_exported(self, content: "bytes | mmap") -> bool:
        return bool(self.as_exported and re.match(self.as_exported, content))


FORMATS = {
    "text": Format("plain", (".txt",), annotated=False),
    "iob": Format(
        "iob",
        signature=rb"-DOCSTART-|\S+\t(?:O|[BILU]-\S+)\r?\n",
        writer="IobWriter",
        as_exported=rb"-DOCSTART-\tO\n",
    ),
    "sentences": Format(
        "table",
        signature=rb"PAR1|(?=[^\n]{0,999}\bsentence\b)(?=[^\n]*\bvdl\b)[^\n]*\b(?:boundary|segment_type)\b",
        writer="TableWriter",
        as_exported=rb'PAR1|\{"document": |document[,\t][a-z_,\t]+\bvdl\n',
    ),
    "jsonl": Format("jsonl", signature=rb'\{(?=[^\n]*"text"\s*:)[^\n]*"spans"\s*:', writer="JsonLinesWriter"),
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
    rivals = [one for one in FORMATS.values() if suffix in one.suffixes]
    found = (one for one in rivals if len(rivals) == 1 or one.recognises(file))
    return next(found, rivals[0]) if rivals else None
