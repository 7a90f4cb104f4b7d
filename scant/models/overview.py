"""What `scant models` prints."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from scant.models.catalogue import MODELS
from scant.models.storage import is_saved, read_model, shipped_models
from scant.util.messages import counted
from scant.util.tables import Table


class ModelOverview(NamedTuple):
    fields: dict[str, Any]
    table: Table

    def as_json(self) -> dict[str, Any]:
        return self.fields

    def tables(self) -> Sequence[Table]:
        return [self.table]


def list_models() -> ModelOverview:
    shipped = shipped_models()
    models = [
        {"name": name, "summary": one.summary, "shipped": name in shipped} for name, one in MODELS.items()
    ]
    rows = [[name, "yes" if name in shipped else "", one.summary] for name, one in MODELS.items()]
    notes = ["`scant models NAME` lists a model's settings, and `scant train` trains it."]
    return ModelOverview({"models": models}, Table("Models", ["name", "shipped", "summary"], rows, notes))


def show_model(model: str) -> ModelOverview:
    """The default settings of a name, or what a folder was trained with."""
    if is_saved(Path(model)) or (model not in MODELS and Path(model).is_dir()):
        saved = read_model(Path(model))
        origin, settings = saved.trained_on, saved.settings | saved.tuned
        fields = {"name": saved.model, "settings": settings, "seed": saved.seed, "trained_on": asdict(origin)}
        title = f"{saved.model}, trained on {counted(len(origin.texts), 'text')} of {origin.corpus}"
        notes = [f"Seed {saved.seed}, splitter {origin.splitter}, scant {origin.scant}, data {origin.digest}"]
    else:
        from scant.models.registry import create

        settings = asdict(create(model).settings)
        fields = {"name": model, "settings": settings}
        title, notes = f"{model}: {MODELS[model].summary}", ["Change one with `scant train --set KEY=VALUE`."]
    rows = [[key, value if isinstance(value, str) else json.dumps(value)] for key, value in settings.items()]
    return ModelOverview(fields, Table(title, ["setting", "value"], rows, notes))
