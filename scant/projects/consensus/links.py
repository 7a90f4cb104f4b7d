"""Carry each annotator's links over to the agreed SDSs, and vote on them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from scant.annotation import Annotation, Link, Relation, Span, holders
from scant.projects.consensus.choices import SetLink, SetScene
from scant.projects.consensus.draft import Draft, status_of, winner, winner_status
from scant.projects.consensus.segments import Division, OwnSegment
from scant.schema import SAME_SCENE, SDS
from scant.validation.rules.guidelines import Subject, distant_links, sequence_cycles


def settle_same_scenes(draft: Draft, agreed: Sequence[Span], sides: Mapping[str, Division]) -> None:
    """Only those who see two SDSs there have a say. A tie keeps the link."""
    theirs = {
        name: {span: pieces.covering(span.start, span.end) for span in agreed}
        for name, pieces in sides.items()
    }
    proposals: dict[tuple[Span, Span], None] = {}
    for piece_of in theirs.values():
        latest: dict[str, Span] = {}
        for span, piece in piece_of.items():
            if piece.scene:
                if piece.scene in latest and piece_of[latest[piece.scene]] != piece:
                    proposals[latest[piece.scene], span] = None
                latest[piece.scene] = span
    for first, second in sorted(proposals, key=lambda pair: (pair[1].start, pair[0].start)):
        pairs = {name: (piece_of[first], piece_of[second]) for name, piece_of in theirs.items()}
        same = {name: a.scene == b.scene for name, (a, b) in pairs.items() if a != b and a.scene and b.scene}
        status = status_of(sum(same.values()), len(same))
        if status != "rejected":
            draft.add_relation(SAME_SCENE, first, second)
        verb = "does not resume" if status == "rejected" else "resumes"
        votes = {name: "same scene" if vote else "new scene" for name, vote in same.items()}
        outcome, change = f"{second.id} {verb} {first.id}", partial(_scene_choice, first, second, same)
        draft.decide(
            second.start,
            SAME_SCENE,
            status,
            outcome,
            votes,
            second,
            change=change,
            end=second.end,
            other=first,
        )


def _scene_choice(first: Span, second: Span, same: Mapping[str, bool], annotator: str) -> SetScene:
    return SetScene((first.start, first.end), (second.start, second.end), same[annotator])


def _link_choice(source: Span, target: Span, votes: Mapping[str, str], annotator: str) -> SetLink:
    return SetLink((source.start, source.end), (target.start, target.end), votes.get(annotator))


def settle_progressions(
    draft: Draft, agreed: Sequence[Span], sides: Mapping[str, Division], annotations: Mapping[str, Annotation]
) -> None:
    """A link that only some drew is kept, since the others did not contradict it."""
    scenes = Annotation.of(agreed, draft.relations).scenes
    opening = {span: scene.segments[0] for scene in scenes for span in scene.segments}
    ballots: dict[tuple[Span, Span], dict[str, str]] = defaultdict(dict)
    for name, pieces in sides.items():
        places = _Places(agreed, pieces)
        for link in annotations[name].links:
            offset, source, target = places.ends_of(link)
            if source and target and opening[source] != opening[target]:
                ballots[opening[source], opening[target]].setdefault(name, link.type)
            else:
                draft.decide(
                    offset, "link", "rejected", "its ends are not two agreed scenes", {name: link.type}
                )
    ends = sorted(ballots, key=lambda pair: (pair[0].start, pair[1].start))
    links = [Relation(str(n), winner(ballots[a, b]), a.id, b.id) for n, (a, b) in enumerate(ends)]
    faults = _faults(Annotation.of(agreed, [*draft.relations, *links]), draft.text, links)
    for number, (source, target) in enumerate(ends):
        votes, kind = ballots[source, target], links[number].type
        outcome, status = f"{kind} from {source.id} to {target.id}", winner_status(votes)
        shown = dict.fromkeys(sides, "no such link") | votes
        if len(votes) < len(sides) and number in faults:
            status, outcome = "open", f"{outcome} left out: {faults[number]}"
        else:
            status = "unopposed" if len(votes) < len(sides) and status == "unanimous" else status
            draft.add_relation(kind, source, target)
        change = partial(_link_choice, source, target, votes)
        draft.decide(
            target.start, "link", status, outcome, shown, target, change=change, end=target.end, other=source
        )


def _faults(annotation: Annotation, text: str, links: Sequence[Relation]) -> dict[int | None, str]:
    """Links that were each sound in one annotator's work may breach the guidelines together."""
    subject = Subject(annotation, text, {link.id: number for number, link in enumerate(links)})
    return {finding.line: finding.code for finding in (*sequence_cycles(subject), *distant_links(subject))}


class _Places:
    """Where one annotator's scenes ended up among the agreed SDSs."""

    def __init__(self, agreed: Sequence[Span], pieces: Division) -> None:
        own = [piece for piece in pieces.all if piece.type == SDS]
        middles = [Span("", SDS, (((piece.start + piece.end) // 2, piece.end),)) for piece in own]
        self.home = dict(zip(own, holders(middles, agreed), strict=True))
        self.parts: dict[OwnSegment, list[Span]] = defaultdict(list)
        for span in agreed:
            self.parts[pieces.covering(span.start, span.end)].append(span)
        self.first_of = {piece.scene: piece for piece in reversed(own)}
        self.crossings = {(a.scene, b.scene): (a, b) for a, b in reversed(list(pairwise(own)))}

    def ends_of(self, link: Link) -> tuple[int, Span | None, Span | None]:
        """A link's offset and its agreed ends. Of an SDS that was divided, the parts that meet are taken."""
        if link.source not in self.first_of or link.target not in self.first_of:
            return 0, None, None  # an SDS of punctuation alone is no piece
        firsts = self.first_of[link.source], self.first_of[link.target]
        source, target = self.crossings.get((link.source, link.target), firsts)
        return (
            target.start,
            self.parts[source][-1] if self.parts[source] else self.home[source],
            self.parts[target][0] if self.parts[target] else self.home[target],
        )
