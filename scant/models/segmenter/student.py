"""Train the small network: on labels, on a teacher's predictions, or onwards from a trained one."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from scant.errors import ScantError
from scant.models.base import Example
from scant.models.convolutions import (
    ConvolutionalEncoder,
    PieceEmbeddings,
    QuantisedEmbeddings,
    as_onnx,
    weights_in,
)
from scant.models.encoders import load_encoder, vocabulary_of
from scant.models.prose import Gap, Prose
from scant.models.segmenter.accurate import AccurateSegmenter
from scant.models.segmenter.dataset import PASSAGE, SentenceDataset
from scant.models.segmenter.networks import SceneNetwork
from scant.models.segmenter.settings import SegmenterSettings
from scant.models.segmenter.targets import OPENS, targets_of
from scant.models.segmenter.training import TrainingPlan, fit
from scant.models.stream import stream_of
from scant.models.wordpieces import OnnxNetwork

_DROPOUT = 0.1
_HINTS = 128  # the size of a hint: the teacher's state at a sentence, which the student predicts too
_TRUST = 0.5  # the teacher's share of a target that also has a label
_GENTLER = 10  # a trained network would forget too much at the full rate


class SceneStudent:
    def __init__(self, settings: SegmenterSettings, seed: int, start: OnnxNetwork | None) -> None:
        torch.manual_seed(seed)
        self.plan = TrainingPlan("segmenter", settings.epochs, settings.rate, seed, settings.checkpoints)
        if start:
            self.vocabulary, self.network = start.vocabulary, _network_in(start.graph, settings.start)
            self.plan = self.plan._replace(rate=settings.rate / _GENTLER)
        else:
            tokenizer, encoder = load_encoder(settings.encoder)
            vectors = PieceEmbeddings(encoder.get_input_embeddings().weight.detach(), settings.size)
            pieces = ConvolutionalEncoder(vectors, settings.size, settings.layers)
            self.vocabulary = vocabulary_of(tokenizer)
            self.network = SceneNetwork(pieces, settings.hidden, _DROPOUT)
            self.plan = self.plan._replace(masked=settings.masked, mask=tokenizer.mask_token_id)

    def trained(
        self, examples: Sequence[Example[Prose]], books: Sequence[Prose], teacher: AccurateSegmenter | None
    ) -> OnnxNetwork:
        """The `books` have no labels, and so need the teacher."""
        texts = [*(example.features for example in examples), *books]
        dataset = SentenceDataset([stream_of(prose, self.vocabulary) for prose in texts])
        targets = torch.from_numpy(np.concatenate(list(map(targets_of, examples))))
        if teacher:
            targets = _taught(targets, *teacher.teach(texts, self.plan.checkpoints))
            unlabelled = np.arange(len(dataset)) >= len(dataset) - sum(len(one.numbers) for one in books)
            targets[unlabelled & (dataset.gaps >= Gap.BREAK), OPENS] = 1
        fit(self.network, dataset, targets, self.plan)
        sample = dataset.stream[: dataset.edges[min(PASSAGE, len(dataset))]]
        return OnnxNetwork(as_onnx(self.network, stream=torch.from_numpy(sample)), self.vocabulary)


def _taught(labels: Tensor, probabilities: Tensor, states: Tensor) -> Tensor:
    """The teacher's probabilities, mixed with the labels that the first sentences have, and then hints."""
    labelled = probabilities[: len(labels)]
    labelled += ((1 - _TRUST) * (labels - labelled)).nan_to_num()
    states -= states.mean(0)
    hints = states @ torch.linalg.eigh(states.T @ states).eigenvectors[:, -_HINTS:]
    hints /= hints.std(0, correction=0).sqrt() + 1e-6  # halfway to equal weights
    return torch.cat([probabilities, hints / (hints.std() + 1e-6)], 1)


def _network_in(graph: bytes, name: str) -> SceneNetwork:
    """Its table of vectors is fixed, which suits a small corpus."""
    weights = weights_in(graph)
    try:
        rows, hidden = weights["encoder.vectors.rows"], weights["context.weight_hh_l0"].shape[1]
        layers = sum(key.startswith("encoder.layers.") for key in weights) // 2
        pieces = ConvolutionalEncoder(QuantisedEmbeddings(rows), rows.shape[1], layers)
        (network := SceneNetwork(pieces, hidden, _DROPOUT)).load_state_dict(weights)
    except (KeyError, RuntimeError):
        raise ScantError(f"{name} was trained by an older scant; start from `segmenter` instead") from None
    return network
