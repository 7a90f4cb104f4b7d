"""The steps that a model takes: each marks one layer of a Document, and keeps the others."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scant.annotation import Annotation
from scant.document import Document, SentenceScores
from scant.errors import ScantError, UsageError
from scant.labels.sentences import NOT_VDL, WHOLLY_VDL, project
from scant.models.cache import ModelSource
from scant.models.prose import Prose
from scant.models.registry import AnyModel
from scant.models.scene_model import SceneModel, Scored, annotation_from
from scant.models.segmenter.graded import GradedModel
from scant.models.tagger.model import VdlTagger
from scant.models.vdl_labels import annotation_of
from scant.util.messages import counted

SHIPPED_SEGMENTER, SHIPPED_TAGGER = "segmenter", "vdl"
GRANULARITIES = {"coarse": (3, 0.5), "medium": (2, 1.0), "fine": (1, 2.0)}
"""The lowest grade that each keeps. For a model without grades, a multiple of its own number of cuts."""


class Grain(NamedTuple):
    """How finely to cut: by name, as a multiple of the number of `medium` cuts, or into so many scenes."""

    granularity: float | str | None = "medium"
    scenes: int | None = None

    @classmethod
    def of(cls, granularity: float | str | None, scenes: int | None) -> Grain:
        if granularity is not None and scenes is not None:
            raise UsageError("give either a granularity or a number of scenes, not both")
        if scenes is not None and not (isinstance(scenes, int | np.integer) and scenes > 0):
            raise UsageError(f"the number of scenes must be a whole number above 0, not {scenes!r}")
        if granularity is None or str(granularity) in GRANULARITIES:
            return cls(granularity or "medium", scenes)
        try:
            factor = float(granularity)
        except (ValueError, TypeError):
            factor = math.nan
        if not 0 < factor <= 100:
            raise UsageError(
                f"granularity is coarse, medium, fine, or a number above 0 and up to 100, not {granularity!r}"
            )
        return cls(factor)

    def cuts_wanted(self, grades: NDArray[np.floating[Any]], graded: bool) -> int:
        """How many cuts to make, given the grades of the model's own."""
        if self.granularity is None:
            return len(grades)
        lowest, factor = GRANULARITIES.get(str(self.granularity)) or (0, float(self.granularity))
        if graded and lowest:
            return int((grades >= lowest).sum())
        usual = int((grades >= 2).sum()) if graded else len(grades)
        return round(factor * max(usual, factor > 1))


EVERY_CUT = Grain(None)
"""All of a model's own cuts, whatever their grade. The guidelines ask annotators for these."""


@dataclass(frozen=True)
class FindScenes:
    """Scenes in the story's prose. None runs across a heading or a scene-break mark."""

    model: ModelSource | AnyModel
    grain: Grain = Grain()  # noqa: RUF009 - it is a tuple

    def __call__(self, document: Document) -> Document:
        model, grain = _loaded(self.model), self.grain
        assert isinstance(model, SceneModel)
        layout = model.readable(document)
        prose = Prose.of(layout)
        scored, own_cuts = _scored(model, prose)
        # The strongest come first, so that a finer outline keeps every cut of a coarser one.
        settled = np.flatnonzero(scored.scores == 1).tolist()
        doubtful = np.setdiff1d(prose.numbers, settled)
        is_own = np.isin(doubtful, own_cuts)
        grades = is_own * (1.0 if scored.grades is None else scored.grades[doubtful])
        strengths = scored.scores if scored.strengths is None else scored.strengths
        ranked = doubtful[np.lexsort((-strengths[doubtful], -grades))].tolist()

        def cut(scores: Scored, count: int) -> Annotation:
            return annotation_from(layout.text, layout.sentences, settled + ranked[:count], scores)

        if grain.scenes:
            all_in_scene = prose.scored(np.zeros(len(prose.numbers)), np.ones(len(prose.numbers))).in_scene
            ways = [partial(cut, scored), partial(cut, scored._replace(in_scene=all_in_scene))]
            found = _with_scenes(grain.scenes, ways, len(ranked))
        else:
            found = cut(scored, grain.cuts_wanted(grades[is_own], scored.grades is not None))
        return model.add_layer(document, found, SentenceScores(scored.scores.round(3).tolist()))


def _scored(model: SceneModel[Any, Any], prose: Prose) -> tuple[Scored, Sequence[int]]:
    """Scores for all sentences, and the model's own cuts. Other models are shown the prose alone."""
    if isinstance(model, GradedModel):
        scored = model.score(prose)
        return scored, model.own_cuts(scored)
    if not len(prose.numbers):
        return prose.scored(np.zeros(0), np.zeros(0)), []
    scores, in_scene, *_ = model.score(model.featurize(prose.layout.select(prose.numbers)))
    cuts = prose.numbers[model.cuts(scores)].tolist()
    return prose.scored(scores, np.ones_like(scores) if in_scene is None else in_scene), cuts


def _with_scenes(wanted: int, ways: Sequence[Callable[[int], Annotation]], most_cuts: int) -> Annotation:
    """One more cut makes at most one more scene, so some number of cuts gives just as many as are wanted."""
    for cut in ways:
        annotation = cut(bisect_left(range(most_cuts), wanted, key=partial(_count_scenes, cut)))
        if (found := len(annotation.scenes)) == wanted:
            return annotation
        if found > wanted:
            raise ScantError(
                f"headings and break marks already divide the text into {found:,} scenes; "
                "ask for at least as many, or segment one chapter at a time"
            )
    raise ScantError(f"the text has only {counted(found, 'sentence')} of prose; ask for fewer scenes")


def _count_scenes(cut: Callable[[int], Annotation], cuts: int) -> int:
    return len(cut(cuts).scenes)


@dataclass(frozen=True)
class FindVdl:
    """VDL in all but Project Gutenberg's header and licence. Its scores are for those sentences."""

    model: ModelSource | AnyModel

    def __call__(self, document: Document) -> Document:
        model = _loaded(self.model)
        body = model.readable(document).select(document.layout.body)
        features = model.featurize(body)
        if isinstance(model, VdlTagger):
            found, probabilities = model.tag(body, features)
        else:
            found, probabilities = model.annotate(body, features), None
        classes = project(found, body.text, body.sentences).vdl or [NOT_VDL] * len(body.sentences)
        if not model.finds_spans:  # it cannot say where a partly visual sentence is visual
            labelled = zip(body.sentences, classes, strict=True)
            found = annotation_of(body.text, (where for where, label in labelled if label == WHOLLY_VDL))
        confidences = None
        if probabilities is not None:
            confidences = [round(row[label], 3) for row, label in zip(probabilities, classes, strict=True)]
        return model.add_layer(document, found, SentenceScores(confidences, classes))


def _loaded(model: ModelSource | AnyModel) -> AnyModel:
    return model.load() if isinstance(model, ModelSource) else model
