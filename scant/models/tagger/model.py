"""The tagger that scant ships. Training needs torch; tagging needs only ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np

from scant.annotation import Annotation
from scant.models.base import Example, Model
from scant.models.resources import require_bert
from scant.models.tagger.distillation import DistillationSettings
from scant.models.tagger.network import OUTPUTS, TaggerNetwork
from scant.models.tagger.thresholds import Thresholds, TokenPredictions, choose_thresholds
from scant.models.unlabelled import fingerprints, read_unlabelled
from scant.models.vdl_labels import INSIDE, annotation_of, sentence_classes, token_tags
from scant.models.weights import Proportion, read_json
from scant.models.wordpieces import TEST_SENTENCE, Floats, SentenceTokens
from scant.text.layout import Layout
from scant.text.tokens import TOKENIZERS

_DETAILS = "tagger.json"


class _SavedThresholds(TypedDict):
    thresholds: dict[str, Proportion]


class VdlTagger(Model[DistillationSettings, SentenceTokens]):
    task = "vdl"
    settings_type = DistillationSettings

    network: TaggerNetwork
    thresholds: Thresholds

    def featurize(self, layout: Layout) -> SentenceTokens:
        return SentenceTokens.of(layout.text, layout.sentences)

    def fit(
        self, examples: Sequence[Example[SentenceTokens]], dev: Sequence[Example[SentenceTokens]] = ()
    ) -> None:
        require_bert(f"training {self.name}", "onnx")
        from scant.models.tagger.training import distil

        unlabelled, self.unlabelled_checksums = self._read_unlabelled(dev)
        labelled = [(example.features, _targets(example)) for example in examples]
        self.network = distil(labelled, unlabelled, self.settings, self.seed)
        held_out = [(self._predict(example.features), _targets(example)) for example in dev]
        self.thresholds = choose_thresholds(held_out) if held_out else Thresholds()
        self.tuned = self.thresholds._asdict() if held_out else {}

    def _read_unlabelled(
        self, dev: Sequence[Example[SentenceTokens]]
    ) -> tuple[list[SentenceTokens], list[str]]:
        tokens, checksums = [], []
        for layout in read_unlabelled(self.settings.unlabelled, (example.document for example in dev)):
            tokens.append(self.featurize(layout.select(layout.body)))
            checksums += fingerprints(layout)
        return [row for row in tokens if row.words], checksums

    def _predict(self, tokens: SentenceTokens) -> TokenPredictions:
        return TokenPredictions(tokens, self.network(tokens))

    def annotate(self, layout: Layout, features: SentenceTokens) -> Annotation:
        return self.tag(layout, features)[0]

    def tag(self, layout: Layout, tokens: SentenceTokens) -> tuple[Annotation, list[list[float]]]:
        """The spans, each with its tokens' mean probability; and each sentence's class probabilities."""
        text, sentences = layout.text, layout.sentences
        predictions = self._predict(tokens)
        runs = predictions.runs(self.thresholds)
        places = np.fromiter(
            (token.start() for where in sentences for token in TOKENIZERS["words"].finditer(text, *where)),
            np.int64,
        )
        ranges = [
            (int(places[first]), int(places[end - 1]) + len(tokens.words[end - 1])) for first, end in runs
        ]
        probabilities = [float(predictions.token_probabilities[first:end].mean()) for first, end in runs]
        spans = zip(annotation_of(text, ranges).spans, probabilities, strict=True)
        scored = (span.with_attributes(confidence=round(probability, 2)) for span, probability in spans)
        return Annotation.of(scored), predictions.class_probabilities.tolist()

    def save_weights(self, folder: Path) -> None:
        self.network.save(folder, _DETAILS, thresholds=self.thresholds._asdict())

    def load_weights(self, folder: Path) -> None:
        self.network = TaggerNetwork.load(folder, _DETAILS)
        saved = read_json(folder / _DETAILS, _SavedThresholds)["thresholds"]
        self.thresholds = Thresholds._make(saved[name] for name in Thresholds._fields)
        self._predict(SentenceTokens.of(TEST_SENTENCE, [(0, len(TEST_SENTENCE))]))
        self.network.run(pieces=np.array([[self.network.vocabulary.last_piece()]], np.int64))


def _targets(example: Example[SentenceTokens]) -> Floats:
    """The `OUTPUTS` wanted for each token. They are NaN in a held-out sentence."""
    by_sentence = np.full((len(example.labels.sentences), OUTPUTS), np.nan, np.float32)
    for number, label in example.picked(list(enumerate(sentence_classes(example)))):
        by_sentence[number] = np.arange(OUTPUTS) == 1 + label
    targets = np.repeat(by_sentence, example.features.lengths, axis=0)
    targets[:, 0] += [tag == INSIDE for tags in token_tags(example) for tag in tags]
    return targets
