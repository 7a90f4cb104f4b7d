"""How any one layer of annotation is compared, between two annotators or against gold."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from scant.comparison.pairs import Side
from scant.metrics.averages import Fraction, Scores

Marks = TypeVar("Marks")
Tally = TypeVar("Tally")


class Layer(ABC, Generic[Marks, Tally]):
    """A tally holds the counts of one comparison. `agree` and `evaluate` each take their scores from it."""

    name: ClassVar[str]
    subject: ClassVar[str]
    """What is compared, in plain words."""
    undefined: ClassVar[str]
    """Why a score can be undefined even where two sides were compared."""
    settings: Mapping[str, object]
    needs_text: ClassVar[bool] = False

    headings: ClassVar[Mapping[str, str]] = {}
    """For `agree`: each score's key, and its column."""
    headlines: ClassVar[Mapping[str, str]] = {}
    """Those shown for each document."""
    leading: ClassVar[Mapping[str, str]] = {}
    """Those shown in the short form."""
    legend: ClassVar[str] = ""
    comparable: ClassVar[str] = "join SDSs which both marked"
    """What is true of the share that the score `comparable` gives."""

    measures: ClassVar[Mapping[str, str]] = {}
    """For `evaluate`: the scores that get an interval, each in plain words."""

    @abstractmethod
    def is_marked(self, side: Side) -> bool:
        """Whether this side worked on the layer in this document, even if it found nothing."""

    def may_be_empty(self, side: Side) -> bool:
        """Whether marking nothing here is a judgement, if this side uses the layer elsewhere."""
        return False

    @abstractmethod
    def marks(self, side: Side) -> Marks:
        """One side's work, in the form that is compared."""

    @abstractmethod
    def compare(self, first: Marks, second: Marks) -> Tally:
        """Gold, if there is any, comes first."""

    @abstractmethod
    def score(self, tallies: Sequence[Tally]) -> Scores:
        """The agreement in one comparison, or in several together."""

    def against_gold(self, tallies: Sequence[Tally]) -> Scores:
        """The second side's scores as a prediction of the first."""
        return self.score(tallies)

    def fractions(self, tally: Tally) -> Mapping[str, Sequence[Fraction]]:
        """One document's part in each of `measures`, which is all that resampling needs."""
        return {}

    def columns(self, scores: Scores) -> Mapping[str, str]:
        return self.headings

    def described(self, scores: Scores) -> str:
        return self.subject
