"""Marked Characters under the names of a list: the user's, or the one that a model made of the book."""

from dataclasses import replace
from typing import NamedTuple

from scant.document import CastMember, Document
from scant.models.cast.characters import characters_of
from scant.models.cast.corrections import OTHERS, Corrections
from scant.models.cast.step import FindCast
from scant.models.cast.words import key_of
from scant.schema import CHARACTER, NAME


class Naming(NamedTuple):
    members: list[CastMember]
    listed_as: dict[str, str]
    """For each name in the annotation, the name in the list."""
    pronouns: set[str]
    """The names that may stand for somebody else in each scene."""

    @classmethod
    def of(cls, document: Document) -> "Naming":
        """A Character with no name goes by its words, which may be an alias in the document's list."""
        members = {one.name: one for one in document.cast}
        bearers = {key_of(alias): one.name for one in document.cast for alias in (*one.aliases, one.name)}
        narrators = [one.name for one in document.cast if one.narrator]
        named = {span.attributes.get(NAME) for span in document.annotation.select(CHARACTER)}
        listed_as, pronouns = {}, set()
        for one in characters_of(document):
            name = one.name
            if name not in named:
                is_teller = one.narrator and len(narrators) == 1
                name = narrators[0] if is_teller else bearers.setdefault(key_of(name), name)
                pronouns |= set() if one.aliases or one.narrator else {name}
            listed_as[one.name] = members.setdefault(name, one).name
        return cls(list(members.values()), listed_as, pronouns)


def with_list(document: Document, corrections: Corrections) -> Document:
    """For marked Characters. If none has a name, the model's list merges their aliases."""
    annotation, cast = document.annotation, document.cast
    if not any(NAME in span.attributes for span in annotation.select(CHARACTER)):
        unmarked = replace(annotation, spans=tuple(one for one in annotation.spans if one.type != CHARACTER))
        cast = FindCast(corrections).casting(document.with_annotation(unmarked)).characters
    return _renamed(replace(document, cast=cast), corrections.of(document.id))


def _renamed(document: Document, corrections: Corrections) -> Document:
    """Annotated Characters under the user's names. Only a row of its own drops one."""
    rows = [row for row in corrections.rows if row.member.name != OTHERS]
    members = characters_of(document) if rows else []
    known = {key_of(alias): row for row in rows for alias in row.member.aliases}
    known |= {key_of(row.member.name): row for row in rows}
    row_of = {one.name: known[key_of(one.name)] for one in members if key_of(one.name) in known}
    taken = set(row_of.values())
    for one in members:  # a row whose name was changed is known by its aliases
        if one.aliases and (row := known.get(key_of(one.aliases[0]))) and row not in taken:
            row_of.setdefault(one.name, row)
    if not row_of:
        return document
    spans = []
    for span in document.spans:
        name = span.name(document.text) if span.type == CHARACTER else None
        row = row_of.get(name or "")
        if not (row and row.dropped):
            spans.append(
                span.with_attributes(name=row.member.name) if row and row.member.name != name else span
            )
    return replace(document, annotation=replace(document.annotation, spans=tuple(spans)))
