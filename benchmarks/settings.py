"""Score places, times and links beside a simple rule and the second pass: `settings.py SPLIT [MODEL]`.

SPLIT is `dev` or `test`, of classics@2.0.0. A span is right if it overlaps one of its type. A link is right
if the labels have that kind of link into the SDS that opens nearest to it, within three sentences.
"""

import re
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable

import scant
from scant import Annotation, Document, Span
from scant.labels.sentences import segmentation_of
from scant.metrics.classification import Matches
from scant.models.setting.links import with_links
from scant.models.setting.outputs import KINDS, RETURN
from scant.models.setting.targets import coarse_extents, entrances_of
from scant.schema import LOCATION, PROGRESSION_TYPES, SAME_SCENE, SDS, SEGMENT_TYPES, TIME
from scant.util.tables import Table

Pairs = list[tuple[Document, Annotation]]
"""Each labelled chapter, with what a system made of it."""

RULES = {
    LOCATION: re.compile(
        r"\b(?i:in|into|at|on|entered|reached)\s+(?:the|a|an|his|her|my|their|our)\s+([a-z]+(?:-[a-z]+)*)"
    ),
    TIME: re.compile(
        r"""\b( (?:(?:the\s+)?(?:next|following)|that|this|one|the)\s+(?:morning|afternoon|evening|night|day)
        | to-?(?:night|day) | (?:after|before)\s+(?:breakfast|lunch|dinner|tea|supper) | \w+\s+o['’]clock
        | \w+\s+(?:minutes|hours?|days?|weeks?)\s+(?:later|after(?:wards?)?)
        | morning|afternoon|evening|night|midnight|noon|dawn|dusk|sunset|sunrise|twilight
        | (?:mon|tues|wednes|thurs|fri|satur|sun)day )\b""",
        re.VERBOSE | re.IGNORECASE,
    ),
}
REACH = 600  # characters from a scene's start


def by_rule(document: Document) -> Annotation:
    """The first noun after a preposition of place, the first common expression of time, and `sequence`."""
    spans = list(document.spans)
    for segment in (scene.segments[0] for scene in document.annotation.scenes):
        for kind, rule in RULES.items():
            if found := rule.search(document.text, segment.start, min(segment.end, segment.start + REACH)):
                spans.append(Span(f"{kind}{segment.id}", kind, (found.span(1),)))
    return with_links(Annotation.of(spans, document.annotation.relations), {})


def gold_segments(document: Document) -> Document:
    """Without attributes or arcs, since grades would give the resumed scenes away."""
    spans = (Span(one.id, one.type, one.fragments) for one in document.annotation.select(*SEGMENT_TYPES))
    return document.with_annotation(Annotation.of(spans))


def gold_scenes(document: Document) -> Document:
    joins = (arc for arc in document.annotation.relations if arc.type == SAME_SCENE)
    return document.with_annotation(Annotation.of(gold_segments(document).spans, joins))


def coarse_segments(document: Document) -> Document:
    extents = coarse_extents(document.annotation, segmentation_of(document))
    spans = (Span(f"T{number}", SDS, (extent,)) for number, extent in enumerate(extents, 1))
    return document.with_annotation(Annotation.of(spans))


def predicted_segments(document: Document) -> Document:
    return scant.segment(document.with_annotation(Annotation())).document


CUTS = {
    "gold": gold_scenes,
    "gold, not joined": gold_segments,
    "grades 2, 3": coarse_segments,
    "predicted": predicted_segments,
}


def span_matches(gold: list[Span], found: list[Span], same: Callable[[Span, Span], bool]) -> Matches:
    unmatched = list(gold)
    for span in found:
        if partner := next((one for one in unmatched if same(one, span)), None):
            unmatched.remove(partner)
    return Matches(len(gold) - len(unmatched), len(gold), len(found))


def span_row(pairs: Pairs, firsts_only: bool) -> list[float | None]:
    """In a scene that holds several labelled ones, a span may overlap any, and only one is asked for."""
    row = []
    for kind in KINDS:
        overlap, exact = [], []
        for document, found in pairs:
            gold, own = document.annotation.select(kind), found.select(kind)
            starts = [one.start for one in found.select(SDS)]
            asked = len({bisect_right(starts, one.start) for one in gold}) if firsts_only else len(gold)
            overlap.append(span_matches(gold, own, lambda a, b: a.start < b.end and b.start < a.end))
            exact.append(span_matches(gold, own, lambda a, b: (a.start, a.end) == (b.start, b.end)))
            overlap[-1], exact[-1] = (one._replace(gold=asked) for one in (overlap[-1], exact[-1]))
        scores = Matches.total(overlap).scores()
        row += [scores["f1"], scores["precision"], scores["recall"], Matches.total(exact).scores()["f1"]]
    return row


def entrances_by_sentence(document: Document, annotation: Annotation) -> dict[int, str | None]:
    ends, kinds = [end for _, end in document.layout.sentences], entrances_of(annotation)
    named = {name: "resumed" if kind in (SAME_SCENE, RETURN) else kind for name, kind in kinds.items()}
    return {bisect_left(ends, one.start + 1): named.get(one.id) for one in annotation.select(SDS)}


def link_row(pairs: Pairs) -> list[str]:
    counts = defaultdict(lambda: [0, 0, 0])
    for document, annotation in pairs:
        gold, found = (entrances_by_sentence(document, one) for one in (document.annotation, annotation))
        for kind in gold.values():
            counts[kind][2] += 1
        for at, kind in found.items():
            nearest = min(gold, key=lambda other: abs(other - at), default=None)
            counts[kind][1] += 1
            if nearest is not None and abs(nearest - at) <= 3 and gold[nearest] == kind:
                counts[kind][0] += 1
                gold[nearest] = None
    return ["{} of {}, of {}".format(*counts[kind]) for kind in (*PROGRESSION_TYPES, "resumed")]


def tables(split: str, model_name: str = "setting") -> Iterable[Table]:
    source, model = f"classics@2.0.0:{split}", scant.load_model(model_name)
    documents = list(scant.read(source))
    second = {one.id: one.annotation for one in scant.read(source, annotator="second")}
    systems: dict[tuple[str, str], Pairs] = {}
    for name, cut in CUTS.items():
        given = list(map(cut, documents))
        by_model = (model.marked(one, may_join=name != "gold").annotation for one in given)
        systems[name, "rule"] = list(zip(documents, map(by_rule, given), strict=True))
        systems[name, "model"] = list(zip(documents, by_model, strict=True))
    twice = f"{len(second)} labelled twice"
    systems[twice, "model"] = [pair for pair in systems["gold", "model"] if pair[0].id in second]
    systems[twice, "second pass"] = [(one, second[one.id]) for one in documents if one.id in second]
    columns = [name for kind in KINDS for name in (f"{kind} F1", "P", "R", "exact")]
    rows = [
        [*key, *span_row(pairs, key[0] in ("grades 2, 3", "predicted"))] for key, pairs in systems.items()
    ]
    yield Table(f"Spans in {len(documents)} chapters of {source}", ["scenes", "system", *columns], rows)
    rows = [[*key, *link_row(pairs)] for key, pairs in systems.items()]
    title = "Links: right of those marked, of those in the labels"
    yield Table(title, ["scenes", "system", *PROGRESSION_TYPES, "resumed"], rows)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    print("\n\n".join(table.as_text() for table in tables(*sys.argv[1:])))
