"""Make documents of the official corpus' files as they are, with a remark for every liberty taken."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scant import brat
from scant.document import Document
from scant.releases.official.layout import ANNOTATORS, Copy, tell_apart
from scant.schema import RELATION_TYPES, SAME_SCENE, SDS, SPAN_TYPES, ST, Vocabulary, fold
from scant.util.messages import counted, listed
from scant.validation.options import Options
from scant.validation.problems import Problem
from scant.validation.repair.corrections import tidy
from scant.validation.repair.drift import find_drift
from scant.validation.rules.offsets import matches
from scant.validation.standoff import read_standoff

OWN_COPY = "-a2"
"""Ends the id of a text that the second annotator had in another form."""

_SPAN_SPELLINGS = {ST: r".*trans.*|st\d*", SDS: r"scenes?|(scene)?desc.*|scenesegment|sdss?\d*"}
_LINK_SPELLINGS = {SAME_SCENE: r".*same.*"}


class Salvage(NamedTuple):
    documents: list[Document]
    errors: set[str]
    """The problem codes that were let through."""


def salvage(copies: Sequence[Copy], renamed: Mapping[str, str], remarks: list[str]) -> Salvage:
    options = Options.of(map=_type_names(copies, renamed, remarks))
    documents: list[Document] = []
    problems: list[Problem] = []
    for group in _by_text(_with_annotators(copies, options.vocabulary, remarks), remarks):
        first: Copy | None = None
        for copy in group:
            copy = _on_own_text(copy, remarks)
            reading = read_standoff(copy.standoff, copy.text, options, copy.name)
            problems += reading.problems
            if first and copy.text != first.text:
                copy = _on_shared_text(replace(copy, standoff=reading.standoff), first, remarks)
                reading = read_standoff(copy.standoff, copy.text, options, copy.name)
            documents.append(
                Document(copy.id, copy.text, reading.annotation, copy.annotator, reading.standoff)
            )
            first = first or copy
    places = defaultdict(list)
    for problem in (problem for problem in problems if problem.severity == "error"):
        places[problem.code, "mended" if problem.recovered else "loaded despite"].append(problem.place)
    for (code, action), found in sorted(places.items()):
        remarks.append(f"{action} {counted(len(found), 'error')} [{code}]: {listed(found, 3)}")
    return Salvage(documents, {code for code, action in places if action != "mended"})


def _records(copies: Iterable[Copy]) -> list[brat.Record | brat.Malformed | None]:
    return [line.record for copy in copies for line in brat.parse(copy.standoff)]


def _type_names(copies: Sequence[Copy], renamed: Mapping[str, str], remarks: list[str]) -> dict[str, str]:
    """The user's `--map`, and guesses for the three types that the corpus is known to have."""
    vocabulary, records, names = Options.of(map=renamed).vocabulary, _records(copies), dict(renamed)
    spans = {record.type for record in records if isinstance(record, brat.TextBound)}
    links = {record.type for record in records if isinstance(record, brat.Relation | brat.Equivalence)}
    for found, known, spellings in (
        (spans, SPAN_TYPES, _SPAN_SPELLINGS),
        (links, RELATION_TYPES, _LINK_SPELLINGS),
    ):
        in_use = set(map(vocabulary.read, found))
        for name in sorted(name for name in found if vocabulary.read(name) not in known):
            guesses = [ours for ours, pattern in spellings.items() if re.fullmatch(pattern, fold(name))]
            # Beside SDSs, a "Scene" is something else.
            if guesses and not (guesses[0] == SDS and SDS in in_use):
                names[name] = guesses[0]
                remarks.append(f"read the type {name} as {guesses[0]}")
            else:
                remarks.append(f"the type {name} is unknown, and not counted; `--map {name}=TYPE` renames it")
    return names


def _with_annotators(copies: Sequence[Copy], vocabulary: Vocabulary, remarks: list[str]) -> list[Copy]:
    """Where no name says who is A1, Table 5.4 does: A1 marked far fewer transitions."""

    def transitions(group: Sequence[Copy]) -> int:
        spans = (record for record in _records(group) if isinstance(record, brat.TextBound))
        return Counter(vocabulary.read(span.type) for span in spans)[ST]

    named = [copy for copy in copies if copy.annotator]
    if not named:
        groups = sorted(tell_apart(copies).items(), key=lambda item: (transitions(item[1]), item[0]))
        for annotator, (sign, group) in zip(ANNOTATORS, groups, strict=False):
            named += [replace(copy, annotator=annotator) for copy in group]
            which = f"the files with {sign!r}" if sign else "the unmarked files"
            reason = f"they have {counted(transitions(group), 'ST')}, and A1 has the fewer"
            remarks.append(f"no name says A1 or A2, so {which} were taken as {annotator}: {reason}")
    placed = {copy.name for copy in named}
    remarks += [
        f"{copy.name}: left out, since its annotator is unknown" for copy in copies if copy.name not in placed
    ]
    return named


def _by_text(copies: Sequence[Copy], remarks: list[str]) -> list[list[Copy]]:
    kept: dict[str, dict[str | None, Copy]] = defaultdict(dict)
    for copy in sorted(copies, key=lambda copy: (copy.id, copy.annotator, not copy.standoff, copy.name)):
        rival = kept[copy.id].setdefault(copy.annotator, copy)
        if (rival.text, rival.standoff) != (copy.text, copy.standoff):
            remarks.append(f"{copy.name}: left out, since {rival.name} is {copy.annotator}'s {copy.id} too")
    return [list(group.values()) for group in kept.values()]


def _on_own_text(copy: Copy, remarks: list[str]) -> Copy:
    standoff, moved, _ = _fit(copy.standoff, copy.text)
    if moved:
        remarks.append(f"{copy.name}: moved {counted(moved, 'span')} to where the text has the quoted words")
    return replace(copy, standoff=standoff)


def _on_shared_text(copy: Copy, first: Copy, remarks: list[str]) -> Copy:
    """A release has one text for each id, so a copy whose spans do not all fit the first gets its own id."""
    standoff, moved, lost = _fit(copy.standoff, first.text)
    differs = f"{copy.name}: its text differs from {first.annotator}'s"
    if lost:
        remarks.append(f"{differs} inside {counted(lost, 'span')}, so it is kept as {copy.id}{OWN_COPY}")
        return replace(copy, id=copy.id + OWN_COPY)
    remarks.append(
        f"{differs}, which has a place for every span and was taken; moved {counted(moved, 'span')}"
    )
    return replace(copy, text=first.text, standoff=standoff)


def _fit(standoff: str, text: str) -> tuple[str, int, int]:
    """Move each span that has one place to go. Give the numbers of moved and of lost spans too."""
    lines = brat.parse(standoff)
    spans = {number: record for number, _, record in lines if isinstance(record, brat.TextBound)}
    astray = [number for number, span in spans.items() if not matches(span, text)]
    moved = find_drift(spans, astray, text).moved if astray else {}
    lines = [
        brat.rewrite(line, tidy(moved[line.number], text)) if line.number in moved else line for line in lines
    ]
    shifted = sum(span != spans[number] for number, span in moved.items())
    return brat.format_lines(lines), shifted, len(set(astray) - moved.keys())
