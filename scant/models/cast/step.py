"""The step that adds each scene's Characters."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from scant.annotation import Span, free_ids, holders
from scant.document import CastMember, Document
from scant.labels.origins import Origin, digits_of
from scant.models.cast.characters import NARRATOR, characters_of
from scant.models.cast.corrections import OTHERS, Corrections
from scant.models.cast.words import NARRATION, Words, key_of
from scant.schema import CHARACTER, ENTITY_LAYER, SDS


class Casting(NamedTuple):
    document: Document
    characters: list[CastMember]
    """The book's list, those in most scenes first."""


@dataclass(frozen=True)
class FindCast:
    """It keeps all that is marked, and adds no Character to a document that has one.

    Args:
        corrections: What `read_corrections` gave. Rows for other documents are passed over.
    """

    corrections: Corrections = Corrections()  # noqa: RUF009 - it is frozen

    def __call__(self, document: Document) -> Document:
        return self.casting(document).document

    def casting(self, document: Document) -> Casting:
        """The document with its Characters, and the book's list."""
        annotation = document.annotation
        if annotation.select(CHARACTER):
            return Casting(document, characters_of(document))
        words = Words.of(document.layout)
        capital = words.each(str.istitle) & ~words.among([one for one in words.spellings if one.islower()])
        rows = self.corrections.of(document.id).rows
        given = {key_of(alias): row for row in rows for alias in (row.member.name, *row.member.aliases)}
        found = []
        for first in (capital & (words.voices == NARRATION)).nonzero()[0].tolist():
            last = first
            while capital[last + 1]:
                last += 1
            row, name = (
                given.get(words.key(first, last)) or given.get(key_of(OTHERS)),
                words.quote(first, last),
            )
            if not capital[first - 1] and not (row and row.dropped):
                name = row.member.name if row else NARRATOR if name == "I" else name
                if "\n" not in document.text[slice(*(extent := words.extent(first, last)))]:
                    found.append(Span("", CHARACTER, (extent,)).with_attributes(name=name))
        scene_of, counts = annotation.scene_ids(), Counter(span.name(None) for span in found)
        held = zip(found, holders(found, annotation.select(SDS)), strict=True)
        firsts = {
            (scene_of[holder.id], span.name(None)): span
            for span, holder in reversed(list(held))
            if holder and counts[span.name(None)] > 1
        }
        spans = sorted(firsts.values(), key=lambda span: span.start)
        origin = Origin("cast", digits_of(spans), ENTITY_LAYER).attributes
        ids = free_ids("T", {span.id for span in annotation.spans})
        spans = [replace(span, id=next(ids)).with_attributes(**origin) for span in spans]
        document = replace(document, annotation=replace(annotation, spans=(*annotation.spans, *spans)))
        return Casting(document, characters_of(document))
