"""Edits of segments and links. Each gives a new annotation, in which the scenes that meet are linked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scant.annotation import Annotation, Span, Value, holders
from scant.editor.marks import restated
from scant.editor.passages import EditedPassage, EditedText, EditError, grade_at, index_at, is_cut
from scant.projects.consensus.revision import Revision, way_back
from scant.schema import CONFIDENCE, END_GRADE, GRADE, NON_SCENE, SDS, SEGMENT_TYPES, SEQUENCE
from scant.text.tokens import has_word

_OF_A_CUT = (GRADE, END_GRADE, CONFIDENCE)


def toggle_cut(text: EditedText, annotation: Annotation, at: int) -> Annotation:
    """A new cut opens an SDS. Where one is removed, the passage before it goes on."""
    passages, revision = text.passages(annotation), Revision(annotation, text.text)
    if at != passages[index_at(passages, at)].at:
        at = text.cut_before(at)
    index = index_at(passages, at)
    here = passages[index]
    if at != here.at or not is_cut(passages, index):
        _divide(text, revision, here, max(at, here.start))
    elif not index or not (before := passages[index - 1].span):
        assert here.span
        del revision.spans[here.span.id]
    elif here.span:
        revision.join(before.start, here.end, before.type)
    else:
        revision.resize(before, before.start, here.end)
    return _completed(text, passages, revision)


def _divide(text: EditedText, revision: Revision, passage: EditedPassage, at: int) -> None:
    if passage.span and at < passage.end:
        parts = (passage.start, at), (at, passage.end)
        if len(worded := [part for part in parts if has_word(text.text, *part)]) == 1:
            revision.resize(passage.span, *worded[0])  # a scene-break mark at its edge is left unmarked
            return
    _require_words(text, at, passage.end)
    revision.split(at, at)
    if passage.is_untouched:
        revision.set_type(passage.start, at, SDS)
    revision.set_type(at, passage.end, SDS)


def move_cut(text: EditedText, annotation: Annotation, to: int, at: int | None = None) -> Annotation:
    """Move the cut `at` a place, or else the nearest. Unmarked text may shrink to nothing, but no segment."""
    passages, revision = text.passages(annotation), Revision(annotation, text.text)
    near = index_at(passages, to if at is None else at)
    cuts = [one for one in ((near, near + 1) if at is None else (near,)) if is_cut(passages, one)]
    if not cuts:
        raise EditError("There is no cut here to move.")
    index = min(cuts, key=lambda one: abs(passages[one].at - to))
    here, before = passages[index], passages[max(0, index - 1)]
    limit = passages[index + 1].at if index + 1 < len(passages) else len(text.text)
    if to == here.at:
        return annotation
    if not before.at <= to <= limit:
        raise EditError("A cut cannot pass another cut or a heading.")
    if index and before.span:
        _require_words(text, before.start, to)
        revision.resize(before.span, before.start, to)
    if here.span:
        _require_words(text, to, here.end)
        revision.resize(here.span, to, here.end)
    return _completed(text, passages, revision, {here.at: to})


def set_type(text: EditedText, annotation: Annotation, kind: str, start: int, end: int | None) -> Annotation:
    """Make one passage of the sentences from `start` to `end`. With no end, it is the passage at `start`."""
    passages, revision = text.passages(annotation), Revision(annotation, text.text)
    if end is None:
        here = passages[index_at(passages, start)]
        start, end = here.start, here.end
    else:
        _require_words(text, start, end)
        first, last = text.grid.touched(start, end)
        start, end = text.grid.starts[first], text.grid.ends[last]
    _require_words(text, start, end)
    revision.set_type(start, end, kind)
    revision.split(start, start)
    revision.split(end, end)
    revision.join(start, end, kind)
    return _completed(text, passages, revision)


def resume(text: EditedText, annotation: Annotation, at: int, earlier: int | None) -> Annotation:
    """Let the SDS at a place go on with the scene at an `earlier` one, or else be a new scene."""
    passages, revision = text.passages(annotation), Revision(annotation, text.text)
    here, before = _entered(passages, at)
    scene_of = revision.scene_of
    for other in annotation.select(SDS):
        if other.start < here.start and scene_of[other.id] == scene_of[here.id]:
            revision.set_scene((other.start, other.end), (here.start, here.end), False)
    if earlier is not None:
        resumed = passages[index_at(passages, earlier)]
        if resumed.type != SDS or resumed.start >= here.start:
            raise EditError("Only an earlier scene can be resumed.")
        revision.set_scene((resumed.start, resumed.end), (here.start, here.end), True)
        pair = scene_of[before.id], scene_of[here.id]
        if (back := way_back(_links(annotation).get(pair[::-1]))) != SEQUENCE:
            revision.chosen[pair] = back
    return _completed(text, passages, revision)


def toggle_link(text: EditedText, annotation: Annotation, at: int, kind: str) -> Annotation:
    """Say how the story moves into the SDS at a place. Said again, it is a `sequence`."""
    passages, revision = text.passages(annotation), Revision(annotation, text.text)
    here, before = _entered(passages, at)
    pair, links = (revision.scene_of[before.id], revision.scene_of[here.id]), _links(annotation)
    if pair[0] == pair[1]:
        raise EditError("This SDS goes on with the scene before it, so no link leads into it.")
    revision.chosen[pair] = kind = SEQUENCE if links.get(pair) == kind else kind
    is_first = here.id == next(name for name, scene in revision.scene_of.items() if scene == pair[1])
    if is_first and links.get(pair[::-1]) == way_back(links.get(pair)):  # nobody chose it, so it follows
        revision.chosen[pair[::-1]] = None if kind == SEQUENCE else way_back(kind)
    return _completed(text, passages, revision)


def linked(text: EditedText, annotation: Annotation) -> Annotation:
    """With the links that it lacks."""
    return _completed(text, text.passages(annotation), Revision(annotation, text.text))


def set_grade(text: EditedText, annotation: Annotation, at: int, grade: int | None) -> Annotation:
    """Grade the cut that opens the passage at a place."""
    passages = text.passages(annotation)
    index = index_at(passages, at)
    if span := passages[index].span:
        return _with(annotation, restated(span, {GRADE: grade}))
    if index and (span := passages[index - 1].span):
        return _with(annotation, restated(span, {END_GRADE: grade}))
    raise EditError("No cut opens this passage, so there is nothing to grade.")


def accept_cut(text: EditedText, annotation: Annotation, at: int) -> Annotation:
    """A cut that a person has checked has no confidence any more. Its origin stays."""
    passages = text.passages(annotation)
    span = passages[index_at(passages, at)].span
    return _with(annotation, restated(span, {CONFIDENCE: None})) if span else annotation


def heirs_of(gone: Sequence[Span], annotation: Annotation) -> dict[str, Span]:
    """By the id of each segment that is gone, the one that has taken its place, if any has."""
    segments = [span for span in gone if span.type in SEGMENT_TYPES]
    found = holders(segments, annotation.select(*SEGMENT_TYPES)) if segments else []
    return {span.id: heir for span, heir in zip(segments, found, strict=True) if heir}


def _require_words(text: EditedText, start: int, end: int) -> None:
    if not has_word(text.text, start, end):
        raise EditError("That would leave a segment without a word.")


def _entered(passages: Sequence[EditedPassage], at: int) -> tuple[Span, Span]:
    """The SDS at a place, and the one before it."""
    index = index_at(passages, at)
    if (here := passages[index].span) is None or here.type != SDS:
        raise EditError("This passage is no scene. Make it one first.")
    for passage in reversed(passages[:index]):
        if passage.span and passage.type == SDS:
            return here, passage.span
    raise EditError("This is the first scene, so none comes before it.")


def _links(annotation: Annotation) -> dict[tuple[str, str], str]:
    return {(link.source, link.target): link.type for link in annotation.links}


def _with(annotation: Annotation, *changed: Span) -> Annotation:
    by_id = {span.id: span for span in changed}
    return replace(annotation, spans=tuple(by_id.get(span.id, span) for span in annotation.spans))


def _completed(
    text: EditedText, old: Sequence[EditedPassage], revision: Revision, moved: Mapping[int, int] = {}
) -> Annotation:
    """A grade stays with its cut, whichever span now has to hold it. A joined span hands on the rest."""
    annotation = revision.result(link_all=True)
    new = text.passages(annotation)
    was = {moved.get(passage.at, passage.at): index for index, passage in enumerate(old)}
    gone = [one.span for one in old if one.span and one.span.id not in revision.spans]
    inherited: dict[str, dict[str, Value]] = {}
    heirs = heirs_of(gone, annotation)
    for span in gone:
        if heir := heirs.get(span.id):
            rest = {name: value for name, value in span.attributes.items() if name not in _OF_A_CUT}
            inherited[heir.id] = rest | inherited.get(heir.id, {}) | dict(heir.attributes)

    def ends_in_non_scene(passages: Sequence[EditedPassage], index: int) -> bool:
        return index + 1 < len(passages) and passages[index + 1].type == NON_SCENE

    def grade(index: int) -> int | None:
        return grade_at(old, was[new[index].at]) if new[index].at in was else None

    changed = []
    for index, here in enumerate(new):
        then, closes = was.get(here.at), ends_in_non_scene(new, index)
        is_same = then is not None and old[then].span is here.span and ends_in_non_scene(old, then) == closes
        if here.span and not is_same:
            values = inherited.get(here.span.id, {}) | {GRADE: grade(index)}
            values[END_GRADE] = grade(index + 1) if closes else None
            if then is None or old[then].at != here.at:
                values[CONFIDENCE] = None
            changed.append(restated(here.span, values))
    same = {here.span.id: here.span for here in new if here.span}
    return annotation if all(same[span.id] is span for span in changed) else _with(annotation, *changed)
