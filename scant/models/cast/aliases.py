"""Which names are one character's. A network judges each likely pair, and rules keep namesakes apart."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from scant.models.cast import english
from scant.models.cast.english import Lexicon
from scant.models.cast.given_names import FULL_NAMES, GENDERS
from scant.models.cast.names import Name, Names
from scant.models.cast.words import Key
from scant.models.wordpieces import Floats, Integers

_MOST_NAMESAKES = 24  # names that share a word; the rarest of more are left alone
_BEFORE_SURNAMES = english.MISTERS | english.WIVES | {"dr"}
_RELATIVES = ("husband wife", "mother father mamma papa", "son daughter children", "sister brother")
_NEAR = (12, 150, 1500)  # words
_SELDOM = 0.3  # in one sentence, of `_meetings`
_RARE, _OFTEN = 2, 25  # mentions
_SHARES = ("narrated", "addressed", "saying", "placed", "the", "owned", "small")


def _roots(word: str) -> set[str]:
    """A word shares one of these with its nicknames."""
    return {word, *FULL_NAMES.get(word, ())}


def _is_short_for(short: str, long: str) -> bool:
    stem = short.removesuffix("ie").removesuffix("y")
    stem = stem[:-1] if stem[-2:-1] == stem[-1:] else stem
    return len(stem) > 2 and short != long and long != short + "s" and long.startswith(stem)


def _is_borrowed(name: Name) -> bool:
    """Mrs. John Dashwood and Mrs. Joe have their husbands' names."""
    return name.title == "mrs" and bool(name.parts) and GENDERS.get(name.parts[0]) == -1


def _likeness(one: str, other: str) -> tuple[bool, bool, bool]:
    """The same word; a nickname that is known; one that may be."""
    if one == other:
        return True, False, False
    return False, not _roots(one).isdisjoint(_roots(other)), _is_short_for(*sorted((one, other), key=len))


