"""The step that adds each scene's Characters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scant.annotation import Span, free_ids
from scant.brat import mark
from scant.document import CastMember, Document
from scant.labels.origins import Origin, digits_of
from scant.models.cast import english
from scant.models.cast.aliases import AliasPairs
from scant.models.cast.characters import characters_of
from scant.models.cast.corrections import Corrections
from scant.models.cast.evidence import NAMED, Appearances, Evidence, scene_numbers
from scant.models.cast.model import NAME, load_cast_model
from scant.models.cast.names import Names
from scant.models.cast.roster import Roster
from scant.models.cast.words import NARRATION, Flags, Words
from scant.models.storage import SHIPPED
from scant.models.unlabelled import fingerprints
from scant.models.wordpieces import Floats
from scant.schema import CHARACTER, ENTITY_LAYER, SDS
from scant.text.offsets import Range

_SURE = 0.7  # a name that is less likely than this in every scene is mostly a place, or somebody talked of


class Casting(NamedTuple):
    document: Document
    characters: list[CastMember]
    """The book's list, those in most scenes first."""


@dataclass(frozen=True)
class FindCast:
    """It keeps all that is marked, and adds no Character to a document that has one.

    Args:
        corrections: What `read_corrections` gave. Rows for other documents are passed over.
        model: The folder of the saved model.
    """

    corrections: Corrections = field(default_factory=Corrections)
    model: Path = SHIPPED / NAME

    def __call__(self, document: Document) -> Document:
        return self.casting(document).document

    def casting(self, document: Document) -> Casting:
        """The document with its Characters, and the book's list."""
        annotation = document.annotation
        segments = annotation.select(SDS)
        if annotation.select(CHARACTER) or not segments:
            return Casting(document, characters_of(document))
        model, words = load_cast_model(self.model), Words.of(document.layout, segments)
        roster = model.aliases.roster(AliasPairs(Names.of(words, model.lexicon), model.lexicon))
        roster = roster.corrected(self.corrections.of(document.id))
        spans, numbers = [], scene_numbers(words, annotation)
        if roster.people and numbers.max() >= 0:
            evidence = Evidence(Appearances(roster, model.lexicon), numbers)
            chances = model.presence.chances(evidence.inputs())
            chances = np.maximum(chances, _SURE * _vouched_for(evidence))
            for where, name, chance in _present(evidence, chances, model.saved.tuned["threshold"]):
                span = Span("", CHARACTER, mark("", CHARACTER, [where], document.text).fragments)
                spans.append(span.with_attributes(name=name, confidence=round(chance, 2)))
        spans.sort(key=lambda span: (span.start, -span.end))
        seen = not set(model.saved.trained_on.texts).isdisjoint(fingerprints(document.layout))
        origin = Origin(NAME, digits_of(spans), ENTITY_LAYER, seen).attributes
        ids = free_ids("T", {span.id for span in annotation.spans})
        spans = [replace(span, id=next(ids)).with_attributes(**origin) for span in spans]
        members = _members(roster, Counter(span.name(None) for span in spans))
        annotation = replace(annotation, spans=(*annotation.spans, *spans))
        return Casting(replace(document, annotation=annotation, cast=members), members)


def _vouched_for(evidence: Evidence) -> Flags:
    """Whoever the user added is present where they speak, though the network doubts a mere noun."""
    book = evidence.appearances
    new = np.array([person.new for person in book.roster.people])
    flags: Flags = new[evidence.people] & (evidence.count(book.uses["narrated"] & book.uses["saying"]) > 0)
    return flags


def _present(evidence: Evidence, chances: Floats, threshold: float) -> Iterator[tuple[Range, str, float]]:
    """The guidelines mark the first name, or else the first pronoun, which may be a plural one."""
    book = evidence.appearances
    words, mentions = book.words, book.mentions
    order = np.lexsort(
        (mentions.kinds * 2 + ((mentions.kinds == NAMED) & book.uses["small"]), evidence.owners)
    )
    rows, firsts = np.unique(evidence.owners[order], return_index=True)
    own = dict(zip(rows.tolist(), order[firsts].tolist(), strict=True))

    def first_in_scenes(wanted: frozenset[str]) -> dict[int, int]:
        places = words.among(wanted).nonzero()[0]
        places = places[np.argsort(words.voices[places] != NARRATION, kind="stable")][::-1]
        return dict(zip(evidence.numbers[places].tolist(), places.tolist(), strict=True))

    he, she, we = map(first_in_scenes, (english.HE, english.SHE, english.WE))
    anybody = first_in_scenes(english.FIRST_PERSON | english.YOU) | first_in_scenes(english.WE | english.THEY)
    best = np.array([person.listed for person in book.roster.people], np.float32)
    np.maximum.at(best, evidence.people, chances)
    for row in ((chances >= threshold) & (best[evidence.people] >= _SURE)).nonzero()[0].tolist():
        scene, who = int(evidence.scenes[row]), int(evidence.people[row])
        person, where = book.roster.people[who], None
        pronouns = we if person.narrator else she if book.genders[who] > 0 else he
        if row in own:
            where = words.extent(int(mentions.firsts[own[row]]), int(mentions.lasts[own[row]]))
        elif place := pronouns.get(scene) or anybody.get(scene):
            where = words.extent(place, place)
        if where and not person.dropped:
            yield where, person.name, float(chances[row])


def _members(roster: Roster, scenes: Counter[str | None]) -> list[CastMember]:
    spelt = dict(zip((name.key for name in roster.names.names), roster.names.spellings(), strict=True))
    members = []
    for person in sorted(roster.people, key=lambda one: (-scenes[one.name], one.name)):
        if scenes[person.name] or (person.listed and not person.dropped):
            aliases = sum((spelt[key] for key in person.keys if key in spelt), Counter[str]())
            ordered = sorted(aliases, key=lambda alias: (-aliases[alias], alias))
            members.append(CastMember(person.name, tuple(ordered), person.narrator))
    return members
