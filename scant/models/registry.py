"""The models by name: list them, train one, or load one that was saved."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from scant.corpus.dataset import Corpus
from scant.corpus.loader import read
from scant.corpus.sources import Source
from scant.errors import ScantError, UsageError
from scant.metrics.averages import require_seed
from scant.models.base import Example, Model
from scant.models.catalogue import MODELS
from scant.models.examples import Selection, corpus_digest
from scant.models.storage import SHIPPED, Provenance, is_saved, read_model, shipped_models
from scant.package import VERSION
from scant.util.checks import require_choice
from scant.util.messages import listed
from scant.util.output import StrPath, require_unused

AnyModel = Model[Any, Any]


def create(name: str, settings: Mapping[str, object] | None = None, seed: int = 0) -> AnyModel:
    """An untrained model. A setting may be given as text, as on a command line."""
    require_choice("model", name, MODELS)
    require_seed(seed)
    model_type = resolve_name(f"scant.models.{MODELS[name].home}")
    defaults = model_type.settings_type(**MODELS[name].settings)
    changes = {key: _setting(name, defaults, key, value) for key, value in (settings or {}).items()}
    if changes.keys() & set(model_type.tunable):
        changes.setdefault("tune", False)
    model: AnyModel = model_type(name, dataclasses.replace(defaults, **changes), seed)
    return model


def _setting(model: str, defaults: Any, key: str, value: object) -> object:
    require_choice(f"setting of {model}", key, [field.name for field in dataclasses.fields(defaults)])
    kind = type(getattr(defaults, key))
    if isinstance(value, str) and kind is not str:
        with suppress(ValueError):
            value = json.loads(value.lower())
    if kind is float and type(value) is int:
        return float(value)
    if type(value) is not kind:
        raise UsageError(f"{key} of {model} takes a value like {getattr(defaults, key)!r}, not {value!r}")
    return value


def train(
    model: str,
    source: Source,
    out: StrPath | None = None,
    *,
    dev: Source | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    agreed: bool = False,
    captions: StrPath | None = None,
    captions_replace: bool = False,
    **options: Any,
) -> AnyModel:
    """Train a model, and save it if `out` is given.

    Of a corpus with splits, it learns from `train` alone, and uses `dev` for stopping and thresholds.
    `options` are `annotator`, `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    learner = create(model, settings, seed)
    selection = Selection(learner.task, agreed, captions, captions_replace)
    if out is not None:
        require_unused(Path(out))  # before the training, not after it
    learner.require_resources()
    corpus = read(source, **options)
    held_out = None if dev is None else read(dev, **options)
    if "train" in corpus.splits and len(corpus.splits) > 1:
        if held_out is None and "dev" in corpus.splits:
            held_out = corpus.split("dev")
        corpus = corpus.split("train")
    examples = list(map(learner.featurized, selection.lessons(selection.required(corpus), selection.extra())))
    checks = selection.labelled(held_out) if held_out else []
    learnt = {example.document.layout.checksum for example in examples}
    if dev is not None and (
        both := [one.document.id for one in checks if one.document.layout.checksum in learnt]
    ):
        raise ScantError(f"{listed(both)} would be in both training and dev; give --dev other texts")
    learner.fit(examples, list(map(learner.featurized, checks)))
    learner.provenance = _provenance(corpus, examples, checks, selection.summary(corpus), learner.also_read)
    if out is not None:
        learner.save(out)
    return learner


def labelled_examples(model: AnyModel, corpus: Corpus) -> list[Example[Any]]:
    """The documents that have the model's layer, with its features."""
    return list(map(model.featurized, Selection(model.task).labelled(corpus)))


def _provenance(
    corpus: Corpus,
    examples: Sequence[Example[Any]],
    dev: Sequence[Example[Any]],
    labels: str,
    also_read: Sequence[str],
) -> Provenance:
    texts, dev_texts = ([example.document.layout.checksum for example in part] for part in (examples, dev))
    texts += sorted(set(also_read).difference(texts))
    name, digest = Path(corpus.name).name, corpus_digest(corpus, examples)
    return Provenance(name, digest, examples[0].document.layout.splitter, texts, VERSION, labels, dev_texts)


def load_model(model: StrPath) -> AnyModel:
    """A saved model by its folder, or a shipped one by its name."""
    folder = Path(model)
    if str(model) in shipped_models() and not is_saved(folder):
        folder = SHIPPED / folder
    elif not folder.is_dir():
        shipped = ", ".join(shipped_models())
        raise ScantError(
            f"{model} is neither a folder nor a shipped model ({shipped}); `scant train` makes one"
        )
    saved = read_model(folder)
    try:
        loaded = create(saved.name, saved.settings)
        loaded.seed = saved.seed  # 0.1.0 took a negative one
        loaded.require_resources()
        loaded.load_weights(folder)
    except Exception as error:  # each library that reads weights has errors of its own
        if isinstance(error, ScantError) and not isinstance(error, UsageError):
            raise
        raise ScantError(f"{folder} is damaged or from a newer scant ({error}); train it again") from None
    loaded.provenance, loaded.tuned = saved.provenance, saved.tuned
    loaded.english_only = folder.resolve().parent == SHIPPED.resolve()
    return loaded
