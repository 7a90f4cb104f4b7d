"""The segmenter that scant ships. Training needs torch; segmenting needs only ONNX Runtime."""

from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scant import schema
from scant.errors import ScantError
from scant.labels.sentences import project
from scant.metrics.averages import mean
from scant.metrics.segmentation import segmentation_scores
from scant.models.base import Example
from scant.models.decoding import Doubles
from scant.models.prose import Gap, Prose
from scant.models.resources import require_bert
from scant.models.scene_model import SceneModel, Scored
from scant.models.segmenter.settings import SegmenterSettings
from scant.models.stream import (
    CHARACTER,
    IN_SCENE,
    LOCATION,
    OPENS,
    OUTPUTS,
    TIME,
    sentence_edges,
    stream_of,
)
from scant.models.unlabelled import fingerprints, read_unlabelled
from scant.models.wordpieces import TEST_SENTENCE, Floats, Integers, OnnxNetwork
from scant.text.layout import Layout

_DETAILS = "segmenter.json"
_STRIDE, _MARGIN = 224, 16  # sentences that one run of the network decides, and those it sees on each side
_ENTITIES = {CHARACTER: schema.CHARACTER, TIME: schema.TIME, LOCATION: schema.LOCATION}
_THRESHOLDS = [percent / 100 for percent in range(10, 91, 2)]
_PEAK_RADIUS = 2  # sentences on each side


class Segmenter(SceneModel[SegmenterSettings, Prose]):
    settings_type = SegmenterSettings

    network: OnnxNetwork

    def featurize(self, layout: Layout) -> Prose:
        return Prose.of(layout)

    def fit_scorer(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]]) -> None:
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
        self.network = OnnxNetwork(graph, vocabulary)

    def choose_threshold(self, examples: Sequence[Example[Prose]]) -> None:
        """Take the threshold with the best mean F1 on openings, exact and within three sentences."""
        whole = [example for example in examples if len(example.chosen) == len(example.labels.sentences)]
        predictions = [(example, self.score(example.features)) for example in whole]

        def dev_score(threshold: float) -> float:
            decoder, scores = self.decoding(threshold=threshold), []
            for example, scored in predictions:
                text, gold = example.document.text, example.labels
                found = project(decoder.annotation(text, gold.sentences, scored), text, gold.sentences)
                scores += [segmentation_scores(gold, found, window)["f1"] for window in (0, 3)]
            return mean(scores) or 0

        if whole:
            self.threshold = max(_THRESHOLDS, key=dev_score)
        else:  # the labels of the other sentences are held out
            super().choose_threshold(examples)

    def score(self, features: Prose) -> Scored:
        probabilities = self._probabilities(features).astype(np.float64)
        return features.scored(_peaks(probabilities[:, OPENS], features.gaps), probabilities[:, IN_SCENE])

    def _probabilities(self, prose: Prose) -> Floats:
        probabilities = np.empty((len(prose.numbers), len(OUTPUTS)), np.float32)
        if len(probabilities):
            stream = stream_of(prose, self.network.vocabulary)
            edges = sentence_edges(stream)
            for first in range(0, len(probabilities), _STRIDE):
                start, end = max(0, first - _MARGIN), min(len(probabilities), first + _STRIDE + _MARGIN)
                outputs = self.network.run(stream=stream[edges[start] : edges[end]])
                probabilities[first : first + _STRIDE] = outputs[first - start :][:_STRIDE]
        return probabilities

    def save_scorer(self, folder: Path) -> None:
        self.network.save(folder, _DETAILS)

    def load_scorer(self, folder: Path) -> None:
        self.network = OnnxNetwork.load(folder, _DETAILS)
        self._probabilities(Prose.of(Layout(TEST_SENTENCE)))
        self.network.run(stream=np.array([[self.network.vocabulary.last_piece(), 0, Gap.START]], np.int64))


def _peaks(probabilities: Doubles, gaps: Integers) -> Doubles:
    """Neighbours often compete for one cut, so a probability is halved near a higher one."""
    neighbours = np.pad(np.where(gaps < Gap.BREAK, probabilities, 0), _PEAK_RADIUS)
    highest = np.max(
        [neighbours[shift:][: len(probabilities)] for shift in range(2 * _PEAK_RADIUS + 1)], axis=0
    )
    return np.where(probabilities < highest, probabilities / 2, probabilities)


def _targets(example: Example[Prose]) -> Floats:
    """The `OUTPUTS` wanted for each sentence of prose. They are NaN for a held-out sentence."""
    labels, document = example.labels, example.document
    targets = np.zeros((len(labels.sentences), len(OUTPUTS)), np.float32)
    targets[labels.openings(), OPENS] = 1
    targets[:, IN_SCENE] = [labels.segments[owner].type == schema.SDS for owner in labels.owners]
    ends = [end for _, end in labels.sentences[:-1]]
    for output, kind in _ENTITIES.items():
        targets[[bisect_right(ends, span.start) for span in document.annotation.select(kind)], output] = 1
    targets[np.setdiff1d(np.arange(len(targets)), example.chosen)] = np.nan
    return targets[example.features.numbers]
