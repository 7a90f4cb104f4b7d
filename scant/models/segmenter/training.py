"""Fine-tune pretrained encoders on the labels, and distil them into the small network."""

import math
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from scant.models.distillation import TrainingConfig
from scant.models.optimiser import DEVICE, linear_schedule, take_step
from scant.models.prose import Gap
from scant.models.segmenter.networks import ConvolutionalEncoder, SceneNetwork, TransformerEncoder, as_onnx
from scant.models.segmenter.settings import SegmenterSettings
from scant.models.stream import GAP, OPENS, OUTPUTS, PARAGRAPH, PIECE, sentence_edges
from scant.models.wordpieces import Floats, Integers

_PASSAGE = 64  # sentences
_WEIGHTS = (2.0, 0.5, 0.3, 0.5, 0.5, 0.3)  # of each output in the loss
_HINTS = 32  # the size of a hint: the teachers' hidden state at a sentence, which the student predicts
_NO_PARAGRAPHS, _NO_HEADINGS = 0.25, 0.6  # the shares of training passages in which these are hidden


class SentenceDataset:
    """Texts as one stream, with each sentence's target outputs and then hints. Unknown ones are NaN."""

    def __init__(self, streams: Sequence[Integers], targets: Sequence[Floats] = ()) -> None:
        stream = np.concatenate(streams)
        self.stream, self.edges = (torch.from_numpy(a).to(DEVICE) for a in (stream, sentence_edges(stream)))
        self.gaps = self.stream[self.edges[:-1], GAP]
        self.targets = torch.full((len(self), len(OUTPUTS) + _HINTS), math.nan, device=DEVICE)
        first = 0
        for known in targets:
            self.targets[first : first + len(known), : known.shape[1]] = torch.from_numpy(known)
            first += len(known)
        self.targets[:, PARAGRAPH] = torch.where(self.gaps == Gap.UNKNOWN, math.nan, self.gaps > Gap.SENTENCE)
        self.last_start = max(0, len(self) - _PASSAGE)

    def __len__(self) -> int:
        return len(self.gaps)

    def passages(self, firsts: Tensor) -> Tensor:
        """The numbers of their sentences, a row for each."""
        return firsts.to(DEVICE)[:, None] + torch.arange(min(_PASSAGE, len(self)), device=DEVICE)

    def excerpt(self, passages: Tensor, gaps: Tensor) -> Tensor:
        """The passages' stream, with these gaps in place of their own."""
        starts = self.edges[passages.flatten()]
        lengths = self.edges[passages.flatten() + 1] - starts
        firsts = lengths.cumsum(0) - lengths
        shifts = (starts - firsts).repeat_interleave(lengths)
        stream = self.stream[shifts + torch.arange(len(shifts), device=DEVICE)]
        stream[firsts, GAP] = gaps.flatten()
        return stream


def distil(
    labelled: Sequence[Integers],
    targets: Sequence[Floats],
    unlabelled: Sequence[Integers],
    encoder: Any,
    mask: int,
    settings: SegmenterSettings,
    seed: int,
) -> bytes:
    """The student's graph. It learns the labels where they exist, and the teachers' predictions elsewhere."""
    torch.manual_seed(seed)
    if unlabelled:
        dataset, books = SentenceDataset(labelled, targets), SentenceDataset(unlabelled)
        probabilities, states = [], []
        for config in settings.teacher_configs():
            teacher = SceneNetwork(TransformerEncoder(deepcopy(encoder)), settings.hidden)
            _train(teacher, dataset, config, mask, batch=8, masked=0)
            predictions = _predict(teacher, books)
            probabilities.append(predictions[:, : len(OUTPUTS)].clone())
            states.append(_pca(predictions[:, len(OUTPUTS) :], 3 * _HINTS))
        ensemble = torch.stack(probabilities).mean(0)
        ensemble[books.gaps >= Gap.BREAK, OPENS] = 1  # it stays a target when the heading is hidden
        hints = _pca(torch.cat(states, 1), _HINTS)
        hints /= hints.std(0, correction=0).sqrt() + 1e-6  # halfway to equal weights
        targets = [*targets, torch.cat([ensemble, hints / hints.std()], 1).cpu().numpy()]
    vectors = encoder.get_input_embeddings().weight.detach()
    student = SceneNetwork(ConvolutionalEncoder(vectors, settings.size, settings.layers), settings.hidden)
    dataset = SentenceDataset([*labelled, *unlabelled], targets)
    _train(student, dataset, settings.student_config(), mask, batch=64, masked=settings.masked)
    return as_onnx(student, torch.from_numpy(max(labelled, key=len)))


