"""`scant.segment`: the scenes in a plain text."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from scant.document import Annotation, Document
from scant.errors import ScantError, UsageError
from scant.models.cache import document_of, model_for
from scant.models.registry import AnyModel
from scant.models.scene_model import SceneModel, Scored, annotation_from
from scant.models.segmenter.model import Segmenter
from scant.models.segmenter.prose import Prose
from scant.schema import NON_SCENE, SDS
from scant.util.messages import counted
from scant.util.output import StrPath

SHIPPED_SEGMENTER = "segmenter"
GRANULARITIES = {"coarse": 0.5, "medium": 1.0, "fine": 2.0}
HEADING, FRONT_MATTER, BACK_MATTER = "heading", "front-matter", "back-matter"
_OPENING_WORDS = 10


class Passage(NamedTuple):
    type: str
    """`SDS`, `non-scene`, `heading` (or scene-break mark), `front-matter` or `back-matter`."""
    scene: int | None
    """An SDS's number, from 1."""
    chapter: int | None
    start: int
    end: int
    sentence: int
    """The number of its first sentence, from 0."""
    words: int
    confidence: float
    """The chance that a passage starts here. It is 1 where the layout says so."""
    opening: str


class Boundary(NamedTuple):
    offset: int
    sentence: int
    confidence: float


@dataclass(frozen=True, slots=True)
class Outline:
    """A text's passages, in order. As a sequence, it holds those that are scenes."""

    passages: list[Passage]
    document: Document
    """The text with its SDSs, for `scant.export` and the like. Its `standoff` has the notes of origin."""

    @property
    def annotation(self) -> Annotation:
        return self.document.annotation

    @property
    def scenes(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.type == SDS]

    @property
    def boundaries(self) -> list[Boundary]:
        """Where each passage but the first starts."""
        return [Boundary(one.start, one.sentence, one.confidence) for one in self.passages[1:]]

    def __repr__(self) -> str:
        return f"{self.document.id}: {counted(len(self), 'scene')}\n" + "".join(map(_line, self.passages))

    def __len__(self) -> int:
        return len(self.scenes)

    def __iter__(self) -> Iterator[Passage]:
        return iter(self.scenes)

    def __getitem__(self, index: int) -> Passage:
        return self.scenes[index]


def _line(passage: Passage) -> str:
    opening = "".join(filter(str.isprintable, passage.opening))
    size = counted(passage.words, "word")
    if passage.type in (SDS, NON_SCENE):
        name = f"scene {passage.scene}" if passage.scene else passage.type
        return f"  {name:<10} {passage.confidence:.2f} {size:>12}  {opening}\n"
    return f"\n{opening}\n" if passage.chapter else f"\n({passage.type.replace('-', ' ')}, {size})\n"


class Grain(NamedTuple):
    """How finely to cut: a multiple of the model's own number of cuts, or a number of scenes."""

    factor: float = 1
    scenes: int | None = None

    @classmethod
    def of(cls, granularity: float | str | None, scenes: int | None) -> Grain:
        if granularity is not None and scenes is not None:
            raise UsageError("give either a granularity or a number of scenes, not both")
        if scenes is not None and not (isinstance(scenes, int | np.integer) and scenes > 0):
            raise UsageError(f"the number of scenes must be a whole number above 0, not {scenes!r}")
        try:
            factor = 1 if granularity is None else GRANULARITIES.get(str(granularity)) or float(granularity)
        except (ValueError, TypeError):
            factor = math.nan
        if not 0 < factor <= 100:
            raise UsageError(
                f"granularity is coarse, medium, fine, or a number above 0 and up to 100, not {granularity!r}"
            )
        return cls(factor, scenes)


def segment(
    text: str,
    model: StrPath | AnyModel = SHIPPED_SEGMENTER,
    *,
    granularity: float | str | None = None,
    scenes: int | None = None,
) -> Outline:
    """Find the scenes in a story or a novel.

    `granularity` multiplies the number of cuts that the model makes: `coarse` is 0.5 and `fine` is 2.
    `scenes` fixes the number of scenes instead. No scene runs across a heading or a scene-break mark.
    """
    document, grain = document_of(text, "segment"), Grain.of(granularity, scenes)
    return outline_of(grain, model_for("scenes", model), document)


