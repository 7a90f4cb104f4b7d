"""The segmenter that scant uses by default. Training needs torch; segmenting needs only ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from scant.errors import UsageError
from scant.models.base import Example
from scant.models.prose import Gap, Prose
from scant.models.registry import load_model
from scant.models.resources import require_bert
from scant.models.segmenter.accurate import AccurateSegmenter
from scant.models.segmenter.graded import GradedModel
from scant.models.segmenter.settings import AccurateSettings, SegmenterSettings
from scant.models.stream import sentence_edges, stream_of
from scant.models.unlabelled import fingerprints, read_unlabelled
from scant.models.wordpieces import TEST_SENTENCE, Floats, OnnxNetwork
from scant.text.layout import Layout

Wanted = TypeVar("Wanted")

_DETAILS = "segmenter.json"
_STRIDE, _MARGIN = 224, 16  # sentences that one run of the network decides, and those it sees on each side


class _LoadedNetwork(OnnxNetwork):
    keeps_buffers = True


class Segmenter(GradedModel[SegmenterSettings]):
    settings_type = SegmenterSettings
    retired_settings = ("teachers", "teacher_epochs", "teacher_rate")

    network: OnnxNetwork

    @property
    def builds_on(self) -> list[str]:
        return [name for name in (self.settings.start, self.settings.teacher) if name]

    def fit_network(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]]) -> None:
        require_bert(f"training {self.name}", "onnx")
        from scant.models.segmenter.student import SceneStudent

        settings, self.unlabelled_checksums = self.settings, []
        start = self._earlier("start", settings.start, Segmenter)
        teacher = self._earlier("teacher", settings.teacher, AccurateSegmenter)
        student = SceneStudent(settings, self.seed, start.network if start else None)
        books = []
        for layout in read_unlabelled(settings.unlabelled, (example.document for example in dev)):
            books += [prose] if len((prose := Prose.of(layout)).numbers) else []
            self.unlabelled_checksums += fingerprints(layout)
        if books and not teacher:
            chosen = AccurateSettings(encoder=settings.encoder, checkpoints=settings.checkpoints)
            teacher = AccurateSegmenter("teacher", chosen, self.seed)
            teacher.fit(examples)
        self.network = student.trained(examples, books, teacher)

    def _earlier(self, setting: str, name: str, kind: type[Wanted]) -> Wanted | None:
        """A trained model to build on. What it has seen, this one has seen."""
        if not name:
            return None
        model = load_model(name)
        self.unlabelled_checksums += model.provenance.texts if model.provenance else []
        if not isinstance(model, kind):
            raise UsageError(f"{name} is a model of the kind {model.name}, and cannot be the {setting}")
        return model

    def probabilities(self, prose: Prose) -> Floats:
        stream = stream_of(prose, self.network.vocabulary)
        edges, count, parts = sentence_edges(stream), len(prose.numbers), []
        for first in range(0, count, _STRIDE):
            start, end = max(0, first - _MARGIN), min(count, first + _STRIDE + _MARGIN)
            parts.append(
                self.network.run(stream=stream[edges[start] : edges[end]])[first - start :][:_STRIDE]
            )
        return np.concatenate(parts)

    def save_network(self, folder: Path) -> None:
        self.network.save(folder, _DETAILS)

    def load_network(self, folder: Path) -> None:
        self.network = _LoadedNetwork.load(folder, _DETAILS)
        self.score(Prose.of(Layout(TEST_SENTENCE)))
        self.network.run(stream=np.array([[self.network.vocabulary.last_piece(), 0, Gap.START]], np.int64))
