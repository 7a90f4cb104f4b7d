"""Checks on the numbers among a model's settings. NaN and infinity pass none."""

import math

from scant.errors import UsageError


def require_at_least(least: int, settings: object, *names: str) -> None:
    for name in names:
        if not least <= (value := getattr(settings, name)) < math.inf:
            raise UsageError(f"{name} must be {least} or more, not {value}")


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if not 0 < (value := getattr(settings, name)) < math.inf:
            raise UsageError(f"{name} must be above 0, not {value}")
