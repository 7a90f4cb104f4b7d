"""One type for each kind of line in a `.ann`. They are tuples because a corpus has millions."""

from collections.abc import Iterable, Mapping
from itertools import starmap
from operator import lt
from typing import NamedTuple

from scant.text.offsets import Range

Argument = tuple[str, str]
"""A role and the id that fills it."""

_TARGET_ROLES = {"arg2", "to", "target"}


class RisingFragments(tuple[Range, ...]):
    """Each offset is above the one before. The parser finds that out once, and spares every rule a loop."""

    __slots__ = ()


class TextBound(NamedTuple):
    """`T1 <tab> SDS 0 26;27 56 <tab> quote`"""

    id: str
    type: str
    fragments: tuple[Range, ...]
    quote: str

    @property
    def runs_forward(self) -> bool:
        """Whether every fragment ends after it starts."""
        return type(self.fragments) is RisingFragments or all(starmap(lt, self.fragments))

    def covered(self, text: str) -> str:
        """The quote that brat expects for these offsets."""
        if len(self.fragments) == 1:
            return text[self.fragments[0][0] : self.fragments[0][1]]
        return " ".join([text[start:end] for start, end in self.fragments])


class BinaryRelation(NamedTuple):
    """`R1 <tab> sequence Arg1:T1 Arg2:T2`"""

    id: str
    type: str
    arguments: tuple[Argument, ...]

    @property
    def ends(self) -> tuple[str, str]:
        """Source and target. The roles give the direction, in whichever order they are written."""
        (role, first), (other, second) = self.arguments
        if role == "Arg1" and other == "Arg2":
            return first, second
        numbered = role[:-1] == other[:-1]  # Arg1 and Arg2, or the like
        backwards = role > other if numbered else role.lower() in _TARGET_ROLES
        return (second, first) if backwards else (first, second)


class Equivalence(NamedTuple):
    """`* <tab> same_scene T1 T2 T3`"""

    id: str
    type: str
    members: tuple[str, ...]


class Attribute(NamedTuple):
    """`A1 <tab> Role T1 main`, also with an `M` id or without the value."""

    id: str
    type: str
    target: str
    value: str | None = None


class Event(NamedTuple):
    """`E1 <tab> Arrival:T1 Agent:T2`"""

    id: str
    type: str
    trigger: str
    arguments: tuple[Argument, ...] = ()


class Normalization(NamedTuple):
    """`N1 <tab> Reference T1 Cast:7 <tab> text`"""

    id: str
    type: str
    target: str
    reference: str
    text: str = ""


class Note(NamedTuple):
    """`#1 <tab> AnnotatorNotes T1 <tab> text`. The target may also be a sentence, as in `sent:2`."""

    id: str
    type: str
    target: str
    text: str = ""


Record = TextBound | BinaryRelation | Equivalence | Attribute | Event | Normalization | Note


class Malformed(NamedTuple):
    """A line that is no record. Its id is kept, where it shows one, so that links to it are not blamed."""

    id: str
    reason: str


class Line(NamedTuple):
    """A record as it stands in the file, line ending included. A blank line has no record."""

    number: int
    raw: str
    record: Record | Malformed | None


def text_bounds(lines: Iterable[Line]) -> dict[int, TextBound]:
    """The spans, by line number."""
    return {number: record for number, _, record in lines if type(record) is TextBound}


def references(record: Record) -> tuple[str, ...]:
    """The ids that a record points at."""
    if isinstance(record, TextBound):
        return ()
    if isinstance(record, BinaryRelation):
        return record.ends
    if isinstance(record, Equivalence):
        return record.members
    if isinstance(record, Event):
        return (record.trigger, *(filler for _, filler in record.arguments))
    return () if record.target.startswith("sent:") else (record.target,)


def redirect(record: Record, new_ids: Mapping[str, str]) -> Record:
    """The same record, pointing at the new id wherever it pointed at an old one."""

    def moved(old: str) -> str:
        return new_ids.get(old, old)

    if isinstance(record, TextBound):
        return record
    if isinstance(record, Equivalence):
        return record._replace(members=tuple(map(moved, record.members)))
    if isinstance(record, BinaryRelation | Event):
        record = record._replace(arguments=tuple((role, moved(old)) for role, old in record.arguments))
        return record._replace(trigger=moved(record.trigger)) if isinstance(record, Event) else record
    return record._replace(target=moved(record.target))
