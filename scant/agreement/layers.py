"""Agreement on one layer, for each pair of annotators. Work that was not done is not disagreement."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Generic

from scant.comparison.layer import Layer, Tally
from scant.comparison.pairs import Pair, Side
from scant.comparison.reasons import FEW, NO_TEXT, Remark, explained, grouped
from scant.metrics.averages import Scores, means
from scant.package import signature
from scant.util.messages import counted, listed
from scant.util.tables import Cell, Table


@dataclass(frozen=True)
class Compared(Generic[Tally]):
    """One layer of one document."""

    annotators: Sequence[str]
    users: Sequence[str]
    """Those who marked the layer."""
    judges: Sequence[str]
    """Those, and any whose marking nothing may be a judgement."""
    tallies: Mapping[Pair, Tally]
    lacks_text: bool

    @classmethod
    def of(cls, layer: Layer[Any, Tally], sides: Mapping[str, Side]) -> "Compared[Tally]":
        users = [name for name, side in sides.items() if layer.is_marked(side)]
        judges = [name for name, side in sides.items() if name in users or layer.may_be_empty(side)]
        pairs = [(first, second) for first, second in combinations(judges, 2) if {first, second} & {*users}]
        if pairs and layer.needs_text and any(side.document.content is None for side in sides.values()):
            return cls(list(sides), users, judges, {}, True)
        marks = {name: layer.marks(sides[name]) for name in set().union(*pairs)}
        tallies = {(a, b): layer.compare(marks[a], marks[b]) for a, b in pairs}
        return cls(list(sides), users, judges, tallies, False)


@dataclass(frozen=True, slots=True)
class PairScores:
    mean: Scores
    """Over the pairs, except that `fleiss` is of all annotators at once."""
    pairs: Mapping[Pair, Scores]
    reason: str
    """Why any score that is undefined is so."""

    @classmethod
    def of(
        cls, layer: Layer[Any, Tally], tallies: Iterable[tuple[Pair, Tally]], otherwise: str
    ) -> "PairScores":
        by_pair = defaultdict(list)
        for pair, tally in tallies:
            by_pair[pair].append(tally)
        if not by_pair:
            return cls(dict.fromkeys(layer.score([]) or layer.headings), {}, otherwise)
        pairs = {pair: layer.score(own) for pair, own in by_pair.items()}
        mean = means(list(pairs.values()))
        if "fleiss" in mean and len(pairs) > 1:
            mean["fleiss"] = layer.score([tally for own in by_pair.values() for tally in own])["fleiss"]
        return cls(mean, pairs, layer.undefined)

    def pairs_as_json(self) -> list[dict[str, object]]:
        return [{"annotators": pair, **explained(one, self.reason)} for pair, one in self.pairs.items()]


@dataclass(frozen=True, slots=True)
class LayerResult:
    layer: Layer[Any, Any]
    overall: PairScores
    documents: Mapping[str, PairScores]
    """By id, those in which anybody marked the layer."""
    left_out: Sequence[str]
    remarks: Sequence[Remark]
    """Who or what was left out, and why."""
    signature: str

    @classmethod
    def of(
        cls, layer: Layer[Any, Tally], compared: Mapping[str, Compared[Tally]], splitter: str
    ) -> "LayerResult":
        users = {user for document in compared.values() for user in document.users}
        everything: list[tuple[Pair, Tally]] = []
        documents, left_out, remarks = {}, [], []
        for name, document in compared.items():
            if not document.users and len(document.judges) > 1:
                continue  # they agree that it has none
            tallies = {pair: tally for pair, tally in document.tallies.items() if users.issuperset(pair)}
            who = f"only {listed(document.users)}" if document.users else "nobody"
            otherwise = NO_TEXT if document.lacks_text else f"{who} marked this layer"
            if document.users:
                documents[name] = PairScores.of(layer, tallies.items(), otherwise)
            everything += tallies.items()
            if tallies:
                absent = sorted(set(document.annotators).difference(*tallies))
                remarks += [
                    (f"Without {annotator}, who did not mark this layer", name) for annotator in absent
                ]
            else:
                left_out.append(name)
                remarks.append((f"Left out, since {otherwise}", name))
        lacks_text = any(document.lacks_text for document in compared.values())
        otherwise = NO_TEXT if lacks_text else "no two annotators marked this layer in the same document"
        overall = PairScores.of(layer, everything, otherwise)
        stamp = signature(**layer.settings, splitter=splitter)
        return cls(layer, overall, documents, left_out, remarks, stamp)

    @property
    def mean(self) -> Scores:
        return self.overall.mean

    @property
    def scored(self) -> int:
        return sum(bool(one.pairs) for one in self.documents.values())

    def as_json(self) -> dict[str, object]:
        return {
            "mean": explained(self.mean, self.overall.reason),
            "pairs": self.overall.pairs_as_json(),
            "documents": [
                {"id": name, **explained(one.mean, one.reason), "pairs": one.pairs_as_json()}
                for name, one in self.documents.items()
            ],
            "left_out": self.left_out,
            "notes": grouped(self.remarks),
            "signature": self.signature,
        }

    def table(self) -> Table:
        layer, headings = self.layer, self.layer.columns(self.mean)
        named = [(", ".join(pair), scores) for pair, scores in self.overall.pairs.items()]
        if len(named) != 1:
            named.append(("all", self.mean))
        rows: list[list[Cell]] = [[name, *map(scores.get, headings)] for name, scores in named]
        title = f"Agreement on {layer.described(self.mean)}; {counted(self.scored, 'document')}"
        return Table(title, ["annotators", *headings.values()], rows, [layer.legend, *self.notes()])

    def notes(self) -> list[str]:
        notes = grouped(self.remarks)
        if any(None in scores.values() for scores in self.overall.pairs.values()):
            notes.append(f"Some scores are undefined, since {self.overall.reason}.")
        return [*notes, f"Signature: {self.signature}"]

    def caveats(self, named: Container[str]) -> list[str]:
        """For the short form, which has `named` some documents already."""
        left_out = set(self.left_out) if self.scored else set()
        remarks = [
            ("Left out, as no two annotators marked it" if name in left_out else remark, name)
            for remark, name in self.remarks
            if name not in named
        ]
        notes = grouped(remarks, FEW)
        if self.overall.pairs and None in map(self.mean.get, self.layer.leading):
            notes.append(f"Undefined, since {self.overall.reason}")
        if (kept := self.mean.get("comparable") or 1) < 1:
            notes.append(f"The F1 is of the {kept:.0%} that {self.layer.comparable}")
        return [f"On {self.layer.subject}: {note[0].lower()}{note[1:]}" for note in notes]
