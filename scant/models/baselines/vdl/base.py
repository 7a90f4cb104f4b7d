"""What the thesis' two families of models share: their features, and choosing settings on dev."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Generic, TypeVar

from scant.errors import UsageError
from scant.models.base import Example, Model
from scant.models.baselines.features.analysis import AnalysedText, AnalysisFeaturizer
from scant.util.checks import require_choice

PENALTIES = {
    "svm": (1.0, 0.1, 0.3, 3.0, 10.0, 30.0, 100.0),
    "bayes": (1.0, 0.01, 0.03, 0.1, 0.3, 3.0),
    "crf": (1.0, 0.1, 0.3, 3.0, 10.0),
}
"""The values that are tried on dev. The first is the library's default, and serves without dev."""


@dataclass(frozen=True)
class ClassifierSettings:
    classifier: str = "svm"
    penalty: float = 0.0
    """1/C for the SVM, alpha for Bayes, and the L2 coefficient for the CRF. 0 leaves it to be chosen."""
    class_weights: str = "auto"

    def __post_init__(self) -> None:
        require_choice("class_weights", self.class_weights, ("auto", "equal", "balanced"))
        if self.penalty and not 1e-9 <= self.penalty <= 1e9:
            raise UsageError(f"penalty must be a positive number, from 1e-9 to 1e9, not {self.penalty}")
        if self.penalty and self.classifier not in PENALTIES:
            raise UsageError(f"{self.classifier} has no penalty; leave it out")
        if self.class_weights == "balanced" and self.classifier in ("knn", "crf"):
            raise UsageError(f"{self.classifier} has no class weights; leave them out")

    def open_choices(self) -> dict[str, Sequence[Any]]:
        """The settings that the user left open, with the values to try."""
        choices: dict[str, Sequence[Any]] = {}
        if not self.penalty and self.classifier in PENALTIES:
            choices["penalty"] = PENALTIES[self.classifier]
        if self.class_weights == "auto" and self.classifier not in ("knn", "crf"):
            choices["class_weights"] = ("equal", "balanced")
        return choices


Settings = TypeVar("Settings", bound=ClassifierSettings)
Fitted = TypeVar("Fitted")
Examples = Sequence[Example[AnalysedText]]


class ThesisModel(AnalysisFeaturizer, Model[Settings, AnalysedText], Generic[Settings, Fitted]):
    task = "vdl"
    _fitted: Fitted

    @abstractmethod
    def _trainer(self, examples: Examples) -> Callable[[float, bool], Fitted]:
        """Featurize the training data, and give a function from a penalty and balancing to a classifier."""

    @abstractmethod
    def _dev_scorer(self, dev: Examples) -> Callable[[Fitted], float]:
        """Give a function from a classifier to its score."""

    def fit(self, examples: Examples, dev: Examples = ()) -> None:
        train = self._trainer(examples)

        def fitted(choice: dict[str, Any]) -> Fitted:
            settings = vars(self.settings) | choice
            return train(settings["penalty"], settings["class_weights"] == "balanced")

        choices = self.settings.open_choices()
        grid = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
        if dev and choices:
            dev_score = self._dev_scorer(dev)
            tried = ((choice, fitted(choice)) for choice in grid)
            self.tuned, self._fitted = max(tried, key=lambda trial: dev_score(trial[1]))
        else:
            self.tuned, self._fitted = {}, fitted(grid[0])
