"""What every training with torch shares: the device, the schedule and the optimiser's step."""

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler

from scant.errors import ScantError

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def linear_schedule(optimizer: Optimizer, steps: int, warm_up: float) -> LRScheduler:
    """The rates rise for about the first `warm_up` of the steps, and then fall to 0."""
    return LambdaLR(optimizer, lambda step: min((step + 1) / (warm_up * steps + 1), 1 - step / steps))


def take_step(loss: Tensor, schedule: LRScheduler) -> None:
    """One step of the schedule's optimiser, with the gradients clipped at 1."""
    optimizer = schedule.optimizer
    torch.autograd.backward(loss)
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    if not nn.utils.clip_grad_norm_(weights, 1.0).isfinite():
        raise ScantError(f"training diverged at step {schedule.last_epoch + 1}; lower the learning rates")
    optimizer.step()
    optimizer.zero_grad()
    schedule.step()
