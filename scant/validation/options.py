"""How strictly annotations are read."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import TypeVar, cast

from scant.errors import UsageError
from scant.schema import RELATION_TYPES, SPAN_TYPES, Vocabulary, fold, standard_name
from scant.validation.problems import CODES

SCHEMAS = ("sceneml", "none")

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Options:
    sceneml: bool = True
    ignore: frozenset[str] = frozenset()
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    @classmethod
    def of(
        cls,
        schema: str = "sceneml",
        ignore: str | Iterable[str] = (),
        map: Mapping[str, str] | None = None,
        types: Iterable[str] = (),
    ) -> "Options":
        """Check a caller's settings, so that a misspelt one is not dropped in silence."""
        require_choice("schema", schema, SCHEMAS)
        codes = frozenset(as_list(ignore))
        for code in codes:
            require_choice("problem code", code, CODES)
        extra_types = {fold(name): name for name in types if standard_name(name) not in SPAN_TYPES}
        renamed = {fold(theirs): standard_name(ours) for theirs, ours in (map or {}).items()}
        for ours in renamed.values():
            if schema == "sceneml" and fold(ours) not in extra_types:
                require_choice("type", ours, (*SPAN_TYPES, *RELATION_TYPES))
        return cls(schema == "sceneml", codes, Vocabulary(renamed, extra_types))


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
