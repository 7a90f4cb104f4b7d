"""The segmenter that scant ships. Training needs torch; segmenting needs only ONNX Runtime."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from scant import schema
from scant.errors import ScantError, UsageError
from scant.labels.sentences import project
from scant.metrics.averages import mean
from scant.metrics.segmentation import segmentation_scores
from scant.models.base import Example
from scant.models.decoding import Doubles
from scant.models.resources import require_bert
from scant.models.scene_model import SceneModel, SceneSettings, Scored
from scant.models.segmenter.prose import Gap, Prose
from scant.models.segmenter.stream import (
    CHARACTER,
    IN_SCENE,
    LOCATION,
    OPENS,
    OUTPUTS,
    TIME,
    sentence_edges,
    stream_of,
)
from scant.models.settings import require_positive
from scant.models.unlabelled import fingerprints, read_unlabelled
from scant.models.weights import read_json
from scant.models.wordpieces import TRIAL, Floats, Graph, Integers, read_graph
from scant.text.layout import Layout
from scant.util.output import write_new

_DETAILS = "segmenter.json"
_STRIDE, _MARGIN = 224, 16  # sentences that one run of the network decides, and those it sees on each side
_ENTITIES = {CHARACTER: schema.CHARACTER, TIME: schema.TIME, LOCATION: schema.LOCATION}
_THRESHOLDS = [percent / 100 for percent in range(10, 91, 2)]
_RIVALS = 2  # sentences on each side


@dataclass(frozen=True)
class SegmenterSettings(SceneSettings):
    threshold: float = 0.2
    encoder: str = "sentence-transformers/all-MiniLM-L12-v2"
    """A BERT-like model on Hugging Face, or its folder. It gives the teachers, and the student's vectors."""
    unlabelled: str = ""
    """A folder of plain texts for the teachers to label. Without one, the student learns alone."""
    teachers: int = 1
    teacher_epochs: int = 6
    teacher_rate: float = 1e-4
    size: int = 128
    layers: int = 3
    hidden: int = 128
    epochs: int = 14
    rate: float = 3e-3
    masked: float = 0.05
    """The share of word pieces that are hidden in training."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "teachers", "teacher_epochs", "teacher_rate")
        require_positive(self, "size", "layers", "hidden", "epochs", "rate")
        if not (0 <= self.masked < 1 and self.layers <= 8):
            raise UsageError("masked must be from 0 to under 1, and layers at most 8")


class _Details(TypedDict):
    separator: int


class Segmenter(SceneModel[SegmenterSettings, Prose]):
    settings_type = SegmenterSettings

    network: Graph

    def featurize(self, layout: Layout) -> Prose:
        return Prose.of(layout)

    def learn(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]]) -> None:
        require_bert(f"training {self.name}", "onnx")
        from scant.models.encoders import load_encoder, vocabulary_of
        from scant.models.segmenter.training import distil

        examples = [example for example in examples if len(example.features.numbers)]
        if not examples:
            raise ScantError("the training texts hold only headings and front matter; give texts with prose")
        tokenizer, encoder = load_encoder(self.settings.encoder)
        vocabulary = vocabulary_of(tokenizer)
        books, self.unlabelled_checksums = [], []
        for layout in read_unlabelled(self.settings.unlabelled, (example.document for example in dev)):
            prose = Prose.of(layout)
            books += [stream_of(prose, vocabulary)] if len(prose.numbers) else []
            self.unlabelled_checksums += fingerprints(layout)
        streams = [stream_of(example.features, vocabulary) for example in examples]
        targets = list(map(_targets, examples))
        graph = distil(streams, targets, books, encoder, tokenizer.mask_token_id, self.settings, self.seed)
        self.network = Graph(graph, vocabulary)

    def choose_threshold(self, examples: Sequence[Example[Prose]]) -> None:
        """Take the one whose segments are best, by mean F1 on openings: exact, and within three sentences."""
        whole = [example for example in examples if len(example.chosen) == len(example.labels.sentences)]
        opinions = [(example, self.score(example.features)) for example in whole]

        def merit(threshold: float) -> float:
            decoder, scores = self.decoding(threshold=threshold), []
            for example, scored in opinions:
                text, gold = example.document.text, example.labels
                found = project(decoder.annotation(text, gold.sentences, scored), text, gold.sentences)
                scores += [segmentation_scores(gold, found, reach)["f1"] for reach in (0, 3)]
            return mean(scores) or 0

        if whole:
            self.threshold = max(_THRESHOLDS, key=merit)
        else:  # the labels of the other sentences are not to be seen
            super().choose_threshold(examples)

    def score(self, features: Prose) -> Scored:
        chances = self._chances(features).astype(np.float64)
        return features.scored(_peaks(chances[:, OPENS], features.gaps), chances[:, IN_SCENE])

    def _chances(self, prose: Prose) -> Floats:
        chances = np.empty((len(prose.numbers), len(OUTPUTS)), np.float32)
        if len(chances):
            stream = stream_of(prose, self.network.vocabulary)
            edges = sentence_edges(stream)
            for first in range(0, len(chances), _STRIDE):
                start, end = max(0, first - _MARGIN), min(len(chances), first + _STRIDE + _MARGIN)
                seen = self.network.run(stream=stream[edges[start] : edges[end]])
                chances[first : first + _STRIDE] = seen[first - start :][:_STRIDE]
        return chances

    def save_scorer(self, folder: Path) -> None:
        self.network.save(folder)
        write_new(folder, _DETAILS, json.dumps({"separator": self.network.vocabulary.separator}).encode())

    def load_scorer(self, folder: Path) -> None:
        details = read_json(folder / _DETAILS, _Details)
        self.network = Graph(*read_graph(folder, details["separator"]))
        self._chances(Prose.of(Layout(TRIAL)))
        self.network.run(stream=np.array([[self.network.vocabulary.last_piece(), 0, Gap.START]], np.int64))


def _peaks(chances: Doubles, gaps: Integers) -> Doubles:
    """Neighbours are often rival places for one cut, so a chance is halved beside a higher one."""
    rivals = np.pad(np.where(gaps < Gap.BREAK, chances, 0), _RIVALS)
    highest = np.max([rivals[shift:][: len(chances)] for shift in range(2 * _RIVALS + 1)], axis=0)
    return np.where(chances < highest, chances / 2, chances)


def _targets(example: Example[Prose]) -> Floats:
    """The `OUTPUTS` wanted for each sentence of prose. They are NaN where it may not be learnt from."""
    labels, document = example.labels, example.document
    targets = np.zeros((len(labels.sentences), len(OUTPUTS)), np.float32)
    targets[labels.openings(), OPENS] = 1
    targets[:, IN_SCENE] = [labels.segments[owner].type == schema.SDS for owner in labels.owners]
    ends = [end for _, end in labels.sentences[:-1]]
    for output, kind in _ENTITIES.items():
        targets[[bisect_right(ends, span.start) for span in document.annotation.select(kind)], output] = 1
    targets[np.setdiff1d(np.arange(len(targets)), example.chosen)] = np.nan
    return targets[example.features.numbers]
