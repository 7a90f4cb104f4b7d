"""The models by name: list them, train one, or load one that was saved."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from scant.brat import standoff_of
from scant.corpus.checking import read, text_digest
from scant.corpus.dataset import Corpus
from scant.corpus.manifest import sha256
from scant.corpus.sources import Source
from scant.errors import ScantError, UsageError
from scant.labels.sentences import splitter_of
from scant.models.base import Example, Model
from scant.models.catalogue import MODELS
from scant.models.storage import Provenance, read_model
from scant.output import StrPath, require_unused
from scant.package import VERSION
from scant.schema import SDS, VISUAL_TYPES
from scant.validation.options import require_choice

AnyModel = Model[Any, Any]

SHIPPED = Path(__file__).parent / "shipped"
"""Each folder here is a saved model, which `load_model` knows by its name."""


def create(name: str, settings: Mapping[str, object] | None = None, seed: int = 0) -> AnyModel:
    """An untrained model. A setting may be given as text, as on a command line."""
    require_choice("model", name, MODELS)
    module, _, class_name = MODELS[name].home.partition(":")
    model_type = getattr(import_module(f"scant.models.{module}"), class_name)
    defaults = model_type.settings_type(**MODELS[name].settings)
    changes = {key: _setting(name, defaults, key, value) for key, value in (settings or {}).items()}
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
    **options: Any,
) -> AnyModel:
    """Train a model, and save it if `out` is given. `options` are those of `scant.read`.

    Of a corpus with splits, it learns from `train` alone, and uses `dev` for stopping and thresholds.
    """
    learner = create(model, settings, seed)
    if out is not None:
        require_unused(Path(out))  # before the training, not after it
    corpus = read(source, **options)
    held_out = None if dev is None else read(dev, **options)
    if "train" in corpus.splits and len(corpus.splits) > 1:
        if held_out is None and "dev" in corpus.splits:
            held_out = corpus.split("dev")
        corpus = corpus.split("train")
    examples = labelled_examples(learner, corpus)
    if not examples:
        raise ScantError(f"{corpus.name} has no {LAYERS[learner.task][0]} span for {model} to learn from")
    learner.fit(examples, labelled_examples(learner, held_out) if held_out else ())
    learner.provenance = provenance_of(corpus, examples)
    if out is not None:
        learner.save(out)
    return learner


LAYERS = {"scenes": (SDS,), "vdl": VISUAL_TYPES}


def labelled_examples(model: AnyModel, corpus: Corpus) -> list[Example[Any]]:
    """The documents that have the model's layer. One without it may only be unfinished, so it teaches nothing."""
    corpus.require_one_annotator("training")
    return [model.example(document) for document in corpus if document.annotation.select(*LAYERS[model.task])]


def provenance_of(corpus: Corpus, examples: Iterable[Example[Any]]) -> Provenance:
    documents = [example.document for example in examples]
    texts = [text_digest(document) for document in documents]
    if corpus.release:
        digest = corpus.release.manifest.digest
    else:
        digest = sha256(json.dumps([texts, [standoff_of(document) for document in documents]]).encode())
    return Provenance(Path(corpus.name).name, digest, splitter_of(documents[0]), texts, VERSION)


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob("*/model.json"))


def load_model(model: StrPath) -> AnyModel:
    """A saved model by its folder, or a shipped one by its name."""
    folder = Path(model)
    if not folder.is_dir():
        if str(model) not in shipped_models():
            shipped = ", ".join(shipped_models())
            raise ScantError(
                f"{model} is neither a folder nor a shipped model ({shipped}); `scant train` makes one"
            )
        folder = SHIPPED / folder
    saved = read_model(folder)
    loaded = create(saved.name, saved.settings, saved.seed)
    loaded.load_weights(folder)
    loaded.provenance = saved.provenance
    return loaded
