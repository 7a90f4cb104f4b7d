"""Hatzel and Biemann (2021): BERT reads both sides of a gap, with counts of characters and more."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scant.models.base import Example
from scant.models.baselines.features.characters import ChainFile, Linker
from scant.models.baselines.features.gaps import Gaps, sentence_counts
from scant.models.baselines.scenes.neural import (
    EncoderInput,
    LabelledInput,
    NeuralModel,
    NeuralSettings,
    on_one_line,
)
from scant.models.decoding import Doubles
from scant.models.resources import ENGLISH, require_bert, spacy_pipeline
from scant.models.scene_model import Scored
from scant.models.settings import require_at_least
from scant.schema import SDS
from scant.text.layout import Layout
from scant.util.checks import require_choice

if TYPE_CHECKING:
    from scant.models.baselines.scenes.network import EncoderClassifier

PIPELINES = {"en": ENGLISH, "de": "de_core_news_lg"}
ENCODERS = {"en": "google-bert/bert-base-cased", "de": "google-bert/bert-base-multilingual-cased"}
OUTPUTS = {"boundary": slice(0, 1), "types": slice(1, 3), "joint": slice(0, 3)}
"""Which of a gap's labels each network learns: a segment opens; non-scene before it; non-scene after it."""


@dataclass(frozen=True)
class LtuhhSettings(NeuralSettings):
    language: str = "en"
    encoder: str = ""
    """Empty: the language's entry in `ENCODERS`."""
    decoder: str = "asymmetric"
    max_length: int = 512
    side_tokens: int = 200
    """The most tokens that the counts cover on each side. About as many fill 512 word pieces."""
    characters: bool = True
    chains: str = ""
    """A file of coreference chains, to use in place of the simple linking."""
    joint: bool = False
    """One network for boundaries and types, where the paper's final system has two."""
    epochs: int = 10
    batch_size: int = 24
    check_every: int = 1000
    patience: int = 3
    learning_rate: float = 4.8e-5
    head_learning_rate: float = 2.84e-5
    type_learning_rate: float = 9.9e-5
    type_head_learning_rate: float = 6.4e-4
    trials: int = 0
    """Search for each network's two learning rates, in this many trainings."""

    # More ways to be faster.
    type_examples: int = 0
    """`max_examples` for the type network alone."""
    type_stride: int = 1
    """The type network reads one gap in this many, and the scores between are interpolated."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("language", self.language, PIPELINES)
        require_at_least(1, self, "side_tokens", "check_every", "patience", "type_stride")
        require_at_least(0, self, "head_learning_rate", "type_learning_rate", "type_head_learning_rate")
        require_at_least(0, self, "trials", "type_examples")

    def for_network(self, name: str) -> "LtuhhSettings":
        settings = replace(self, encoder=self.encoder or ENCODERS[self.language])
        if name != "types":
            return settings
        return replace(
            settings,
            learning_rate=self.type_learning_rate,
            head_learning_rate=self.type_head_learning_rate,
            max_examples=self.type_examples or self.max_examples,
        )


class Ltuhh(NeuralModel[LtuhhSettings, Gaps]):
    settings_type = LtuhhSettings

    @property
    def feature_kind(self) -> Hashable:
        return Ltuhh, self.settings.language, self.settings.chains

    @property
    def network_names(self) -> tuple[str, ...]:
        return ("joint",) if self.settings.joint else ("boundary", "types")

    @cached_property
    def chain_file(self) -> ChainFile:
        return ChainFile(self.settings.chains)

    def require_resources(self) -> None:
        super().require_resources()
        spacy_pipeline(PIPELINES[self.settings.language])
        if self.settings.trials:
            require_bert("a search for learning rates", "optuna")

    def featurize(self, layout: Layout) -> Gaps:
        pipeline = spacy_pipeline(PIPELINES[self.settings.language])
        texts = [on_one_line(layout.text[start:end]) for start, end in layout.sentences]
        linker = Linker(self.settings.language)
        counts, characters = [], []
        for sentence in pipeline.pipe(texts, disable=[name for name in pipeline.pipe_names if name != "ner"]):
            counts.append(sentence_counts(sentence))
            characters.append(linker.characters(sentence))
        return Gaps(
            texts,
            counts,
            self.chain_file.characters(layout.text, layout.sentences) if self.settings.chains else characters,
        )

    def fit_scorer(self, examples: Sequence[Example[Gaps]], dev: Sequence[Example[Gaps]]) -> None:
        train, held_out = self._labelled(examples), self._labelled(dev)
        self.networks = {name: self._trained(name, train, held_out) for name in self.network_names}

    def _labelled(self, examples: Sequence[Example[Gaps]]) -> list[LabelledInput]:
        labelled = []
        for example in examples:
            opens = self.targets(example.labels).tolist()
            outside = [example.labels.segments[owner].type != SDS for owner in example.labels.owners]
            chosen = set(example.chosen)
            labelled += [
                # The label before the gap is another sentence's, which may belong to another fold.
                LabelledInput(self._item(example.features, gap), [opens[gap], outside[gap - 1], outside[gap]])
                for gap in example.chosen
                if gap - 1 in chosen
            ]
        return labelled

    def _item(self, gaps: Gaps, gap: int) -> EncoderInput:
        before, after = sides = gaps.sides(gap, self.settings.side_tokens)
        characters = gaps.character_counts(sides) if self.settings.characters else []
        counts = [*characters, *gaps.counts(before), *gaps.counts(after)]
        return EncoderInput(before=gaps.text(before), after=gaps.text(after), counts=counts)

    def _trained(
        self, name: str, train: list[LabelledInput], dev: list[LabelledInput]
    ) -> "EncoderClassifier":
        from scant.models.baselines.scenes.training import FineTuningConfig, fine_tune, search_rates

        train, dev = (
            [LabelledInput(item, labels[OUTPUTS[name]]) for item, labels in part] for part in (train, dev)
        )
        settings = self.settings.for_network(name)
        config = FineTuningConfig(settings.head_learning_rate, True, settings.check_every, settings.patience)
        if settings.trials:
            network, chosen = search_rates(train, dev, settings, config, self.seed, settings.trials)
        else:
            network, chosen = fine_tune(train, dev, settings, config, self.seed)
        self.tuned |= {f"{name}_{key}": value for key, value in chosen.items()}
        return network

    def score(self, features: Gaps) -> Scored:
        size = len(features.sentences)
        if size < 2:
            return Scored(np.zeros(size))
        gaps = np.arange(1, size)
        items = [self._item(features, gap) for gap in range(1, size)]
        if self.settings.joint:
            outputs = self.networks["joint"].probabilities(items)
            opens, outside = outputs[:, 0], outputs[:, 1:]
        else:
            stride = self.settings.type_stride
            opens = self.networks["boundary"].probabilities(items)[:, 0]
            gaps, outside = gaps[::stride], self.networks["types"].probabilities(items[::stride])
        return Scored(np.concatenate([[0.0], opens]), _in_scene(gaps, outside, size))

    def save_scorer(self, folder: Path) -> None:
        for name, network in self.networks.items():
            network.save(folder / name)

    def load_scorer(self, folder: Path) -> None:
        from scant.models.baselines.scenes.network import EncoderClassifier

        self.networks = {
            name: EncoderClassifier.load(
                folder / name, self.settings, OUTPUTS[name].stop - OUTPUTS[name].start
            )
            for name in self.network_names
        }


def _in_scene(gaps: NDArray[np.intp], outside: Doubles, size: int) -> Doubles:
    """Each sentence is scored twice: from the gap after it, and from the gap before it."""
    sentences = np.arange(size)
    return 1 - (np.interp(sentences, gaps - 1, outside[:, 0]) + np.interp(sentences, gaps, outside[:, 1])) / 2
