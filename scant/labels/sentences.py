"""Project an annotation onto sentences."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scant.annotation import Annotation, Attributes, Span
from scant.document import Document
from scant.schema import EXTENT, NON_SCENE, PARTLY, SEGMENT_TYPES, VDL, VDL_LAYER, WHOLE_SENTENCE
from scant.segmentation import Segment, Segmentation
from scant.text.offsets import Range
from scant.text.tokens import has_word

NOT_VDL, WHOLLY_VDL, PARTLY_VDL = 0, 1, 2


def segmentation_of(document: Document, sentences: Sequence[Range] | None = None) -> Segmentation:
    """A document's labels on sentences.

    Args:
        document: Any document. One from a release needs no text, unless it has been edited.
        sentences: Pairs of start and end. By default they are the document's own.
    """
    if sentences is None:
        sentences = document.layout.sentences
    frozen = (untouched := document.untouched) and untouched.segmentation
    if frozen and frozen.sentences == sentences:
        return frozen
    return project(document.annotation, document.text, sentences)


def project(annotation: Annotation, text: str, sentences: Sequence[Range]) -> Segmentation:
    grid = SentenceGrid(text, sentences)
    segments: list[Segment] = []
    owners = [-1] * len(sentences)
    claims: dict[int, int] = defaultdict(int)
    for kind, scene, start, end in partition(annotation, len(text)):
        first, last = grid.touched(start, end)
        if first > last:
            continue
        owners[first + 1 : last] = [len(segments)] * (last - first - 1)
        for edge in first, last:
            covered = min(end, sentences[edge][1]) - max(start, sentences[edge][0])
            if covered > claims[edge]:
                owners[edge], claims[edge] = len(segments), covered
        segments.append(Segment(kind, first, last, scene))
    for number in (number for number, owner in enumerate(owners) if owner < 0):
        owners[number] = len(segments)  # punctuation alone, and no segment holds all of it
        segments.append(Segment(NON_SCENE, number, number))
    visual = _vdl_classes(annotation, grid) if VDL_LAYER in annotation.layers else None
    return Segmentation(sentences, segments, owners, visual)


class SentenceGrid:
    """Finds the sentences that a range of the text belongs to."""

    def __init__(self, text: str, sentences: Sequence[Range]) -> None:
        self.text = text
        self.starts = [start for start, _ in sentences]
        self.ends = [end for _, end in sentences]

    def touched(self, start: int, end: int) -> Range:
        """The first and last sentence. A stray quote mark or space at an edge pulls no neighbour in."""
        first, last = bisect_right(self.ends, start), bisect_left(self.starts, end) - 1
        if first <= last and not self._reaches(first, start, end):
            first += 1
        if first <= last and not self._reaches(last, start, end):
            last -= 1
        return first, last

    def _reaches(self, number: int, start: int, end: int) -> bool:
        if start <= self.starts[number] and self.ends[number] <= end:
            return True
        return has_word(self.text, max(start, self.starts[number]), min(end, self.ends[number]))


def partition(annotation: Annotation, length: int) -> Iterator[tuple[str, str | None, int, int]]:
    """The segments and the unmarked stretches between them, as type, scene, start and end."""
    scene_of = annotation.scene_ids()
    position = 0
    for span in annotation.select(*SEGMENT_TYPES):
        if position < span.start:
            yield NON_SCENE, None, position, span.start
        yield span.type, scene_of.get(span.id), span.start, span.end
        position = max(position, span.end)
    if position < length:
        yield NON_SCENE, None, position, length


def class_attributes(label: int) -> Attributes:
    """Those of a VDL span that stands for its sentence's class, where nobody said which words are visual."""
    return Attributes({EXTENT: WHOLE_SENTENCE, **({PARTLY: True} if label == PARTLY_VDL else {})})


def has_only_classes(annotation: Annotation) -> bool:
    """Whether any VDL span stands for its sentence's class, so that no score by token would be right."""
    return any(span.attributes.get(EXTENT) == WHOLE_SENTENCE for span in annotation.select(VDL))


def kept_class(span: Span) -> Attributes:
    """What a copy of the span needs, to give its sentence the same class."""
    return Attributes({name: span.attributes[name] for name in (EXTENT, PARTLY) if name in span.attributes})


def with_unknown_words(document: Document) -> set[int]:
    """The sentences that are partly visual, where nobody said in which words."""
    if not has_only_classes(document.annotation):
        return set()
    grid = SentenceGrid(document.text, document.layout.sentences)
    classes = _vdl_classes(document.annotation, grid)
    touched = (grid.touched(one.start, one.end) for one in document.spans if EXTENT in one.attributes)
    return {at for first, last in touched for at in range(first, last + 1) if classes[at] == PARTLY_VDL}


def _vdl_classes(annotation: Annotation, grid: SentenceGrid) -> list[int]:
    text = grid.text
    pieces_in: dict[int, list[Range]] = defaultdict(list)
    for start, end in sorted(piece for span in annotation.select(VDL) for piece in span.pieces(text)):
        first, last = grid.touched(start, end)
        for number in range(first, last + 1):
            pieces_in[number].append((start, end))
    classes = [NOT_VDL] * len(grid.starts)
    for number, pieces in pieces_in.items():
        position, unmarked = grid.starts[number], False
        for start, end in pieces:
            unmarked = unmarked or has_word(text, position, start)
            position = max(position, end)
        partly = unmarked or has_word(text, position, grid.ends[number])
        classes[number] = PARTLY_VDL if partly else WHOLLY_VDL
    for span in annotation.select(VDL):
        if span.attributes.get(PARTLY) and span.attributes.get(EXTENT) == WHOLE_SENTENCE:
            first, last = grid.touched(span.start, span.end)
            classes[first : last + 1] = [PARTLY_VDL] * (last + 1 - first)
    return classes
