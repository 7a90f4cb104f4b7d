"""List the open disputes of a consensus document, and strike out those that are settled.

A dispute is open while its words stand in a note, so one that was settled in brat is settled here too.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from scant import brat
from scant.annotation import Annotation
from scant.brat.disputes import DISPUTE
from scant.errors import FormatError
from scant.projects.consensus.choices import SUFFIX, DisputesFile, OpenDispute
from scant.util.checksums import checksum
from scant.util.files import File


def recorded_disputes(ann: Path, text: str) -> tuple[OpenDispute, ...]:
    """All that `adjudicate` left open here. There is no record from scant 0.2, or for an edited text."""
    if not (path := ann.with_suffix(SUFFIX)).is_file():
        return ()
    try:
        found = msgspec.json.decode(File.at(path).read_text().removeprefix("\ufeff"), type=DisputesFile)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path} is damaged ({error}); restore it, or delete it") from None
    return found.disputes if found.checksum == checksum(text) else ()


def open_disputes(
    lines: Iterable[brat.Line], annotation: Annotation, recorded: Iterable[OpenDispute]
) -> list[OpenDispute]:
    """In reading order. One that is not `recorded` has no choices, and lies where its note does."""
    by_wording = {dispute.wording: dispute for dispute in recorded}
    extents = {span.id: (span.start, span.end) for span in annotation.spans}
    found = [
        by_wording.get(wording)
        or OpenDispute(wording, "", wording.removeprefix(DISPUTE).strip(), *extents.get(note.target, (0, 0)))
        for _, _, note in lines
        if type(note) is brat.Note and DISPUTE in note.text
        for wording in _wordings(note.text)
    ]
    return sorted(found, key=lambda dispute: (dispute.start, dispute.end))


def _wordings(note: str) -> Iterator[str]:
    """Each ends with its votes in brackets. What follows those is somebody's remark."""
    for words in note.split(DISPUTE)[1:]:
        votes, end, _ = words.rpartition(").")
        yield DISPUTE + (votes + end if end else words.rstrip())


def without_dispute(
    lines: Sequence[brat.Line], annotation: Annotation, dispute: OpenDispute
) -> list[brat.Line]:
    """The rest of its note stays. Of two that are worded alike, the one at its place goes."""
    here = {span.id for span in annotation.spans if (span.start, span.end) == (dispute.start, dispute.end)}
    noted = [
        (index, note)
        for index, (_, _, note) in enumerate(lines)
        if type(note) is brat.Note and dispute.wording in note.text
    ]
    index, note = max(noted, key=lambda one: one[1].target in here)
    before, _, after = note.text.partition(dispute.wording)
    rest = (before + after.lstrip()).strip("; ")
    kept = [brat.rewrite(lines[index], note._replace(text=rest))] if rest else []
    return [*lines[:index], *kept, *lines[index + 1 :]]
