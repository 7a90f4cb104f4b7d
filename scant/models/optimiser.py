"""What every training with torch shares: the device, its precision, the schedule, steps and checkpoints."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler
from tqdm import trange

from scant.errors import ScantError
from scant.models.muon import Muon
from scant.util.output import replacing

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# A processor without bfloat16 instructions imitates them, which is slower than float32.
HAS_BFLOAT16 = bool(
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else torch.cpu.get_capabilities().get("avx512_bf16")
)


def quick_products() -> torch.autocast:
    """A context in which matrices are multiplied in 16 bits, where that is quicker."""
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16)


def optimizers_of(modules: nn.Module, rate: float, decay: float, is_large: bool = True) -> list[Optimizer]:
    """Muon learns the inner matrices in fewer steps. Each costs more, which only a full batch repays."""
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for name, weights in modules.named_parameters():
        is_inner = weights.ndim == 2 and "cue_" not in name and "head" not in name
        (matrices if is_large and is_inner else others).append(weights)
    muon = [Muon(matrices, rate, decay)] if matrices else []
    return [AdamW(others, rate, weight_decay=decay, fused=True), *muon]


def linear_schedule(optimizer: Optimizer, steps: int, warm_up: float) -> LRScheduler:
    """The rates rise for about the first `warm_up` of the steps, and then fall to 0."""
    return LambdaLR(optimizer, lambda step: min((step + 1) / (warm_up * steps + 1), 1 - step / steps))


def epochs_left(
    name: str,
    epochs: int,
    steps: int,
    modules: nn.Module,
    schedules: Sequence[LRScheduler],
    file: Path | None,
) -> Iterator[int]:
    """Of `steps` each, the epochs that a stopped training had not finished. `file` keeps its state."""
    parts: list[Any] = [modules, *(one.optimizer for one in schedules), *schedules]
    if file and file.exists():
        for part, state in zip(parts, torch.load(file, DEVICE, weights_only=True), strict=True):
            part.load_state_dict(state)
    for epoch in trange(schedules[0].last_epoch // steps, epochs, desc=name, disable=None):
        yield epoch
        if file:
            with replacing(file) as stream:
                torch.save([part.state_dict() for part in parts], stream)


def take_step(loss: Tensor, *schedules: LRScheduler) -> None:
    """One step of each schedule's optimiser, with the gradients clipped at 1."""
    torch.autograd.backward(loss)
    groups = [group for schedule in schedules for group in schedule.optimizer.param_groups]
    if not nn.utils.clip_grad_norm_([one for group in groups for one in group["params"]], 1.0).isfinite():
        raise ScantError(f"training diverged at step {schedules[0].last_epoch + 1}; lower the learning rates")
    for schedule in schedules:
        schedule.optimizer.step()
        schedule.optimizer.zero_grad()
        schedule.step()
