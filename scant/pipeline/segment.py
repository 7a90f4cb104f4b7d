"""`scant segment`: the scenes in one text, or in many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import overload

from scant.corpus.texts import Texts
from scant.document import Document
from scant.errors import UsageError
from scant.formats.brat import BratWriter
from scant.models.cache import ModelSource, model_for
from scant.models.registry import AnyModel
from scant.pipeline.outline import Outline, Passage
from scant.pipeline.runner import Pipeline
from scant.pipeline.steps import SHIPPED_SEGMENTER, FindScenes, Grain
from scant.pipeline.texts import (
    Processed,
    RowsWriter,
    Text,
    documents_of,
    format_for,
    identity,
    is_one,
    library,
    process,
    run_on,
)
from scant.util.checkpoints import Piece
from scant.util.checks import require_choice
from scant.util.messages import counted
from scant.util.output import StrPath
from scant.util.tables import Table


@overload
def segment(  # type: ignore[overload-overlap]
    text: Text,
    model: StrPath | AnyModel = ...,
    *,
    granularity: float | str | None = ...,
    scenes: int | None = ...,
) -> Outline: ...
@overload
def segment(
    text: Iterable[Text],
    model: StrPath | AnyModel = ...,
    *,
    granularity: float | str | None = ...,
    scenes: int | None = ...,
) -> list[Outline]: ...
def segment(
    text: Text | Iterable[Text],
    model: StrPath | AnyModel = SHIPPED_SEGMENTER,
    *,
    granularity: float | str | None = None,
    scenes: int | None = None,
) -> Outline | list[Outline]:
    """Find the scenes in a story or a novel. No scene runs across a heading or a scene-break mark.

    Args:
        text: The text itself, a `Path` to a file, or a `Document`, whose other layers are kept.
            A list, dict or column of them gives a list.
        model: A shipped model's name, a saved model's folder, or a loaded model.
        granularity: `coarse` keeps the cuts of grade 3, `medium` (the default) those of 2 and 3, and `fine`
            all. A number is a multiple of the number of `medium` cuts.
        scenes: Make exactly so many scenes instead.
    """
    grain = Grain.of(granularity, scenes)
    outlines = list(map(Outline, run_on(FindScenes(model_for("scenes", model), grain), documents_of(text))))
    return outlines[0] if is_one(text) else outlines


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
    """Segment many texts. One that fails is left out, and a large run that was stopped goes on where it was.

    Args:
        texts: Files, folders or archives of texts, or names of corpora.
        out: A folder for brat, a file for the other formats, or None for standard output.
        model: A shipped model's name, or a saved model's folder.
        format: `text`, `json`, `csv`, `latex` or `brat`. By default it follows from `out`.
        granularity: As in `segment`.
        scenes: As in `segment`, for each text.
        force: Replace annotations that are in the way.
        jobs: The number of processes, or None for all cores on large input.
        scheduler: The address of a Dask cluster to work on.
    """
    form = format_for(out, format)
    if form == "iob":
        raise UsageError("for IOB, write brat to a folder and run `scant export` on it")
    require_choice("format", form, ("text", "json", "csv", "latex", "brat"))
    grain = Grain.of(granularity, scenes)
    corpus, source = library(texts, out, form), ModelSource.of("scenes", model)
    writer = (
        BratWriter() if form == "brat" else _OutlineWriter(form=form, signature=signature_of(source, grain))
    )
    done = process(Pipeline(corpus, [FindScenes(source, grain)], jobs), writer, out, form, force, scheduler)
    if form == "brat":
        done.notes.append(f"Wrote {counted(done.documents, 'text')} with scenes to {out}")
    return done


def signature_of(source: ModelSource, grain: Grain, **others: object) -> str:
    fineness = {"scenes": grain.scenes} if grain.scenes else {"granularity": grain.granularity}
    return source.signature(**fineness, **others)


@dataclass(frozen=True)
class _OutlineWriter(RowsWriter):
    @property
    def columns(self) -> Sequence[str]:
        return Passage.columns()

    def piece(self, document: Document) -> Piece:
        outline = Outline(document)
        passages = [passage.as_json() for passage in outline.passages]
        return self.piece_of(
            Table(document.id, self.columns, [list(passage.values()) for passage in passages]),
            outline.__repr__,
            lambda: {**identity(document), "scenes": len(outline), "passages": passages},
        )
