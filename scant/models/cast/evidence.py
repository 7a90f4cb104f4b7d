"""What the network reads: for each scene, everybody who may be present, with their mentions and counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from scant.annotation import Annotation
from scant.models.cast import english
from scant.models.cast.english import Lexicon
from scant.models.cast.given_names import GENDERS
from scant.models.cast.names import USES, Name, uses_of
from scant.models.cast.roster import Roster
from scant.models.cast.words import NARRATION, SPEECH, TALE, Flags, Words
from scant.models.wordpieces import Floats, Integers
from scant.schema import SDS

NAMED, NARRATING, PRONOUN = range(3)
"""Kinds of mention: a name or a noun, the narrator's "I", and a "he" or "she" that follows a name."""
BEFORE, AFTER = 5, 7
"""How many words the network reads around a mention, besides its first and its last."""
_ENDINGS = ("ed", "ing", "ly", "s", "")
RESERVED = len(_ENDINGS) + 2
"""Vectors for rare words by their ending, for other people's names, and for a name of the same person."""
_MOST_READ = 6  # mentions of one kind and voice, of one person in one scene
_PRINCIPALS = 3  # they may be in any scene, mentioned or not
_FAR = 20_000  # words


class Mentions(NamedTuple):
    """In the order of the text."""

    firsts: Integers
    lasts: Integers
    people: Integers
    kinds: Integers


class Inputs(NamedTuple):
    """The network's arguments. A row is one person in one scene."""

    rows: Floats
    scenes: Integers
    neighbours: Integers
    """For each row, those of the same person in the scenes before and after, from 1; or 0."""
    windows: Integers
    """For each mention that is read, the words around it."""
    mentions: Floats
    owners: Integers
    """For each mention, its row."""

    def part(self, first: int, end: int) -> tuple[slice, Inputs]:
        """The rows of some scenes, and the inputs for those alone."""
        start, stop = self.scenes.searchsorted([first, end]).tolist()
        rows, read = slice(start, stop), slice(*self.owners.searchsorted([start, stop]))
        neighbours = self.neighbours[rows] - start
        neighbours[(neighbours < 1) | (neighbours > stop - start)] = 0
        mentions = self.windows[read], self.mentions[read], self.owners[read] - start
        scenes = np.unique(self.scenes[rows], return_inverse=True)[1]
        return rows, Inputs(self.rows[rows], scenes, neighbours, *mentions)


def scene_numbers(words: Words, annotation: Annotation) -> Integers:
    """For each word, the number of its scene, or -1."""
    numbers, ids = np.full(len(words), -1), annotation.scene_ids()
    order = {scene: number for number, scene in enumerate(dict.fromkeys(ids.values()))}
    for segment in annotation.select(SDS):
        numbers[slice(*words.starts.searchsorted([segment.start, segment.end]))] = order[ids[segment.id]]
    return numbers


def _scaled(counts: Any) -> Any:
    return np.log1p(counts) / 2


