"""Find the words that may name a character, and count how the book uses each name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from scant.models.cast import english
from scant.models.cast.english import Lexicon
from scant.models.cast.given_names import GENDERS
from scant.models.cast.words import NARRATION, SPEECH, TALE, Flags, Key, Words
from scant.models.wordpieces import Floats, Integers

_LONGEST = 6  # words; more capitals in a row are the title of something
_AGES = ("old", "young", "little")
_BEFORE_NAMES = english.TITLES | english.EPITHETS | set(english.SHORT_TITLES)
USES = (
    *("narrated", "spoken", "told", "addressed", "saying", "acting", "owning", "placed"),
    *("the", "a", "owned", "small", "opening", "italic", "he", "she"),
)
"""What may be true of one mention."""


class Name(NamedTuple):
    """One way to call somebody: "Miss Eliza Bennet" has a title and two parts."""

    key: Key
    title: str
    parts: Key

    @classmethod
    def of(cls, key: Key) -> Name:
        count = next((at for at, word in enumerate(key) if word not in _BEFORE_NAMES), len(key))
        if count == len(key) > 1 and key[0] in english.MISTERS | english.WIVES | english.MISSES:
            count -= 1  # Mrs. Dean
        if key[0] == "m" and len(key) > 1:
            return cls(key, "monsieur", cls.of(key[1:]).parts)
        if not count and len(key) > 2 and key[1] in english.TITLES and key[0] not in GENDERS:
            return cls.of(key[1:])._replace(key=key)  # "Police Sergeant Varga"
        titles = [english.SHORT_TITLES.get(one, one) for one in key[:count] if one not in english.EPITHETS]
        parts: list[str] = []
        for word in key[count:]:
            parts.append(f"{parts.pop()} {word}" if parts and parts[-1] in english.PARTICLES else word)
        if len(parts) == 2 and parts[0] not in GENDERS and GENDERS.get(parts[1]) == 1:
            del parts[0]  # "Yorkshire Martha": a surname is seldom a woman's name
        return cls(key, titles[0] if titles else "", tuple(parts))

    @property
    def gender(self) -> int:
        """As far as its words say: -1 for a man, and 1 for a woman."""
        word = self.title or self.key[-1]
        return (word in english.FEMALE) - (word in english.MALE)

    @property
    def is_nobody(self) -> bool:
        return all(word in english.NOBODY or word in english.EPITHETS for word in self.key)

    @property
    def is_place(self) -> bool:
        if self.title or len(self.parts) < 2:
            return False
        last = self.parts[-1]
        return last in english.PLACES or (last in english.PLACES_OR_SURNAMES and self.parts[0] not in GENDERS)


@dataclass(frozen=True)
class Names:
    """A book's names, and their mentions in the order of the text."""

    words: Words
    names: list[Name]
    numbers: Integers
    """For each mention, which of the names."""
    firsts: Integers
    lasts: Integers

    @classmethod
    def of(cls, words: Words, lexicon: Lexicon) -> Names:
        found = {run: words.key(*run) for run in _capitalised(words, lexicon)}
        counts = Counter(found.values())
        for first, last in _neighbours(found, counts):
            del found[first, last]
            found.update({(one, one): words.key(one, one) for one in (first, last)})
        for first, last in _nouns(words, lexicon):
            key = words.key(first, last)
            if counts[key] < 5 or key[-1] in english.TITLES:  # or "a cook" would be Cook
                found[first, last] = key
        found.update(_shared_surnames(words, found))
        return cls._of(words, found)

    @classmethod
    def _of(cls, words: Words, found: dict[tuple[int, int], Key]) -> Names:
        places = sorted(found)
        numbers = {key: number for number, key in enumerate(dict.fromkeys(map(found.__getitem__, places)))}
        firsts, lasts = np.array(places, np.int64).reshape(-1, 2).T
        each = np.array([numbers[found[place]] for place in places], np.int64)
        return cls(words, list(map(Name.of, numbers)), each, firsts, lasts)

    def with_keys(self, keys: Iterable[Key]) -> Names:
        """Also with these names, wherever they stand, unless that is within a longer name."""
        words = self.words
        wanted = set(keys).difference(name.key for name in self.names)
        if not wanted:
            return self
        places = zip(self.firsts.tolist(), self.lasts.tolist(), self.numbers.tolist(), strict=True)
        found = {(first, last): self.names[number].key for first, last, number in places}
        lengths = {len(key) for key in wanted}
        for first in words.among([key[0] for key in wanted]).nonzero()[0].tolist():
            keys = (words.key(first, first + length - 1) for length in lengths)
            found.update({(first, first + len(key) - 1): key for key in keys if key in wanted})
        kept, reached = {}, -1
        for first, last in sorted(found, key=lambda place: (place[0], -place[1])):
            if last > reached:
                kept[first, last], reached = found[first, last], last
        return self._of(words, kept)

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.numbers, minlength=len(self.names))

    @cached_property
    def uses(self) -> dict[str, Flags]:
        """For each of `USES`, the mentions of which it is true."""
        return uses_of(self.words, self.firsts, self.lasts, named=True)

    @cached_property
    def tallies(self) -> dict[str, Integers]:
        """The same, counted for each name."""
        return {
            use: np.bincount(self.numbers[of], minlength=len(self.names)) for use, of in self.uses.items()
        }

    @cached_property
    def genders(self) -> Floats:
        """From -1 to 1 for each name: by its title, or else by the pronouns that follow it."""
        known = [GENDERS.get(name.parts[0], 0) if name.parts else 0 for name in self.names]
        he, she = self.tallies["he"], self.tallies["she"]
        titled = np.array([name.gender for name in self.names])
        return np.where(titled, titled, (she - he + 3 * np.array(known)) / (she + he + 3)).astype(np.float32)

    def spellings(self) -> list[Counter[str]]:
        """For each name, how it is written. One that mostly has an article keeps it."""
        words, found = self.words, [Counter[str]() for _ in self.names]
        articles = self.uses["the"] & (2 * self.tallies["the"] > self.counts)[self.numbers]
        columns = self.numbers.tolist(), self.firsts.tolist(), self.lasts.tolist(), articles.tolist()
        for number, first, last, article in zip(*columns, strict=True):
            if last - first + 1 == len(self.names[number].key):
                found[number]["the " * article + words.quote(first, last)] += 1
        return found