def _train(
    network: SceneNetwork,
    dataset: SentenceDataset,
    config: TrainingConfig,
    mask: int,
    batch: int,
    masked: float,
) -> None:
    """Train on passages cut at random places, with some layout hidden and a share of pieces `masked`."""
    batch = min(batch, math.ceil(len(dataset) / _PASSAGE / 50))
    steps = config.epochs * math.ceil(len(dataset) / _PASSAGE / batch)
    hint_head = nn.Linear(network.width, _HINTS)
    modules = nn.ModuleList([network, hint_head]).to(DEVICE).train()
    named = list(modules.named_parameters())
    groups: list[dict[str, Any]] = [
        {"params": [weights for name, weights in named if ".pretrained." in name], "lr": config.rate},
        {"params": [weights for name, weights in named if ".pretrained." not in name]},
    ]
    is_teacher = isinstance(network.encoder, TransformerEncoder)
    optimizer = torch.optim.AdamW(groups, 1e-3 if is_teacher else config.rate, weight_decay=0.05, fused=True)
    schedule = linear_schedule(optimizer, steps, warm_up=0.06)
    for _ in trange(steps, desc=config.name, disable=None):
        passages = dataset.passages(torch.randint(dataset.last_start + 1, (batch,)))
        gaps, draws = dataset.gaps[passages], torch.rand(2, batch, 1, device=DEVICE)
        gaps.masked_fill_((gaps == Gap.BREAK) & (draws[0] < _NO_HEADINGS), Gap.PARAGRAPH)
        gaps.masked_fill_((gaps < Gap.UNKNOWN) & (draws[1] < _NO_PARAGRAPHS), Gap.UNKNOWN)
        stream = dataset.excerpt(passages, gaps)
        stream[:, PIECE].masked_fill_(torch.rand(len(stream), device=DEVICE) < masked, mask)
        states = network.states(stream, batch)
        targets = dataset.targets[passages.flatten()]
        take_step(_loss(network.head(states), hint_head(network.dropout(states)), targets), schedule)


def _loss(logits: Tensor, predicted_hints: Tensor, targets: Tensor) -> Any:
    outputs, hints = torch.split(targets.nan_to_num(), [len(OUTPUTS), _HINTS], 1)
    entropies = functional.binary_cross_entropy_with_logits(logits, outputs, reduction="none")
    losses = torch.cat(
        [entropies * logits.new_tensor(_WEIGHTS), (predicted_hints - hints).square() / _HINTS], 1
    )
    return (losses * ~targets.isnan()).mean(0).sum()


@torch.no_grad()
def _predict(network: SceneNetwork, dataset: SentenceDataset) -> Tensor:
    """Each sentence's probabilities and hidden state. Of its passages, those centred on it weigh most."""
    network.eval()
    passages = dataset.passages(
        torch.tensor([*range(0, dataset.last_start, _PASSAGE // 2), dataset.last_start])
    )
    weights = torch.hann_window(passages.shape[1] + 2, periodic=False, device=DEVICE)[1:-1, None]
    totals = torch.zeros(len(dataset), len(OUTPUTS) + network.width + 1, device=DEVICE)
    for group in torch.split(passages, 32 if DEVICE.type == "cuda" else 2):
        states = network.states(dataset.excerpt(group, dataset.gaps[group]), len(group))
        counted = functional.pad(torch.cat([network.head(states).sigmoid(), states], 1), (0, 1), value=1)
        totals.index_add_(0, group.flatten(), counted * weights.repeat(len(group), 1))
    return totals[:, :-1] / totals[:, -1:]


def _pca(rows: Tensor, count: int) -> Any:
    """The rows along their `count` principal axes."""
    centred = rows - rows.mean(0)
    return centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -count:]
