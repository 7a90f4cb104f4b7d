"""`scant.evaluate`: score one prediction against gold, or compare several."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, overload

from scant.comparison.cuts import overall
from scant.comparison.pairs import distinct_names
from scant.comparison.reasons import grouped
from scant.comparison.units import units_of
from scant.corpus.bundles import laid_over
from scant.corpus.dataset import Corpus
from scant.corpus.loader import ReadingOptions, read
from scant.corpus.sources import Source, resolve, several
from scant.errors import ScantError, ScantWarning, UsageError
from scant.evaluation.baselines import stored_baselines
from scant.evaluation.comparison import Comparison
from scant.evaluation.documents import PREDICTED, Measurer
from scant.evaluation.results import DocumentEvaluation, Evaluation
from scant.evaluation.system import System
from scant.metrics.averages import require_seed
from scant.metrics.leniency import Window
from scant.package import signature
from scant.schema import GRADES, LAYERS, SEGMENT_LAYER
from scant.util.messages import counted, listed
from scant.validation.options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Predictions = Source | Sequence[Source] | Mapping[str, Source]


@overload
def evaluate(
    gold: Source, predicted: Source, *, baselines: Literal[False] = False, **options: Any
) -> Evaluation: ...
@overload
def evaluate(
    gold: Source, predicted: Source, other: Source, /, *others: Source, **options: Any
) -> Comparison: ...
@overload
def evaluate(
    gold: Source, predicted: Predictions | None = None, *, baselines: Literal[True], **options: Any
) -> Comparison: ...
@overload
def evaluate(gold: Source, predicted: Predictions, **options: Any) -> Evaluation | Comparison: ...


def evaluate(  # type: ignore[misc]  # the overloads do not repeat each keyword
    gold: Source,
    predicted: Predictions | None = None,
    *others: Source,
    window: int | str = 0,
    min_grade: int = 1,
    baselines: bool = False,
    annotator: str | None = None,
    predicted_annotator: str | None = None,
    skip_missing: bool = False,
    keep_unmarked: bool = False,
    allow_training: bool = False,
    seed: int = 0,
    **options: Unpack[ReadingOptions],
) -> Evaluation | Comparison:
    """Score predictions on every layer that they and gold have, on gold's sentences.

    One prediction gives an `Evaluation`. Several, or `baselines`, give a `Comparison`.

    Args:
        gold: The right annotations. A document is left out of any layer that it does not have.
        predicted: A source, a list of sources, or a mapping from names to sources.
        *others: Further predictions.
        window: How far a cut may lie from gold's: sentences, or a share of the median SDS such as `"30%"`.
        min_grade: Count only the cuts of this grade or more, on a side whose document has grades.
        baselines: Add the shipped models and the baselines. Gold is then `classics:test` or `sample:test`.
        annotator: The annotator to take from gold.
        predicted_annotator: The annotator to take from the predictions that have one of that name.
        skip_missing: Leave out the gold documents with no prediction, which else get the worst scores.
        keep_unmarked: Read a gold document with no segments as finished, and as all non-scene.
        allow_training: Score texts that the model was trained on, which else are refused.
        seed: For the intervals.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    if min_grade not in GRADES:
        raise UsageError(f"the lowest grade to count is 1, 2 or 3, not {min_grade!r}")
    measurer = Measurer(Window.parse(window), keep_unmarked, min_grade)
    require_seed(seed)
    options["ignore"] = Options.of(ignore=options.get("ignore", ())).ignore  # it may be an iterator
    names, sources = _listed(predicted, others)
    if not (sources or baselines):
        raise UsageError("name a prediction to score, or pass --baselines")
    expected = read(gold, annotator=annotator, **options)
    expected.require_one_annotator("the gold side")
    found = _read_predictions(sources, expected, predicted_annotator, options)
    is_single = len(found) == 1 and not baselines
    if found and not names:
        names = [PREDICTED] if is_single else distinct_names([corpus.name for corpus in found])
    jobs = options.get("jobs", 1)
    systems = [System.of(name, expected, one, measurer, jobs) for name, one in zip(names, found, strict=True)]
    for system in systems:
        _check(system, "" if is_single else f"{system.name}: ", skip_missing, allow_training)
    notes: list[str] = []
    if baselines:
        layers = {layer for system in systems for layer in system.layers} or set(LAYERS)
        stored, notes = stored_baselines(expected, layers, keep_unmarked)
        if taken := [one.name for one in stored if one.name in names]:
            raise UsageError(f"{taken[0]} is the name of a stored prediction; give yours another")
        systems += [
            System.of(one.name, expected, one.predictions, replace(measurer, untyped=one.untyped), jobs)
            for one in stored
        ]
    # A lead means something only on the same documents, so one that is skipped is skipped for all.
    skipped = {name for system in systems for name in system.missing} if skip_missing else set()
    results = {
        one.name: _evaluation(one, skipped, _stamp([one], expected, skipped, seed), seed) for one in systems
    }
    if is_single:
        return results[names[0]]
    return Comparison(results, notes, _stamp(systems, expected, skipped, seed))


