"""`scant segment`: segment many texts, and write their outlines in one format."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from functools import partial

from scant.brat import standoff_of
from scant.document import Document
from scant.errors import UsageError
from scant.models.registry import AnyModel
from scant.pipeline.library import Frame, Library, Processed, Texts, format_for
from scant.pipeline.outline import SHIPPED_SEGMENTER, Grain, Outline, Passage, outline_of
from scant.util.checks import require_choice
from scant.util.messages import counted
from scant.util.output import StrPath
from scant.util.tables import Table, delimited


def segment_files(
    texts: Texts,
    out: StrPath | None = None,
    *,
    model: StrPath = SHIPPED_SEGMENTER,
    format: str | None = None,
    granularity: float | str | None = None,
    scenes: int | None = None,
    force: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Processed:
    """Segment files, folders or archives of texts, and write to `out` or to standard output.

    A text that fails is left out, with a warning. A large run that was stopped goes on where it was.
    """
    form = format_for(out, format)
    if form == "iob":
        raise UsageError("for IOB, write brat to a folder and run `scant export` on it")
    require_choice("format", form, _WRITERS)
    grain = Grain.of(granularity, scenes)
    library = Library(texts, "scenes", model, out, form)
    fineness = {"scenes": grain.scenes} if grain.scenes else {"granularity": f"{grain.factor:g}"}
    frame = Frame.of(form, Passage._fields, library.signature(**fineness))
    done = library.write(
        partial(_render, grain, form), frame, grain, force=force, jobs=jobs, scheduler=scheduler
    )
    if form == "brat":
        done.notes.append(f"Wrote {counted(done.documents, 'text')} with scenes to {out}")
    return done


def _render(grain: Grain, form: str, model: AnyModel, document: Document) -> tuple[str, Counter[str]]:
    return _WRITERS[form](outline_of(grain, model, document)), Counter()


def _json(outline: Outline) -> str:
    passages = [passage._asdict() for passage in outline.passages]
    document = {"id": outline.document.id, "scenes": len(outline), "passages": passages}
    return json.dumps(document, ensure_ascii=False)


_WRITERS: dict[str, Callable[[Outline], str]] = {
    "text": str,
    "json": _json,
    "csv": lambda outline: delimited([outline.document.id, *passage] for passage in outline.passages),
    "latex": lambda outline: Table(outline.document.id, Passage._fields, outline.passages).as_latex(),
    "brat": lambda outline: standoff_of(outline.document),
}
