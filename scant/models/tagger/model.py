"""The tagger that scant ships. Training needs torch; tagging needs only ONNX Runtime."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from scant.annotation import Annotation
from scant.models.base import Example, Model
from scant.models.resources import require_bert
from scant.models.settings import require_positive
from scant.models.tagger.network import OUTPUTS, Network
from scant.models.tagger.thresholds import Opinion, Thresholds, choose_thresholds
from scant.models.unlabelled import fingerprints, read_unlabelled
from scant.models.vdl_labels import INSIDE, annotation_of, sentence_classes, token_tags
from scant.models.weights import Share, read_json
from scant.models.wordpieces import TRIAL, Floats, Tokens, read_graph
from scant.text.layout import Layout
from scant.text.tokens import TOKENIZERS
from scant.util.output import write_new

_DETAILS = "tagger.json"


@dataclass(frozen=True)
class TaggerSettings:
    encoder: str = "sentence-transformers/all-MiniLM-L12-v2"
    """A BERT-like model on Hugging Face, or its folder. It gives the teachers, and the student's vectors."""
    unlabelled: str = ""
    """A folder of plain texts for the teachers to label. Without one, the student learns alone."""
    teachers: int = 1
    teacher_epochs: int = 8
    teacher_rate: float = 8e-5
    hidden: int = 128
    epochs: int = 12
    rate: float = 2e-3

    def __post_init__(self) -> None:
        require_positive(self, "teachers", "teacher_epochs", "teacher_rate", "hidden", "epochs", "rate")


class _Details(TypedDict):
    separator: int
    thresholds: dict[str, Share]


class VdlTagger(Model[TaggerSettings, Tokens]):
    task = "vdl"
    settings_type = TaggerSettings

    network: Network
    thresholds: Thresholds

    def featurize(self, layout: Layout) -> Tokens:
        return Tokens.of(layout.text, layout.sentences)

    def fit(self, examples: Sequence[Example[Tokens]], dev: Sequence[Example[Tokens]] = ()) -> None:
        require_bert(f"training {self.name}", "onnx")
        from scant.models.tagger.training import distil

        unlabelled, self.unlabelled_checksums = self._read_unlabelled(dev)
        labelled = [(example.features, _targets(example)) for example in examples]
        self.network = distil(labelled, unlabelled, self.settings, self.seed)
        held_out = [(self._opinion(example.features), _targets(example)) for example in dev]
        self.thresholds = choose_thresholds(held_out) if held_out else Thresholds()
        self.tuned = self.thresholds._asdict() if held_out else {}

    def _read_unlabelled(self, dev: Sequence[Example[Tokens]]) -> tuple[list[Tokens], list[str]]:
        tokens, checksums = [], []
        for layout in read_unlabelled(self.settings.unlabelled, (example.document for example in dev)):
            tokens.append(self.featurize(layout.select(layout.body)))
            checksums += fingerprints(layout)
        return [row for row in tokens if row.words], checksums

    def _opinion(self, tokens: Tokens) -> Opinion:
        return Opinion(tokens, self.network(tokens))

    def annotate(self, layout: Layout, features: Tokens) -> Annotation:
        return self.tag(layout, features)[0]

    def tag(self, layout: Layout, tokens: Tokens) -> tuple[Annotation, list[list[float]]]:
        """The spans, each with its tokens' mean probability; and each sentence's class probabilities."""
        text, sentences = layout.text, layout.sentences
        opinion = self._opinion(tokens)
        runs = opinion.runs(self.thresholds)
        places = np.fromiter(
            (token.start() for where in sentences for token in TOKENIZERS["words"].finditer(text, *where)),
            np.int64,
        )
        ranges = [
            (int(places[first]), int(places[end - 1]) + len(tokens.words[end - 1])) for first, end in runs
        ]
        chances = [float(opinion.token_chances[first:end].mean()) for first, end in runs]
        spans = zip(annotation_of(text, ranges).spans, chances, strict=True)
        scored = (span.with_attributes(confidence=round(chance, 2)) for span, chance in spans)
        return Annotation.of(scored), opinion.class_chances.tolist()

    def save_weights(self, folder: Path) -> None:
        vocabulary = self.network.vocabulary
        details = {"separator": vocabulary.separator, "thresholds": self.thresholds._asdict()}
        self.network.save(folder)
        write_new(folder, _DETAILS, json.dumps(details).encode())

    def load_weights(self, folder: Path) -> None:
        details = read_json(folder / _DETAILS, _Details)
        self.network = Network(*read_graph(folder, details["separator"]))
        self.thresholds = Thresholds._make(details["thresholds"][name] for name in Thresholds._fields)
        self._opinion(Tokens.of(TRIAL, [(0, len(TRIAL))]))
        self.network.run(pieces=np.array([[self.network.vocabulary.last_piece()]], np.int64))


def _targets(example: Example[Tokens]) -> Floats:
    """The `OUTPUTS` wanted for each token. They are NaN in a sentence that may not be learnt from."""
    by_sentence = np.full((len(example.labels.sentences), OUTPUTS), np.nan, np.float32)
    for number, label in example.picked(list(enumerate(sentence_classes(example)))):
        by_sentence[number] = np.arange(OUTPUTS) == 1 + label
    targets = np.repeat(by_sentence, example.features.lengths, axis=0)
    targets[:, 0] += [tag == INSIDE for tags in token_tags(example) for tag in tags]
    return targets
