"""What a `.ann`'s syntax would show, for an annotation that was made in Python or came in another format."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from numbers import Integral

from scant.annotation import Annotation, Span
from scant.text.paragraphs import past_blanks
from scant.validation.problems import Finding

_NAME = re.compile(r"[^\s:]+")
_ON_ONE_LINE = re.compile(r"\S+(?: +\S+)*")


def structural_faults(annotation: Annotation, text: str) -> Iterator[Finding]:
    spans, arcs = annotation.spans, annotation.relations
    for ids in Counter(span.id for span in spans), Counter(arc.id for arc in arcs):
        for name in (name for name, uses in ids.items() if uses > 1):
            yield Finding(None, "duplicate-id", f"{name} is used {ids[name]} times")
    for span in spans:
        if fault := _offset_fault(span, text):
            yield Finding(None, "bad-offsets", f"{span.id} {fault}", "correct its fragments")
        for name, value in span.attributes.items():
            if not (_NAME.fullmatch(str(name)) and _is_plain(value)):
                fix = "give it a name of one word, and a number, True or a text of one line as its value"
                yield Finding(
                    None, "malformed-record", f"{span.id} has the attribute {name!r}: {value!r}", fix
                )
    for kind in sorted({span.type for span in spans} | {arc.type for arc in arcs}):
        if not _NAME.fullmatch(kind):
            yield Finding(None, "malformed-record", f"the type {kind!r} is not one word", "rename it")
    known = {span.id for span in spans}
    for arc in arcs:
        if missing := [end for end in (arc.source, arc.target) if end not in known]:
            message = f"{arc.id} points at {', '.join(missing)}, which is not defined"
            yield Finding(None, "dangling-reference", message, "point it at a span that exists, or drop it")


def _offset_fault(span: Span, text: str) -> str | None:
    fragments = span.fragments
    if not all(len(pair) == 2 and all(isinstance(edge, Integral) for edge in pair) for pair in fragments):
        return "has offsets that are not pairs of whole numbers"
    for start, end in fragments:
        if not 0 <= start < end <= len(text):
            return f"runs from {start} to {end}, but the text runs from 0 to {len(text)}"
    if any(start < end for (_, end), (start, _) in pairwise(fragments)):
        return "has fragments that overlap or are out of order"
    return None if any(past_blanks(text[start:end]) for start, end in fragments) else "covers no text"


def _is_plain(value: object) -> bool:
    if isinstance(value, str):
        return _ON_ONE_LINE.fullmatch(value) is not None
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
