"""Create a model by its name, or load a saved one. A model's module is imported only when it is asked for."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from scant.errors import ScantError, UsageError
from scant.metrics.averages import require_seed
from scant.models.base import Model
from scant.models.catalogue import MODELS
from scant.models.storage import SHIPPED, is_saved, read_model, shipped_models
from scant.util.checks import require_choice
from scant.util.output import StrPath

AnyModel = Model[Any, Any]


def create(name: str, settings: Mapping[str, object] | None = None, seed: int = 0) -> AnyModel:
    """An untrained model. A setting may be given as text, as on a command line."""
    model_type = _type_of(name)
    require_seed(seed)
    defaults = model_type.settings_type(**MODELS[name].settings)
    changes = {key: _setting(name, defaults, key, value) for key, value in (settings or {}).items()}
    if changes.keys() & set(model_type.tunable):
        changes.setdefault("tune", False)
    model: AnyModel = model_type(name, dataclasses.replace(defaults, **changes), seed)
    return model


def _type_of(name: str) -> Any:
    require_choice("model", name, MODELS)
    return resolve_name(f"scant.models.{MODELS[name].location}")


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


def load_model(model: StrPath) -> AnyModel:
    """Load a trained model. Native libraries read its weights, so it should come from someone you trust.

    Args:
        model: The folder of a saved model, or the name of a shipped one. `scant models` lists them.
    """
    folder = Path(model)
    shipped = [name for name in shipped_models() if name in MODELS]  # the others serve `analyze` alone
    if str(model) in shipped and not is_saved(folder):
        folder = SHIPPED / folder
    elif not folder.is_dir():
        raise ScantError(
            f"{model} is neither a folder nor a shipped model ({', '.join(shipped)}); `scant train` makes one"
        )
    saved = read_model(folder)
    try:
        retired = _type_of(saved.model).retired_settings
        loaded = create(saved.model, {key: one for key, one in saved.settings.items() if key not in retired})
        loaded.seed = saved.seed  # 0.1.0 took a negative one
        loaded.require_resources()
        loaded.load_weights(folder)
    except Exception as error:  # each library that reads weights has errors of its own
        if isinstance(error, ScantError) and not isinstance(error, UsageError):
            raise
        raise ScantError(f"{folder} is damaged or from a newer scant ({error}); train it again") from None
    loaded.provenance, loaded.tuned = saved.trained_on, saved.tuned
    loaded.english_only = folder.resolve().parent == SHIPPED.resolve()
    return loaded
