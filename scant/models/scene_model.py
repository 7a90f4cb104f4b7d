"""What all scene models share: each scores sentences, and the rest follows from the scores.

A subclass has `featurize`, `fit_scorer` and `score`; with weights, also `save_scorer` and `load_scorer`.
"""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from scant.annotation import NO_ATTRIBUTES, Annotation, Attributes, Relation, Span
from scant.labels.sentences import project
from scant.models.base import Example, Features, Model
from scant.models.decoding import Decoding, Doubles, best_threshold, decode
from scant.models.weights import Proportion, read_json
from scant.schema import CONFIDENCE, END_GRADE, GRADE, SAME_SCENE, SDS
from scant.segmentation import Segmentation
from scant.text.layout import Layout
from scant.text.offsets import Range
from scant.text.paragraphs import trim
from scant.text.tokens import has_word
from scant.util.output import write_new

Label = Literal["boundary", "opens"]
NUMBERS_FILE = "numbers.json"


@dataclass(frozen=True)
class SceneSettings(Decoding):
    tune: bool = True
    """Where there are dev documents, choose the threshold on them."""


Settings = TypeVar("Settings", bound=SceneSettings)


class Scored(NamedTuple):
    """A model's predictions for one document: a number for each sentence."""

    scores: Doubles
    """The probability that the sentence has the model's label."""
    in_scene: Doubles | None = None
    """The probability that it lies in a scene. Without these, every segment is an SDS."""
    notes: Doubles | None = None
    """1 if it is a note, which is left out of the scene around it, and else 0."""
    grades: Doubles | None = None
    """The grade that a cut before it has, from 1 to 3. Where that is 2 or 3, the model does cut."""
    strengths: Doubles | None = None
    """The expected grade, with 0 for no cut. It orders the cuts of one grade."""


class SceneModel(Model[Settings, Features]):
    task = "scenes"
    tunable: ClassVar[tuple[str, ...]] = ("threshold",)
    label: ClassVar[Label] = "opens"
    saved_numbers: ClassVar[Mapping[str, Any]] = {"threshold": Proportion}
    """The attributes that training sets to a plain number, each with its type. They are saved."""

    def __init__(self, name: str, settings: Settings, seed: int = 0) -> None:
        super().__init__(name, settings, seed)
        self.threshold = settings.threshold

    @abstractmethod
    def fit_scorer(self, examples: Sequence[Example[Features]], dev: Sequence[Example[Features]]) -> None:
        """Fit the scorer to the `targets` of the chosen sentences. `dev` may be empty."""

    @abstractmethod
    def score(self, features: Features) -> Scored: ...

    def save_scorer(self, folder: Path) -> None:
        """Write the weights, apart from `saved_numbers`."""

    def load_scorer(self, folder: Path) -> None: ...

    def targets(self, labels: Segmentation) -> NDArray[np.bool_]:
        """Whether each sentence has the model's label."""
        marked = np.zeros(len(labels.sentences), dtype=np.bool_)
        marked[labels.boundaries() if self.label == "boundary" else labels.openings()] = True
        return marked

    def fit(self, examples: Sequence[Example[Features]], dev: Sequence[Example[Features]] = ()) -> None:
        self.threshold, self.tuned = self.settings.threshold, {}
        self.fit_scorer(examples, dev)
        if dev and self.settings.tune:
            self.choose_threshold(dev)
            self.tuned |= {name: round(value, 4) for name, value in self.numbers.items()}

    def choose_threshold(self, examples: Sequence[Example[Features]]) -> None:
        scores, targets = self.pooled(examples)
        if scores[targets].any():
            self.threshold = best_threshold(scores, targets)

    def pooled(self, examples: Sequence[Example[Features]]) -> tuple[Doubles, NDArray[np.bool_]]:
        """The scores and targets of the chosen sentences. `opens` leaves out a text's first one."""
        scores, targets = [], []
        for example in examples:
            chosen = [number for number in example.chosen if number or self.label == "boundary"]
            scores.append(self.score(example.features).scores[chosen])
            targets.append(self.targets(example.labels)[chosen])
        return np.concatenate(scores), np.concatenate(targets)

    def decoding(self, **changes: Any) -> "SceneModel[Settings, Features]":
        """The same trained model with other `Decoding` settings."""
        changed = copy(self)
        changed.settings = replace(self.settings, **changes)
        changed.threshold = changes.get("threshold", self.threshold)
        return changed

    def annotate(self, layout: Layout, features: Features) -> Annotation:
        return (
            self.annotation(layout.text, layout.sentences, self.score(features))
            if layout.sentences
            else Annotation()
        )

    def annotation(self, text: str, sentences: Sequence[Range], scored: Scored) -> Annotation:
        return annotation_from(text, sentences, self.own_cuts(scored), scored)

    def own_cuts(self, scored: Scored) -> list[int]:
        """Of every grade. The other decoders know only the scores."""
        cuts = self.cuts(scored.scores)
        if scored.grades is None or self.settings.decoder != "threshold":
            return cuts
        return sorted({*cuts, *(np.flatnonzero(scored.grades[1:] > 1) + 1).tolist()})

    def cuts(self, scores: Doubles) -> list[int]:
        """The sentences, after the first, that the decoder makes open a segment."""
        how = replace(self.settings, threshold=self.threshold)
        if self.label == "opens":
            return decode(scores, how)
        local = sorted(set(_cuts_at_boundaries(scores, self.threshold)))
        if how.decoder == "threshold":
            return local
        # At a cut, the sentences on both sides are boundaries.
        return decode((scores + np.roll(scores, 1)) / 2, how, len(local))

    def boundaries(self, text: str, sentences: Sequence[Range], scored: Scored) -> list[int]:
        """The `boundary` sentences: the model's own decisions if that is its label, else its annotation's."""
        if self.label == "boundary":
            return [int(number) for number in np.flatnonzero(scored.scores >= self.threshold)]
        return project(self.annotation(text, sentences, scored), text, sentences).boundaries()

    @property
    def numbers(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.saved_numbers}

    def save_weights(self, folder: Path) -> None:
        write_new(folder, NUMBERS_FILE, f"{json.dumps(self.numbers)}\n".encode())
        self.save_scorer(folder)

    def load_weights(self, folder: Path) -> None:
        numbers = read_json(folder / NUMBERS_FILE, dict)
        for name, kind in self.saved_numbers.items():
            try:
                setattr(self, name, msgspec.convert(numbers[name], kind))
            except msgspec.ValidationError:
                raise ValueError(f"its {name} is {numbers[name]!r}") from None
        self.load_scorer(folder)