class Appearances:
    """All mentions of a book's people, and what the book as a whole says of each. No scenes are needed."""

    def __init__(self, roster: Roster, lexicon: Lexicon) -> None:
        self.roster, self.lexicon, self.words = roster, lexicon, roster.names.words
        names, bearers, size = roster.names, roster.bearers, len(roster.people)
        known = bearers >= 0
        named = Mentions(names.firsts[known], names.lasts[known], bearers[known], bearers[known] * 0 + NAMED)
        self.counts = np.bincount(named.people, minlength=size)
        self.shares = {
            use: np.bincount(named.people, flags[known], size) / (self.counts + 0.5)
            for use, flags in names.uses.items()
        }
        genders = names.genders[names.numbers[known]]
        self.genders = np.bincount(named.people, genders, size) / self.counts.clip(1)
        self.is_noun = self.shares["small"] * (self.counts + 0.5) > self.counts / 2
        columns = np.concatenate([named, self._narrating(), self._pronouns(named)], axis=1)
        self.mentions = Mentions(*columns[:, np.argsort(columns[0], kind="stable")])
        self.uses = uses_of(self.words, self.mentions.firsts, self.mentions.lasts)

    def _narrating(self) -> Mentions:
        words = self.words
        narrators = np.array([self.roster.narrators.get(one, -1) for one in range(words.chapters.max() + 1)])
        people = narrators[words.chapters]
        places = (words.among(english.FIRST_PERSON) & (words.voices == NARRATION) & (people >= 0)).nonzero()[
            0
        ]
        return Mentions(places, places, people[places], places * 0 + NARRATING)

    def _pronouns(self, named: Mentions) -> Mentions:
        """Each goes to the last one of its gender whom the narration named, not as an object of place."""
        words, found = self.words, []
        is_person = (
            self.shares["saying"] + self.shares["acting"] + self.shares["owning"] > 0.1
        ) & ~self.is_noun
        likely = is_person[named.people] & (words.voices[named.firsts] == NARRATION)
        for sign, pronouns in ((-1, english.HE), (1, english.SHE)):
            fitting = likely & (sign * self.genders[named.people] > 0.1)
            places = (words.among(pronouns) & (words.voices == NARRATION)).nonzero()[0]
            before = named.firsts[fitting].searchsorted(places) - 1
            places, people = places[before >= 0], named.people[fitting][before[before >= 0]]
            found.append([places, places, people, places * 0 + PRONOUN])
        return Mentions(*np.concatenate(found, axis=1))

    @cached_property
    def traits(self) -> Floats:
        """A row for each person."""
        people, lexicon = self.roster.people, self.lexicon
        parts = {part for person in people for key in person.keys for part in key}

        def shape(keys: Sequence[tuple[str, ...]]) -> tuple[bool, ...]:
            names = list(map(Name.of, keys))
            return (
                any(name.title for name in names),
                any(len(name.parts) > 1 for name in names),
                any(name.parts[0] in GENDERS for name in names if name.parts),
                all(key[-1] in lexicon.common for key in keys),
                all(key[-1].endswith("s") and key[-1][:-1] in parts for key in keys),
                all(name.is_place for name in names),
                all(not name.parts for name in names),
            )

        shapes = {key: None for person in people for key in [tuple(sorted(person.keys))]}
        shaped = {keys: shape(keys) for keys in shapes}
        columns: tuple[Any, ...] = (
            *self.shares.values(),
            np.array([shaped[tuple(sorted(person.keys))] for person in people]),
            [person.narrator for person in people],
            self.is_noun,
            self.genders,
            abs(self.genders),
            _scaled(self.counts) / 2,
            _scaled(self.counts * self.shares["saying"]),
            (self.counts / self.counts.max(initial=1)) ** 0.5,
            np.full(len(people), np.log(len(self.words)) / 3 - 3),
        )
        return np.column_stack(columns).astype(np.float32)

    @cached_property
    def windows(self) -> Integers:
        """For each mention, the numbers of the vectors of its words and of those around it."""
        words, (firsts, lasts, people, kinds) = self.words, self.mentions
        known = {word: RESERVED + number for number, word in enumerate(self.lexicon.words)}
        each = [known.get(word) or list(map(word.endswith, _ENDINGS)).index(True) for word in words.folds]
        vectors, whose = np.array(each)[words.ids], np.full(len(words), -1)
        proper = (kinds == NAMED) & ~self.uses["small"]
        whose[firsts[proper]] = whose[lasts[proper]] = people[proper]
        around = np.hstack(
            [firsts[:, None] + np.arange(-BEFORE, 0), lasts[:, None] + np.arange(1, AFTER + 1)]
        )
        context = np.where(
            whose[around] < 0, vectors[around], RESERVED - 2 + (whose[around] == people[:, None])
        )
        own = np.column_stack([vectors[firsts], vectors[lasts]])
        return np.hstack([context, np.where(own < RESERVED, RESERVED - 1, own)])

    @cached_property
    def details(self) -> Floats:
        """For each mention, what its sentence and paragraph are like."""
        words, firsts = self.words, self.mentions.firsts
        told = words.voices == NARRATION

        def beside(groups: Integers, flags: Flags) -> Any:
            return np.bincount(groups, flags)[groups[firsts]] > 0

        columns = (
            *(self.mentions.kinds == kind for kind in range(3)),
            *(self.uses[use] for use in USES[:-2]),
            beside(words.paragraphs, ~told),
            beside(words.sentences, ~told),
            beside(words.sentences, told & words.among(["had"])),
            beside(words.sentences, told & words.among(("would", "could", "might", "should", "if"))),
            beside(
                words.sentences, told & words.among(("thought", "knew", "remembered", "wondered", "felt"))
            ),
            beside(words.paragraphs, told & words.among(english.SAYING)),
        )
        return np.column_stack(columns).astype(np.float32)


