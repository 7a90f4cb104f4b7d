"""How strong each cut is, by the sentence that it opens."""

from collections.abc import Container

from scant.annotation import Annotation, Span
from scant.schema import END_GRADE, GRADE, GRADES, NON_SCENE, SDS, SEGMENT_TYPES
from scant.segmentation import Segment, Segmentation

_BY_DIGIT = {str(grade): grade for grade in GRADES}


def grade_of(span: Span, attribute: str = GRADE) -> int | None:
    """None also for a value that is no grade, which `validate` reports."""
    return _BY_DIGIT.get(str(span.attributes[attribute])) if attribute in span.attributes else None


def grades_by_sentence(annotation: Annotation, labels: Segmentation) -> dict[int, int]:
    """An SDS or ST opens with its `grade`, and non-scene text with the `end_grade` of the segment before."""
    spans = annotation.select(*SEGMENT_TYPES)
    if not any(GRADE in span.attributes or END_GRADE in span.attributes for span in spans):
        return {}
    grades: dict[int, int] = {}
    unmatched, before = iter(spans), None
    for segment in sorted(labels.segments, key=lambda one: one.first):
        if segment.type == NON_SCENE:
            grade, before = grade_of(before, END_GRADE) if before else None, None
        else:  # a span without a word may have no segment
            last = labels.sentences[max(segment.first, segment.last - 1)][0]
            before = next((one for one in unmatched if one.type == segment.type and one.end > last), None)
            grade = grade_of(before) if before else None
        if grade:
            grades[segment.first] = max(grade, grades.get(segment.first, grade))
    return grades


def without_cuts(labels: Segmentation, dropped: Container[int]) -> Segmentation:
    """Join each segment that opens at one of these sentences to the one before. With an SDS, it is one."""
    segments: list[Segment] = []
    joined_to = {}
    for index, segment in sorted(enumerate(labels.segments), key=lambda pair: pair[1].first):
        if segments and segment.first in dropped:
            before = segments.pop()
            main = segment if segment.type == SDS != before.type else before
            segment = Segment(main.type, before.first, max(before.last, segment.last), main.scene)
        joined_to[index] = len(segments)
        segments.append(segment)
    return Segmentation(labels.sentences, segments, [joined_to[owner] for owner in labels.owners], labels.vdl)
