"""Notes that say which model predicted a span. brat keeps them while people correct the annotation."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from scant.brat.records import Note
from scant.document import Annotation
from scant.schema import SDS
from scant.text.offsets import Range
from scant.util.checksums import checksum

_SEEN = ", on a text that it was trained on"
_ORIGIN = re.compile(
    rf"^#[^\t\n]*\tAnnotatorNotes \S+\t[^\n]*?predicted by (\S+) \(([0-9a-f]{{8}})\)({_SEEN})?",
    re.MULTILINE,
)


class Origin(NamedTuple):
    model: str
    prediction: str
    """Eight hexadecimal digits, which are the same wherever the same spans were predicted."""
    seen_in_training: bool = False

    def note(self, number: int, span: str, confidence: float | None) -> Note:
        """Every span gets one, since deleting a span deletes its note."""
        origin = f"predicted by {self.model} ({self.prediction}){_SEEN * self.seen_in_training}"
        sureness = "" if confidence is None else f"confidence {confidence:.2f}, "
        return Note(f"#{number}", "AnnotatorNotes", span, sureness + origin)

    def is_untouched(self, annotation: Annotation) -> bool:
        """Whether the SDSs are still just those that were predicted."""
        return self.prediction == digits_of((span.start, span.end) for span in annotation.select(SDS))


def digits_of(scenes: Iterable[Range]) -> str:
    return checksum(str(list(scenes)))[:8]


def origins(standoff: str | None) -> set[Origin]:
    """The predictions that an `.ann` started from."""
    return {Origin(model, digits, bool(seen)) for model, digits, seen in _ORIGIN.findall(standoff or "")}