def _listed(predicted: Predictions | None, others: Sequence[Source]) -> tuple[list[str], list[Source]]:
    """The predictions' names, if they were given, and their sources."""
    if not isinstance(predicted, Mapping):
        return [], list(others) if predicted is None else several(predicted, *others)
    if others:
        raise UsageError("give the predictions either in a mapping or one by one")
    return list(map(str, predicted)), list(predicted.values())


def _read_predictions(
    sources: Sequence[Source], gold: Corpus, annotator: str | None, options: ReadingOptions
) -> list[Corpus]:
    laid = [laid_over(resolve(source, Options()), gold, keep_others=True) for source in sources]
    found = [read(one, annotator=annotator if len(sources) == 1 else None, **options) for one in laid]
    if annotator is not None and found:
        chosen = [one for one in found if annotator in one.annotators] or found[
            :1
        ]  # `by` then names the others
        found = [one.by(annotator) if any(one is other for other in chosen) else one for one in found]
    for corpus in found:
        if corpus.has_several_annotators:
            raise UsageError(
                f"{corpus.name} has several annotators; "
                f"give --predicted-annotator: {listed(corpus.annotators)}"
            )
    return found


def _check(system: System, prefix: str, skip_missing: bool, allow_training: bool) -> None:
    if system.seen_in_training and not allow_training:
        raise ScantError(
            f"{prefix}the model was trained on {listed(system.seen_in_training)}, so its scores there would "
            "flatter it; evaluate on other texts, or pass --allow-training (in Python, allow_training=True)"
        )
    if system.missing and not skip_missing:
        warnings.warn(
            f"{prefix}{counted(len(system.missing), 'gold document')} with no prediction, given the worst "
            f"scores: {listed(system.missing)}; --skip-missing leaves them out",
            ScantWarning,
            stacklevel=3,
        )


def _evaluation(system: System, skipped: Collection[str], stamp: str, seed: int) -> Evaluation:
    kept = [one for one in system.documents if one.id not in skipped]
    layers = {}
    for layer in system.layers:
        documents = [one for one in kept if system.counts(layer, one)]
        if documents and not system.lacks_text(layer):
            scores = system.scores(layer, documents, units_of({one.id: one.work for one in documents}), seed)
            if scores.measures or layer != "cast":  # gold may have characters, and no scenes
                layers[layer] = scores
    if not layers:
        reasons = "; ".join(grouped(system.remarks(layers))) or "no gold document has every prediction"
        raise ScantError(f"nothing is left to score {system.name} on. {reasons}")
    segments = {one.id: one.segments for one in kept if one.segments and SEGMENT_LAYER in layers}
    remarks = [
        *(("No prediction, so given the worst scores", name) for name in system.missing if not skipped),
        *system.remarks(layers),
    ]
    return Evaluation(
        window=str(system.measurer.window),
        mean=overall([one.predicted for one in segments.values()]),
        floor=overall([one.baseline for one in segments.values()]),
        documents=[
            DocumentEvaluation(name, one.predicted.all(), one.baseline.all(), one.reason)
            for name, one in segments.items()
        ],
        every_layer=layers,
        missing=system.missing,
        remarks=remarks,
        remarks_on_gold=[
            *(("Left out, as a prediction is missing", name) for name in sorted(skipped)),
            *system.remarks_on_gold(layers),
        ],
        signature=stamp,
        is_shared_task=any(one.is_shared_task for one in kept),
    )


def _stamp(systems: Sequence[System], gold: Corpus, skipped: Collection[str], seed: int) -> str:
    first = systems[0]
    segmenting = any(SEGMENT_LAYER in one.layers for one in systems)
    counts = {
        "skipped": len(skipped),
        "missing": 0 if skipped else sum(len(one.missing) for one in systems),
        "unmarked": sum(one.segments is None for one in first.documents) if segmenting else 0,
        "invalid": len(gold.skipped),
        "seen-in-training": sum(len(one.seen_in_training) for one in systems),
    }
    return signature(
        window=first.measurer.window,
        rule="at-most",
        label="opens",
        **({"min-grade": first.measurer.min_grade} if first.measurer.min_grade > 1 else {}),
        splitter="+".join(sorted({one.splitter for one in first.documents})),
        seed=seed,
        **{name: count for name, count in counts.items() if count},
        **({"unmarked": "kept"} if first.measurer.keep_unmarked else {}),
    )
