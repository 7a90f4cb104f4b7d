"""Rules about whether a span's offsets and its quote agree with the text."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from os.path import commonprefix

from scant.brat.records import Line, RisingFragments, TextBound, text_bounds
from scant.text.paragraphs import past_blanks
from scant.util.messages import excerpt
from scant.validation.problems import Finding
from scant.validation.repair.drift import Drift, find_drift

BROKEN_BY_BRAT = ("raw-newline", "reversed-fragment")
RESTORE_LINE_ENDINGS = (
    "restore the text's line endings, since other copies need these offsets; "
    "under git, add a .gitattributes with `* -text`, delete the .txt and `git restore` it"
)


def offset_faults(lines: Sequence[Line], text: str) -> Iterator[Finding]:
    spans = text_bounds(lines)
    faults = {number: fault for number, span in spans.items() if (fault := span_fault(span, text))}
    if faults and (drift := drift_of(spans, faults, text)).cause:
        first, *others = drift.lines
        listed = excerpt(", ".join(map(str, others)))
        also = f" (also on line{'s' * (len(others) > 1)} {listed})" if others else ""
        fix = RESTORE_LINE_ENDINGS if fit_other_line_endings(spans.values(), text) else None
        yield Finding(first, "offset-drift", f"the offsets no longer fit: {drift.cause}{also}", fix)
        for number in drift.lines:
            del faults[number]
    for number, (code, message) in faults.items():
        repairable = code == "bad-offsets" and only_overlaps(spans[number], text)
        yield Finding(number, code, message, "run `scant fix`" if repairable else None)


def fit_other_line_endings(spans: Collection[TextBound], text: str) -> bool:
    """Whether most of the misplaced spans would be in place with LF for CRLF, or the other way round."""
    other = text.replace("\r\n", "\n") if "\r\n" in text else text.replace("\n", "\r\n")
    fitting = sum(matches(span, text) for span in spans)
    return fitting < len(spans) and 2 * sum(matches(span, other) for span in spans) > fitting + len(spans)


def drift_of(spans: Mapping[int, TextBound], faulty: Iterable[int], text: str) -> Drift:
    return find_drift(spans, [number for number in faulty if not matches(spans[number], text)], text)


def matches(span: TextBound, text: str) -> bool:
    """White space at the end is not compared, since editors add and trim it."""
    inside = all(end <= len(text) for _, end in span.fragments)
    return inside and span.covered(text).rstrip() == span.quote.rstrip()


def span_fault(span: TextBound, text: str) -> tuple[str, str] | None:
    """The code and message of the first thing that is wrong with a span."""
    name, _, fragments, quote = span
    if type(fragments) is RisingFragments:
        reached = fragments[-1][1]
    elif fault := _disorder(span, text):
        return fault
    else:
        reached = max((end for _, end in fragments), default=0)
    if reached > len(text):
        return "bad-offsets", f"{name} ends at {reached}, but the text has {len(text)} characters"
    covered = span.covered(text)
    if not past_blanks(covered):
        return "bad-offsets", f"{name} covers no text"
    if covered != quote and covered.rstrip() != quote.rstrip():
        return "text-mismatch", _difference(span, covered)
    if "\n" in quote:
        return "raw-newline", f"{name} runs over several lines, as when brat moves or resizes a span"
    if not quote.startswith(covered):
        return "trimmed-quote", f"{name} covers white space that its quote lacks, so brat will not load it"
    return None


def shared_offset(span: TextBound) -> int | None:
    """The first offset that lies in two fragments."""
    forward = sorted((start, end) for start, end in span.fragments if start < end)
    return next((start for (_, end), (start, _) in pairwise(forward) if start < end), None)


def only_overlaps(span: TextBound, text: str) -> bool:
    """Whether the fragments overlap, but the quote bears them out."""
    forward = all(start <= end for start, end in span.fragments)
    return forward and shared_offset(span) is not None and bool(span.quote.strip()) and matches(span, text)


def _disorder(span: TextBound, text: str) -> tuple[str, str] | None:
    """Fragments may stand in any order, but each runs forward and none overlaps another."""
    if (shared := shared_offset(span)) is not None:
        return "bad-offsets", f"two fragments of {span.id} overlap at {shared}"
    backward = [(start, end) for start, end in span.fragments if start > end]
    if not backward:
        return None
    message = f"{span.id} has the fragment {backward[0][0]} {backward[0][1]}, which runs backwards"
    marks_something = any(past_blanks(text[start:end]) for start, end in span.fragments)
    if marks_something and matches(span, text) and all(text[end:start].isspace() for start, end in backward):
        return "reversed-fragment", f"{message}, as when brat marks a line of white space"
    return "bad-offsets", message


def _difference(span: TextBound, covered: str) -> str:
    if not span.quote.strip():
        return f"{span.id} quotes no text; its offsets cover '{excerpt(covered)}'"
    start = max(0, len(commonprefix([span.quote, covered])) - 15)
    quoted, found = ("..." * (start > 0) + excerpt(side[start:]) for side in (span.quote, covered))
    return f"{span.id} quotes '{quoted}', but the text there is '{found}'"
