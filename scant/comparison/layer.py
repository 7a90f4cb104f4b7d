"""How any one layer of annotation is compared, and the result. `layers` and `links` hold the layers."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, Generic, TypeVar

from scant.comparison.pairs import Pair, Side
from scant.comparison.reasons import NO_TEXT, explained, grouped
from scant.metrics.averages import Scores, means
from scant.package import signature
from scant.util.messages import counted, listed
from scant.util.tables import Cell, Table

Marks = TypeVar("Marks")
Tally = TypeVar("Tally")


@dataclass(frozen=True)
class Compared(Generic[Tally]):
    """One layer of one document."""

    annotators: Sequence[str]
    users: Sequence[str]
    """Those who marked something in the layer."""
    tallies: Mapping[Pair, Tally]
    lacks_text: bool = False


class Layer(ABC, Generic[Marks, Tally]):
    """A pair is compared only where both worked on the layer: work not done is not disagreement."""

    name: ClassVar[str]
    title: ClassVar[str]
    headings: ClassVar[Mapping[str, str]]
    """Each score's key, and its column."""
    headlines: ClassVar[Mapping[str, str]]
    """Those shown for each document."""
    legend: ClassVar[str]
    undefined: ClassVar[str]
    """Why a score can be undefined even where a pair was compared."""
    settings: Mapping[str, object]
    needs_text: ClassVar[bool] = False
    may_be_empty: ClassVar[bool] = False
    """Whether marking nothing in a document is a judgement, from one who uses the layer elsewhere."""

    @abstractmethod
    def is_used(self, side: Side) -> bool: ...

    @abstractmethod
    def marks(self, side: Side) -> Marks:
        """One annotator's work, in the form that is compared."""

    @abstractmethod
    def compare(self, first: Marks, second: Marks) -> Tally: ...

    @abstractmethod
    def score(self, tallies: Sequence[Tally]) -> Scores:
        """The scores of one comparison, or of several together."""

    def compare_all(self, sides: Mapping[str, Side]) -> Compared[Tally]:
        users = [name for name, side in sides.items() if self.is_used(side)]
        pairs = [
            (first, second)
            for first, second in combinations(sides if self.may_be_empty else users, 2)
            if first in users or second in users
        ]
        if pairs and self.needs_text and any(side.document.content is None for side in sides.values()):
            return Compared(list(sides), users, {}, lacks_text=True)
        marks = {name: self.marks(sides[name]) for name in set().union(*pairs)}
        return Compared(list(sides), users, {(a, b): self.compare(marks[a], marks[b]) for a, b in pairs})


@dataclass(frozen=True, slots=True)
class Summary:
    mean: Scores
    """Over the pairs, except that `fleiss` is of all annotators at once."""
    pairs: Mapping[Pair, Scores]
    reason: str
    """Why any score that is undefined is so."""

    @classmethod
    def of(cls, layer: Layer[Any, Tally], tallies: Iterable[tuple[Pair, Tally]], otherwise: str) -> "Summary":
        by_pair = defaultdict(list)
        for pair, tally in tallies:
            by_pair[pair].append(tally)
        if not by_pair:
            return cls(dict.fromkeys(layer.headings), {}, otherwise)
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
    overall: Summary
    documents: Mapping[str, Summary]
    """By id, those in which anybody marked the layer."""
    remarks: Sequence[tuple[str, str]]
    """Who or what was left out, each with the document."""
    signature: str

    @classmethod
    def of(
        cls, layer: Layer[Any, Tally], compared: Mapping[str, Compared[Tally]], splitter: str
    ) -> "LayerResult":
        users = {user for document in compared.values() for user in document.users}
        everything: list[tuple[Pair, Tally]] = []
        documents, remarks = {}, []
        for name, document in compared.items():
            if not document.users:
                continue
            tallies = {pair: tally for pair, tally in document.tallies.items() if users.issuperset(pair)}
            otherwise = NO_TEXT if document.lacks_text else f"only {listed(document.users)} marked this layer"
            documents[name] = Summary.of(layer, tallies.items(), otherwise)
            everything += tallies.items()
            if tallies:
                absent = sorted(set(document.annotators).difference(*tallies))
                remarks += [
                    (f"Without {annotator}, who did not mark this layer", name) for annotator in absent
                ]
            else:
                remarks.append((f"Left out, since {otherwise}", name))
        lacks_text = any(document.lacks_text for document in compared.values())
        otherwise = NO_TEXT if lacks_text else "no two annotators marked this layer in the same document"
        overall = Summary.of(layer, everything, otherwise)
        return cls(layer, overall, documents, remarks, signature(**layer.settings, splitter=splitter))

    @property
    def mean(self) -> Scores:
        return self.overall.mean

    def as_json(self) -> dict[str, object]:
        return {
            "mean": explained(self.mean, self.overall.reason),
            "pairs": self.overall.pairs_as_json(),
            "documents": [
                {"id": name, **explained(one.mean, one.reason), "pairs": one.pairs_as_json()}
                for name, one in self.documents.items()
            ],
            "notes": grouped(self.remarks),
            "signature": self.signature,
        }

    def table(self) -> Table:
        layer = self.layer
        named = [(", ".join(pair), scores) for pair, scores in self.overall.pairs.items()]
        if len(named) != 1:
            named.append(("all", self.mean))
        rows: list[list[Cell]] = [[name, *(scores[key] for key in layer.headings)] for name, scores in named]
        scored = counted(sum(bool(one.pairs) for one in self.documents.values()), "document")
        columns = ["annotators", *layer.headings.values()]
        return Table(f"{layer.title}; {scored}", columns, rows, [layer.legend, *self.notes()])

    def notes(self) -> list[str]:
        notes = grouped(self.remarks)
        if any(None in scores.values() for scores in self.overall.pairs.values()):
            notes.append(f"Some scores are undefined, since {self.overall.reason}.")
        return [*notes, f"Signature: {self.signature}"]
