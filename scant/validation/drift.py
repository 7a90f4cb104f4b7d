"""Find where misplaced spans belong, and whether one event moved them all."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from scant.brat.parsing import BOM
from scant.brat.records import TextBound

Move = Callable[[int], int]

_SPANS_THAT_PROVE_A_WRONG_TEXT = 5
# A search reads the whole text, so a file of nothing but mismatches must not get one for each.
_SEARCHES = 200


class Drift(NamedTuple):
    moved: dict[int, TextBound]
    """By line, the spans that have exactly one place to go."""
    cause: str | None = None
    lines: Sequence[int] = ()
    """The lines that the cause accounts for."""


def find_drift(spans: Mapping[int, TextBound], astray: Sequence[int], text: str) -> Drift:
    """Explain the spans on the `astray` lines, whose quotes are not at their offsets."""
    lost = {line: spans[line] for line in astray if spans[line].quote.strip()}
    sound = [span for line, span in spans.items() if line not in lost and _fits(span, text)]
    recounted = Drift({})
    for cause, move in _miscounts(text):
        moved = {line: new for line, span in lost.items() if _fits(new := _moved(span, move), text)}
        if len(moved) > len(recounted.moved) and all(_fits(_moved(span, move), text) for span in sound):
            recounted = Drift(moved, cause, sorted(moved))
    if 2 * len(recounted.moved) >= len(lost):
        rest = {line: span for line, span in lost.items() if line not in recounted.moved}
        return recounted._replace(moved=recounted.moved | _search(rest, text))
    found = _search(lost, text)
    last_sound = max(map(_start, sound), default=-1)
    shifts = [
        _start(new) - _start(lost[line]) for line, new in found.items() if _start(lost[line]) >= last_sound
    ]
    if len(set(shifts)) < len(shifts):
        affected = [line for line, span in lost.items() if span.fragments[-1][1] > last_sound]
        return Drift(found, "the text was edited after it was annotated", affected)
    if not sound and not found and len(lost) >= _SPANS_THAT_PROVE_A_WRONG_TEXT:
        return Drift(found, "no quote is in the text, so it is not the one that was annotated", list(lost))
    return Drift(found)


def _start(span: TextBound) -> int:
    return span.fragments[0][0]


def _moved(span: TextBound, move: Move) -> TextBound:
    return span._replace(fragments=tuple((move(start), move(end)) for start, end in span.fragments))


def _fits(span: TextBound, text: str) -> bool:
    inside = all(0 <= offset <= len(text) for fragment in span.fragments for offset in fragment)
    return (
        inside
        and span.covered(text).replace("\r\n", "\n").rstrip() == span.quote.replace("\r\n", "\n").rstrip()
    )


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


def _search(lost: Mapping[int, TextBound], text: str) -> dict[int, TextBound]:
    """Place each quote that occurs once; a repeated one must move as a neighbour that occurs once did."""
    found: dict[int, TextBound] = {}
    order = sorted(lost, key=lambda line: (_start(lost[line]), -lost[line].fragments[-1][1]))
    searches, shift = 0, 0
    for line in order:
        new = _moved(lost[line], shift.__add__)
        if shift and _fits(new, text):
            found[line] = new
        elif (searches := searches + 1) <= _SEARCHES and (only := _only_place(lost[line], text)):
            found[line], shift = only, only.fragments[-1][1] - lost[line].fragments[-1][1]
    for line in reversed(order):
        if line in found:
            shift = _start(found[line]) - _start(lost[line])
        elif shift and _fits(new := _moved(lost[line], shift.__add__), text):
            found[line] = new
    return found


def _only_place(span: TextBound, text: str) -> TextBound | None:
    """Where the quote stands, whatever the white space in it, if that is one place."""
    words = span.quote.split()
    pattern = r"\s+".join(map(re.escape, words)) + r"(?!\w)" * words[-1][-1].isalnum()
    places = re.compile(r"(?<!\w)" * words[0][0].isalnum() + pattern).finditer(text)
    first, second = next(places, None), next(places, None)
    return span._replace(fragments=(first.span(),), quote=first[0]) if first and not second else None
