"""spaCy's `Doc`, with scant's tokens and sentences, for a `DocBin`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, BinaryIO

from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.formats.writer import Writer, lost_records
from scant.labels.grades import grade_of
from scant.labels.tokens import SNAPPED, SPLIT, Tagger
from scant.package import require
from scant.schema import END_GRADE, ENTITY_LAYER, GRADE, LAYER_OF, NAME, OPTIONAL_ATTRIBUTES, SEGMENT_LAYER
from scant.text.paragraphs import trim
from scant.util.checkpoints import Piece

if TYPE_CHECKING:
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

MAX_DOCBIN_BYTES = 100_000_000
"""A DocBin is written and read whole, and takes over a hundred times its text in memory."""


class DocBinWriter(Writer):
    names_annotators = False

    def check(self, to_file: bool, size: int = 0) -> None:
        if not to_file:
            raise UsageError("a DocBin is binary; name a file with -o, such as train.spacy")
        require("spacy", "writing a DocBin")
        if size > MAX_DOCBIN_BYTES:
            limit = f"the limit of {MAX_DOCBIN_BYTES // 10**6} MB for one DocBin"
            raise ScantError(f"the source is over {limit}; export one folder or split at a time")

    def piece(self, document: Document) -> Piece:
        from spacy.vocab import Vocab

        doc, changes = to_doc(document, Vocab())
        alone = new_bin()
        alone.add(doc)
        return Piece(alone.to_bytes(), changes + lost_records(document, OPTIONAL_ATTRIBUTES))

    def join(self, contents: Iterable[bytes], stream: BinaryIO) -> None:
        docs = new_bin()
        for content in contents:
            docs.merge(new_bin().from_bytes(content))
        stream.write(docs.to_bytes())


def new_bin() -> "DocBin":
    """With spaCy's default columns, so that it merges with other bins."""
    from spacy.tokens import DocBin

    return DocBin(store_user_data=True)


def to_doc(document: Document, vocab: "Vocab") -> tuple["Doc", Counter[str]]:
    """Every span is in a group of `doc.spans`; entities that do not overlap are also in `doc.ents`."""
    from spacy.util import filter_spans

    text = document.text
    doc = _tokenized(document, vocab)
    scene_of = document.annotation.scene_ids()
    changes: Counter[str] = Counter()
    groups = defaultdict(list)
    segments = []
    for span in document.spans:
        pieces = [trim(text, *piece) for piece in span.pieces(text)]
        changes[SPLIT] += len(pieces) > 1
        for start, end in pieces:
            scene, name = scene_of.get(span.id, ""), str(span.attributes.get(NAME, ""))
            if start < end and (
                marked := doc.char_span(start, end, span.type, name, alignment_mode="expand", span_id=scene)
            ):
                changes[SNAPPED] += (marked.start_char, marked.end_char) != (start, end)
                groups[LAYER_OF.get(span.type, ENTITY_LAYER)].append(marked)
                segments += [span] * (LAYER_OF.get(span.type) == SEGMENT_LAYER)
    doc.spans.update(groups)
    for key in (GRADE, END_GRADE) if segments else ():
        doc.spans[SEGMENT_LAYER].attrs[key] = [grade_of(span, key) for span in segments]
    if groups["entities"]:
        doc.set_ents(filter_spans(groups["entities"]))
        changes["overlapping entities kept in doc.spans only"] += len(groups["entities"]) - len(doc.ents)
    doc.user_data |= {
        "id": document.id,
        "annotator": document.annotator,
        "links": [{"type": link.type, "from": link.source, "to": link.target} for link in document.links],
    }
    return doc, changes


def _tokenized(document: Document, vocab: "Vocab") -> "Doc":
    """spaCy keeps one space after a token, and wants all other white space as tokens."""
    from spacy.tokens import Doc

    text = document.text
    starts: list[int] = []
    ends: list[int] = []
    opens: list[bool | int | None] = []
    position, previous = 0, 0
    for sentence, start, end in [
        *Tagger(text, document.layout.sentences).tokens(),
        (0, len(text), len(text)),
    ]:
        for first, after, opening in (position, start, False), (start, end, sentence != previous):
            if first < after:
                starts.append(first)
                ends.append(after)
                opens.append(opening or not opens)
        position, previous = end + text.startswith(" ", end), sentence
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    spaces = [end < following for end, following in zip(ends, [*starts[1:], len(text)], strict=False)]
    return Doc(vocab, words, spaces, sent_starts=opens)
