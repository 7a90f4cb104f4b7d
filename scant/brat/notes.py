"""How a `.ann` holds a span's attributes, and the layers that were marked and found empty.

brat deletes an attribute that its configuration does not list whenever the span is edited, but keeps a note.
So name, confidence and origin, whose values cannot be listed, stand in a note. The rest are `A` records.
"""

import math
import re
from collections.abc import Mapping

from scant.annotation import Value
from scant.brat.records import Attribute, Note
from scant.schema import CONFIDENCE, LAYERS, NAME, NUMERIC_ATTRIBUTES, ORIGIN, PREDICTION, SEEN_IN_TRAINING

ANNOTATOR_NOTES = "AnnotatorNotes"
FIRST_LINE = "sent:1"
"""The target of a note on the whole document."""
MARKED = "Marked"
"""The type of the note that lists the empty layers."""

_SEEN = ", on a text that it was trained on"
_ORIGIN = rf"predicted by (\S+) \(([0-9a-f]{{8}})\)({_SEEN})?"
_CONFIDENCE = r"confidence ([01]\.[0-9]+)"
# An annotator may have typed more around it.
_PREDICTED = re.compile(rf"(?:{_CONFIDENCE}, )?{_ORIGIN}|^{_CONFIDENCE}(?=$|; )")
# An annotator may type a name too. It runs to the next semicolon, so one that holds any is in quotes.
_NAMED = re.compile(r'(?:^|;) *[Nn]ame: *(?:"([^"]*;[^"]*)"|([^;\s][^;]*))')


def attributes_in(record: Attribute | Note) -> dict[str, Value]:
    """What a record says of the span that it points at."""
    if isinstance(record, Attribute):
        return {record.type: True if record.value is None else typed(record.type, record.value)}
    if record.type != ANNOTATOR_NOTES:
        return {}
    name, rest = _without_name(record.text)
    values: dict[str, Value] = {NAME: name} if name else {}
    if not (found := _PREDICTED.search(rest)):
        return values
    confidence, model, prediction, seen, alone = found.groups()
    if confidence or alone:
        values[CONFIDENCE] = float(confidence or alone)
    if model:
        values |= {ORIGIN: model, PREDICTION: prediction, **({SEEN_IN_TRAINING: True} if seen else {})}
    return values


def note_for(attributes: Mapping[str, Value], remark: str = "") -> str:
    """The note that holds as many of the attributes as it can, followed by an annotator's own words."""
    parts = []
    confidence = attributes.get(CONFIDENCE)
    if isinstance(confidence, int | float) and 0 <= confidence <= 1:
        written = f"{confidence:.2f}" if round(confidence, 2) == confidence else str(confidence)
        parts += [f"confidence {written}"] * ("e" not in written)
    seen = _SEEN * (attributes.get(SEEN_IN_TRAINING) is True)
    origin = f"predicted by {attributes.get(ORIGIN, '')} ({attributes.get(PREDICTION)}){seen}"
    parts += [origin] * bool(re.fullmatch(_ORIGIN, origin))
    name = attributes.get(NAME)
    named = f'name: "{name}"' if ";" in str(name) else f"name: {name}"
    fits = isinstance(name, str) and _without_name(named) == (name, "")
    return "; ".join(filter(None, [named * fits, ", ".join(parts), remark]))


def remark_in(note: Note) -> str:
    """What is left of a note without the attributes."""
    return _PREDICTED.sub("", _without_name(note.text)[1]).removeprefix("; ").strip()


def has_predictions(content: bytes) -> bool:
    """Whether any span of a `.ann` began as a model's."""
    notes = (line.rstrip().split("\t", 2) for line in content.decode(errors="replace").split("\n"))
    return any(note[0][:1] == "#" and _PREDICTED.search(_without_name(note[-1])[1]) for note in notes)


def layers_in(note: Note) -> list[str]:
    return [name for name in note.text.split() if name in LAYERS] if note.type == MARKED else []


def _without_name(text: str) -> tuple[str, str]:
    """The name in a note, and the rest of it."""
    if not ("ame:" in text and (found := _NAMED.search(text))):
        return "", text
    return (found[1] or found[2]).strip(), (text[: found.start()] + text[found.end() :]).lstrip("; ")


def typed(name: str, value: str) -> Value:
    """An attribute's value, from a format that holds only text."""
    try:
        number = NUMERIC_ATTRIBUTES[name](value)
    except (KeyError, ValueError):
        return value
    return number if isinstance(number, int) or math.isfinite(number) else value
