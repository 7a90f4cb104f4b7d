"""Read one `.ann` against its text: as much annotation as it holds, and one problem for each fault."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from scant import brat
from scant.annotation import Annotation, Relation, Span, Value
from scant.brat.finished import finished_in
from scant.brat.lines import rewrite
from scant.brat.notes import attributes_in, layers_in
from scant.brat.records import (
    Attribute,
    Equivalence,
    Event,
    Line,
    Note,
    RisingFragments,
    TextBound,
    text_bounds,
)
from scant.schema import RELATION_TYPES, SDS, SPAN_TYPES, TypeNames
from scant.util.checks import closest
from scant.util.messages import excerpt
from scant.validation.options import Options
from scant.validation.problems import CODES, Finding, Problem
from scant.validation.repair.corrections import mend, tidy
from scant.validation.rules.guidelines import breaches
from scant.validation.rules.offsets import BROKEN_BY_BRAT, offset_faults
from scant.validation.rules.structure import structural_faults
from scant.validation.rules.syntax import broken_ids, side_faults, tabbed, unparsed_lines

_likely_type = lru_cache(closest)  # a foreign type stands on thousands of lines


class CheckedStandoff(NamedTuple):
    annotation: Annotation
    standoff: str
    """The file as it was understood: unchanged, but for `--map` and for what brat itself had broken."""
    problems: list[Problem]


def read_standoff(content: str, text: str, options: Options, path: str) -> CheckedStandoff:
    as_written = brat.parse(content, len(text))
    lines, misplaced = _placed(_as_meant(as_written, options), text, options)
    lines = with_names(lines, options.vocabulary)
    findings = [*unparsed_lines(lines), *broken_ids(lines), *misplaced]
    annotation, line_of = to_annotation(lines, options.vocabulary, len(text))
    if options.sceneml:
        findings += _type_faults(annotation, line_of, options.vocabulary)
        findings += _guideline_faults(annotation, line_of, findings, text, options)
    worst = {finding.line: finding for finding in reversed(findings) if finding.code not in options.ignore}
    oddities = [finding for finding in side_faults(content, as_written) if finding.code not in options.ignore]
    raw = {line.number: line.raw for line in as_written} if worst or oddities else {}
    problems = [
        Problem.of(finding, path, raw[finding.line or 0])
        for finding in sorted([*oddities, *worst.values()], key=lambda finding: finding.line or 0)
    ]
    return CheckedStandoff(annotation, content if lines is as_written else brat.format_lines(lines), problems)


def reread_standoff(content: str, text: str, options: Options) -> CheckedStandoff:
    """Read a file that has been checked already, without looking for its problems again."""
    as_written = brat.parse(content)
    lines = _as_meant(as_written, options)
    if any("\n" in span.quote or not span.runs_forward for span in text_bounds(lines).values()):
        lines, _ = _placed(lines, text, options)
    lines = with_names(lines, options.vocabulary)
    annotation, _ = to_annotation(lines, options.vocabulary, len(text))
    return CheckedStandoff(annotation, content if lines is as_written else brat.format_lines(lines), [])


def check_annotation(annotation: Annotation, text: str, options: Options, path: str) -> list[Problem]:
    """Check an annotation that came from a format without lines."""
    findings = list(structural_faults(annotation, text))
    if options.sceneml and not findings:
        findings += _type_faults(annotation, {}, options.vocabulary)
        findings += breaches(annotation, text, {}, not findings, options.errors_only)
    return [Problem.of(finding, path) for finding in findings if finding.code not in options.ignore]


def to_annotation(
    lines: Sequence[Line], vocabulary: TypeNames, length: int
) -> tuple[Annotation, dict[str, int]]:
    """The spans that lie in a text of this length and the arcs between them, and the line of each."""
    spans, arcs = [], []
    line_of: dict[str, int] = {}
    triggers: dict[str, str] = {}
    attributes: dict[str, dict[str, Value]] = {}
    layers: list[str] = []
    finished: frozenset[str] | None = None
    for number, _, record in lines:
        if type(record) is TextBound:
            fragments = record.fragments
            if type(fragments) is not RisingFragments:
                fragments = tuple(sorted(fragment for fragment in fragments if fragment[0] < fragment[1]))
            if fragments and fragments[-1][1] <= length:
                name = f"{record.id}_{number}" if record.id in line_of else record.id
                spans.append(Span(name, vocabulary.read(record.type), tuple(fragments)))
                line_of[name] = number
        elif type(record) is brat.BinaryRelation:
            arcs.append((number, record.id, record.type, *record.ends))
        elif type(record) is Equivalence:
            first, *others = record.members
            arcs += [(number, "*", record.type, first, other) for other in others]
        elif type(record) is Event:
            triggers[record.id] = record.trigger
        elif type(record) is Attribute or type(record) is Note:
            if (done := finished_in(record)) is not None:
                finished = done.union(finished or ())
            elif values := attributes_in(record):
                attributes.setdefault(record.target, {}).update(values)
            elif type(record) is Note:
                layers += layers_in(record)
    if attributes:
        spans = [
            span.with_attributes(**attributes[span.id]) if span.id in attributes else span for span in spans
        ]
    relations = []
    for number, name, kind, source, target in arcs:
        source, target = triggers.get(source, source), triggers.get(target, target)
        if source in line_of and target in line_of:
            if name == "*" or name in line_of:
                name = f"R{number}_{target}"
            relations.append(Relation(name, vocabulary.read(kind), source, target))
            line_of[name] = number
    return Annotation(tuple(spans), tuple(relations), frozenset(layers), finished), line_of


def _as_meant(lines: list[Line], options: Options) -> list[Line]:
    return [tabbed(line) for line in lines] if "spaces-for-tabs" in options.ignore else lines


def _placed(lines: list[Line], text: str, options: Options) -> tuple[list[Line], list[Finding]]:
    """The lines with what brat had broken mended, and what is wrong with their offsets."""
    misplaced = list(offset_faults(lines, text))
    if any(finding.code in BROKEN_BY_BRAT for finding in misplaced):
        return _recover(lines, misplaced, text, options.vocabulary)
    return lines, misplaced


def _recover(
    lines: list[Line], faults: list[Finding], text: str, vocabulary: TypeNames
) -> tuple[list[Line], list[Finding]]:
    spans = text_bounds(lines)
    corrections = {f.line: tidy(spans[f.line], text) for f in faults if f.line and f.code in BROKEN_BY_BRAT}
    lines, contested = mend(lines, corrections, text, vocabulary)

    def judged(fault: Finding) -> Finding:
        if fault.line in contested:
            rival = contested[fault.line]
            message = f"{fault.message}; it overlaps {rival}, which may have been made to replace it"
            return fault._replace(message=message, fix=f"delete either this record or {rival}")
        return fault._replace(recovered=fault.line in corrections)

    return lines, [judged(fault) for fault in faults]


def with_names(lines: list[Line], vocabulary: TypeNames) -> list[Line]:
    """Rename the types that the user has mapped."""
    return [_renamed(line, vocabulary) for line in lines] if vocabulary.renamed else lines


def _renamed(line: Line, vocabulary: TypeNames) -> Line:
    record = line.record
    if record is None or isinstance(record, brat.Malformed):
        return line
    return rewrite(line, record._replace(type=vocabulary.mapped(record.type)))


def _type_faults(annotation: Annotation, line_of: dict[str, int], vocabulary: TypeNames) -> Iterator[Finding]:
    def unknown(item: Span | Relation, kind: str, choices: tuple[str, ...]) -> Finding:
        guess = _likely_type(item.type, choices)
        fix = guess and f"rename it to {guess}, or pass `--map {item.type}={guess}`"
        return Finding(
            line_of.get(item.id), "unknown-type", f"SceneML has no {kind} type {excerpt(item.type)}", fix
        )

    known = {span.id: span.type for span in annotation.spans if vocabulary.knows_span(span.type)}
    for span in annotation.spans:
        if span.id not in known:
            yield unknown(span, "span", SPAN_TYPES)
    for arc in annotation.relations:
        if arc.type not in RELATION_TYPES:
            yield unknown(arc, "link", RELATION_TYPES)
            continue
        for end in (arc.source, arc.target):
            if known.get(end, SDS) != SDS:
                message = f"{arc.type} links two SDSs, but {end} has the type {known[end]}"
                yield Finding(line_of.get(arc.id), "wrong-argument-type", message)


def _guideline_faults(
    annotation: Annotation, line_of: dict[str, int], faults: list[Finding], text: str, options: Options
) -> list[Finding]:
    """A faulty record is set aside, unless its fault is ignored, so that it causes no further problem."""
    errors = [f for f in faults if CODES[f.code].severity == "error" and not f.recovered]
    standing = [fault for fault in errors if fault.code not in options.ignore]
    if any(fault.code in ("offset-drift", "duplicate-id") for fault in standing):
        return []
    if standing:
        faulty = {fault.line for fault in standing}
        annotation = Annotation(
            tuple(span for span in annotation.spans if line_of[span.id] not in faulty),
            tuple(arc for arc in annotation.relations if line_of[arc.id] not in faulty),
        )
    return breaches(annotation, text, line_of, not errors, options.errors_only)
