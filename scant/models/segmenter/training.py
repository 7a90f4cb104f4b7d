"""One training loop for the teacher and the student. It needs torch."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scant.models.optimiser import DEVICE, epochs_left, linear_schedule, optimizers_of, take_step
from scant.models.prose import Gap
from scant.models.segmenter.dataset import PASSAGE, Excerpt, SentenceDataset
from scant.models.segmenter.networks import SceneNetwork
from scant.models.segmenter.targets import OUTPUTS
from scant.models.stream import PIECE
from scant.util.checksums import sha256

_WEIGHTS = (2.0, 0.7, 0.3, 0.5, 0.5, 0.3, 1.5, 1.0, 0.5)  # of each output in the loss
_NO_PARAGRAPHS, _NO_HEADINGS = 0.35, 0.5  # the shares of training passages in which these are hidden
_BATCH, _FEWEST_STEPS = 8, 50  # passages; a small corpus has smaller batches, for so many steps an epoch
_DECAY = 0.05


class TrainingPlan(NamedTuple):
    name: str
    epochs: int
    rate: float
    seed: int
    checkpoints: str = ""
    """A folder that keeps the state after each epoch, and from which a stopped training goes on."""
    masked: float = 0
    """The share of pieces that are replaced by `mask`."""
    mask: int = 0


def fit(network: SceneNetwork, dataset: SentenceDataset, targets: Tensor, plan: TrainingPlan) -> None:
    """`targets` has each sentence's `OUTPUTS`, NaN where unknown, and then any hints from a teacher."""
    batch = min(_BATCH, math.ceil(len(dataset) / PASSAGE / _FEWEST_STEPS))
    steps = math.ceil(len(dataset) / PASSAGE / batch)
    hint_head = nn.Linear(network.width, max(1, targets.shape[1] - len(OUTPUTS)))
    modules = nn.ModuleDict({"network": network, "hint_head": hint_head})
    checkpoint = _checkpoint_file(modules, dataset, targets, plan)
    optimizers = optimizers_of(modules.to(DEVICE), plan.rate, _DECAY, batch == _BATCH)
    schedules = [linear_schedule(one, plan.epochs * steps, warm_up=0.04) for one in optimizers]
    for epoch in epochs_left(plan.name, plan.epochs, steps, modules, schedules, checkpoint):
        modules.train()
        for numbers, excerpt in _excerpts(dataset, batch, steps, plan, epoch):
            states, wanted = excerpt.states(network), targets[numbers].to(DEVICE)
            take_step(_loss(network.head(states), hint_head(states), wanted), *schedules)


def _checkpoint_file(
    modules: nn.Module, dataset: SentenceDataset, targets: Tensor, plan: TrainingPlan
) -> Path | None:
    """Its name stands for all that the training starts from, so another training never finds it."""
    if not plan.checkpoints:
        return None
    arrays = [dataset.stream, targets.numpy(), *(one.numpy() for one in modules.state_dict().values())]
    digest = sha256(repr([plan, *(sha256(one.tobytes()) for one in arrays)]).encode())
    return Path(plan.checkpoints, f"{plan.name}-{digest[:16]}.pt")


def _excerpts(
    dataset: SentenceDataset, batch: int, steps: int, plan: TrainingPlan, epoch: int
) -> Iterator[tuple[Tensor, Excerpt]]:
    """An epoch: the sentences in passages, cut at other places each time, and with some layout hidden."""
    random = np.random.default_rng([plan.seed, epoch])
    torch.manual_seed(random.integers(2**32))
    firsts = random.permutation(steps * batch) * PASSAGE + random.integers(PASSAGE)
    for group in (firsts % len(dataset)).clip(max=dataset.last_start).reshape(steps, batch):
        passages = dataset.passages(group)
        gaps, draws = dataset.gaps[passages], random.random((2, batch, 1))
        gaps[(gaps >= Gap.BREAK) & (draws[0] < _NO_HEADINGS)] = Gap.PARAGRAPH
        gaps[(gaps < Gap.UNKNOWN) & (draws[1] < _NO_PARAGRAPHS)] = Gap.UNKNOWN
        excerpt = dataset.excerpt(passages, gaps)
        excerpt.stream[torch.rand(len(excerpt.stream)) < plan.masked, PIECE] = plan.mask
        yield torch.from_numpy(passages.flatten()), excerpt


def _loss(logits: Tensor, hints: Tensor, targets: Tensor) -> Any:
    outputs, wanted = targets[:, : len(OUTPUTS)], targets[:, len(OUTPUTS) :]
    entropies = functional.binary_cross_entropy_with_logits(logits, outputs.nan_to_num(), reduction="none")
    loss = ((entropies * ~outputs.isnan()).mean(0) * logits.new_tensor(_WEIGHTS)).sum()
    return loss + (hints - wanted).square().mean() if wanted.numel() else loss
