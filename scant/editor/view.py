"""What the page is told about a document, as JSON values. Offsets count code points."""

import shlex
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from scant.annotation import Annotation, Span
from scant.brat.disputes import DISPUTE
from scant.brat.notes import ANNOTATOR_NOTES, remark_in
from scant.brat.records import Note
from scant.editor.files import OpenDocument, escaped
from scant.editor.marks import MARK_TYPES
from scant.editor.passages import grade_at, is_cut
from scant.editor.versions import differences
from scant.schema import CONFIDENCE, NAME, ORIGIN, SDS
from scant.validation.problems import CODES

Json = dict[str, Any]

ERRORS_SHOWN = 5
_BREACHES = {  # `validate` words them with ids, which the page does not show
    "sds-under-sentence": "This SDS holds no whole sentence.",
    "entity-outside-segment": "This entity does not lie within one SDS or ST.",
    "multiple-locations": "This is a second Location in one SDS.",
    "bad-grade": "This cut has a grade that is not 1, 2 or 3.",
    "link-not-adjacent": "A link leads here from a scene that never touches this one.",
    "link-not-first-sds": "A link is drawn at a later SDS of its scene.",
    "sequence-cycle": "Sequence links lead in a circle back to this scene.",
}
_NO_WAY_BACK = (
    "No link leads back here, since a scene cannot come after itself. "
    "Mark what lies between as a flashback, a flash-forward or concurrent."
)


def whole_view(document: OpenDocument) -> Json:
    text, path = document.text, document.pair.ann.path
    return {
        "text": text.text,
        "paragraphs": text.layout.paragraphs,
        "sentences": text.grid.starts,
        "headings": [
            at for at, role in zip(text.grid.starts, text.layout.roles, strict=True) if role == "heading"
        ],
        "errors": [escaped(f"{problem}: {problem.fix}") for problem in document.errors[:ERRORS_SHOWN]],
        "errorCount": len(document.errors),
        "repair": f"scant fix {shlex.quote(escaped(path))} --write",
        "locked": document.is_locked,
        **changed_view(document, Annotation()),
    }


def changed_view(document: OpenDocument, before: Annotation) -> Json:
    """All passages and notes, but of the many marks only those that differ from `before`."""
    annotation = document.version.annotation
    gone, changed = differences(before.spans, annotation.spans)
    passages = list(_passages(document))
    return {
        "revision": document.revision,
        "changed": _place_of_change([*gone, *changed], before, annotation),
        "passages": passages,
        "marks": [_mark(span, document.text.text) for span in changed if span.type in MARK_TYPES],
        "removed": [span.id for span in (*gone, *changed)],
        "notes": sorted([*_problems(document, passages), *_remarks(document)], key=lambda note: note["at"]),
        "disputes": [
            {
                "at": dispute.start,
                "to": dispute.end,
                "wording": dispute.wording,
                "outcome": dispute.outcome,
                "kind": dispute.kind,
                "other": dispute.other and dispute.other[0],
                "choices": [  # by name, so that a digit keeps to its annotator
                    {"annotators": one.annotators, "label": one.label}
                    for one in sorted(dispute.choices, key=lambda one: one.annotators)
                ],
            }
            for dispute in document.disputes()
        ],
        "finished": sorted(annotation.finished or ()),
        "canUndo": bool(document.past),
        "canRedo": bool(document.future),
    }


def _place_of_change(spans: list[Span], before: Annotation, after: Annotation) -> int | None:
    """Where to look after an undo: at a cut or a mark if one differs, and else at a link's end."""
    if spans:
        return max(span.start for span in spans)
    ends = {arc.target for arc in set(before.relations).symmetric_difference(after.relations)}
    return next((span.start for span in after.spans if span.id in ends), None)


def _passages(document: OpenDocument) -> Iterator[Json]:
    annotation = document.version.annotation
    passages, scene_of = document.text.passages(annotation), annotation.scene_ids()
    links = {(link.source, link.target): link.type for link in annotation.links}
    seen: set[str] = set()
    before = ""
    for index, passage in enumerate(passages):
        shown: Json = {"at": passage.at, "type": passage.type, "cut": is_cut(passages, index)}
        shown |= {"prose": passage.is_prose, "grade": grade_at(passages, index)}
        if (span := passage.span) and isinstance(confidence := span.attributes.get(CONFIDENCE), float):
            shown |= {"confidence": confidence, "origin": span.attributes.get(ORIGIN)}
        if span and span.type == SDS:
            scene = scene_of[span.id]
            shown |= {"scene": int(scene[1:]), "resumed": scene in seen, "link": links.get((before, scene))}
            if scene in seen and before != scene and links and not shown["link"]:
                shown["unlinked"] = True
            seen.add(before := scene)
        yield shown


def _mark(span: Span, text: str) -> Json:
    return {"id": span.id, "type": span.type, "pieces": span.pieces(text), "name": span.attributes.get(NAME)}


def _problems(document: OpenDocument, passages: list[Json]) -> Iterator[Json]:
    for finding in document.findings:
        words = f"{_BREACHES.get(finding.code, finding.message)} {_capitalised(CODES[finding.code].fix)}."
        yield {"at": finding.line, "kind": "problem", "text": words}
    for passage in passages:
        if "unlinked" in passage:
            yield {"at": passage["at"], "kind": "problem", "text": _NO_WAY_BACK}


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def _remarks(document: OpenDocument) -> Iterator[Json]:
    """What people have typed into brat's notes on spans."""
    notes = (note for _, _, note in document.version.lines if type(note) is Note)
    remarks = {note.target: words for note in notes if (words := _remark(note))}
    for span in document.version.annotation.spans if remarks else ():
        if span.id in remarks:
            yield {"at": span.start, "kind": "remark", "text": remarks[span.id]}


@lru_cache(maxsize=2**16)  # most notes hold only a name or an origin, and each is met at every edit
def _remark(note: Note) -> str:
    return remark_in(note).partition(DISPUTE)[0].strip("; ") if note.type == ANNOTATOR_NOTES else ""
