"""`scant segment`: the scenes in one text, or in many."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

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
    format_for,
    identity,
    library,
    process,
    run_on_one,
)
from scant.util.checkpoints import Piece
from scant.util.checks import require_choice
from scant.util.messages import counted
from scant.util.output import StrPath
from scant.util.tables import Table


def segment(
    text: Text,
    model: StrPath | AnyModel = SHIPPED_SEGMENTER,
    *,
    granularity: float | str | None = None,
    scenes: int | None = None,
) -> Outline:
    """Find the scenes in a story or a novel. No scene runs across a heading or a scene-break mark.

    Args:
        text: The text itself, a `Path` to a file, or a `Document`, whose other layers are kept.
        model: A shipped model's name, a saved model's folder, or a loaded model.
        granularity: A multiple of the model's own number of cuts, or `coarse` (0.5), `medium` or `fine` (2).
        scenes: Make exactly so many scenes instead.
    """
    grain = Grain.of(granularity, scenes)
    return Outline(run_on_one(FindScenes(model_for("scenes", model), grain), text))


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
    fineness = {"scenes": grain.scenes} if grain.scenes else {"granularity": f"{grain.factor:g}"}
    writer = (
        BratWriter() if form == "brat" else _OutlineWriter(form=form, signature=source.signature(**fineness))
    )
    done = process(Pipeline(corpus, [FindScenes(source, grain)], jobs), writer, out, form, force, scheduler)
    if form == "brat":
        done.notes.append(f"Wrote {counted(done.documents, 'text')} with scenes to {out}")
    return done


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
