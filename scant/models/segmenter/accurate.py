"""A small network over a frozen encoder. It needs torch, and teaches the default segmenter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from scant.models.base import Example
from scant.models.prose import Prose
from scant.models.resources import require_bert
from scant.models.segmenter.graded import GradedModel
from scant.models.segmenter.settings import AccurateSettings
from scant.models.segmenter.targets import targets_of
from scant.models.stream import word_stream
from scant.models.wordpieces import Floats
from scant.util.output import write_new

if TYPE_CHECKING:
    from torch import Tensor

    from scant.models.convolutions import WordProjection
    from scant.models.frozen import FrozenEncoder
    from scant.models.segmenter.dataset import SentenceDataset
    from scant.models.segmenter.networks import SceneNetwork

_WEIGHTS = "network.safetensors"
_DROPOUT = 0.2


class AccurateSegmenter(GradedModel[AccurateSettings]):
    settings_type = AccurateSettings

    network: "SceneNetwork"

    def require_resources(self) -> None:
        require_bert(f"the model {self.name}", "onnx")

    @cached_property
    def encoder(self) -> "FrozenEncoder":
        from scant.models.frozen import FrozenEncoder

        return FrozenEncoder(self.settings.encoder, self.settings.layers, self.settings.revision)

    def fit_network(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]]) -> None:
        import torch

        from scant.models.convolutions import WordProjection
        from scant.models.segmenter.training import TrainingPlan, fit

        settings = self.settings = replace(self.settings, revision=self.encoder.revision)
        plan = TrainingPlan(self.name, settings.epochs, settings.rate, self.seed, settings.checkpoints)
        with TemporaryDirectory() as scratch:
            dataset = self._dataset([one.features for one in examples], settings.checkpoints or scratch)
            torch.manual_seed(self.seed)
            words = WordProjection(dataset.vectors[0].shape[1], settings.size)
            words.standardise(np.concatenate([rows[::50] for rows in dataset.vectors]))
            self.network = self._new_network(words)
            targets = torch.from_numpy(np.concatenate(list(map(targets_of, examples))))
            fit(self.network, dataset, targets, plan)
            del dataset  # Windows cannot remove a file that is mapped into memory
        self.network.cpu().half().float()  # as it will be saved

    def _dataset(self, texts: Sequence[Prose], folder: str) -> "SentenceDataset":
        """The texts with their vectors, which are kept in the folder."""
        from tqdm import tqdm

        from scant.models.segmenter.dataset import SentenceDataset

        shown = tqdm(texts, self.settings.encoder, unit="text", disable=None)
        vectors = [self.encoder.stored(prose, Path(folder, "vectors")) for prose in shown]
        return SentenceDataset(list(map(word_stream, texts)), vectors)

    def teach(self, texts: Sequence[Prose], checkpoints: str) -> tuple["Tensor", "Tensor"]:
        """The probabilities and the state of each sentence in the texts."""
        with TemporaryDirectory() as scratch:
            return self._dataset(texts, checkpoints or scratch).predictions(self.network)

    def held_out_probabilities(self, texts: Sequence[Prose]) -> Floats:
        return self.teach(texts, self.settings.checkpoints)[0].numpy()

    def probabilities(self, prose: Prose) -> Floats:
        from scant.models.segmenter.dataset import SentenceDataset

        dataset = SentenceDataset([word_stream(prose)], [self.encoder.vectors(prose)])
        return dataset.predictions(self.network)[0].numpy()

    def _new_network(self, words: "WordProjection") -> "SceneNetwork":
        from scant.models.convolutions import ConvolutionalEncoder
        from scant.models.segmenter.networks import SceneNetwork

        encoder = ConvolutionalEncoder(words, self.settings.size, layers=0)
        return SceneNetwork(encoder, self.settings.hidden, _DROPOUT)

    def save_network(self, folder: Path) -> None:
        from safetensors.torch import save

        write_new(
            folder, _WEIGHTS, save({name: one.half() for name, one in self.network.state_dict().items()})
        )

    def load_network(self, folder: Path) -> None:
        from safetensors.torch import load_file

        from scant.models.convolutions import WordProjection

        weights = load_file(folder / _WEIGHTS)
        self.network = self._new_network(
            WordProjection(len(weights["encoder.vectors.mean"]), self.settings.size)
        )
        self.network.load_state_dict(weights)