def annotation_from(text: str, sentences: Sequence[Range], cuts: Sequence[int], scored: Scored) -> Annotation:
    """A scene for each stretch between cuts, unless it has no word or its mean `in_scene` is below 0.5."""
    spans: list[Span] = []
    arcs: list[Relation] = []
    follows_scene = False
    for first, after in pairwise(sorted({0, *cuts, len(sentences)})):
        kept = np.arange(first, after)
        kept = kept if scored.notes is None else kept[scored.notes[first:after] == 0]
        is_scene = len(kept) and (scored.in_scene is None or scored.in_scene[kept].mean() >= 0.5)
        opening = None
        for run in runs(kept.tolist()) if is_scene else ():
            extent = trim(text, sentences[run[0]][0], sentences[run[-1]][1])
            if has_word(text, *extent):
                grade = {} if scored.grades is None else {GRADE: int(scored.grades[first])}
                stated = Attributes({CONFIDENCE: round(float(scored.scores[run[0]]), 2), **grade})
                spans.append(Span(f"T{len(spans) + 1}", SDS, (extent,), NO_ATTRIBUTES if opening else stated))
                if opening:
                    arcs.append(Relation(f"R{len(arcs) + 1}", SAME_SCENE, opening.id, spans[-1].id))
                opening = opening or spans[-1]
        if follows_scene and not opening and scored.grades is not None:
            spans[-1] = spans[-1].with_attributes(**{END_GRADE: int(scored.grades[first])})
        follows_scene = opening is not None
    return Annotation.of(spans, arcs)


def runs(numbers: Sequence[int]) -> Iterator[range]:
    """The stretches of consecutive numbers in a rising sequence."""
    for _, members in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in members]
        yield range(run[0], run[-1] + 1)


def _cuts_at_boundaries(scores: Doubles, threshold: float) -> Iterator[int]:
    """The `boundary` label does not say whether a sentence is first or last in its SDS.

    Neighbouring boundaries are paired as a last and a first, the most probable pair first. A single one is
    paired with its more probable neighbour. The text's own first and last sentences need no cut.
    """
    for run in runs((np.flatnonzero(scores[1:-1] >= threshold) + 1).tolist()):
        if len(run) == 1:
            yield run[0] + int(scores[run[0] + 1] > scores[run[0] - 1])
        paired: set[int] = set()
        for cut in sorted(run[1:], key=lambda cut: -scores[cut - 1] - scores[cut]):
            if paired.isdisjoint((cut - 1, cut)):
                paired.update((cut - 1, cut))
                yield cut
