"""List the open disputes of a consensus document, and settle them one by one.

A dispute is open while its words stand in a note, so one that was settled in brat is settled here too.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from scant import brat
from scant.annotation import free_ids
from scant.brat.disputes import DISPUTE, disputes_on, note_targets
from scant.brat.notes import ANNOTATOR_NOTES
from scant.document import Document, Stored
from scant.errors import FormatError, UsageError
from scant.projects.consensus.choices import SUFFIX, DisputesFile, OpenDispute
from scant.projects.consensus.revision import revised
from scant.util.checksums import checksum
from scant.util.files import File
from scant.validation.options import Options
from scant.validation.standoff import reread_standoff


def recorded_disputes(ann: Path, text: str) -> tuple[OpenDispute, ...]:
    """All that `adjudicate` left open here. There is no record from scant 0.2, or for an edited text."""
    if not (path := ann.with_suffix(SUFFIX)).is_file():
        return ()
    try:
        found = msgspec.json.decode(File.at(path).read_text().removeprefix("\ufeff"), type=DisputesFile)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path} is damaged ({error}); restore it, or delete it") from None
    return found.disputes if found.checksum == checksum(text) else ()


def open_disputes(document: Document, recorded: Iterable[OpenDispute] = ()) -> list[OpenDispute]:
    """In reading order. One that is not `recorded` has no choices, and lies where its note does."""
    if DISPUTE not in (standoff := document.standoff):
        return []
    by_wording = {dispute.wording: dispute for dispute in recorded}
    extents = {span.id: (span.start, span.end) for span in document.spans}
    found = [
        by_wording.get(wording)
        or OpenDispute(wording, "", wording.removeprefix(DISPUTE).strip(), *extents.get(note.target, (0, 0)))
        for _, _, note in brat.parse(standoff)
        if isinstance(note, brat.Note)
        for wording in _wordings(note.text)
    ]
    return sorted(found, key=lambda dispute: (dispute.start, dispute.end))


def _wordings(note: str) -> Iterator[str]:
    """Each ends with its votes in brackets. What follows those is somebody's remark."""
    for words in note.split(DISPUTE)[1:]:
        votes, end, _ = words.rpartition(").")
        yield DISPUTE + (votes + end if end else words.rstrip())


def settle(
    document: Document, dispute: OpenDispute, annotator: str | None, recorded: Sequence[OpenDispute] = ()
) -> Document:
    """Take an annotator's choice, and delete the dispute from its note. Its `standoff` is the file to save.

    With None, or an annotator who has no choice to take, the annotation stays as it is.
    """
    still_open = open_disputes(document, recorded)
    if dispute.wording not in (one.wording for one in still_open):
        raise UsageError(f"{document.id}: that dispute is settled already")
    after = _with_lines(document, _without(document, dispute))
    for choice in dispute.choices:
        if annotator in choice.annotators and choice.change:
            changed = after.with_annotation(revised(after.annotation, after.text, choice.change))
            return with_disputes_kept(after, changed, recorded)
    return after


def with_disputes_kept(before: Document, after: Document, recorded: Sequence[OpenDispute] = ()) -> Document:
    """A note goes with its span. Note again, nearby, each dispute that an edit would so have taken away."""
    if not (still_open := open_disputes(before, recorded)):
        return after
    standoff = after.standoff
    lines = brat.parse(standoff)
    lost = [dispute for dispute in still_open if dispute.wording not in standoff]
    targets = note_targets(after.annotation, [dispute.start for dispute in lost])
    for dispute, target in zip(lost, targets, strict=True):
        lines = _with_note(lines, target, dispute.wording)
    return _with_lines(after, lines)


def _without(document: Document, dispute: OpenDispute) -> list[brat.Line]:
    lines = brat.parse(document.standoff)
    here = {span.id for span in document.spans if (span.start, span.end) == (dispute.start, dispute.end)}
    noted = [
        (index, line.record)
        for index, line in enumerate(lines)
        if disputes_on(line) and isinstance(line.record, brat.Note) and dispute.wording in line.record.text
    ]
    index, note = max(noted, key=lambda one: one[1].target in here)  # scant 0.2 may have worded two alike
    before, _, after = note.text.partition(dispute.wording)
    rest = (before + after.lstrip()).strip("; ")
    lines[index : index + 1] = [brat.rewrite(lines[index], note._replace(text=rest))] * bool(rest)
    return lines


def _with_note(lines: list[brat.Line], target: str, words: str) -> list[brat.Line]:
    """brat shows and saves only one note on a span."""
    for index, (_, _, note) in enumerate(lines):
        if isinstance(note, brat.Note) and (note.type, note.target) == (ANNOTATOR_NOTES, target):
            longer = note._replace(text=f"{note.text}{' ' if note.text.endswith(').') else '; '}{words}")
            return [*lines[:index], brat.rewrite(lines[index], longer), *lines[index + 1 :]]
    name = next(free_ids("#", {line.record.id for line in lines if line.record}))
    old = brat.format_lines(lines)
    ending = "\r\n" if "\r\n" in old else "\n"
    new = brat.format_record(brat.Note(name, ANNOTATOR_NOTES, target, words))
    return brat.parse(old + ending * bool(old and not old.endswith("\n")) + new + ending)


def _with_lines(document: Document, lines: Iterable[brat.Line]) -> Document:
    read = reread_standoff(brat.format_lines(lines), document.text, Options())
    stored = Stored(document.text, read.annotation, read.standoff)
    return replace(document, annotation=read.annotation, stored=stored)
