"""Change segments, for a settled dispute or in the editor. Only what must change does, and links follow."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from scant.annotation import Annotation, Attributes, Relation, Span, free_ids
from scant.labels.origins import origins
from scant.projects.consensus.choices import (
    Change,
    MakeCut,
    RemoveCut,
    SetLink,
    SetScene,
    SetSpans,
    SetTypes,
)
from scant.schema import (
    CONCURRENT,
    END_GRADE,
    GRADE,
    LAYER_OF,
    LINK_LAYER,
    NON_SCENE,
    PROGRESSION_TYPES,
    SAME_SCENE,
    SDS,
    SEGMENT_TYPES,
    SEQUENCE,
)
from scant.text.offsets import Range
from scant.text.paragraphs import trim
from scant.text.tokens import has_word

ScenePair = tuple[str, str]


def revised(annotation: Annotation, text: str, change: Change) -> Annotation:
    """The annotation with the change. One that has it already comes back the same."""
    revision = Revision(annotation, text)
    match change:
        case SetTypes(stretches):
            for stretch in stretches:
                revision.set_type(*stretch)
        case MakeCut():
            revision.make_cut(change)
        case RemoveCut():
            revision.remove_cut(change)
        case SetScene(earlier, later, same):
            revision.set_scene(earlier, later, same)
        case SetLink(source, target, kind):
            revision.set_link(source, target, kind)
        case SetSpans():
            revision.set_spans(change)
    return replace(revision.result(), empty_layers=annotation.layers)


def way_back(link: str | None) -> str:
    """How the story returns to a scene that it left by this link."""
    return CONCURRENT if link == CONCURRENT else SEQUENCE


class Revision:
    """The spans while they are changed, with the scene of each SDS that there is or was."""

    def __init__(self, annotation: Annotation, text: str) -> None:
        self.annotation, self.text = annotation, text
        self.spans = {span.id: span for span in annotation.spans}
        self.scene_of = annotation.scene_ids()
        self.chosen: dict[ScenePair, str | None] = {}
        self._ids = free_ids("T", set(self.spans))

    def result(self, link_all: bool = False) -> Annotation:
        """With `link_all`, scenes that meet are linked even where they were not before."""
        spans = Annotation.of(self.spans.values())
        arcs = _Relinking(self.annotation, spans, self.scene_of, self.chosen).arcs(link_all)
        return replace(self.annotation, spans=spans.spans, relations=tuple(arcs))

    def _over(self, start: int, end: int, *types: str) -> list[Span]:
        found = [
            one for one in self.spans.values() if one.type in types and one.start < end and start < one.end
        ]
        return sorted(found, key=lambda span: span.start)

    def _add(self, kind: str, *pieces: Range) -> Span:
        origin = min(origins(self.annotation, LAYER_OF[kind]), default=None) if kind in LAYER_OF else None
        return self._put(Span(next(self._ids), kind, pieces, Attributes(origin.attributes if origin else {})))

    def _put(self, span: Span) -> Span:
        self.spans[span.id] = span
        if span.type == SDS:
            self.scene_of.setdefault(span.id, span.id)
        return span

    def resize(self, span: Span, start: int, end: int) -> Span:
        """A grade is about an edge, so it does not move with it."""
        start, end = trim(self.text, start, end)
        moved = {GRADE: start != span.start, END_GRADE: end != span.end}
        kept = {name: value for name, value in span.attributes.items() if not moved.get(name)}
        return self._put(Span(span.id, span.type, ((start, end),), Attributes(kept)))

    def split(self, end: int, start: int) -> None:
        """End the segment that runs through a place there, and start another after it."""
        for span in self._over(start, start, *SEGMENT_TYPES):
            if has_word(self.text, span.start, end) and has_word(self.text, start, span.end):
                self.resize(span, span.start, end)
                rest = self._add(span.type, trim(self.text, start, span.end))
                if END_GRADE in span.attributes:
                    self._put(rest.with_attributes(**{END_GRADE: span.attributes[END_GRADE]}))

    def set_type(self, start: int, end: int, kind: str) -> None:
        if not has_word(self.text, start, end):
            return
        for span in self._over(start, end, *(one for one in SEGMENT_TYPES if one != kind)):
            if has_word(self.text, span.start, start):
                self.split(min(end, span.end), min(end, span.end))
                self.resize(self.spans[span.id], span.start, start)
            elif has_word(self.text, end, span.end):
                self.resize(span, end, span.end)
            elif kind == NON_SCENE:
                del self.spans[span.id]
            else:
                self._put(replace(span, type=kind))
        taken = [edge for span in self._over(start, end, *SEGMENT_TYPES) for edge in (span.start, span.end)]
        edges = [start, *taken, end]
        for gap in zip(edges[::2], edges[1::2], strict=True):
            if kind != NON_SCENE and has_word(self.text, *gap):
                self._add(kind, trim(self.text, *gap))

    def make_cut(self, cut: MakeCut) -> None:
        (_, end, _), (start, _, kind) = cut.before, cut.after
        self.set_type(*cut.before)
        self.set_type(*cut.after)
        self.split(end, start)
        name, at = (END_GRADE, end - 1) if kind == NON_SCENE else (GRADE, start)
        for span in self._over(at, at + 1, *SEGMENT_TYPES) if cut.grade else ():
            self._put(span.with_attributes(**{name: cut.grade or 0}))
        if kind == SDS and cut.resumes:
            self.set_scene(cut.resumes, (start, start + 1), True)
        if kind == SDS and cut.link and (earlier := self._over(0, end, SDS)):
            self.set_link((earlier[-1].start, earlier[-1].end), (start, start + 1), cut.link)

    def remove_cut(self, cut: RemoveCut) -> None:
        """Join the two pieces that meet at the place, if an earlier choice or an edit has parted them."""
        first, last, kind = cut.within
        for place in cut.places:
            spans = self._over(first, last, *SEGMENT_TYPES)
            edges = [first, *(edge for span in spans for edge in (span.start, span.end)), last]
            before = [edge for edge in edges if has_word(self.text, edge, place)]
            after = [edge for edge in edges if has_word(self.text, place, edge)]
            if before and after and len(before) + len(after) < len(edges):
                self.join(max(first, max(before)), min(last, min(after)), kind)

    def join(self, start: int, end: int, kind: str) -> None:
        known = set(self.spans)
        self.set_type(start, end, kind)
        if len(parts := self._over(start, end, kind)) < 2:
            return
        kept = next((part for part in parts if part.id in known), parts[0])
        for part in parts:
            if part is not kept:
                if kind == SDS and self._scene(part)[0].id == part.id:  # what resumed it resumes the whole
                    self.scene_of |= {one.id: self.scene_of[kept.id] for one in self._scene(part)}
                del self.spans[part.id]
        edges = (parts[0], GRADE), (parts[-1], END_GRADE)
        grades = {name: part.attributes[name] for part, name in edges if name in part.attributes}
        self._put(self.resize(kept, parts[0].start, parts[-1].end).with_attributes(**grades))

    def _scene(self, member: Span) -> list[Span]:
        everywhere = self._over(0, len(self.text), SDS)
        return [span for span in everywhere if self.scene_of[span.id] == self.scene_of[member.id]]

    def _mainly(self, start: int, end: int) -> Span | None:
        found = self._over(start, end, SDS)
        return max(found, key=lambda span: min(end, span.end) - max(start, span.start), default=None)

    def set_scene(self, earlier: Range, later: Range, same: bool) -> None:
        """The SDSs that resume the later one go with it."""
        first, second = self._mainly(*earlier), self._mainly(*later)
        if not first or not second or first == second:
            return
        if same != (self.scene_of[first.id] == self.scene_of[second.id]):
            moved = [span for span in self._scene(second) if same or span.start >= second.start]
            self.scene_of |= {
                one.id: self.scene_of[first.id] if same else f"from {second.id}" for one in moved
            }

    def set_link(self, source: Range, target: Range, kind: str | None) -> None:
        """Of an SDS that has since been divided, the part that meets the other scene is taken."""
        sources, targets = (
            [self.scene_of[one.id] for one in self._over(*end, SDS)] for end in (source, target)
        )
        pairs = [(a, b) for a in reversed(sources) for b in targets if a != b]
        touching = set(pairwise(self.scene_of[span.id] for span in self._over(0, len(self.text), SDS)))
        if pairs:
            self.chosen[next((pair for pair in pairs if pair in touching), pairs[0])] = kind

    def set_spans(self, change: SetSpans) -> None:
        missing = list(change.spans)
        for span in self._over(*change.extent, change.type):
            pieces = tuple(span.pieces(self.text))
            alike = [one for one in missing if one[0] == pieces and one[1].items() <= span.attributes.items()]
            if alike:
                missing.remove(alike[0])
            else:
                del self.spans[span.id]
        for pieces, attributes in missing:
            self._put(self._add(change.type, *pieces).with_attributes(**attributes))


class _Relinking:
    """The arcs for changed SDSs. Scenes that newly meet are linked, and those that no longer do are not."""

    def __init__(
        self, old: Annotation, new: Annotation, scene_of: dict[str, str], chosen: dict[ScenePair, str | None]
    ) -> None:
        self.old, self.scene_of, self.chosen = old, scene_of, chosen
        self.old_scene_of = old.scene_ids()
        self.present = {span.id for span in new.spans}
        self.order = [span.id for span in new.select(SDS)]
        self.first = {scene_of[name]: name for name in reversed(self.order)}
        self.ids = free_ids("R", {arc.id for arc in old.relations})
        self.met = set(pairwise(self.old_scene_of.values()))
        self.meet = set(pairwise(scene_of[name] for name in self.order))
        self.links: dict[ScenePair, str] = {}
        self.sequels: dict[str, list[str]] = defaultdict(list)

    def arcs(self, link_all: bool) -> Iterator[Relation]:
        for arc in self.old.relations:
            if LAYER_OF.get(arc.type) != LINK_LAYER and self.present.issuperset((arc.source, arc.target)):
                yield arc
        yield from self._same_scenes()
        yield from self._kept_links()
        yield from self._new_links(link_all)

    def _same_scenes(self) -> Iterator[Relation]:
        scenic = set(self.order)
        kept = [
            arc
            for arc in self.old.relations
            if arc.type == SAME_SCENE
            and scenic.issuperset((arc.source, arc.target))
            and self.scene_of[arc.source] == self.scene_of[arc.target]
        ]
        yield from kept
        stand_ins = (Span(name, SDS, ((place, place + 1),)) for place, name in enumerate(self.order))
        joined = Annotation.of(stand_ins, kept).scene_ids()
        for name in {joined[name]: name for name in reversed(self.order)}.values():
            if (first := self.first[self.scene_of[name]]) != name:
                yield Relation(next(self.ids), SAME_SCENE, first, name)

    def _kept_links(self) -> Iterator[Relation]:
        """Those between the same scenes as before come first, so that only the others can be cycles."""
        old_first = {scene: name for name, scene in reversed(self.old_scene_of.items())}
        links = [arc for arc in self.old.relations if arc.type in PROGRESSION_TYPES]
        for arc in sorted(links, key=lambda arc: _ends(arc, self.old_scene_of) != _ends(arc, self.scene_of)):
            was, pair = _ends(arc, self.old_scene_of), _ends(arc, self.scene_of)
            kind = self.chosen.get(pair, arc.type)
            if kind is None or pair[0] == pair[1] or not self.first.keys() >= set(pair):
                continue
            way = 1 if was in self.met else -1  # a link may have been drawn against the text's order
            if pair not in self.chosen and was[::way] in self.met and pair[::way] not in self.meet:
                continue
            if pair != was and (pair in self.links or self._closes_cycle(pair, kind)):
                continue
            if self._link(pair, kind):
                source, target = (
                    self.first[now] if end == old_first[then] or end not in self.order else end
                    for end, then, now in zip((arc.source, arc.target), was, pair, strict=True)
                )
                yield Relation(arc.id, kind, source, target)

    def _new_links(self, link_all: bool) -> Iterator[Relation]:
        """An SDS is entered as it was before, and a new one by `sequence`, if links are drawn here at all."""
        drawn = {(link.source, link.target): link.type for link in self.old.links}
        entered = {
            name: drawn.get((before, scene))
            for (_, before), (name, scene) in pairwise(self.old_scene_of.items())
            if before != scene
        }
        usual = SEQUENCE if drawn or LINK_LAYER in self.old.empty_layers else None
        wanted = dict(self.chosen)
        for before, name in pairwise(self.order):
            pair, kind = (self.scene_of[before], self.scene_of[name]), entered.get(name, usual)
            back = pair[::-1]
            if pair in self.links or pair[0] == pair[1] or (back in self.links and back not in self.meet):
                continue
            if link_all:
                wanted.setdefault(pair, entered.get(name) or way_back(self.links.get(back)))
            elif pair not in self.met and back not in self.met:
                wanted.setdefault(pair, kind)
        for pair, kind in wanted.items():
            if (
                kind
                and pair not in self.links
                and (pair in self.chosen or not self._closes_cycle(pair, kind))
            ):
                self._link(pair, kind)
                yield Relation(next(self.ids), kind, self.first[pair[0]], self.first[pair[1]])

    def _link(self, pair: ScenePair, kind: str) -> bool:
        """False if these scenes have a link of another type already."""
        if pair not in self.links and kind == SEQUENCE:
            self.sequels[pair[0]].append(pair[1])
        return self.links.setdefault(pair, kind) == kind

    def _closes_cycle(self, pair: ScenePair, kind: str | None) -> bool:
        reached, seen = {pair[1]} if kind == SEQUENCE else set(), set()
        while reached and pair[0] not in reached:
            seen |= reached
            reached = {target for scene in reached for target in self.sequels[scene]} - seen
        return bool(reached)


def _ends(arc: Relation, scene_of: dict[str, str]) -> ScenePair:
    return scene_of[arc.source], scene_of[arc.target]
