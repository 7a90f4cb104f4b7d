"""The training loop of the papers' neural scene models."""

import logging
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm
from transformers import get_scheduler

from scant.errors import ScantError, UsageError
from scant.models.baselines.scenes.network import EncoderClassifier
from scant.models.baselines.scenes.neural import LabelledInput, NeuralSettings
from scant.models.optimiser import take_step

WARM_UP = 0.1
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FineTuningConfig:
    """How the two papers' training differs, beyond the settings that they share."""

    head_learning_rate: float
    class_weights: bool = False
    check_every: int = 1000
    patience: int = 0
    """Stop after this many checks on the dev data without a gain."""


class FineTuned(NamedTuple):
    network: EncoderClassifier
    chosen: dict[str, float]
    """What the dev data decided, with the `dev_loss` that it led to."""


def fine_tune(
    train: Sequence[LabelledInput],
    dev: Sequence[LabelledInput],
    settings: NeuralSettings,
    config: FineTuningConfig,
    seed: int,
) -> FineTuned:
    """With dev data, the network keeps the weights of its best check."""
    if not train:
        raise ScantError("there is nothing to learn from; give texts of more than one sentence")
    torch.manual_seed(seed)
    generator = random.Random(seed)
    epochs = [_draw(train, settings, generator) for _ in range(settings.epochs)]
    dev = _draw(dev, settings, generator)

    network = EncoderClassifier(settings.encoder, settings, len(train[0].item.counts), len(train[0].labels))
    network.head.standardise(network.counts([example.item for example in train]))
    loss = _Loss(network, train, epochs[0], config.class_weights)
    frozen = _freeze(network.encoder, settings.tuned_layers)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    steps = settings.epochs * math.ceil(len(epochs[0]) / settings.batch_size)
    schedule = get_scheduler("linear", _optimizer(network, settings, config), int(WARM_UP * steps), steps)

    best_loss, best_step, best_weights = math.inf, 0, weights
    network.train()
    for step, (tokens, batch) in enumerate(tqdm(_batches(network, epochs), total=steps, disable=None), 1):
        for module in frozen:
            module.eval()
        take_step(loss(network(tokens, [example.item for example in batch]), batch), schedule)
        if dev and (step % config.check_every == 0 or step == steps):
            dev_loss = float(loss(network.logits([example.item for example in dev]), dev))
            log.info("step %d of %d: dev loss %.6f", step, steps, dev_loss)
            if dev_loss < best_loss:
                best_loss, best_step = dev_loss, step
                best_weights = [nn.Parameter(weight.detach().clone()) for weight in weights]
            elif step - best_step >= config.patience * config.check_every:
                break
            network.train()
    for weight, best in zip(weights, best_weights, strict=True):
        weight.data = best.data
    log.info("kept step %d of %d, with %d examples an epoch", best_step or steps, steps, len(epochs[0]))
    return FineTuned(network.finished(), {"step": best_step, "dev_loss": best_loss} if dev else {})


def search_rates(
    train: Sequence[LabelledInput],
    dev: Sequence[LabelledInput],
    settings: NeuralSettings,
    config: FineTuningConfig,
    seed: int,
    trials: int,
) -> FineTuned:
    """The best of `trials` trainings, with rates from the paper's ranges and its sampler."""
    if not dev:
        raise UsageError("a search for learning rates needs dev documents; give --dev, or leave trials at 0")
    import optuna

    best: list[FineTuned] = []

    def dev_loss(trial: optuna.Trial) -> float:
        rate = trial.suggest_float("learning_rate", 2e-5, 1e-4, log=True)
        head_rate = trial.suggest_float("head_learning_rate", 1e-5, 1e-3, log=True)
        tuned = fine_tune(
            train,
            dev,
            replace(settings, learning_rate=rate),
            replace(config, head_learning_rate=head_rate),
            seed,
        )
        tuned.chosen.update(trial.params)
        best[:] = [min([*best, tuned], key=lambda candidate: candidate.chosen["dev_loss"])]
        return tuned.chosen["dev_loss"]

    optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)).optimize(dev_loss, n_trials=trials)
    return best[0]


def _draw(
    examples: Sequence[LabelledInput], settings: NeuralSettings, generator: random.Random
) -> list[LabelledInput]:
    """One epoch, shuffled."""
    rare = [example for example in examples if example.labels[0]]
    rest = [example for example in examples if not example.labels[0]]
    if rare and settings.negatives:
        rest = generator.sample(rest, min(len(rest), settings.negatives * len(rare)))
    drawn = rare + rest
    generator.shuffle(drawn)
    return drawn[: settings.max_examples or None]


def _batches(
    network: EncoderClassifier, epochs: Sequence[Sequence[LabelledInput]]
) -> Iterator[tuple[Any, list[LabelledInput]]]:
    for epoch in epochs:
        for numbers, tokens in network.batches([example.item for example in epoch], pool=16):
            yield tokens, [epoch[number] for number in numbers]


class _Loss:
    """Binary cross-entropy, such that subsampling does not change what a score means.

    Class weights make both classes count the same in any sample. Without them, the logits are shifted by
    the log odds that the sample added, so that the network learns the odds of the whole data.
    """

    def __init__(
        self,
        network: EncoderClassifier,
        whole: Sequence[LabelledInput],
        sample: Sequence[LabelledInput],
        class_weights: bool,
    ) -> None:
        self.device = network.device
        odds, sampled_odds = self._odds(whole), self._odds(sample)
        self.weight = 1 / sampled_odds if class_weights else None
        self.shift = 0 if class_weights else (sampled_odds / odds).log()
        if not class_weights:
            network.head.output.bias.data = odds.log()  # or the first steps would go on learning the prior

    def __call__(self, logits: Tensor, examples: Sequence[LabelledInput]) -> Tensor:
        return binary_cross_entropy_with_logits(
            logits + self.shift, self._labels(examples), pos_weight=self.weight
        )

    def _labels(self, examples: Sequence[LabelledInput]) -> Tensor:
        return torch.tensor([example.labels for example in examples], dtype=torch.float32, device=self.device)

    def _odds(self, examples: Sequence[LabelledInput]) -> Tensor:
        positives = self._labels(examples).sum(0)
        return (positives + 1) / (len(examples) - positives + 1)


def _freeze(encoder: Any, tuned_layers: int) -> list[nn.Module]:
    """Freeze the embeddings and all but the top layers, which also saves their backward pass."""
    if not tuned_layers:
        return []
    depth = encoder.config.num_hidden_layers
    stacks = [part for part in encoder.modules() if isinstance(part, nn.ModuleList) and len(part) == depth]
    if not stacks:
        raise ScantError(f"the layers of {encoder.name_or_path} share their weights; leave tuned_layers at 0")
    frozen = [encoder.embeddings, *list(stacks[0])[:-tuned_layers]]
    return [module.requires_grad_(False) for module in frozen]


def _optimizer(
    network: EncoderClassifier, settings: NeuralSettings, config: FineTuningConfig
) -> torch.optim.Optimizer:
    groups = [
        {"params": network.encoder.parameters(), "lr": settings.learning_rate},
        {"params": network.head.parameters(), "lr": config.head_learning_rate},
    ]
    return torch.optim.SGD(groups) if settings.optimizer == "sgd" else torch.optim.AdamW(groups, fused=True)
