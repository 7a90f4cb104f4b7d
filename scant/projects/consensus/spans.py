"""Vote on entities and VDL: the spans that lie within segments rather than divide the text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scant.annotation import Annotation, Span, Value, holders
from scant.labels.sentences import kept_class
from scant.projects.consensus.choices import SetSpans
from scant.projects.consensus.draft import Draft, Status, status_of, winner, winner_of_given, winner_status
from scant.schema import ENTITY_TYPES, LAYER_OF, LOCATION, NAME, PARTLY, SDS, SEGMENT_TYPES

Version = tuple[Span, ...]
"""The spans that one annotator marked at a place, with only what is voted on."""


class _Proposal(NamedTuple):
    """Spans of one type that overlap, by annotator."""

    type: str
    versions: dict[str, Version]
    voters: Sequence[str]
    chosen: Version
    extent: Span
    names: Sequence[Value | None]
    """One for each span of the chosen version. Several Characters may lie on one word."""
    marks: Mapping[str, Sequence[Span]]

    @classmethod
    def of(
        cls, kind: str, marks: Mapping[str, Sequence[Span]], voters: Sequence[str], text: str
    ) -> "_Proposal":
        versions = {
            by: tuple(Span("", kind, tuple(span.pieces(text)), kept_class(span)) for span in spans)
            for by, spans in marks.items()
        }
        chosen = winner(versions)
        alike = {by: spans for by, spans in marks.items() if len(spans) == len(chosen)}
        given = {by: tuple(span.attributes.get(NAME) for span in spans) for by, spans in alike.items()}
        names = winner_of_given({by: own if any(own) else None for by, own in given.items()})
        extent = Span("", kind, ((chosen[0].start, max(span.end for span in chosen)),))
        return cls(kind, versions, voters, chosen, extent, names or [None] * len(chosen), marks)

    @property
    def status(self) -> Status:
        marked, how_far = status_of(len(self.versions), len(self.voters)), winner_status(self.versions)
        return how_far if marked == "unanimous" or (marked, how_far) == ("majority", "open") else marked

    def choice_of(self, annotator: str) -> SetSpans:
        """Names are never in dispute, so the chosen version keeps those that won."""
        version = self.versions.get(annotator, ())
        own = (span.attributes.get(NAME) for span in self.marks.get(annotator, ()))
        spans = [
            (span.fragments, {**span.attributes, **({NAME: name} if name else {})})
            for span, name in zip(version, self.names if version == self.chosen else own, strict=True)
        ]
        every = [span for spans in self.versions.values() for span in spans]
        return SetSpans(
            self.type, (min(one.start for one in every), max(one.end for one in every)), tuple(spans)
        )

    def votes(self, text: str) -> dict[str, str]:
        return dict.fromkeys(self.voters, "not marked") | {
            name: " + ".join(
                f"'{one.quote(text)}'" + " partly" * (PARTLY in one.attributes) for one in version
            )
            for name, version in self.versions.items()
        }


def settle_marks(draft: Draft, segments: Sequence[Span], annotations: Mapping[str, Annotation]) -> None:
    """A span needs half the votes. Who marked none of a type has no say, unless the layer is done."""
    proposals = sorted(
        _proposals(annotations, draft.text), key=lambda one: (-len(one.versions), one.extent.start)
    )
    located: set[Span] = set()
    for proposal, holder in zip(proposals, holders([one.extent for one in proposals], segments), strict=True):
        extent, status, votes = proposal.extent, proposal.status, proposal.votes(draft.text)
        name = f"{proposal.type} '{extent.quote(draft.text)}'"
        on = None
        if status == "rejected":
            outcome = "left out"
        elif proposal.type in ENTITY_TYPES and segments and (holder is None or extent.end > holder.end):
            status, outcome = "open", "left out, as it is in no segment"
        elif proposal.type == LOCATION and holder in located:
            status, outcome, on = "open", "left out, as its SDS has one", holder
        else:
            named = zip(proposal.chosen, proposal.names, strict=True)
            on, *_ = [
                draft.add_span(proposal.type, one.fragments, name=who, **one.attributes) for one, who in named
            ]
            outcome = "kept"
            if proposal.type == LOCATION and holder and holder.type == SDS:
                located.add(holder)
        draft.decide(
            extent.start,
            proposal.type,
            status,
            f"{name} {outcome}",
            votes,
            on,
            change=proposal.choice_of,
            end=extent.end,
        )


def _proposals(annotations: Mapping[str, Annotation], text: str) -> Iterator[_Proposal]:
    by_type: dict[str, list[tuple[Span, str]]] = defaultdict(list)
    for name, annotation in annotations.items():
        for span in annotation.spans:
            if span.type not in SEGMENT_TYPES:
                by_type[span.type].append((span, name))
    for kind, marks in by_type.items():
        found_none = [
            name
            for name, one in annotations.items()
            if LAYER_OF.get(kind) in one.empty_layers.union(one.finished or ())
        ]
        voters = list(dict.fromkeys([*(name for _, name in marks), *found_none]))
        for group in _overlapping(marks):
            group.sort(key=lambda mark: (mark[0].start, -mark[0].end, str(mark[0].attributes.get(NAME))))
            marked = {name: own for name in voters if (own := [span for span, by in group if by == name])}
            yield _Proposal.of(kind, marked, voters, text)


def _overlapping(marks: Sequence[tuple[Span, str]]) -> list[list[tuple[Span, str]]]:
    groups: list[list[tuple[Span, str]]] = []
    reach = 0
    for span, name in sorted(marks, key=lambda mark: mark[0].start):
        if span.start >= reach:
            groups.append([])
        groups[-1].append((span, name))
        reach = max(reach, span.end)
    return groups
