"""Find where misplaced spans belong, and whether one event moved them all."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from scant.brat.records import TextBound
from scant.text.offsets import BOM
from scant.validation.repair.quotes import extent, fits, is_coherent, moved
from scant.validation.repair.relocation import relocate

Move = Callable[[int], int]

_SPANS_THAT_PROVE_A_WRONG_TEXT = 5


class Drift(NamedTuple):
    moved: dict[int, TextBound]
    """By line, the spans that have exactly one place to go, and those that the same event left in place."""
    cause: str | None = None
    lines: Sequence[int] = ()
    """The lines that the cause accounts for."""


def find_drift(spans: Mapping[int, TextBound], astray: Sequence[int], text: str) -> Drift:
    """Explain the spans on the `astray` lines, whose quotes are not at their offsets."""
    lost = {line: spans[line] for line in astray if spans[line].quote.strip()}
    if not lost:
        return Drift({})
    sound = {line: span for line, span in spans.items() if line not in lost and fits(span, text)}
    recounted = _recounted(lost, sound, text)
    rest = {line: span for line, span in lost.items() if line not in recounted.moved and is_coherent(span)}
    found = relocate(rest, sound, text)
    if recounted.cause:
        return recounted._replace(moved=found | recounted.moved)
    last_sound = max(
        (extent(span)[0] for line, span in sound.items() if found.get(line, span) == span), default=-1
    )
    starts = {line: extent(lost[line])[0] for line in found if line in lost}
    shifts = [extent(found[line])[0] - start for line, start in starts.items() if start >= last_sound]
    if len(set(shifts)) < len(shifts):
        affected = [line for line, span in lost.items() if extent(span)[1] > last_sound]
        return Drift(found, "the text was edited after it was annotated", affected)
    if not sound and not found and len(lost) >= _SPANS_THAT_PROVE_A_WRONG_TEXT:
        return Drift(found, "no quote is in the text, so it is not the one that was annotated", list(lost))
    return Drift(found)


def _recounted(lost: Mapping[int, TextBound], sound: Mapping[int, TextBound], text: str) -> Drift:
    """The one miscount that explains most of the lost spans, and that no sound span speaks against."""
    drifts = []
    for cause, move in _miscounts(text):
        if found := _if_most_fit(lost, move, text):
            others = {line: moved(span, move) for line, span in sound.items()}
            if all(fits(span, text) for span in others.values()):
                drifts.append(Drift(found | others, cause, sorted(found)))
    best = max(drifts, key=lambda drift: len(drift.lines), default=Drift({}))
    tied = any(len(drift.lines) == len(best.lines) and drift.moved != best.moved for drift in drifts)
    return Drift({}) if tied else best


def _if_most_fit(spans: Mapping[int, TextBound], move: Move, text: str) -> dict[int, TextBound]:
    """The moved spans that fit, or none unless they are more than half."""
    found = {}
    for tried, (line, span) in enumerate(spans.items(), 1):
        if fits(new := moved(span, move), text):
            found[line] = new
        elif 2 * (tried - len(found)) >= len(spans):
            return {}
    return found


def _miscounts(text: str) -> Iterator[tuple[str, Move]]:
    """Each way of counting this text wrongly, with the move from that count to brat's."""

    def units(pattern: str, encoding: str, size: int) -> dict[int, int]:
        return {m.start(): len(m[0].encode(encoding)) // size - 1 for m in re.finditer(pattern, text)}

    line_ends = {
        "": {},
        "the text's line endings became CRLF": {m.start(): -1 for m in re.finditer("\r\n", text)},
        "the text's line endings became LF": {m.start(): 1 for m in re.finditer("(?<!\r)\n", text)},
    }
    marks: dict[str, dict[int, int]] = {"": {}}
    if text.startswith(BOM):
        marks["the text gained a byte order mark"] = {-1: -1}
    else:
        marks["the text lost a byte order mark"] = {-1: 1}
    counting = {
        "": {},
        "they count UTF-16 units": units("[\U00010000-\U0010ffff]", "utf-16-le", 2),
        "they count bytes": units("[^\x00-\x7f]", "utf-8", 1),
    }
    for faults in product(marks.items(), counting.items(), line_ends.items()):
        causes = [(cause, surplus) for cause, surplus in faults if cause]
        if causes and all(surplus for _, surplus in causes):
            extra = sorted(item for _, surplus in causes for item in surplus.items())
            yield " and ".join(cause for cause, _ in causes), _recount(extra)


def _recount(extra: Sequence[tuple[int, int]]) -> Move:
    """`extra` gives the offsets of characters that were counted wrongly, and how much too long."""
    totals = [0, *accumulate(surplus for _, surplus in extra)]
    counted_at = [offset + total for (offset, _), total in zip(extra, totals, strict=False)]
    return lambda offset: offset - totals[bisect_left(counted_at, offset)]
