"""A consensus while it is being built, and the record of how it came about."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import Literal, NamedTuple, TypeVar

import msgspec

from scant.annotation import Annotation, Relation, Span, Value
from scant.brat.disputes import DISPUTE, note_targets
from scant.brat.writer import standoff_of
from scant.document import Document
from scant.labels.origins import origins
from scant.projects.consensus.choices import AnnotatorChoice, Change, DisputesFile, OpenDispute
from scant.schema import LAYER_OF, LAYERS
from scant.text.offsets import Range
from scant.util.checksums import checksum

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
        self._disputes: dict[str, tuple[Span | None, OpenDispute]] = {}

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
        *,
        change: Callable[[str], Change | None] = lambda _: None,
        end: int | None = None,
        other: Span | None = None,
    ) -> None:
        """Log a decision. An open one is noted `on` a span, or else on the segment at or near its offset.

        `change` says how to take an annotator's choice, and `other` is the far end of a link.
        """
        voted = "; ".join(f"{', '.join(voters)}: {choice}" for choice, voters in tally(votes).items())
        self.decisions.append(Decision(self.document, offset, layer, status, outcome, voted))
        if status != "open":
            return
        wording = f"{DISPUTE} {outcome} ({voted})."
        if wording in self._disputes:
            wording = f"{DISPUTE} {outcome} at offset {offset} ({voted})."
        alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name, label in votes.items():
            alike[label, repr(change(name))].append(name)
        choices = [AnnotatorChoice(tuple(by), label, change(by[0])) for (label, _), by in alike.items()]
        if on and other:  # an id means nothing outside brat
            openings = {span.id: self.words_at(span.start) for span in (on, other)}
            outcome = " ".join(openings.get(word, word) for word in outcome.split())
        place = offset, offset if end is None else end
        far = (other.start, other.end) if other else None
        self._disputes[wording] = on, OpenDispute(wording, layer, outcome, *place, tuple(choices), far)

    def disputes_file(self) -> bytes | None:
        disputes = tuple(dispute for _, dispute in self._disputes.values())
        return msgspec.json.encode(DisputesFile(checksum(self.text), disputes)) + b"\n" if disputes else None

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
        nearby = note_targets(annotation, (dispute.start for _, dispute in self._disputes.values()))
        notes = defaultdict(list)  # brat shows and saves only one note on a span
        for (span, dispute), target in zip(self._disputes.values(), nearby, strict=True):
            notes[span.id if span else target].append(dispute.wording)
        remarks = {target: " ".join(disputes) for target, disputes in notes.items()}
        return standoff_of(Document(self.document, self.text, annotation), remarks)
