"""`scant.evaluate`: score predicted segmentations against gold ones."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from scant.comparison.pairs import Panel, pair_sides
from scant.comparison.reasons import EMPTY_TEXT, NO_TEXT, TOO_SHORT
from scant.corpus.loader import ReadingOptions, read
from scant.corpus.sources import Source
from scant.document import Document
from scant.errors import ScantError, ScantWarning, UsageError
from scant.evaluation.results import DocumentEvaluation, Evaluation
from scant.formats import stss
from scant.labels.origins import origins
from scant.labels.sentences import segmentation_of
from scant.metrics.averages import Scores, bootstrap_interval, require_seed
from scant.metrics.classification import Retrieval, confusion_scores
from scant.metrics.leniency import Window, median_length
from scant.metrics.segmentation import (
    LOWER_IS_BETTER,
    TypedSegment,
    boundary_confusion,
    evenly_spaced,
    sds_lengths,
    segmentation_scores,
    stss_scores,
)
from scant.package import signature
from scant.schema import SEGMENT_LAYER, SEGMENT_TYPES
from scant.segmentation import Segmentation
from scant.util import parallel
from scant.util.messages import counted, listed
from scant.validation.options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

GOLD, PREDICTED = "gold", "predicted"


class _Scored(NamedTuple):
    result: DocumentEvaluation
    splitter: str
    seen_in_training: bool
    unmarked: list[str]
    gold_models: list[str]


def evaluate(
    gold: Source,
    predicted: Source,
    *,
    window: int | str = 0,
    annotator: str | None = None,
    predicted_annotator: str | None = None,
    skip_missing: bool = False,
    allow_training: bool = False,
    seed: int = 0,
    **options: Unpack[ReadingOptions],
) -> Evaluation:
    """Score each document on gold's sentences, with even spacing as the floor. `annotator` is gold's.

    A gold document with no prediction gets the worst value of every score, unless `skip_missing`.
    Predictions on texts that the model was trained on are refused, unless `allow_training`.
    `options` are `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    leniency = Window.parse(window)
    require_seed(seed)
    options["ignore"] = Options.of(ignore=options.get("ignore", ())).ignore  # it may be an iterator
    expected = read(gold, annotator=annotator, **options)
    found = read(predicted, annotator=predicted_annotator, **options)
    expected.require_one_annotator("the gold side")
    if found.has_several_annotators:
        raise UsageError(
            f"{found.name} has several annotators; give --predicted-annotator: {listed(found.annotators)}"
        )
    _, panels, unpaired, _ = pair_sides({GOLD: expected, PREDICTED: found})
    lone = [entry for entry in expected.entries if entry.id in unpaired]
    missing = [entry.id for entry in lone]
    if not skip_missing:
        panels += [Panel(entry.id, {GOLD: (entry, expected.options)}) for entry in lone]
    panels.sort(key=lambda one: one.id)
    scored = list(parallel.run(partial(_score, leniency), panels, options.get("jobs", 1), doing="scoring"))
    seen = [one.result.id for one in scored if one.seen_in_training]
    if seen and not allow_training:
        raise ScantError(
            f"the model was trained on {listed(seen)}, so its scores there would flatter it; "
            "evaluate on other texts, or pass --allow-training (in Python, allow_training=True)"
        )
    fate = "left out" if skip_missing else "given the worst scores"
    if missing and not skip_missing:
        message = f"{counted(len(missing), 'gold document')} with no prediction, {fate}: {listed(missing)}"
        warnings.warn(f"{message}; --skip-missing leaves them out", ScantWarning, stacklevel=2)
    remarks = [
        *((f"No prediction, so {fate}", name) for name in missing),
        *(("No gold, so left out", name) for name, side in unpaired.items() if side == PREDICTED),
        *(("Seen in training", name) for name in seen),
        *(
            (f"Gold started from predictions by {model}, which flatters that model", one.result.id)
            for one in scored
            for model in one.gold_models
        ),
        *(("No segments, so read as all non-scene", name) for one in scored for name in one.unmarked),
    ]
    settings = {
        "window": leniency,
        "rule": "at-most",
        "label": "opens",
        "splitter": "+".join(sorted({one.splitter for one in scored})),
        "seed": seed,
        **({"skipped" if skip_missing else "missing": len(missing)} if missing else {}),
        **({"invalid": len(expected.skipped)} if expected.skipped else {}),
        **({"seen-in-training": len(seen)} if seen else {}),
    }
    documents = [one.result for one in scored]
    interval = bootstrap_interval([document.scores["f1"] for document in documents], seed)
    return Evaluation(str(leniency), documents, interval, missing, remarks, signature(**settings))


def _score(window: Window, panel: Panel) -> _Scored:
    documents = panel.documents()
    gold, predicted = documents[GOLD], documents.get(PREDICTED)
    labels, stated = segmentation_of(gold), _stated(gold)
    sentences = labels.sentences
    reach = window.reach(median_length([sds_lengths(labels)]))

    def scores_of(found: Segmentation, segments: Sequence[TypedSegment] | None) -> Scores:
        shared_task = Retrieval() if stated is None or segments is None else stss_scores(stated, segments)
        return {
            **segmentation_scores(labels, found, reach),
            **{f"stss_{name}": value for name, value in shared_task._asdict().items()},
            **confusion_scores(boundary_confusion(labels, found), (0, 1)),
        }

    even = evenly_spaced(sentences, len(labels.openings()))
    floor = scores_of(
        even, [(sentences[s.first][0], sentences[s.last][1], stss.SCENE) for s in even.segments]
    )
    if predicted:
        scores = scores_of(segmentation_of(predicted, sentences), _stated(predicted))
    else:
        scores = {
            name: None if stated is None and name.startswith("stss_") else float(name in LOWER_IS_BETTER)
            for name in floor
        }
    return _Scored(
        DocumentEvaluation(panel.id, scores, floor, _reason(scores, gold, labels)),
        gold.layout.splitter,
        predicted is not None
        and any(one.seen_in_training for one in origins(predicted.annotation, SEGMENT_LAYER)),
        [
            f"{side}/{panel.id}"
            for side, one in documents.items()
            if not one.annotation.select(*SEGMENT_TYPES)
        ],
        sorted({origin.model for origin in origins(gold.annotation, SEGMENT_LAYER)}),
    )


def _stated(document: Document) -> Sequence[TypedSegment] | None:
    """Where unmarked text starts can only be told from the text."""
    return None if document.content is None else stss.segments(document)


def _reason(scores: Scores, gold: Document, labels: Segmentation) -> str | None:
    if None not in scores.values():
        return None
    if not labels.sentences:
        return EMPTY_TEXT
    uncut = "neither side divides the text"
    causes = {
        "f1": uncut,
        "stss_f1": NO_TEXT if gold.content is None else uncut,
        "pk": TOO_SHORT,
        "f1_class_0": "every sentence is a boundary on both sides",
        "f1_class_1": "neither side marks an SDS",
    }
    return " and ".join(dict.fromkeys(cause for name, cause in causes.items() if scores[name] is None))
