"""Direct speech: what stands in quotation marks, or in a paragraph that opens with a dash."""

import re
from collections.abc import Iterator, Sequence

from scant.text.offsets import Range

_STARTS_A_WORD = r"(?<![^\s(\[_—–:\"“-].)"
_ELISION = r"(?i:t(?:is|was|were|will|would|ain)|em|im|er|e|un|cause|bout|n|\d\d)\b"
_DOUBLE = rf"""(?P<double>[“„«]|"{_STARTS_A_WORD}(?=[^\s)\],;]))|(?P<double_end>["”»])"""
_SINGLE = rf"""
    (?P<single>['‘]{_STARTS_A_WORD}(?!{_ELISION})(?=[\w_(—.-]))
    | (?P<single_end>['’](?<=[.,!?;:…_—–-].)(?!\w))
    | (?P<maybe_end>['’](?!\w))  # or the apostrophe of "the boys' room"
"""
_DOUBLES = re.compile(rf"""(?=["“”„«»])(?:{_DOUBLE})""")
_ALL_MARKS = re.compile(rf"""(?=["“”„«»'‘’])(?:{_DOUBLE}|{_SINGLE})""", re.VERBOSE)
_DASHES = ("—", "―", "--")


def find_speech(text: str, paragraphs: Sequence[Range]) -> list[Range]:
    """The outermost quotations, in order. One that is not closed ends with its paragraph.

    Single marks and dashes count only in a text that mostly uses them, since they have other jobs too.
    """
    dashed = [(start, end) for start, end in paragraphs if text.startswith(_DASHES, start)]
    singles = len(re.findall(r"['’](?<=[.,!?].)", text))
    doubles = len(re.findall(r'["”»](?<=[.,!?].)', text))
    if len(dashed) > singles + doubles:
        return dashed
    marks = _ALL_MARKS if singles > doubles else _DOUBLES
    return [found for paragraph in paragraphs for found in _quotations(marks, text, *paragraph)]


def _quotations(marks: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Range]:
    kind, opened, maybe_end = None, 0, None
    for mark in marks.finditer(text, start, end):
        found = mark.lastgroup
        if kind == found == "single" and maybe_end:
            yield opened, maybe_end
            kind = None
        if kind is None and found in ("single", "double"):
            kind, opened, maybe_end = found, mark.start(), None
        elif found == f"{kind}_end":
            yield opened, mark.end()
            kind = None
        elif kind == "single" and found == "maybe_end":
            maybe_end = maybe_end or mark.end()
    if kind:
        yield opened, maybe_end if maybe_end and opened > start else end
