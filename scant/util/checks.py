"""Checks on what a caller passes."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TypeVar, cast

from scant.errors import UsageError
from scant.schema import fold

Item = TypeVar("Item")


def as_list(given: os.PathLike[str] | Iterable[Item]) -> list[Item]:
    """One name or path may stand for a list of one."""
    return [cast(Item, given)] if isinstance(given, str | os.PathLike) else list(given)


def closest(name: str, choices: Iterable[str]) -> str | None:
    by_folded = {fold(choice): choice for choice in choices}
    matches = get_close_matches(fold(name), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def require_choice(what: str, name: str, choices: Iterable[str]) -> None:
    known = list(choices)
    if name not in known:
        guess = closest(name, known)
        hint = f"did you mean {guess!r}?" if guess else f"choose from {', '.join(known)}"
        raise UsageError(f"unknown {what} {name!r}; {hint}")
