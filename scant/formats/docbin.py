"""spaCy's `Doc`, with scant's tokens and sentences, for a `DocBin`."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from scant.document import Document
from scant.labels.sentences import sentences_of
from scant.labels.tokens import SNAPPED, SPLIT, Tagger
from scant.schema import ENTITY_TYPES, SEGMENT_TYPES, VISUAL_TYPES
from scant.text.paragraphs import trim

if TYPE_CHECKING:
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

_GROUP_OF = {
    kind: group
    for group, kinds in {"segments": SEGMENT_TYPES, "entities": ENTITY_TYPES, "vdl": VISUAL_TYPES}.items()
    for kind in kinds
}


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
    for span in document.spans:
        pieces = [trim(text, *piece) for piece in span.pieces(text)]
        changes[SPLIT] += len(pieces) > 1
        for start, end in pieces:
            scene = scene_of.get(span.id, "")
            if start < end and (
                marked := doc.char_span(start, end, span.type, alignment_mode="expand", span_id=scene)
            ):
                changes[SNAPPED] += (marked.start_char, marked.end_char) != (start, end)
                groups[_GROUP_OF.get(span.type, "entities")].append(marked)
    doc.spans.update(groups)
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
    for sentence, start, end in [*Tagger(text, sentences_of(document)).tokens(), (0, len(text), len(text))]:
        for first, after, opening in (position, start, False), (start, end, sentence != previous):
            if first < after:
                starts.append(first)
                ends.append(after)
                opens.append(opening or not opens)
        position, previous = end + text.startswith(" ", end), sentence
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    spaces = [end < following for end, following in zip(ends, [*starts[1:], len(text)], strict=False)]
    return Doc(vocab, words, spaces, sent_starts=opens)