def uses_of(words: Words, firsts: Integers, lasts: Integers, named: bool = False) -> dict[str, Flags]:
    """Only for a whole list of names is it known which of them a pronoun follows."""
    before, after, voices = firsts - 1, lasts + 1, words.voices[firsts]
    saying = words.among(english.SAYING)
    pause = words.among([*",.!?;:—\"'¶", "dear", "oh", "o", "dearest"])
    verb = words.each(lambda word: word.endswith("ed")) | words.among(("was", "had", "went", "sat", "stood"))
    verbs = before - words.among(english.OWNERS | {"the"})[before]  # "said the nurse"
    is_he, is_she = _pronouns_after(words, firsts, lasts) if named else np.zeros((2, len(firsts)), np.bool_)
    flags = (
        *(voices == voice for voice in (NARRATION, SPEECH, TALE)),
        (voices != NARRATION) & pause[before] & pause[after],
        saying[verbs] & pause[verbs - 1] | saying[after],
        verb[after],
        words.among(["'s"])[after],
        words.among(english.PREPOSITIONS)[before],
        words.among(["the"])[before],
        words.among(["a", "an"])[before],
        words.among(english.OWNERS)[before],
        words.each(str.islower)[lasts],
        words.opening[firsts] & (firsts == lasts),
        np.array([words.text[start - 1 : start] == "_" for start in words.starts[firsts].tolist()], np.bool_),
        is_he,
        is_she,
    )
    return dict(zip(USES, flags, strict=True))


def _pronouns_after(words: Words, firsts: Integers, lasts: Integers) -> tuple[Flags, Flags]:
    """The next pronoun, if it comes soon, in the same voice, and before any other name."""
    she = words.among(english.SHE)
    places = np.append((words.among(english.HE - {"him"}) | she).nonzero()[0], len(words) - 1)
    following = places[places.searchsorted(lasts)]
    near = (following < np.minimum(np.append(firsts[1:], len(words) - 1), lasts + 20)) & (
        (words.voices[following] == words.voices[lasts])
        & (words.paragraphs[following] == words.paragraphs[lasts])
    )
    return near & ~she[following], near & she[following]


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() or (word[:2] in ("d'", "d’") and word[2:3].isupper())


