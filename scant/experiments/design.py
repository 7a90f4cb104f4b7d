"""What sets one experiment apart from another, and what a run of any of them gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from scant.comparison.reasons import FEW, grouped
from scant.metrics.averages import Scores, means
from scant.models.base import Example, Task
from scant.models.examples import Labelled
from scant.models.registry import AnyModel
from scant.util.tables import Table, Tabular

Observation = dict[str, Any]
"""JSON values: whatever a design keeps of one model's predictions on one held-out part."""


@dataclass(frozen=True, slots=True)
class Row:
    """One model on the held-out folds, or on one split."""

    model: str
    scored_on: str
    name: str
    settings: Mapping[str, object]
    tuned: Mapping[str, object]
    """The settings that were chosen on dev."""
    observations: Sequence[Observation]
    scores: Sequence[Scores]
    """One for each fold, as `observations` has."""
    documents: Sequence[Observation] = ()
    overall: Scores = field(default_factory=dict)
    """Scores that are means over `documents`, and not over folds."""

    @property
    def mean(self) -> Scores:
        return {**means(self.scores), **self.overall}


class Design(ABC):
    task: ClassVar[Task]
    models: ClassVar[Mapping[str, str]]
    """The rows that are run by default: a label, and `NAME[:KEY=VALUE]...`. `--models` knows these labels."""
    baselines: ClassVar[Sequence[str]] = ()
    """The labels that are run whatever `--models` says."""
    needs_dev: ClassVar[bool] = False
    """Whether, in folds of books, each fit sets one fold of its training books aside as dev."""

    @abstractmethod
    def classes(self, example: Labelled) -> Sequence[int]:
        """A class for each sentence, by which the thesis' folds are stratified."""

    @abstractmethod
    def observe(self, model: AnyModel, examples: Sequence[Example[Any]]) -> Observation:
        """Run a trained model. Only the examples' `chosen` sentences are held out."""

    @abstractmethod
    def score(self, observation: Observation) -> Scores: ...

    def conclude(self, row: Row, model: AnyModel, examples: Sequence[Labelled]) -> Row:
        """Add whatever needs all the folds together. `examples` are the documents that were scored."""
        return row

    @abstractmethod
    def summary(self, rows: Sequence[Row], scope: str, thesis: bool) -> list[Table]:
        """The short form of `tables`. With the `thesis`' folds, it leads with the thesis' table."""

    @abstractmethod
    def tables(self, rows: Sequence[Row], scope: str) -> list[Table]:
        """Lay out rows that were scored on the same data, which `scope` names."""


@dataclass(frozen=True, slots=True, repr=False)
class Results(Tabular):
    experiment: str
    corpus: str
    digest: str
    protocol: str
    signature: str
    folds: Sequence[Mapping[str, Sequence[str]]]
    """For each fold, the documents that were scored."""
    rows: Sequence[Row]
    scopes: Mapping[str, str]
    design: Design
    parts: Mapping[str, str]
    """For each of `scopes`, a checksum of what was scored."""
    left_out: Sequence[str] = ()
    """The documents that do not have the layer."""

    def as_json(self) -> dict[str, Any]:
        names = ("experiment", "corpus", "digest", "protocol", "signature", "scopes", "parts", "folds")
        results = [{**asdict(row), "mean": row.mean} for row in self.rows]
        return {name: getattr(self, name) for name in names} | {"left_out": self.left_out, "results": results}

    def summary(self) -> list[Table]:
        lay_out = partial(self.design.summary, thesis=self.protocol == "thesis")
        return self._laid_out(lay_out, "--all adds every table.")

    def tables(self) -> list[Table]:
        return self._laid_out(self.design.tables)

    def _laid_out(self, lay_out: Callable[[Sequence[Row], str], list[Table]], *more: str) -> list[Table]:
        *tables, last = (
            table
            for part, scope in self.scopes.items()
            for table in lay_out([row for row in self.rows if row.scored_on == part], scope)
        )
        notes = grouped((("Left out, as the layer is not marked", name) for name in self.left_out), FEW)
        if self.protocol == "thesis":
            notes.append("The thesis' folds put one book on both sides, which flatters a model.")
        if "dev" in self.scopes and any(row.tuned for row in self.rows):
            notes.append("Settings were chosen on dev, which flatters the scores there.")
        return [*tables, replace(last, notes=[*last.notes, *notes, *more, self.signature])]