def outline_of(grain: Grain, model: AnyModel, document: Document) -> Outline:
    assert isinstance(model, SceneModel)
    text = document.text
    prose = Prose.of(text)
    scored, own_cuts = _opinion(model, text, prose)
    # The surest come first, so that a finer outline keeps every cut of a coarser one.
    settled = np.flatnonzero(scored.scores == 1).tolist()
    doubtful = np.setdiff1d(prose.numbers, settled)
    is_own = np.isin(doubtful, own_cuts)
    ranked = doubtful[np.lexsort((-scored.scores[doubtful], ~is_own))].tolist()
    if grain.scenes:
        annotation = _with_scenes(grain.scenes, text, prose, scored, settled, ranked)
    else:
        count = round(grain.factor * max(int(is_own.sum()), grain.factor > 1))
        annotation = annotation_from(text, prose.sentences, settled + ranked[:count], scored.scenic)
    outline = Outline(list(_passages(text, prose, scored, annotation)), document)
    seen, confidences = model.has_seen(text, prose.contents), [scene.confidence for scene in outline.scenes]
    return replace(outline, document=model.credited(document, annotation, seen, confidences))


def _opinion(model: SceneModel[Any, Any], text: str, prose: Prose) -> tuple[Scored, Sequence[int]]:
    """Scores for all sentences, and the model's own cuts. Other models are shown the prose alone."""
    if isinstance(model, Segmenter):
        scored = model.score(prose)
        return scored, model.cuts(scored.scores)
    sentences = [prose.sentences[number] for number in prose.numbers]
    scores, scenic = model.score(model.describe(text, sentences)) if sentences else Scored(np.zeros(0))
    cuts = prose.numbers[model.cuts(scores)].tolist() if sentences else []
    return prose.scored(scores, np.ones_like(scores) if scenic is None else scenic), cuts


def _with_scenes(
    wanted: int, text: str, prose: Prose, scored: Scored, settled: list[int], ranked: list[int]
) -> Annotation:
    """One more cut makes at most one more scene, so some number of cuts gives just as many as are wanted."""
    all_scenic = prose.scored(np.zeros(len(prose.numbers)), np.ones(len(prose.numbers))).scenic
    for scenic in (scored.scenic, all_scenic):

        def cut(count: int, scenic: Any = scenic) -> Annotation:
            return annotation_from(text, prose.sentences, settled + ranked[:count], scenic)

        annotation = cut(bisect_left(range(len(ranked)), wanted, key=lambda count: len(cut(count).spans)))
        if len(annotation.spans) == wanted:
            return annotation
        if len(annotation.spans) > wanted:
            raise ScantError(
                f"headings and break marks already divide the text into {len(annotation.spans):,} scenes; "
                "ask for at least as many, or segment one chapter at a time"
            )
    raise ScantError(
        f"the text has only {counted(len(annotation.spans), 'sentence')} of prose; ask for fewer scenes"
    )


def _passages(text: str, prose: Prose, scored: Scored, annotation: Annotation) -> Iterator[Passage]:
    parts, is_prose = prose.contents.parts, set(prose.numbers.tolist())
    part_starts, scene_starts = [part.start for part in parts], [span.start for span in annotation.spans]
    first_prose = min(is_prose, default=len(prose.sentences))
    has_front = bool(parts) and parts[0].kind == "front"

    def place(number: int) -> tuple[str, int | None, int | None]:
        """A sentence's type, scene and chapter."""
        start = prose.sentences[number][0]
        part, scene = bisect_right(part_starts, start), bisect_right(scene_starts, start)
        if parts[part - 1].kind == "back":
            return BACK_MATTER, None, None
        if number < first_prose and not parts[part - 1].heading:
            return FRONT_MATTER, None, None
        if scene and start < annotation.spans[scene - 1].end:
            return SDS, scene, part - has_front
        return NON_SCENE if number in is_prose else HEADING, None, part - has_front

    for (kind, scene, chapter), members in groupby(range(len(prose.sentences)), place):
        numbers = list(members)
        start, end = prose.sentences[numbers[0]][0], prose.sentences[numbers[-1]][1]
        words = text[start:end].split()
        opening = " ".join(words[:_OPENING_WORDS]) + " …" * (len(words) > _OPENING_WORDS)
        confidence = round(float(scored.scores[numbers[0]]), 3) if kind in (SDS, NON_SCENE) else 1.0
        yield Passage(kind, scene, chapter, start, end, numbers[0], len(words), confidence, opening)