def _name_words(words: Words, lexicon: Lexicon) -> Flags:
    """A capital where any word would have one counts only if the book or the language bears it out."""
    capital = words.each(_is_capitalised) & (
        ~words.among(english.SMALL_WORDS) | np.roll(words.among(["st"]), 1)
    )
    shouted = words.each(lambda word: word.isupper() and not word.endswith("."))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words.folds))}
    folds = np.array([numbers[word] for word in words.folds])[words.ids]

    def count(flags: Flags) -> Any:
        return np.bincount(folds[flags], minlength=len(numbers))[folds]

    within, small = count(capital & ~shouted & ~words.opening), count(words.each(str.islower))
    subject = np.roll(words.among(english.SAYING | {"'s", "was", "had"}), -1)
    common = words.among(lexicon.common)
    ending = words.each(lambda word: word.endswith(("ly", "ing", "ed")) or "-" in word or "'" in word)
    borne_out = np.where(
        (small > 0) | common,
        (within > small)
        | (within > 2) & ~np.roll(words.among(english.SMALL_WORDS), -1)
        | (within > 0) & subject,
        (within > 0) | (~ending | subject) & (words.voices == NARRATION),
    )
    borne_out |= words.among(GENDERS) & (small == 0) & ~words.among(("will", "may", "mark"))
    before_name = words.among(_BEFORE_NAMES - english.EPITHETS | {"m", "st"}) & np.roll(capital, -1)
    flags: Flags = capital & (~words.opening | borne_out | before_name) & (~shouted | (within > small))
    return flags


def _capitalised(words: Words, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """The first and the last word of each run of capitals."""
    inside = _name_words(words, lexicon) & ~words.among(english.ENDEARMENTS)
    inside |= words.among(english.PARTICLES) & np.roll(inside, 1) & np.roll(inside, -1)
    # "He gave Ines Mr. Okoro's letter" has two names.
    polite = words.among(english.MISTERS | english.WIVES | english.MISSES)
    apart = polite & ~np.roll(words.among(_BEFORE_NAMES), 1) | (np.diff(words.sentences, prepend=0) > 0)
    apart &= ~np.roll(words.each(lambda word: len(word) > 1 and word.endswith(".")), 1)
    joined = inside & np.roll(inside, 1) & ~apart
    firsts, lasts = (inside & ~joined).nonzero()[0], (inside & ~np.roll(joined, -1)).nonzero()[0]
    initial = words.each(lambda word: len(word) < 3 and not word[-1].islower())
    keep = (lasts - firsts < _LONGEST) & ~(initial | words.among(english.EPITHETS))[firsts] | (
        (firsts < lasts) & (lasts - firsts < _LONGEST)
    )
    return zip(firsts[keep].tolist(), lasts[keep].tolist(), strict=True)


def _neighbours(found: dict[tuple[int, int], Key], counts: Counter[Key]) -> list[tuple[int, int]]:
    """Runs that are two people's given names by chance, as in "To Ines Orla said nothing"."""
    given = Counter(key[0] for key in found.values() if len(key) == 2)
    return [
        run
        for run, key in found.items()
        if len(key) == 2 and key[0] not in _BEFORE_NAMES and given[key[1]] > counts[key]
        if min(counts[key[:1]], counts[key[1:]]) >= 10 * counts[key]
    ]


def _nouns(words: Words, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """Such as "the old woman", in the narration. "Her aunt Polly" is a mention of the name alone."""
    determiner = words.among(english.DETERMINERS | {"'s"})
    saying, the, stop = words.among(english.SAYING), words.among(["the"]), words.among(".,;")
    speaker = np.roll(the, 1) & np.roll(saying, 2) & np.roll(words.among("\"'"), 3) & np.roll(stop, -1)
    # The book's own nouns: one that speaks, or that often owns something or is a "who", as a robin may.
    alive = np.roll(the, 1) & np.roll(words.among(("'s", "who")), -1) & (words.voices != SPEECH)
    own = {
        words.folds[one] for one in (*words.ids[speaker], *(np.bincount(words.ids[alive]) > 2).nonzero()[0])
    }
    nouns = words.among(lexicon.nouns | own - english.NOT_NOUNS - english.SLURS)
    nouns &= words.each(str.islower) & (words.voices != SPEECH)
    nouns &= np.roll(determiner, 1) | np.roll(determiner, 2) | np.roll(determiner, 3)
    lasts = (nouns & ~np.roll(words.each(_is_capitalised) & ~words.among(["i"]), -1)).nonzero()[0]
    aged = (words.among(_AGES) & words.each(str.islower))[lasts - 1]
    return zip((lasts - aged).tolist(), lasts.tolist(), strict=True)


def _shared_surnames(words: Words, found: dict[tuple[int, int], Key]) -> dict[tuple[int, int], Key]:
    """The "Mr." of "Mr. and Mrs. Varga" is Mr. Varga, if the book has him."""
    keys, starting = set(found.values()), {first: key for (first, _), key in found.items()}
    joining = words.among(["and"])
    return {
        (first, last): whole
        for (first, last), key in found.items()
        if joining[last + 1] and first == last and key[0] in english.TITLES
        if len(other := starting.get(last + 2, ())) > 1 and other[0] in english.TITLES
        if (whole := key + other[1:]) in keys
    }
