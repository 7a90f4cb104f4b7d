"""SceneML's guidelines, one small rule at a time."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from scant.annotation import Annotation, Relation, holders, overlaps
from scant.labels.grades import grade_of
from scant.labels.origins import origins
from scant.schema import (
    END_GRADE,
    ENTITY_LAYER,
    ENTITY_TYPES,
    GRADE,
    LOCATION,
    PROGRESSION_TYPES,
    SDS,
    SEGMENT_LAYER,
    SEGMENT_TYPES,
    SEQUENCE,
)
from scant.text.offsets import Range
from scant.text.paragraphs import split_paragraphs
from scant.text.sentences import split_sentences, surely_holds_a_sentence
from scant.text.tokens import WORD_CHARACTER, has_word
from scant.util.messages import excerpt
from scant.validation.problems import Finding

_FIRST_WORD_TO_LAST = re.compile(f"{WORD_CHARACTER.pattern}(?:.*{WORD_CHARACTER.pattern})?", re.DOTALL)


class Subject:
    """The sound part of an annotation, with what several rules need to know about it."""

    def __init__(self, annotation: Annotation, text: str, lines: Mapping[str, int]) -> None:
        self.text = text
        self.lines = lines
        self._sentences: dict[Range, list[Range]] = {}
        self._words: dict[Range, Range] = {}
        self.segments = annotation.select(*SEGMENT_TYPES)
        self.entities = annotation.select(*ENTITY_TYPES)
        self.holders = holders(self.entities, self.segments)
        self.scene_of = scene_of = annotation.scene_ids()
        self.links = [
            (arc, (scene_of[arc.source], scene_of[arc.target]))
            for arc in annotation.relations
            if arc.type in PROGRESSION_TYPES and arc.source in scene_of and arc.target in scene_of
        ]
        """Each progression link, with the scenes at its ends."""

    @cached_property
    def paragraphs(self) -> Sequence[Range]:
        return list(split_paragraphs(self.text))

    def sentences_near(self, start: int, end: int) -> Iterator[Range]:
        """Those that a range touches. Few paragraphs are ever asked for, so only those are split."""
        for paragraph in _touched(self.paragraphs, start, end):
            if paragraph not in self._sentences:
                self._sentences[paragraph] = split_sentences(self.text, [paragraph])
            yield from _touched(self._sentences[paragraph], start, end)

    def words_of(self, sentence: Range) -> Range:
        """From its first word to its last. Kept, since thousands of spans may share a sentence."""
        if sentence not in self._words:
            found = _FIRST_WORD_TO_LAST.search(self.text, *sentence)
            self._words[sentence] = found.span() if found else (-1, -1)
        return self._words[sentence]

    def finding(self, name: str, code: str, message: str) -> Finding:
        return Finding(self.lines.get(name), code, f"{name} {message}")


def _touched(ranges: Sequence[Range], start: int, end: int) -> Sequence[Range]:
    return ranges[max(0, bisect_left(ranges, (start,)) - 1) : bisect_left(ranges, (end,))]


def breaches(
    annotation: Annotation,
    text: str,
    lines: Mapping[str, int],
    whole: bool,
    errors_only: bool = False,
    paragraphs: Sequence[Range] | None = None,
) -> list[Finding]:
    """Run the rules. Unless the annotation is `whole`, skip those that a missing record could mislead."""
    subject = Subject(annotation, text, lines)
    if paragraphs is not None:
        subject.paragraphs = paragraphs
    overlapping = [*overlapping_segments(subject)]
    bad_links = [*links_within_scenes(subject), *contradictory_links(subject)]
    found = [*overlapping, *gapped_segments(subject), *bad_links]
    if errors_only:
        return found
    found += (*short_segments(subject), *bad_grades(subject))
    whole = whole and not overlapping
    if whole and subject.entities and not _is_recut(annotation):
        found += (*stray_entities(subject), *multiple_locations(subject))
    if whole and not bad_links:
        found += (*sequence_cycles(subject), *distant_links(subject), *links_at_later_segments(subject))
    return found


def _is_recut(annotation: Annotation) -> bool:
    """Whether a model has replaced the segments that somebody marked the entities for."""
    predicted = origins(annotation, SEGMENT_LAYER)
    return any(one.is_untouched(annotation) for one in predicted) and not origins(annotation, ENTITY_LAYER)


def overlapping_segments(subject: Subject) -> Iterator[Finding]:
    """Blame the segment that overlaps most others, or else the later line, so one slip is one problem."""
    if not (pairs := list(overlaps(subject.segments))):
        return
    counts = Counter(span.id for pair in pairs for span in pair)
    for pair in pairs:
        other, blamed = sorted(pair, key=lambda span: (counts[span.id], subject.lines.get(span.id, 0)))
        shared = excerpt(subject.text[pair[1].start : min(other.end, blamed.end)])
        yield subject.finding(blamed.id, "sds-overlap", f"overlaps the {other.type} {other.id} at '{shared}'")


def gapped_segments(subject: Subject) -> Iterator[Finding]:
    for span in subject.segments:
        if len(pieces := span.pieces(subject.text)) == 1:
            continue
        for (_, end), (start, _) in pairwise(pieces):
            if has_word(subject.text, end, start):
                yield subject.finding(
                    span.id, "sds-gap", f"skips '{excerpt(subject.text[end:start].strip())}'"
                )
                break


def short_segments(subject: Subject) -> Iterator[Finding]:
    text = subject.text
    for span in subject.segments:
        if span.type != SDS or surely_holds_a_sentence(text, span.start, span.end):
            continue
        extents = map(subject.words_of, subject.sentences_near(span.start, span.end))
        if not any(span.start <= start and end <= span.end for start, end in extents):
            yield subject.finding(span.id, "sds-under-sentence", "holds no whole sentence")


def bad_grades(subject: Subject) -> Iterator[Finding]:
    for span in subject.segments:
        for name in GRADE, END_GRADE:
            if name in span.attributes and grade_of(span, name) is None:
                value = excerpt(str(span.attributes[name]))
                yield subject.finding(span.id, "bad-grade", f"has the {name} '{value}', which is not 1 to 3")


def stray_entities(subject: Subject) -> Iterator[Finding]:
    if not subject.segments:  # a missing layer is never a problem
        return
    for entity, holder in zip(subject.entities, subject.holders, strict=True):
        if holder is None or (entity.end > holder.end and has_word(subject.text, holder.end, entity.end)):
            yield subject.finding(entity.id, "entity-outside-segment", "does not lie within an SDS or ST")


def multiple_locations(subject: Subject) -> Iterator[Finding]:
    first_location: dict[str, str] = {}
    for entity, holder in zip(subject.entities, subject.holders, strict=True):
        if entity.type == LOCATION and holder and holder.type == SDS:
            first = first_location.setdefault(holder.id, entity.id)
            if first != entity.id:
                message = f"is another Location in {holder.id}, which has {first}"
                yield subject.finding(entity.id, "multiple-locations", message)


def links_within_scenes(subject: Subject) -> Iterator[Finding]:
    for link, (source, target) in subject.links:
        if source == target:
            message = f"is a {link.type} link, but {link.source} and {link.target} are in one scene"
            yield subject.finding(link.id, "link-within-scene", message)


def contradictory_links(subject: Subject) -> Iterator[Finding]:
    earlier: dict[tuple[str, str], Relation] = {}
    for link, scenes in subject.links:
        first = earlier.setdefault(scenes, link)
        if first.type != link.type:
            message = f"says {link.type} where {first.id} says {first.type}"
            yield subject.finding(link.id, "contradictory-links", message)


def sequence_cycles(subject: Subject) -> Iterator[Finding]:
    """Follow sequence links from each scene in turn, and blame those that lead back onto the path."""
    # Scenes are numbered in order, so a cycle needs a link that runs backwards.
    if all(int(source[1:]) < int(target[1:]) for _, (source, target) in subject.links):
        return
    unfollowed = defaultdict(list)
    for link, (source, _) in reversed(subject.links):
        if link.type == SEQUENCE:
            unfollowed[source].append(link)
    for scene in subject.scene_of.values():
        path = {scene: None}
        while path:
            if not (onward := unfollowed.get(next(reversed(path)))):
                path.popitem()
            elif (target := subject.scene_of[(link := onward.pop()).target]) in path:
                message = f"leads back to {link.target}, closing a cycle of sequence links"
                yield subject.finding(link.id, "sequence-cycle", message)
            else:
                path[target] = None


def distant_links(subject: Subject) -> Iterator[Finding]:
    order = [subject.scene_of[span.id] for span in subject.segments if span.type == SDS]
    touching = set(pairwise(order))
    for link, (source, target) in subject.links:
        if (source, target) not in touching and (target, source) not in touching:
            message = f"joins the scenes of {link.source} and {link.target}, which never touch"
            yield subject.finding(link.id, "link-not-adjacent", message)


def links_at_later_segments(subject: Subject) -> Iterator[Finding]:
    first_of = {subject.scene_of[span.id]: span.id for span in reversed(subject.segments) if span.type == SDS}
    if len(first_of) == len(subject.scene_of):  # no scene is resumed
        return
    for link, _ in subject.links:
        for end in (link.source, link.target):
            if (first := first_of[subject.scene_of[end]]) != end:
                message = f"is drawn at {end}, whose scene starts with {first}"
                yield subject.finding(link.id, "link-not-first-sds", message)
