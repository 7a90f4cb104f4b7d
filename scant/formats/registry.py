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
    from scant.document import Document
    from scant.formats.writer import Style, Writer


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...] = ()
    """Those of the files that it reads."""
    signature: bytes = b""
    """A pattern that finds it in a file's content."""
    annotated: bool = True
    """Whether it is a SOURCE. Otherwise it holds a story alone."""
    writer: str = ""

    def read(self, file: File, name: str) -> "Document":
        document: Document = resolve_name(f"scant.formats.{self.module}:read")(file, name)
        return document

    def new_writer(self, style: "Style") -> "Writer":
        writer: Writer = resolve_name(f"scant.formats.{self.module}:{self.writer}")(style)
        return writer

    def recognises(self, file: File) -> bool:
        with suppress(UnreadableError):
            return bool(self.signature and re.search(self.signature, file.read(), re.DOTALL))
        return False


FORMATS = {
    "text": Format("plain", (".txt",), annotated=False),
    "iob": Format("iob", writer="IobWriter"),
    "sentences": Format("table", writer="TableWriter"),
    "jsonl": Format("jsonl", writer="JsonLinesWriter"),
    "brat": Format("brat", writer="BratWriter"),  # two files a document, which `corpus.folders` pairs
    "stss": Format("stss", (".json",), rb'\A\W{0,9}\{.*"scenes"\s*:\s*\[', writer="StssWriter"),
    "sceneml": Format("sceneml", (".xml",), rb"(?i)<(?:sceneml|sds)\b", writer="SceneMlWriter"),
    "spacy": Format("docbin", writer="DocBinWriter"),
}
PLAIN = FORMATS["text"]
WRITTEN = [name for name, one in FORMATS.items() if one.writer]


def format_of(name: str, file: File) -> Format | None:
    """By the suffix of its name. Where formats share one, its content decides, or else their order."""
    suffix = posixpath.splitext(name)[1].lower()
    rivals = [one for one in FORMATS.values() if suffix in one.suffixes]
    return next((one for one in rivals[1:] if one.recognises(file)), rivals[0]) if rivals else None
