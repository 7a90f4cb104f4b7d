"""Train and score several models on the same folds."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from scant.corpus.loader import read
from scant.corpus.sources import Source
from scant.errors import UsageError
from scant.experiments.catalogue import EXPERIMENTS, PROTOCOLS
from scant.experiments.checkpoints import Checkpoints
from scant.experiments.design import Design, Results, Row
from scant.experiments.earlier_runs import merged, read_results
from scant.experiments.folds import (
    HELD_OUT,
    Fold,
    Part,
    book_of,
    by_book,
    by_split,
    stratified,
    with_dev,
    with_works,
)
from scant.experiments.leaks import refuse_seen_texts, refuse_shared_texts
from scant.experiments.outside import with_outside
from scant.models.base import Example
from scant.models.catalogue import MODELS
from scant.models.examples import Labelled, Selection, corpus_digest, digest_of, require_marked_words
from scant.models.registry import AnyModel, create, load_model
from scant.package import signature
from scant.util.checks import as_list, require_choice
from scant.util.checksums import sha256
from scant.util.messages import counted
from scant.util.output import StrPath


def experiment(
    name: str,
    source: Source,
    *,
    models: Iterable[str] | None = None,
    saved: Iterable[StrPath] = (),
    results: Iterable[StrPath] = (),
    protocol: str = "books",
    dev: Source | None = None,
    tests: Sequence[Source] = (),
    folds: int | None = None,
    seed: int = 0,
    agreed: bool = False,
    captions: StrPath | None = None,
    captions_replace: bool = False,
    fresh: bool = False,
    progress: Callable[[str], None] = lambda line: None,
    **options: Any,
) -> Results:
    """Train and score several models on the same data.

    Args:
        name: `scenes`, `vdl-sentence` or `vdl-token`.
        source: The labelled documents. One that does not have the layer is left out.
        models: Those to train anew: labels in the experiment's tables, or `NAME[:KEY=VALUE]...`.
            By default they are the thesis' models.
        saved: Folders, or the names of shipped models, to score as they are.
        results: JSON files from earlier runs, or folders of them, whose rows join the tables.
        protocol: `books` has folds that never part a book, and `thesis` stratified folds of sentences.
            `dev` learns from a release's train split and scores on dev, and `split` on test too.
        dev: With `split`, the source on which to choose settings, in place of the release's own.
        tests: With `split`, further sources to score on.
        folds: Their number. By default 5 of books, or 10 of sentences.
        seed: For all that is random in training.
        agreed: For VDL, keep only the sentences to which most annotators give one class.
        captions: For VDL, a file with a caption on each line, to learn from as wholly visual sentences.
        captions_replace: Let the captions take the place of the source's wholly visual sentences.
        fresh: Repeat the fits that an earlier run finished.
        progress: It is called with a line of news after each fit.
        **options: `annotator`, `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    design = _design(name)
    require_choice("protocol", protocol, PROTOCOLS)
    if folds is not None and (folds < 2 or protocol in ("dev", "split")):
        raise UsageError("--folds takes 2 or more, with the protocol `books` or `thesis`")
    if (dev is not None or tests) and protocol != "split":
        raise UsageError("--dev and --test go with --protocol split")
    selection = Selection(design.task, agreed, captions, captions_replace)
    earlier = read_results(as_list(results), name, design)
    entrants = _entrants(design, () if earlier and models is None else models, as_list(saved), seed)
    corpus = read(source, **options)
    examples, extra = selection.required(corpus), selection.extra()
    digest = corpus_digest(corpus, examples)
    labelled = {example.document.id for example in examples}
    left_out = [] if agreed else [one for one in corpus.ids if one not in labelled]
    outside: list[str] = []
    if dev is not None or tests:
        options.pop("annotator", None)  # it names one of the training source's
        held_out = None if dev is None else read(dev, **options)
        others = [read(test, **options) for test in as_list(tests)]
        examples, outside = with_outside(examples, held_out, others, selection.required)
        labelled = {example.document.id for example in examples}
        given = [one for other in filter(None, [held_out, *others]) for one in other.ids]
        left_out += [] if agreed else [one for one in given if one not in labelled]
    examples = with_works(examples)
    plan = _folds(design, examples, protocol, folds, outside)
    refuse_shared_texts(examples, plan)
    for label, model in entrants.items():
        refuse_seen_texts(label, model, examples, plan)
        if model.provenance is None:
            require_marked_words(label, model, examples)
        model.require_resources()
    checkpoints = Checkpoints([*examples, *extra], name, captions_replace, seed)
    run = _Run(design, selection, examples, extra, plan, checkpoints, fresh, progress)
    stamp = signature(
        corpus=digest[:12],
        labels=selection.summary(corpus),
        protocol=protocol,
        folds=len(plan),
        splitter=examples[0].document.layout.splitter,
        seed=seed,
    )
    scored = [
        {kind: [examples[index].document.id for index in part] for kind, part in fold.scored.items()}
        for fold in plan
    ]
    scopes = {
        kind: _scope(Path(corpus.name).name, kind, examples, plan, kind in outside) for kind in plan[0].scored
    }
    parts = {kind: _part_digest(kind, examples, plan) for kind in scopes}
    empty = Results(
        name, Path(corpus.name).name, digest, protocol, stamp, scored, [], scopes, design, parts, left_out
    )
    merged(empty, earlier)  # refuses files that do not fit, before the long work
    return merged(replace(empty, rows=list(run.rows(entrants))), earlier)


def _design(name: str) -> Design:
    require_choice("experiment", name, EXPERIMENTS)
    design: Design = resolve_name(f"scant.experiments.{EXPERIMENTS[name]}")()
    return design


def _entrants(
    design: Design, labels: Iterable[str] | None, saved: Sequence[StrPath], seed: int
) -> dict[str, AnyModel]:
    if labels is None:
        labels = () if saved else design.models
    entrants = {}
    for label in (*design.baselines, *as_list(labels)):
        name, settings = _parsed(label)
        require_choice("model", name, {**design.models, **MODELS})
        name, preset = _parsed(design.models.get(name, name))
        entrants[label] = create(name, preset | settings, seed)
    entrants |= {f"{place} (saved)": load_model(place) for place in saved}
    for label, model in entrants.items():
        if model.task != design.task:
            raise UsageError(f"{label} is a model of {model.task}, and this experiment is on {design.task}")
    return entrants


def _parsed(label: str) -> tuple[str, dict[str, str]]:
    """`NAME[:KEY=VALUE]...`, where a value may hold a colon."""
    name, *pairs = re.split(r":(?=[\w-]+=)", label)
    return name, dict(pair.split("=", 1) for pair in pairs)


def _folds(
    design: Design, examples: Sequence[Labelled], protocol: str, count: int | None, outside: Sequence[str]
) -> list[Fold]:
    if protocol == "books":
        folds = by_book(examples, count)
        return with_dev(folds) if design.needs_dev else folds
    if protocol == "thesis":
        return stratified(examples, list(map(design.classes, examples)), count)
    return by_split(examples, ["dev"] if protocol == "dev" else ["dev", "test", *outside])


def _scope(corpus: str, kind: str, examples: Sequence[Labelled], plan: Sequence[Fold], outside: bool) -> str:
    scored = [pair for fold in plan for pair in fold.scored[kind].items()]
    sentences = counted(sum(len(numbers) for _, numbers in scored), "sentence")
    books = counted(len({book_of(examples[index]) for index, _ in scored}), "book")
    where = f"{corpus}, {len(plan)} folds" if kind == HELD_OUT else f"{corpus}:{kind}"
    return f"{kind if outside else where}; {sentences} of {books}"


def _part_digest(kind: str, examples: Sequence[Labelled], plan: Sequence[Fold]) -> str:
    parts = (fold.scored[kind].items() for fold in plan)
    digests = (digest_of(replace(examples[index], chosen=chosen) for index, chosen in part) for part in parts)
    return sha256("".join(digests).encode())


@dataclass
class _Run:
    design: Design
    selection: Selection
    examples: Sequence[Labelled]
    extra: Sequence[Labelled]
    plan: Sequence[Fold]
    checkpoints: Checkpoints
    fresh: bool
    progress: Callable[[str], None]
    _features: dict[Hashable, dict[int, Any]] = field(default_factory=dict)

    def rows(self, entrants: dict[str, AnyModel]) -> Iterator[Row]:
        total = len(entrants) * len(self.plan)
        steps = (f"[{step}/{total}]" for step in range(1, total + 1))
        kinds = [model.feature_kind for model in entrants.values()]
        for position, (label, model) in enumerate(entrants.items(), 1):
            outcomes = [
                self._outcome(model, fold, f"{next(steps)} {label}, {fold.name}") for fold in self.plan
            ]
            if model.feature_kind not in kinds[position:]:
                self._features.pop(model.feature_kind, None)
            for kind in self.plan[0].scored:
                seen = [outcome["observations"][kind] for outcome in outcomes]
                scores = list(map(self.design.score, seen))
                row = Row(label, kind, model.name, asdict(model.settings), outcomes[0]["tuned"], seen, scores)
                scored = sorted({index for fold in self.plan for index in fold.scored[kind]})
                yield self.design.conclude(row, model, [self.examples[index] for index in scored])

    def _outcome(self, model: AnyModel, fold: Fold, step: str) -> dict[str, Any]:
        key = [model.name, asdict(model.settings), fold.train, fold.dev, fold.scored]
        trains = model.provenance is None
        if trains and not self.fresh and (outcome := self.checkpoints.read(key)):
            self.progress(f"{step}: kept from an earlier run")
            return outcome
        started = time.perf_counter()
        if trains:
            model = create(model.name, asdict(model.settings), model.seed)  # no fold inherits from another
            training = self.selection.training_examples(
                self._featurized(model, fold.train), self._extra(model)
            )
            model.fit(training, self._featurized(model, fold.dev))
        observations = {
            kind: self.design.observe(model, self._featurized(model, part))
            for kind, part in fold.scored.items()
        }
        outcome = {"tuned": model.tuned, "observations": observations}
        if trains:
            self.checkpoints.write(key, outcome)
        self.progress(f"{step}: {time.perf_counter() - started:.1f} s")
        return outcome

    def _featurized(self, model: AnyModel, part: Part) -> list[Example[Any]]:
        return [replace(self._example(model, self.examples[index]), chosen=part[index]) for index in part]

    def _extra(self, model: AnyModel) -> list[Example[Any]]:
        return [self._example(model, example) for example in self.extra]

    def _example(self, model: AnyModel, example: Labelled) -> Example[Any]:
        known = self._features.setdefault(model.feature_kind, {})
        if id(example) not in known:
            known[id(example)] = model.featurized(example)
        described: Example[Any] = known[id(example)]
        return described
