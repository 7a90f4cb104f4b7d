"""A document as rows: one for each sentence, token or scene. Columns are named with their Arrow types."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from scant.annotation import Span
from scant.document import Document
from scant.labels.grades import grade_of, grades_by_sentence
from scant.labels.sentences import segmentation_of, with_unknown_words
from scant.labels.tokens import Tagger
from scant.schema import ENTITY_TYPES, SDS, SEGMENT_TYPES, VDL, VDL_LAYER
from scant.text.offsets import Range

if TYPE_CHECKING:
    import pyarrow

Row = tuple[Any, ...]

_DOCUMENT = {"document": "string", "annotator": "string"}
_PLACE = {"sentence": "int64", "start": "int64", "end": "int64"}
SENTENCE_COLUMNS = {
    **_DOCUMENT,
    **_PLACE,
    "text": "string",
    "boundary": "int64",
    "opens": "int64",
    "segment_type": "string",
    "scene": "string",
    "vdl": "int64",
    "grade": "int64",
}
TOKEN_COLUMNS = {**_DOCUMENT, **_PLACE, **dict.fromkeys(["token", "segment", "entity", "vdl"], "string")}
SCENE_COLUMNS = {
    **_DOCUMENT,
    "scene": "string",
    **dict.fromkeys(["start", "end", "segments", "sentences", "grade"], "int64"),
    **dict.fromkeys(["link", "characters", "time", "location"], "string"),
}


def sentence_rows(
    document: Document, sentences: Sequence[Range] | None = None, text: bool = True
) -> list[Row]:
    """Without `text`, that column is None, and a corpus whose texts are not fetched will do."""
    labels = segmentation_of(document, sentences)
    boundaries, openings = set(labels.boundaries()), set(labels.openings())
    grades = grades_by_sentence(document.annotation, labels)
    content = document.text if text else None
    owners = [labels.segments[owner] for owner in labels.owners]
    return [
        (
            *(document.id, document.annotator, number, start, end, content and content[start:end]),
            *(int(number in boundaries), int(number in openings), owner.type, owner.scene),
            labels.vdl[number] if labels.vdl else None,
            grades.get(number),
        )
        for number, ((start, end), owner) in enumerate(zip(labels.sentences, owners, strict=True))
    ]


def token_rows(document: Document) -> list[Row]:
    text, select = document.text, document.annotation.select
    tagger = Tagger(text, sentences := document.layout.sentences)
    tokens = tagger.tokens()
    unknown = with_unknown_words(document) if VDL_LAYER in document.layers else range(len(sentences))
    tagged = zip(tokens, tagger.tags(select(VDL)), strict=True)
    visual = [None if token[0] in unknown else tag for token, tag in tagged]
    layers = zip(tagger.tags(select(*SEGMENT_TYPES)), tagger.tags(select(*ENTITY_TYPES)), visual, strict=True)
    return [
        (document.id, document.annotator, sentence, start, end, text[start:end], *tags)
        for (sentence, start, end), tags in zip(tokens, layers, strict=True)
    ]


def scene_rows(document: Document) -> list[Row]:
    """`link` is how the story first enters the scene. An entity without a name needs the text."""

    def named(spans: Sequence[Span]) -> str | None:
        return "; ".join(dict.fromkeys(filter(None, (span.name(document.content) for span in spans)))) or None

    scenes = document.scenes
    lengths = dict.fromkeys((scene.id for scene in scenes), 0)
    for segment, length in segmentation_of(document).runs():
        if segment.type == SDS and segment.scene:
            lengths[segment.scene] += length
    order = {name: index for index, name in enumerate(lengths)}
    entered_by = {
        link.target: link.type for link in document.links if order[link.source] < order[link.target]
    }
    return [
        (
            *(document.id, document.annotator, scene.id, scene.segments[0].start, scene.segments[-1].end),
            *(len(scene.segments), lengths[scene.id], grade_of(scene.segments[0]), entered_by.get(scene.id)),
            *map(named, (scene.characters, scene.times, scene.locations)),
        )
        for scene in scenes
    ]


def to_arrow(rows: Iterable[Row], columns: dict[str, str]) -> "pyarrow.RecordBatch":
    import pyarrow

    values = list(zip(*rows, strict=True)) or [()] * len(columns)
    return pyarrow.record_batch(values, schema=pyarrow.schema(columns.items()))
