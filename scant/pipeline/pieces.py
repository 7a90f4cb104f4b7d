"""One document's share of an export, in each format. These functions may run on another machine."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scant.brat import standoff_of
from scant.document import Document
from scant.formats import docbin, iob, jsonl, rows, stss
from scant.labels.sentences import sentences_of
from scant.schema import VISUAL_TYPES
from scant.text.offsets import Range
from scant.text.paragraphs import split_lines
from scant.util.checkpoints import Piece
from scant.util.tables import delimited

_BRAT_EXTRA = re.compile(r"\n[AMEN#]\S*\t")
_TEXT_COLUMN = list(rows.SENTENCE_COLUMNS).index("text")


@dataclass(frozen=True, slots=True)
class Style:
    """How sentences and tokens are found and written."""

    scheme: str
    sentences: str
    tokens: str
    text: bool

    def sentences_of(self, document: Document) -> Sequence[Range]:
        return list(split_lines(document.text)) if self.sentences == "lines" else sentences_of(document)

    def sentence_rows(self, document: Document) -> list[rows.Row]:
        return rows.sentence_rows(document, self.sentences_of(document), self.text)


def as_iob(style: Style, types: Sequence[str], document: Document) -> Piece:
    content, changes = iob.write(document, style.sentences_of(document), types, style.scheme, style.tokens)
    if set(types) <= set(VISUAL_TYPES) and not document.annotation.select(*VISUAL_TYPES):
        changes["documents tagged O throughout, which may not have been labelled for VDL"] += 1
    return Piece(content.encode(), changes)


def as_json_rows(style: Style, document: Document) -> Piece:
    records = (dict(zip(rows.SENTENCE_COLUMNS, row, strict=True)) for row in style.sentence_rows(document))
    return Piece("".join(map(jsonl.json_line, records)).encode(), Counter())


def as_sheet(style: Style, delimiter: str, document: Document) -> Piece:
    at = _TEXT_COLUMN
    unwrapped = (
        (*row[:at], row[at] and " ".join(row[at].split()), *row[at + 1 :])
        for row in style.sentence_rows(document)
    )
    return Piece(delimited(unwrapped, delimiter).encode(), Counter())


def as_arrow(style: Style, document: Document) -> Piece:
    batch = rows.to_arrow(style.sentence_rows(document), rows.SENTENCE_COLUMNS)
    return Piece(batch.serialize().to_pybytes(), Counter())


def as_brat(document: Document) -> Piece:
    return Piece(standoff_of(document).encode(), stss.lost_elsewhere(document), document.text.encode())


def as_text(write: Callable[[Document], tuple[str, Counter[str]]], document: Document) -> Piece:
    content, lost = write(document)
    return Piece(content.encode(), lost + _brat_extras(document))


def as_docbin(document: Document) -> Piece:
    from spacy.vocab import Vocab

    doc, changes = docbin.to_doc(document, Vocab())
    alone = docbin.new_bin()
    alone.add(doc)
    return Piece(alone.to_bytes(), changes + _brat_extras(document))


def _brat_extras(document: Document) -> Counter[str]:
    """Only brat's own format carries these."""
    found = _BRAT_EXTRA.findall("\n" + (document.standoff or ""))
    return Counter({"notes, attributes, events and normalizations dropped": len(found)})
