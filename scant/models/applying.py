"""Apply a model of any task to plain texts, so that one bad file does not stop the rest."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Generic, TypeVar

from scant import parallel
from scant.corpus.texts import PlainText, find_texts
from scant.document import Document, Range
from scant.errors import ScantError, UsageError
from scant.models.base import Model, Task
from scant.models.registry import AnyModel, load_model
from scant.models.storage import DESCRIPTION
from scant.output import StrPath, write_folder
from scant.tables import counted
from scant.text.gutenberg import body_range
from scant.text.paragraphs import split_paragraphs
from scant.text.sentences import split_sentences

Result = TypeVar("Result")

_SUFFIXES = {".csv": "csv", ".json": "json", ".iob": "iob", ".tex": "latex"}


def format_for(out: str | None) -> str:
    """What `-o` asks for when no format is named."""
    if out is None or out == "-":
        return "text"
    suffix = Path(out).suffix.lower()
    if suffix in (".txt", ".ann", ".tsv", ".jsonl", ".xlsx") and not Path(out).is_dir():
        raise UsageError(f"{out} looks like a file; name a folder for brat, or give --format")
    return _SUFFIXES.get(suffix, "brat")


def model_for(task: Task, model: StrPath | AnyModel) -> AnyModel:
    """A model itself, or one by its folder or shipped name, which a process loads only once."""
    if not isinstance(model, Model):
        description = Path(model, DESCRIPTION)
        model = _load(str(model), description.read_bytes() if description.is_file() else None)
    if model.task != task:
        raise UsageError(f"{model.name} is a model for {model.task}, not for {task}; see `scant models`")
    return model


@lru_cache(maxsize=4)
def _load(model: str, description: bytes | None) -> AnyModel:
    """The description is part of the key, so that a folder which was trained again is read again."""
    return load_model(model)


def body_sentences(text: str) -> list[Range]:
    """The sentences of the work itself, without Project Gutenberg's header and licence."""
    start, end = body_range(text)
    return split_sentences(text, [(a + start, b + start) for a, b in split_paragraphs(text[start:end])])


class Batch(Generic[Result]):
    """Yields `function(model, document)` for each text, in order. Call `finish` once the output is safe.

    The function may run in another process, so it must be importable, or a `partial` of one that is.
    """

    def __init__(
        self,
        function: Callable[[AnyModel, Document], Result],
        paths: Iterable[StrPath],
        task: Task,
        model: StrPath,
        jobs: int | None = 1,
    ) -> None:
        self.texts = find_texts(paths)
        self.model = model_for(task, model)
        self.failures: list[str] = []
        self._attempt = partial(_attempt, function, task, model)
        self._jobs = jobs

    def __iter__(self) -> Iterator[Result]:
        for outcome in parallel.run(self._attempt, self.texts, self._jobs):
            if isinstance(outcome, ScantError):
                self.failures.append(str(outcome))
            else:
                yield outcome

    def protect_texts(self, out: StrPath | None) -> None:
        if out and Path(out).is_file() and any(Path(out).samefile(one.file.path) for one in self.texts):
            raise UsageError(f"{out} is one of the texts; write to another file")

    def write_brat(self, out: StrPath, annotated: Iterable[tuple[Document, str]], force: bool = False) -> int:
        """Write each document's unchanged text beside its standoff, and count the pairs written."""
        written = 0
        for document, standoff in annotated:
            try:
                _write_pair(Path(out), document, standoff, force)
                written += 1
            except UsageError:
                raise
            except ScantError as error:
                self.failures.append(str(error))
        return written

    def finish(self) -> None:
        """Report every text that was left out."""
        if len(self.texts) > 1 and self.failures:
            heading = f"left out {len(self.failures):,} of {counted(len(self.texts), 'text')}:"
            raise ScantError("\n  ".join([heading, *self.failures]))
        if self.failures:
            raise ScantError(self.failures[0])


def _attempt(
    function: Callable[[AnyModel, Document], Result], task: Task, model: StrPath, text: PlainText
) -> Result | ScantError:
    try:
        content = text.file.read_text()
    except ScantError as error:
        return error
    if "\0" in content:
        return ScantError(f"{text.file}: it holds NUL bytes, so it is not plain text; save it as UTF-8")
    loaded = model_for(task, model)
    try:
        return function(loaded, Document(text.id, content))
    except ScantError as error:
        return ScantError(f"{text.file}: {error}")


def _write_pair(folder: Path, document: Document, standoff: str, force: bool) -> None:
    # Where case matters, such a file would be shadowed rather than replaced.
    for other in (folder / f"{document.id}{suffix}" for suffix in (".ANN", ".Ann")):
        if other.exists() and not (folder / f"{document.id}.ann").exists():
            raise ScantError(f"{other} exists; write to another folder")
    pair = {f"{document.id}.txt": document.text.encode(), f"{document.id}.ann": standoff.encode()}
    write_folder(folder, pair.items(), force)
