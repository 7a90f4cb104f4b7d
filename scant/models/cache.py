"""What applying a model of any task starts from: the model, and the sentences that it is to read."""

import warnings
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scant.document import Document
from scant.errors import ScantError, ScantWarning, UsageError
from scant.models.base import Model, Task
from scant.models.registry import AnyModel, load_model
from scant.models.storage import DESCRIPTION, SHIPPED, is_saved
from scant.text.gutenberg import body_range
from scant.text.offsets import Range
from scant.text.paragraphs import split_paragraphs
from scant.text.sentences import split_sentences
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

    def load(self) -> AnyModel:
        return _load(*self)


def _identify(model: StrPath) -> tuple[str, str]:
    """The description lists the weights' checksums, so its own stands for the whole model."""
    place = Path(model).resolve() if is_saved(Path(model)) else Path(model)
    description = SHIPPED / place / DESCRIPTION  # an absolute path replaces what stands before it
    return str(place), sha256(description.read_bytes()) if description.is_file() else ""


@lru_cache(maxsize=4)
def _load(place: str, digest: str) -> AnyModel:
    model = load_model(place)
    if _identify(place)[1] != digest:
        raise ScantError(f"{place} is not the model that the run began with; put the same one there")
    return model


def document_of(text: str, function: str) -> Document:
    """The text that was given to `function`, for which a path is easily mistaken."""
    advice = f"{function} takes the text itself"
    if not isinstance(text, str):
        raise UsageError(f"{advice}, not a {type(text).__name__}; read the file first")
    if text[-4:].lower() == ".txt" and "\n" not in text:
        warnings.warn(
            f"{advice}, and {text!r} looks like a path; read the file first", ScantWarning, stacklevel=3
        )
    return Document("text", text)


def body_sentences(text: str) -> list[Range]:
    """The sentences of the work itself, without Project Gutenberg's header and licence."""
    start, end = body_range(text)
    return split_sentences(text, [(a + start, b + start) for a, b in split_paragraphs(text[start:end])])
