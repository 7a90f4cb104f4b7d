"""Who says "I". A narrator is spoken to by name and answers as "I", and the narration never names them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from scant.models.cast import english
from scant.models.cast.aliases import AliasPairs
from scant.models.cast.names import Names
from scant.models.cast.words import NARRATION, Words
from scant.models.wordpieces import Integers

UNNAMED = -1
_LEAST_FIRST_PERSON = 0.006  # of a chapter's narration; an author's asides have less
_MOST_WEIGHED = 20
_ENOUGH = 2  # signs, such as one address by name that "I" answers


def _first_person(words: Words) -> Integers:
    """The chapters that somebody tells as "I"."""
    told, size = words.voices == NARRATION, words.chapters.max() + 1
    counts = np.bincount(words.chapters[told & words.among(english.FIRST_PERSON)], minlength=size)
    return (counts > _LEAST_FIRST_PERSON * np.bincount(words.chapters[told], minlength=size)).nonzero()[0]


def _signs(names: Names) -> Any:
    """For each mention, how much it speaks for or against that name being the narrator's."""
    words, uses, firsts = names.words, names.uses, names.firsts
    told, saying = words.voices == NARRATION, words.among(english.SAYING)
    me = words.among(["i"]) & told
    speaks = np.bincount(words.paragraphs, me & (np.roll(saying, 1) | np.roll(saying, -1))) > 0
    paragraphs = words.paragraphs[firsts]
    addressed = np.where(speaks[paragraphs], -2, 1 + speaks[paragraphs + 1] + speaks[paragraphs - 1] / 2)
    signs = addressed * uses["addressed"] / (1 + uses["opening"])  # "Whoa!" looks the same
    signs -= uses["narrated"] * (1.0 + uses["saying"] + uses["acting"])
    for phrase in "my name is", "my name was", "call me", "called me", "call myself", "called myself":
        fits = [words.among([word])[firsts - back] for back, word in enumerate(phrase.split()[::-1], 1)]
        signs[np.all(fits, axis=0) & (uses["narrated"] | speaks[paragraphs])] = 5
    proper = np.array([bool(name.parts) and not name.is_nobody for name in names.names], np.bool_)
    return signs * (
        proper[names.numbers] & ~uses["small"] & np.isin(words.chapters[firsts], _first_person(words))
    )


def with_narrators_names(pairs: AliasPairs, groups: list[list[int]]) -> list[list[int]]:
    """Join the names by which only the narrator is called, though they have no word in common."""
    names = pairs.names
    signs = np.bincount(names.numbers, _signs(names), len(names.names))
    main, *others = sorted(groups, key=lambda group: -signs[group].sum()) or [[]]
    kept = []
    for group in others:
        sure = signs[group].sum() >= max(10, 0.7 * names.counts[group].sum())
        if sure and not any(pairs.conflict(*pair) for pair in product(main, group)):
            main = main + group
        else:
            kept.append(group)
    return [main, *kept] if main else kept


def narrators_of(names: Names, bearers: Integers, chosen: Sequence[int]) -> dict[int, int]:
    """For each chapter in the first person, one of the bearers of the names, or `UNNAMED`.

    The book's main narrator tells it, unless the chapter and those near it speak for another.
    """
    chapters, known = _first_person(names.words).tolist(), bearers >= 0
    signs, where, who = _signs(names)[known], names.words.chapters[names.firsts][known], bearers[known]
    likely = chosen or np.argsort(-np.bincount(who, signs.clip(0)), kind="stable")[:_MOST_WEIGHED].tolist()
    if not chapters or not likely:
        return dict.fromkeys(chapters, UNNAMED)
    size = names.words.chapters.max() + 1
    own = np.array([np.bincount(where[who == one], signs[who == one], size) for one in likely]).T
    around = np.pad(own.clip(-6, 6), ((2, 2), (0, 0)))
    local = own + (around[1:-3] + around[3:-1]) / 2 + (around[:-4] + around[4:]) / 4
    # One of several narrators is named in the others' chapters, so those count only a little against them.
    totals = own.clip(-1).sum(0)
    main = int(totals.argmax())
    least = max(_ENOUGH, (len(names.words) / 2000) ** 0.5, totals[main] / 20)
    local[:, main] += _ENOUGH
    if not chosen:
        local[:, totals < least] = -np.inf
    best = local.argmax(1)
    return {
        one: likely[best[one]] if chosen or local[one, best[one]] > -_ENOUGH else UNNAMED for one in chapters
    }