@dataclass(frozen=True)
class Evidence:
    """The rows are in order of scene, and then of person."""

    appearances: Appearances
    numbers: Integers
    """For each word, its scene, or -1."""

    @cached_property
    def _size(self) -> int:
        return len(self.appearances.roster.people)

    @cached_property
    def _extents(self) -> tuple[Integers, Integers]:
        """Each scene's first and last word."""
        inside, count = (self.numbers >= 0).nonzero()[0], self.numbers.max() + 1
        firsts, lasts = np.zeros((2, count), np.int64)
        firsts[self.numbers[inside[::-1]]], lasts[self.numbers[inside]] = inside[::-1], inside
        return firsts, lasts

    @cached_property
    def _cells(self) -> Integers:
        """Each row's scene and person, as one number. Who is named near a scene may be in it."""
        book, count = self.appearances, self.numbers.max() + 1
        people = book.mentions.people
        scenes = self.numbers[book.mentions.firsts]
        cells = [(scenes * self._size + people)[scenes >= 0]]
        lasting = (~book.is_noun & (book.counts > 1))[people] & book.uses["narrated"]
        lasting |= book.mentions.kinds == NARRATING
        latest = np.maximum.accumulate(self.numbers)[book.mentions.firsts]
        cells += [((latest + step) * self._size + people)[lasting] for step in (-1, 1, 2)]
        principals = np.sort(book.counts * ~book.is_noun)[-_PRINCIPALS:].min(initial=len(people))
        everywhere = ((book.counts >= max(principals, 5)) & ~book.is_noun).nonzero()[0]
        if len(everywhere) <= 2 * _PRINCIPALS:
            cells.append((np.arange(count)[:, None] * self._size + everywhere).ravel())
        found = np.unique(np.concatenate(cells))
        inside: Integers = found[(found >= 0) & (found < count * self._size)]
        return inside

    @cached_property
    def scenes(self) -> Integers:
        return self._cells // max(self._size, 1)

    @cached_property
    def people(self) -> Integers:
        return self._cells % max(self._size, 1)

    @cached_property
    def owners(self) -> Integers:
        """For each of the book's mentions, its row, or -1 outside the scenes."""
        mentions = self.appearances.mentions
        return self._row_of(self.numbers[mentions.firsts], mentions.people)

    def _row_of(self, scenes: Integers, people: Integers) -> Integers:
        cells = scenes * self._size + people
        rows = self._cells.searchsorted(cells)
        return np.where(np.append(self._cells, -1 - self._size)[rows] == cells, rows, -1)

    def count(self, flags: Any) -> Any:
        """For each row, how many of its mentions have a flag."""
        return np.bincount(self.owners[flags & (self.owners >= 0)], minlength=len(self._cells))

    def inputs(self) -> Inputs:
        book, read = self.appearances, self._read()
        firsts, lasts = (ends[self.scenes[self.owners[read]]] for ends in self._extents)
        places = book.mentions.firsts[read]
        mentions = np.column_stack(
            [book.details[read], _scaled(places - firsts) / 2, _scaled(lasts - places) / 2]
        )
        rows = np.column_stack([*self._own(), self._settings()[self.scenes], book.traits[self.people]])
        neighbours = np.column_stack([self._row_of(self.scenes + step, self.people) + 1 for step in (-1, 1)])
        return Inputs(
            rows.astype(np.float32),
            self.scenes,
            neighbours,
            book.windows[read],
            mentions.astype(np.float32),
            self.owners[read],
        )

    def _read(self) -> Integers:
        """The first few mentions of each sort, by row. A hundred tell no more than those and the count."""
        book, inside = self.appearances, (self.owners >= 0).nonzero()[0]
        sorts = (self.owners * 6 + book.mentions.kinds * 2 + book.uses["narrated"])[inside]
        order = np.argsort(sorts, kind="stable")
        ranks = np.arange(len(order)) - sorts[order].searchsorted(sorts[order])
        read = inside[order]
        return read[ranks < np.where(book.mentions.kinds[read] == NAMED, 2 * _MOST_READ, _MOST_READ // 2)]

    def _own(self) -> list[Any]:
        book = self.appearances
        uses, kinds = book.uses, book.mentions.kinds
        named = kinds == NAMED
        told = named & uses["narrated"]
        sorts = [named & uses[use] for use in ("narrated", "spoken", "told", "addressed")]
        sorts += [told & uses[use] for use in ("saying", "acting", "owning", "small", "a")]
        sorts += [kinds == NARRATING, kinds == PRONOUN, ~named & uses["saying"]]
        counts = list(map(self.count, sorts))
        proper, gender = ~book.is_noun[self.people], np.sign(book.genders[self.people]).astype(np.int64)
        columns = [*map(_scaled, counts), *(count > 0 for count in counts[:5])]
        for count in counts[0], counts[3], counts[4]:  # among all who are named, and those of the same gender
            for group in self.scenes, self.scenes * 3 + gender + 1:
                others = np.bincount(group, count * proper)[group] - count * proper
                columns += [_scaled(others), count / (count + others + 0.5)]
        for word, sign in (english.HE, -1), (english.SHE, 1):
            columns.append(
                _scaled(self._per_scene(book.words.among(word), NARRATION))[self.scenes] * (gender == sign)
            )
        for flags in told | (kinds == NARRATING), uses["addressed"] & named:
            columns += self._distances(flags)
        return columns

    def _distances(self, flags: Flags) -> list[Any]:
        """From each edge of the scene to the person's nearest such mention, on either side."""
        mentions, length = self.appearances.mentions, len(self.numbers) + _FAR
        places = np.sort([-_FAR, *(mentions.people * length + mentions.firsts)[flags], self._size * length])
        columns = []
        for ends in self._extents:
            edges = self.people * length + ends[self.scenes]
            after = places.searchsorted(edges)
            columns += [
                _scaled(gap.clip(0, _FAR) / 10) / 2
                for gap in (places[after] - edges, edges - places[after - 1])
            ]
        return columns

    def _per_scene(self, flags: Any, voice: int) -> Any:
        chosen = flags & (self.numbers >= 0) & (self.appearances.words.voices == voice)
        return np.bincount(self.numbers[chosen], minlength=self.numbers.max() + 1)

    def _settings(self) -> Any:
        """A row for each scene."""
        words, (firsts, lasts) = self.appearances.words, self._extents
        sizes = [self._per_scene(True, voice) for voice in (NARRATION, SPEECH, TALE)]
        kinds = english.FIRST_PERSON, english.WE, english.THEY, english.HE, english.SHE, english.SAYING
        counts = [self._per_scene(words.among(kind), NARRATION) for kind in (*kinds, ["had"])]
        counts.append(self._per_scene(words.among(english.YOU), SPEECH))
        gaps = _scaled((firsts - np.roll(lasts, 1)).clip(0, _FAR)) / 2
        opens = words.chapters[firsts] != np.roll(words.chapters[lasts], 1)
        return np.column_stack(
            [
                *(_scaled(size) / 2 for size in sizes),
                *map(_scaled, counts),
                *(_scaled(100 * count / (sizes[0] + 20)) for count in counts[:5]),
                *(gaps, np.roll(gaps, -1), opens, np.roll(opens, -1)),
            ]
        )
