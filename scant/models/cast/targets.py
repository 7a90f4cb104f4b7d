"""What a labelled book says of the names and the people that were found in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from scant.document import Document
from scant.models.cast import english
from scant.models.cast.aliases import AliasPairs
from scant.models.cast.evidence import NAMED, PRONOUN, Evidence, scene_numbers
from scant.models.cast.names import Name, Names
from scant.models.cast.words import Words, key_of
from scant.models.wordpieces import Floats, Integers
from scant.schema import CHARACTER

_OFTEN = 5  # mentions; a name with so many that is never marked is nobody's who is present


def _marked(document: Document, words: Words, lasts: Integers) -> Iterator[tuple[int, str]]:
    """Each mention that ends within a Character, with that one's name."""
    places = words.starts[lasts]
    for span in document.annotation.select(CHARACTER):
        if found := range(*places.searchsorted([span.start, span.end])):
            yield found[0], str(span.name(document.text))


def bearers_of(document: Document, names: Names) -> dict[int, str]:
    """For the names of which the labels tell, the character whom each most often stands for."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for mention, name in _marked(document, names.words, names.lasts):
        votes[int(names.numbers[mention])][name] += 1
    labelled = {
        key_of(full): full for span in document.annotation.select(CHARACTER) if (full := span.name(None))
    }
    by_words = {
        number: labelled[key]
        for number, name in enumerate(names.names)
        for key in (name.key, *([name.parts] if len(name.parts) > 1 and name.title != "mrs" else []))
        if key in labelled
    }
    return by_words | {number: counts.most_common(1)[0][0] for number, counts in votes.items()}


def alias_targets(document: Document, pairs: AliasPairs) -> Floats:
    """For each pair, 1 or 0; or NaN where the labels do not tell."""
    names, bearers = pairs.names, bearers_of(document, pairs.names)
    labelled = {str(span.name(document.text)) for span in document.annotation.select(CHARACTER)}
    full_names = {one: set(Name.of(key_of(one) or ("",)).parts) for one in labelled}

    def target(one: int, other: int) -> float:
        if one in bearers and other in bearers:
            return bearers[one] == bearers[other]
        known, unknown = (one, other) if one in bearers else (other, one)
        if known not in bearers:
            return np.nan
        # Only first mentions are marked, so a true alias may never be.
        name, full = names.names[unknown], full_names.get(bearers[known], set())
        if shared := full.intersection(name.parts):
            fitting = [one for one, theirs in full_names.items() if theirs.issuperset(name.parts)]
            is_plain = not name.title or (len(shared) > 1 and name.title != "mrs")
            if is_plain and fitting == [bearers[known]]:
                return 1
            return 0 if fitting and bearers[known] not in fitting else np.nan
        if names.tallies["narrated"][unknown] >= _OFTEN or (len(name.parts) > 1 and not name.title):
            return 0
        return np.nan

    return np.array([target(*pair) for pair in pairs.pairs], np.float32)


def gold_casts(document: Document, words: Words, numbers: Integers) -> dict[int, set[str]]:
    """For each of any scenes, everybody in the labelled scenes that it touches."""
    scenes, labelled = document.scenes, scene_numbers(words, document.annotation)
    casts: dict[int, set[str]] = defaultdict(set)
    for cell in np.unique((numbers * len(scenes) + labelled)[(numbers >= 0) & (labelled >= 0)]).tolist():
        scene, theirs = divmod(cell, len(scenes))
        casts[scene] |= {str(span.name(document.text)) for span in scenes[theirs].characters}
    return casts


def presence_targets(document: Document, evidence: Evidence) -> tuple[Floats, int]:
    """For each row, 1 or 0; and the size of all true casts. A character counts for one row of a scene."""
    book, casts = evidence.appearances, gold_casts(document, evidence.appearances.words, evidence.numbers)
    mentions, roster = book.mentions, book.roster
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    direct: dict[int, list[str]] = defaultdict(list)
    for mention, name in _marked(document, book.words, mentions.lasts):
        if mentions.kinds[mention] != PRONOUN:
            votes[int(mentions.people[mention])][name] += 1
            direct[int(evidence.owners[mention])] += [name] * bool(mentions.kinds[mention] == NAMED)
    by_key = {
        roster.names.names[number].key: name for number, name in bearers_of(document, roster.names).items()
    }
    usual = [
        votes[who].most_common(1)[0][0]
        if who in votes
        else next(filter(None, map(by_key.get, person.keys)), "")
        for who, person in enumerate(roster.people)
    ]
    weights: Any = evidence.count(book.uses["narrated"] & (mentions.kinds != PRONOUN))
    targets = np.zeros(len(weights), np.float32)
    missing = {scene: set(cast) for scene, cast in casts.items()}
    is_noun = book.is_noun[evidence.people]
    for row in np.lexsort((-book.counts[evidence.people], -weights, is_noun)).tolist():
        who, left = evidence.people[row], missing.get(evidence.scenes[row], set())
        # A noun stands for many people, and is right only where it is the word that was marked.
        names = [*direct.get(row, ()), *([] if is_noun[row] and not usual[who].islower() else [usual[who]])]
        if found := next((name for name in names if name in left), None):
            left.remove(found)
            targets[row] = 1
    return targets, sum(map(len, casts.values()))


def nouns_of(document: Document) -> list[str]:
    """The last word of each Character that is marked at a noun."""
    keys = (
        key_of(quote)
        for span in document.annotation.select(CHARACTER)
        if (quote := span.quote(document.text)).islower()
    )
    return [
        key[-1]
        for key in keys
        if key and key[-1] not in english.SMALL_WORDS | english.NOT_NOUNS | english.SLURS | {"'s"}
    ]
