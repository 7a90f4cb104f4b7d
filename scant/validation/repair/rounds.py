"""Repair one `.ann` as far as there is one reading of it."""

from scant import brat
from scant.brat.records import Line, TextBound, text_bounds
from scant.errors import FormatError
from scant.schema import TypeNames
from scant.validation.repair.cleanup import clean_up, split_up
from scant.validation.repair.corrections import mend, tidy
from scant.validation.rules.offsets import BROKEN_BY_BRAT, drift_of, only_overlaps, span_fault
from scant.validation.rules.syntax import tabbed


def repair(content: str, text: str, vocabulary: TypeNames) -> str:
    """The repaired file. Lines that need nothing, or that have no sure repair, keep every byte."""
    original, seen = content, set()
    settled: set[TextBound] = set()
    while content not in seen:  # one repair may uncover another, as when a broken span has also lost its tabs
        seen.add(content)
        try:
            lines = brat.parse(content, len(text))
        except FormatError:  # over a limit, which `validate` reports
            return original
        repaired = [split_up(line, text) for line in lines]
        if repaired == lines:
            repaired = [tabbed(line) for line in lines]
        if repaired == lines:
            repaired = _placed(lines, text, vocabulary, settled)
        if repaired == lines:
            repaired = clean_up(lines, text)
        content = brat.format_lines(repaired)
    return content


def _placed(lines: list[Line], text: str, vocabulary: TypeNames, settled: set[TextBound]) -> list[Line]:
    """`settled` gathers the spans that a round has moved, lest a later one think that they fit by chance."""
    spans = text_bounds(lines)
    faults = {number: fault[0] for number, span in spans.items() if (fault := span_fault(span, text))}
    if not faults:
        return lines
    places = {
        number: spans[number] for number, code in faults.items() if _is_in_place(spans[number], code, text)
    }
    drifted = drift_of(spans, faults, text).moved
    places |= {
        number: span
        for number, span in drifted.items()
        if span != spans[number] and spans[number] not in settled
    }
    corrections = {number: new for number, span in places.items() if (new := tidy(span, text)).fragments}
    settled.update(corrections[number] for number in corrections.keys() & drifted.keys())
    together = {number for number in drifted if not _was_broken(spans[number])}
    return mend(lines, corrections, text, vocabulary, together).lines


def _is_in_place(span: TextBound, code: str, text: str) -> bool:
    if code == "text-mismatch":  # an editor that expands tabs does so inside the quote too
        return span.covered(text).split() == span.quote.split()
    return code in BROKEN_BY_BRAT or only_overlaps(span, text)


def _was_broken(span: TextBound) -> bool:
    return "\n" in span.quote or any(start > end for start, end in span.fragments)
