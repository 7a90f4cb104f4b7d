"""A consensus while it is being built, and the record of how it came about."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import Literal, NamedTuple, TypeVar

from scant.annotation import Annotation, Relation, Span, Value
from scant.brat.disputes import DISPUTE
from scant.brat.writer import standoff_of
from scant.document import Document
from scant.labels.origins import origins
from scant.schema import LAYER_OF, LAYERS, SEGMENT_TYPES
from scant.text.offsets import Range

Choice = TypeVar("Choice", bound=Hashable)
Status = Literal["unanimous", "majority", "unopposed", "rejected", "open"]


class Decision(NamedTuple):
    document: str
    offset: int
    layer: str
    status: Status
    """An `open` decision was taken only for the time being, and has a note in the `.ann`."""
    outcome: str
    votes: str


def tally(votes: Mapping[str, Choice]) -> dict[Choice, list[str]]:
    """Each choice with its voters, most voters first."""
    voters: dict[Choice, list[str]] = {}
    for annotator, choice in votes.items():
        voters.setdefault(choice, []).append(annotator)
    if len(voters) in (1, len(votes)):  # all agree or none do, as two always will
        return voters
    return dict(sorted(voters.items(), key=lambda item: -len(item[1])))


def winner(votes: Mapping[str, Choice]) -> Choice:
    """The commonest choice, and on a tie the one that was given first."""
    return next(iter(tally(votes)))


def winner_of_given(votes: Mapping[str, Choice | None]) -> Choice | None:
    """For what is optional, so that leaving it out is no vote."""
    given = {annotator: choice for annotator, choice in votes.items() if choice is not None}
    return winner(given) if given else None


def status_of(support: int, voters: int) -> Status:
    """What becomes of a proposal. Exactly half settles nothing."""
    if support == voters:
        return "unanimous"
    return "majority" if 2 * support > voters else "open" if 2 * support == voters else "rejected"


def winner_status(votes: Mapping[str, Choice]) -> Status:
    """What becomes of the commonest of several choices, one of which has to be taken."""
    status = status_of(max(map(len, tally(votes).values())), len(votes))
    return "open" if status == "rejected" else status


class Draft:
    def __init__(self, document: str, text: str, sources: Sequence[Annotation]) -> None:
        self.document = document
        self.text = text
        self._layers = {layer for source in sources for layer in source.layers}
        self._origins = sorted({origin for source in sources for origin in origins(source)})
        self.spans: list[Span] = []
        self.relations: list[Relation] = []
        self.decisions: list[Decision] = []
        self._disputes: list[tuple[Span | None, Decision]] = []

    def add_span(self, kind: str, pieces: Iterable[Range], **attributes: Value | None) -> Span:
        given = {name: value for name, value in attributes.items() if value is not None}
        self.spans.append(Span(f"T{len(self.spans) + 1}", kind, tuple(pieces)).with_attributes(**given))
        return self.spans[-1]

    def add_relation(self, kind: str, source: Span, target: Span) -> None:
        self.relations.append(Relation(f"R{len(self.relations) + 1}", kind, source.id, target.id))

    def decide(
        self,
        offset: int,
        layer: str,
        status: Status,
        outcome: str,
        votes: Mapping[str, str],
        on: Span | None = None,
    ) -> None:
        """Log a decision. An open one is noted `on` a span, or else on the segment at or near its offset."""
        voted = "; ".join(f"{', '.join(voters)}: {choice}" for choice, voters in tally(votes).items())
        self.decisions.append(Decision(self.document, offset, layer, status, outcome, voted))
        if status == "open":
            self._disputes.append((on, self.decisions[-1]))

    def words_at(self, offset: int) -> str:
        """Enough of the text to find a place by eye."""
        return f"'{' '.join(self.text[offset : offset + 200].split(maxsplit=6)[:6])}...'"

    def _with_origins(self) -> list[Span]:
        """A span holds one origin, so where a layer began from several predictions its spans take turns."""
        turns = {layer: cycle([one for one in self._origins if one.layer == layer]) for layer in LAYERS}
        return [
            span.with_attributes(**origin.attributes)
            if span.type in LAYER_OF and (origin := next(turns[LAYER_OF[span.type]], None))
            else span
            for span in self.spans
        ]

    def standoff(self) -> str:
        annotation = Annotation.of(self._with_origins(), self.relations, self._layers)
        segments = annotation.select(*SEGMENT_TYPES)
        starts = [segment.start for segment in segments]
        notes = defaultdict(list)  # brat shows and saves only one note on a span
        for span, decision in self._disputes:
            if span is None and segments:
                span = segments[max(0, bisect_right(starts, decision.offset) - 1)]
            notes[span.id if span else "sent:1"].append(f"{DISPUTE} {decision.outcome} ({decision.votes}).")
        remarks = {target: " ".join(disputes) for target, disputes in notes.items()}
        return standoff_of(Document(self.document, self.text, annotation), remarks)
