"""Everybody who may be a character of a book: their names, who narrates, and the user's corrections."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scant.errors import ScantWarning
from scant.models.cast import english
from scant.models.cast.aliases import AliasPairs
from scant.models.cast.characters import NARRATOR
from scant.models.cast.corrections import OTHERS, Corrections
from scant.models.cast.given_names import GENDERS
from scant.models.cast.names import Names
from scant.models.cast.narrators import UNNAMED, narrators_of, with_narrators_names
from scant.models.cast.words import Key, key_of
from scant.models.wordpieces import Integers
from scant.util.messages import listed


@dataclass
class Person:
    """Or a place or a ship, until the network finds it present in no scene."""

    name: str
    keys: list[Key]
    narrator: bool = False
    listed: bool = False
    """By the user."""
    dropped: bool = False
    new: bool = False
    """The user gave them a name or aliases that the model had not."""


@dataclass(frozen=True)
class Roster:
    names: Names
    people: list[Person]
    narrators: dict[int, int] = field(default_factory=dict)
    """For each chapter in the first person, which of the people says "I"."""

    @classmethod
    def of(cls, pairs: AliasPairs, groups: list[list[int]]) -> Roster:
        names = pairs.names
        groups = with_narrators_names(pairs, groups)
        spellings, people = names.spellings(), {}
        for group in sorted(groups, key=lambda group: -names.counts[group].sum()):
            keys = [names.names[number].key for number in sorted(group, key=lambda one: -names.counts[one])]
            if len(keys) > 1 or not _is_nobody(names, group[0]):
                choices = _display_names(pairs, group, spellings)
                if name := next((one for one in choices if one not in people and one != NARRATOR), None):
                    people[name] = Person(name, keys)
        return cls(names, list(people.values()))._narrated()

    @property
    def bearers(self) -> Integers:
        """For each mention of a name, which of the people; or -1."""
        bearer = {key: number for number, person in enumerate(self.people) for key in person.keys}
        return np.array([bearer.get(name.key, -1) for name in self.names.names], np.int64)[self.names.numbers]

    def _narrated(self, chosen: Sequence[int] = ()) -> Roster:
        """With a narrator for each chapter in the first person: one of the chosen, if there are any."""
        people = [replace(person, narrator=False) for person in self.people]
        narrators = narrators_of(self.names, self.bearers, chosen)
        if UNNAMED in narrators.values():
            if not any(person.name == NARRATOR for person in people):
                people.append(Person(NARRATOR, []))
            unnamed = [person.name for person in people].index(NARRATOR)
            narrators = {chapter: unnamed if who == UNNAMED else who for chapter, who in narrators.items()}
        for who in {*narrators.values(), *chosen}:
            people[who].narrator = True
        return Roster(self.names, people, narrators)

    def corrected(self, corrections: Corrections) -> Roster:
        """A row takes its aliases, and those of anybody whose name or commonest alias it takes."""
        if not corrections.rows:
            return self
        rows = [row for row in corrections.rows if row.member.name != OTHERS]
        closed = len(rows) < len(corrections.rows)
        people = {row.member.name: Person(row.member.name, [], listed=True) for row in rows}
        for row in rows:
            people[row.member.name].narrator |= row.member.narrator
            people[row.member.name].dropped |= row.dropped
        bearers = {key_of(alias): people[row.member.name] for row in rows for alias in row.member.aliases}
        named = {key_of(name): person for name, person in people.items() if name != NARRATOR}
        if not closed:
            bearers = named | bearers
        bearers = {
            key_of(row.member.name): people[row.member.name] for row in rows if not row.member.aliases
        } | bearers
        names = self.names.with_keys(bearers)
        _warn_of_unknown(corrections, written := {name.key for name in names.names})
        for key, person in bearers.items():
            person.keys += [key] * (key in written)
        chosen = any(person.narrator for person in people.values())
        others = []
        for found in self.people:
            claims = (bearers.get(key) for key in (key_of(found.name), *found.keys[:1]))
            heir = people.get(found.name) or next(filter(None, claims), None)
            rest = [key for key in found.keys if key not in bearers]
            if heir and not closed:
                heir.keys += rest
                heir.narrator |= found.narrator and not chosen
            elif rest or not (heir or found.keys):
                others.append(
                    Person(found.name, rest, found.narrator and not (chosen or closed), dropped=closed)
                )
        before = {found.name: set(found.keys) for found in self.people}
        for person in people.values():
            person.new = not before.get(person.name, set()).issuperset(person.keys)
        everybody = [*people.values(), *others]
        return Roster(names, everybody)._narrated([n for n, one in enumerate(everybody) if one.narrator])


def _warn_of_unknown(corrections: Corrections, keys: set[Key]) -> None:
    """A row for every document may well name somebody who is not in this one."""
    unknown = [
        f"'{alias}' (line {row.line})"
        for row in corrections.rows
        if row.document or any(key_of(one) in keys for one in (row.member.name, *row.member.aliases))
        for alias in row.member.aliases
        if key_of(alias) not in keys
    ]
    if unknown:
        message = (
            f"{corrections.path}: the text never has {listed(unknown)}; spell each alias as the text does"
        )
        warnings.warn(message, ScantWarning, stacklevel=2)


def _is_nobody(names: Names, number: int) -> bool:
    """Crusoe's Friday speaks, and so is somebody."""
    speaks = names.tallies["saying"][number] > max(2, names.counts[number] / 20)
    return names.names[number].is_nobody and not speaks


def _display_names(pairs: AliasPairs, group: list[int], spellings: list[Counter[str]]) -> list[str]:
    """The best first: as the guidelines have it, a given name and a surname, with no title."""
    names, counts = pairs.names.names, pairs.names.counts
    commonest = names[max(group, key=counts.__getitem__)]
    total, surnames = counts[group].sum(), Counter[str]()
    for number in group:
        if len(names[number].parts) > 1 or (names[number].parts and not pairs.given[number]):
            surnames[names[number].parts[-1]] += counts[number]

    def is_full(number: int) -> bool:
        """A rare one must be borne out: "Black Pip" is no name, and a woman with two surnames has neither."""
        name = names[number]
        if len(name.parts) < 2 or name.title == "mrs" or name.parts[0].split()[0] in english.PARTICLES:
            return False
        if counts[number] >= total / 10:
            return True
        first, last = name.parts[0], name.parts[-1]
        is_used = any(names[other].parts == (first,) for other in group)
        is_titled = any(names[other].title and names[other].parts == (last,) for other in group)
        is_given = (
            first in GENDERS
            or (first,) == commonest.parts
            or (first not in pairs.lexicon.common and (is_used or is_titled))
        )
        is_surname = len(last) > 1 and surnames[last] >= max(2, 0.8 * surnames.total())
        return is_given and is_surname and (is_used or counts[number] > 1)

    def rank(number: int) -> tuple[bool, bool, int, int]:
        parts, count = names[number].parts, counts[number]
        return is_full(number), bool(parts) and count >= total / 30, count, -len(parts)

    choices = []
    for number in sorted(group, key=rank, reverse=True):
        for spelling, _ in spellings[number].most_common():
            words = (spelling.title() if spelling.isupper() else spelling).removeprefix("the ").split()
            if is_full(number):
                choices.append(" ".join(words[-len(" ".join(names[number].parts).split()) :]))
            choices.append(" ".join(words))
    return choices
