"""What writes documents in one format: a piece for each, and then the pieces together."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, ClassVar

from scant.brat import Attribute, Note, parse
from scant.brat.notes import attributes_in, remark_in
from scant.document import Document
from scant.text.offsets import Range
from scant.text.paragraphs import split_lines
from scant.util.checkpoints import Piece

_BRAT_EXTRA = re.compile(r"\n[AMEN#]\S*\t")


@dataclass(frozen=True, slots=True)
class Style:
    """The options of `export`. Each format takes some of them."""

    types: Sequence[str] = ()
    scheme: str = "iob2"
    sentences: str = "auto"
    tokens: str = "words"
    text: bool = True
    suffix: str = ""
    """That of the output file, in lower case."""

    def sentences_of(self, document: Document) -> Sequence[Range]:
        return list(split_lines(document.text)) if self.sentences == "lines" else document.layout.sentences


@dataclass(frozen=True)
class Writer(ABC):
    """Its fields are all that the output depends on. `piece` may run on another machine."""

    style: Style = Style()

    file_suffix: ClassVar[str] = ""
    """Set if each document is a file of its own."""
    options: ClassVar[tuple[str, ...]] = ()
    """The fields of `Style` that apply to it."""
    names_annotators: ClassVar[bool] = True
    """Whether several annotators' documents can be told apart in it."""

    def check(self, to_file: bool, size: int = 0) -> None:  # noqa: B027 - most formats can write anything
        """Refuse what cannot be written, before the long work. `size` is the input's, once it is known."""

    @abstractmethod
    def piece(self, document: Document) -> Piece:
        """One document's share of the output, with counts of what the format could not carry."""

    def join(self, contents: Iterable[bytes], stream: BinaryIO) -> None:
        stream.writelines(contents)


def lost_exact_segments(document: Document) -> Counter[str]:
    """What other formats cannot keep of a document that came in the shared task's."""
    what = "documents whose exact segments and sentences, on which the shared task's F1 depends, are not kept"
    return Counter({what: int(bool(document.untouched and document.untouched.exact_segments))})


def lost_records(document: Document, kept: Collection[str] = ()) -> Counter[str]:
    """What is lost in a format that has no attributes but those that are `kept`."""
    if document.stored and document.stored.standoff:
        count = len(_BRAT_EXTRA.findall("\n" + document.standoff))
        for _, _, record in parse(document.standoff) if count and kept else ():
            if isinstance(record, Attribute) or (isinstance(record, Note) and not remark_in(record)):
                count -= bool(said := attributes_in(record)) and said.keys() <= {*kept}
    else:
        count = sum(not span.attributes.keys() <= {*kept} for span in document.spans)
    return Counter({"notes, attributes, events and normalizations dropped": count})
