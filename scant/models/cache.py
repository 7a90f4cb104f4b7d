"""Load a saved model once in each process, also on another machine."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scant.errors import ScantError, UsageError
from scant.models.base import Model, Task
from scant.models.registry import AnyModel, load_model
from scant.models.storage import DESCRIPTION, SHIPPED, is_saved
from scant.package import signature
from scant.text.sentences import SPLITTER
from scant.util.batch import SetupError
from scant.util.checksums import sha256
from scant.util.output import StrPath


def model_for(task: Task, model: StrPath | AnyModel) -> AnyModel:
    """A model itself, or one by its folder or shipped name, which a process loads only once."""
    if not isinstance(model, Model):
        model = _load(*_identify(model))
    if model.task != task:
        raise UsageError(f"{model.name} is a model for {model.task}, not for {task}; see `scant models`")
    return model


class ModelSource(NamedTuple):
    """Names a saved model in a way that holds in any working directory, and on another machine."""

    place: str
    digest: str

    @classmethod
    def of(cls, task: Task, model: StrPath) -> "ModelSource":
        if isinstance(model, Model):
            raise UsageError("other processes must be able to load the model; save it, and give its folder")
        model_for(task, model)
        return cls(*_identify(model))

    def signature(self, **settings: object) -> str:
        return signature(model=Path(self.place).name, **settings, splitter=SPLITTER)

    def load(self) -> AnyModel:
        try:
            return _load(*self)
        except ScantError as error:
            raise SetupError(f"on a worker, {error}") from None


def _identify(model: StrPath) -> tuple[str, str]:
    """The description lists the weights' checksums, so its own checksum identifies the whole model."""
    place = Path(model).resolve() if is_saved(Path(model)) else Path(model)
    description = SHIPPED / place / DESCRIPTION  # an absolute path replaces what stands before it
    return str(place), sha256(description.read_bytes()) if description.is_file() else ""


@lru_cache(maxsize=4)
def _load(place: str, digest: str) -> AnyModel:
    model = load_model(place)
    if _identify(place)[1] != digest:
        raise ScantError(f"{place} is not the model that the run began with; put the same one there")
    return model