class AliasPairs:
    """The pairs of a book's names that may be one character's, each with the commoner name first."""

    def __init__(self, names: Names, lexicon: Lexicon) -> None:
        self.names, self.lexicon = names, lexicon
        self.genders = names.genders
        self._counts, self._full_counts = Counter[Key](), Counter[tuple[str, str]]()
        self._firsts, self._lasts = Counter[str](), Counter[str]()
        self._titled = Counter[tuple[str, str | None]]()
        """How often each title stands before each word, and before any (None)."""
        for name, count in zip(names.names, names.counts.tolist(), strict=True):
            self._counts[name.key] = count
            if name.parts:
                self._titled.update(dict.fromkeys([(name.title, name.parts[0]), (name.title, None)], count))
            if len(name.parts) > 1 and not name.is_place:
                self._full_counts[name.parts[0], name.parts[-1]] += count
                self._firsts[name.parts[0]] += count
            if len(name.parts) > 1 or (
                name.parts and name.title in _BEFORE_SURNAMES and not _is_borrowed(name)
            ):
                self._lasts[name.parts[-1]] += count
        self.given = list(map(self._given_name, names.names))
        """For each name, the given name in it, if any."""
        self.pairs = sorted({pair for pair in self._candidates() if not self.conflict(*pair)})

    def _given_name(self, name: Name) -> str:
        if len(name.parts) != 1:
            return name.parts[0] if name.parts else ""
        word = name.parts[0]
        return word if self._firsts[word] + 5 * (word in GENDERS) > self._lasts[word] else ""

    def _surname(self, number: int) -> str:
        parts = self.names.names[number].parts
        return (
            parts[-1]
            if len(parts) > 1 or (parts and not self.given[number] and self._lasts[parts[0]])
            else ""
        )

    def _is_family(self, name: Name) -> bool:
        """Such as "the Miss Vargas"."""
        last = name.key[-1]
        return last.endswith("s") and self._lasts[last[:-1]] > 2 * self._lasts[last]

    def _candidates(self) -> Iterator[tuple[int, int]]:
        names, counts = self.names.names, self.names.counts
        small = 2 * self.names.tallies["small"] > counts
        order = np.argsort(-counts, kind="stable").tolist()
        rank = {number: place for place, number in enumerate(order)}
        sharing, alone = defaultdict(list), defaultdict(list)
        for number in order:
            name = names[number]
            if (
                name.is_place
                or name.is_nobody
                or name.key[-1] in english.NOBODY - english.TITLES
                or (name.parts and small[number])
                or self._is_family(name)
            ):
                continue
            for word in {root for part in name.parts if len(part) > 1 for root in _roots(part)}:
                sharing["word", word].append(number)
            if len(name.parts) == 1:
                alone[name.parts[0]].append(number)
            if name.parts and not name.title and counts[number] > 2:
                sharing["start", name.parts[0][:3]].append(number)
            if name.title in english.TITLES_ALONE | english.KIN and (name.parts or counts[number] > 2):
                sharing["title", name.title].append(number)
        for (kind, _), numbers in sharing.items():
            for one, other in combinations(numbers[:_MOST_NAMESAKES], 2):
                ours, theirs = names[one].parts, names[other].parts
                if kind == "title":  # "the Doctor" is not a doctor who is seldom named
                    most = max((counts[number] for number in numbers if names[number].parts), default=0)
                    if not (ours and theirs) and 4 * counts[one if ours else other] >= most * bool(
                        ours + theirs
                    ):
                        yield one, other
                elif kind == "word" or any(_likeness(ours[0], theirs[0])):
                    yield one, other
        for first, last in self._full_counts:  # "Emma" and "Miss Woodhouse", through "Emma Woodhouse"
            for one, other in product(alone[first][:4], alone[last][:6]):
                if one != other and self.given[one]:
                    yield (one, other) if rank[one] < rank[other] else (other, one)
        for (one, other), count in self._turns[0].items():  # "Harry" and "Lord Wotton", who answers to that
            is_often = count >= max(3, self.names.tallies["addressed"][one] / 10)
            if is_often and one != other and names[one].parts and names[other].parts:
                yield (one, other) if rank[one] < rank[other] else (other, one)

    @cached_property
    def _turns(self) -> tuple[Counter[tuple[int, int]], Counter[tuple[int, int]]]:
        """By a name that is called and another name: how often that one answers, and how often it calls."""
        names, uses = self.names, self.names.uses
        paragraphs = names.words.paragraphs[names.firsts]
        subjects: dict[int, int] = {}
        for flags in uses["acting"] & ~uses["small"], uses["saying"]:
            chosen = (flags & uses["narrated"]).nonzero()[0][::-1]
            subjects.update(zip(paragraphs[chosen].tolist(), names.numbers[chosen].tolist(), strict=True))
        addresses = np.column_stack([names.numbers, paragraphs])[uses["addressed"]].tolist()
        answers, speakers = (
            Counter((name, subjects[where + step]) for name, where in addresses if where + step in subjects)
            for step in (1, 0)
        )
        return answers, speakers

    def _talk(self, ours: Integers, theirs: Integers) -> list[Any]:
        columns = []
        for turns in self._turns:
            totals = np.bincount([one for one, _ in turns], list(turns.values()), len(self.given))
            counts = np.array([turns[pair] for pair in zip(ours.tolist(), theirs.tolist(), strict=True)])
            columns += [counts / (totals[ours] + 2), np.log1p(counts) / 2]
        return columns

    @cached_property
    def _meetings(self) -> Any:
        """Two people share sentences, and speak in turn. Two names of one take turns in a paragraph."""
        names, uses, size = self.names, self.names.uses, len(self.given)
        words, (ours, theirs), columns = names.words, np.array(self.pairs).T, []
        for flags in uses["narrated"], uses["narrated"] & uses["saying"]:
            numbers, places = names.numbers[flags], names.firsts[flags]
            sentences, paragraphs = np.diff(words.sentences[places]), np.diff(words.paragraphs[places])
            cells = np.minimum(numbers[:-1], numbers[1:]) * size + np.maximum(numbers[:-1], numbers[1:])
            wanted = np.minimum(ours, theirs) * size + np.maximum(ours, theirs)
            totals = np.bincount(numbers, minlength=size)
            for near in sentences == 0, (sentences > 0) & (paragraphs == 0), paragraphs == 1, paragraphs == 2:
                met = np.sort(cells[near])
                counts = met.searchsorted(wanted, "right") - met.searchsorted(wanted)
                columns.append(3 * counts / (np.minimum(totals[ours], totals[theirs]) + 3))
        return np.column_stack(columns)

    def conflict(self, one: int, other: int) -> bool:
        """Whether two names cannot be one character's, whatever other names join them."""
        ours, theirs = self.names.names[one], self.names.names[other]
        titles = {ours.title, theirs.title}
        if ours.gender * theirs.gender < 0 or self.genders[one] * self.genders[other] < -0.4:
            return True
        if titles & english.WIVES and titles & (english.MISSES - {"mistress", "ms"}):
            return ours.parts[-1:] == theirs.parts[-1:] and not self.given[one]
        surnames, counts = {self._surname(one), self._surname(other)}, self.names.counts[[one, other]]
        if len(surnames - {""}) == 2 and not self._may_have_married(one, other):
            return set(ours.parts[1:] or ours.parts).isdisjoint(theirs.parts[1:] or theirs.parts)
        if len(titles - {""} - english.KIN) == 2 and "mr" in titles and ours.parts == theirs.parts:
            return bool(counts.min() >= max(8, counts.max() / 4))  # Mr. Craven and Dr. Craven
        # "Mrs. John Dashwood" has her husband's name.
        borrowed = [self.names.names[n].title == "mrs" and self._is_male(self.given[n]) for n in (one, other)]
        if self.given[one] and self.given[other] and borrowed[0] == borrowed[1]:
            shared = set(ours.parts[:-1] or ours.parts) & set(theirs.parts[:-1] or theirs.parts)
            initial = self.given[one][0] == self.given[other] or self.given[other][0] == self.given[one]
            return not (shared or initial or any(_likeness(self.given[one], self.given[other])))
        return any(borrowed) and self.given[one] == self.given[other]

    def _may_have_married(self, one: int, other: int) -> bool:
        """A book that follows a woman under two surnames often uses her given name alone."""
        given = self.given[one] or self.given[other]
        is_woman = bool(self.genders[one] + self.genders[other] >= 0.6)
        return is_woman and (not given or self._counts[given,] >= _OFTEN)

    def _is_male(self, word: str) -> bool:
        return self._bare_genders.get(word, GENDERS.get(word, 0)) < -0.2

    @cached_property
    def _bare_genders(self) -> dict[str, float]:
        pairs = zip(self.names.names, self.genders.tolist(), strict=True)
        return {name.key[0]: gender for name, gender in pairs if len(name.key) == 1}

    def features(self) -> Floats:
        """A row for each pair."""
        names, counts = self.names, self.names.counts
        ours, theirs = np.array(self.pairs).T
        order = np.argsort(names.numbers, kind="stable")
        places = np.split(names.firsts[order], counts.cumsum()[:-1])
        told = np.split(names.uses["narrated"][order], counts.cumsum()[:-1])
        rows = np.array(
            [
                (
                    *self._wording(names.names[one], names.names[other]),
                    *self._family(one, other),
                    *self._nearness(places[other], places[one]),
                    *self._nearness(places[one], places[other]),
                    *self._nearness(places[other][told[other]], places[one][told[one]]),
                )
                for one, other in self.pairs
            ]
        )
        each = np.column_stack(
            [
                np.array(list(map(self._shape, range(len(counts))))),
                *(names.tallies[use] / (counts + 1) for use in _SHARES),
                *(np.bincount(names.numbers, self._is_near(kin)) / (counts + 3) * 3 for kin in _RELATIVES),
                np.log(counts) / 3,
                np.log(counts / counts.max()) / 3,
                self.genders,
                abs(self.genders),
            ]
        )
        agreement = self.genders[ours] * self.genders[theirs]
        # How a name stands among the others that the rarer one may belong to, and the other way round.
        weights = (agreement + 1) ** 2 / 4 + 0.01
        standing = []
        for strength in (weights * counts[ours], weights * (rows[:, -8] + 0.02), weights):
            totals = np.bincount(theirs, strength, len(counts))
            standing.append(strength / totals[theirs])
        rivals = [np.log1p(np.bincount([*ours, *theirs])[side]) / 2 for side in (ours, theirs)]
        size = np.full(len(ours), np.log(len(names.words)) / 3 - 3)
        talk = np.add(self._talk(ours, theirs), self._talk(theirs, ours))
        columns = rows, *talk, self._meetings, each[ours], each[theirs], agreement, *standing, *rivals, size
        return np.column_stack(columns).astype(np.float32)

    def _is_near(self, listed: str) -> Any:
        so_far = self.names.words.among(listed.split()).cumsum()
        return so_far[self.names.lasts + 12] > so_far[self.names.firsts - 12]

    def _shape(self, number: int) -> tuple[float, ...]:
        name = self.names.names[number]
        return (
            *(name.title in kind for kind in english.TITLE_KINDS),
            *(min(len(name.parts), 2) == count for count in range(3)),
            not name.title,
            bool(self.given[number]),
            bool(name.parts) and self._lasts[name.parts[-1]] > 0,
            bool(name.parts) and name.parts[0] in GENDERS,
            any(part in self.lexicon.common for part in name.parts),
            name.key[0] in english.EPITHETS,
        )

    def _wording(self, one: Name, other: Name) -> tuple[float, ...]:
        ours, theirs = one.parts or ("1",), other.parts or ("2",)
        both_full = len(ours) > 1 and len(theirs) > 1
        bridges = self._full_counts.get((ours[0], theirs[-1]), 0) + self._full_counts.get(
            (theirs[0], ours[-1]), 0
        )
        return (
            *_likeness(ours[0], theirs[0]),
            ours[-1] == theirs[-1],
            ours == theirs,
            ours[0] == theirs[-1] != theirs[0] or theirs[0] == ours[-1] != ours[0],
            both_full and ours[-1] != theirs[-1],
            both_full and ours[-1] == theirs[-1],
            bool(one.title) and one.title == other.title,
            bool(one.title and other.title) and one.title != other.title,
            np.log1p(bridges) / 2,
        )

    @cached_property
    def _families(self) -> dict[tuple[str, bool], Counter[str]]:
        """By surname and by whether they are women: how often each given name occurs on its own."""
        families: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
        for first, last in self._full_counts:
            families[last, not self._is_male(first)][first] = self._counts[first,] + 1
        return families

    def _family(self, one: int, other: int) -> tuple[float, ...]:
        """Whether a surname has other bearers of the same gender, who may be the one that is meant."""
        given, surname = self.given[one] or self.given[other], self._surname(one) or self._surname(other)
        family = self._families.get((surname, bool(self.genders[one] + self.genders[other] > 0)), Counter())
        alone = bool(given) != bool(self.given[one] and self.given[other])
        return (
            alone * family[given] / (family.total() + 1),
            np.log1p(len(family)),
            alone and set(family) == {given},
        )

    @staticmethod
    def _nearness(ours: Integers, theirs: Integers) -> Sequence[float]:
        """The shares of our mentions that have one of theirs within each distance."""
        if not len(ours) or not len(theirs):
            return [0.0] * len(_NEAR)
        ours = ours[:: len(ours) // 200 + 1]
        after = theirs.searchsorted(ours)
        gaps = np.minimum(
            abs(theirs.take(after, mode="clip") - ours), abs(theirs.take(after - 1, mode="clip") - ours)
        )
        return [np.count_nonzero(gaps <= reach) / (len(ours) + 0.5) for reach in _NEAR]

    def _is_only_bearer(self, short: int, named: int) -> bool:
        """Whether a title or a surname can hardly be anybody else's: "the Doctor", "Oak" or "Mrs. Dawes"."""
        name, bearer, count = self.names.names[short], self.names.names[named], self.names.counts[short]
        if not name.parts:
            own, everybody = (self._titled[name.title, word] for word in ("".join(bearer.parts[:1]), None))
            return name.title in english.TITLES_ALONE and own >= max(0.75 * everybody, count / 5, 5)
        given, surname, is_woman = self.given[named], self._surname(short), self.genders[short] > 0
        family = self._families.get((surname, bool(is_woman)), Counter())
        if not given or self.given[short] or family[given] <= 0.9 * family.total():
            return False
        if is_woman:  # a daughter would be called Miss
            misses = self._titled["miss", surname] + self._titled["miss", given]
            fulls = {one: self._full_counts[one, surname] for one in family}
            is_hers = fulls[given] >= max(3, 0.75 * sum(fulls.values())) and self.genders[named] > 0.2
            return name.title in english.WIVES and is_hers and misses < family[given] / 30
        return not name.title

    def groups(self, chances: Any) -> list[list[int]]:
        """Join the likeliest pairs first, if the other pairs between their groups agree on the whole."""
        counts = self.names.counts
        judged = dict(zip(self.pairs, map(float, chances), strict=True))
        for one, other in judged:  # "Margaret" and "Margaret Schlegel" look silly apart, so less will do
            first, second = self.names.names[one], self.names.names[other]
            is_bare = first.key == (self.given[one],) or (len(first.parts), len(second.key)) == (1, 1)
            is_alike = (
                self.given[one]
                and self.given[other]
                and any(_likeness(self.given[one], self.given[other])[:2])
            )
            if is_alike and (is_bare or first.title == second.title in english.NOBLES):
                judged[one, other] **= 0.4
        for number, pair in enumerate(judged):  # the labels have too few such pairs of main characters
            is_only = self._is_only_bearer(*pair) or self._is_only_bearer(*pair[::-1])
            if is_only and self._meetings[number, 0] < _SELDOM:
                judged[pair] = max(judged[pair], 0.8)
        group_of = [[number] for number in range(len(counts))]

        def turn(pair: tuple[int, int]) -> tuple[bool, bool, float]:
            """A full name goes to its given name before a title and a surname can take it.

            Rare names come last, or "Anna Varga", met once, could keep "Miss Varga" from "Ines".
            """
            return not all(self.given[one] for one in pair), counts[pair[1]] <= _RARE, -judged[pair]

        for one, other in sorted(judged, key=turn):
            ours, theirs = group_of[one], group_of[other]
            if judged[one, other] < 0.5 or ours is theirs or len(ours) + len(theirs) > _MOST_NAMESAKES:
                continue
            across = [pair for both in product(ours, theirs) for pair in (both, both[::-1]) if pair in judged]
            vote = sum((judged[pair] - 0.5) * counts[list(pair)].prod() ** 0.5 for pair in across)
            # A rare name alone does not join two common ones.
            support = max(counts[pair[1]] for pair in across if judged[pair] >= 0.5)
            is_borne = 4 * support >= min(counts[ours].max(), counts[theirs].max())
            if vote > 0 and is_borne and not any(self.conflict(*pair) for pair in product(ours, theirs)):
                ours += theirs
                for number in theirs:
                    group_of[number] = ours
        return [group for number, group in enumerate(group_of) if group[0] == number]
