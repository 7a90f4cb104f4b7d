"""What each annotator chose in a dispute, as `adjudicate` keeps it in `NAME.disputes` beside the `.ann`.

A change names places in the text and never ids, so it still holds after other disputes have been settled.
"""

from msgspec import Struct

from scant.annotation import Value
from scant.text.offsets import Range

SUFFIX = ".disputes"

Stretch = tuple[int, int, str]
"""Start, end, and `SDS`, `ST` or `non-scene`."""


class _Change(Struct, frozen=True, tag=True, tag_field="change"):
    pass


class SetTypes(_Change, frozen=True):
    stretches: tuple[Stretch, ...]


class MakeCut(_Change, frozen=True):
    before: Stretch
    after: Stretch
    grade: int | None
    link: str | None
    """How the story moves into the SDS after the cut."""
    resumes: Range | None


class RemoveCut(_Change, frozen=True):
    places: tuple[int, ...]
    """Where the others cut."""
    within: Stretch


class SetScene(_Change, frozen=True):
    earlier: Range
    later: Range
    same: bool


class SetLink(_Change, frozen=True):
    source: Range
    target: Range
    type: str | None


class SetSpans(_Change, frozen=True):
    type: str
    extent: Range
    spans: tuple[tuple[tuple[Range, ...], dict[str, Value]], ...]
    """The pieces and attributes of all that the extent is to hold of that type."""


Change = SetTypes | MakeCut | RemoveCut | SetScene | SetLink | SetSpans


class AnnotatorChoice(Struct, frozen=True):
    annotators: tuple[str, ...]
    label: str
    """Such as `no cut`, `ST` or `analepsis`."""
    change: Change | None
    """None where there is nothing to take, as from an empty annotation."""


class OpenDispute(Struct, frozen=True):
    wording: str
    """As it stands in the note. It tells the dispute from the others of its document."""
    kind: str
    """`boundary`, `segment`, `same_scene`, `link`, `document` or a span's type; empty if it is not known."""
    outcome: str
    """What the consensus has for the time being, in words."""
    start: int
    end: int
    """A cut is a point, where start and end are the same."""
    choices: tuple[AnnotatorChoice, ...] = ()
    other: Range | None = None
    """The SDS at the other end of a link."""


class DisputesFile(Struct, frozen=True):
    checksum: str
    """Of the text that the offsets count in."""
    disputes: tuple[OpenDispute, ...]
