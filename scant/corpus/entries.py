"""An entry is a document that has been found but not read. It is small, and can go to another process."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple

from scant.document import Document
from scant.errors import FormatError
from scant.util.files import File, UnreadableError
from scant.validation.options import Options
from scant.validation.problems import Finding, Problem
from scant.validation.standoff import check_annotation, read_standoff, reread_standoff


class Loaded(NamedTuple):
    document: Document | None
    problems: list[Problem]


@dataclass(frozen=True, kw_only=True)
class Entry(ABC):
    id: str
    annotator: str | None = None
    split: str | None = None
    size: int = 0

    @property
    def name(self) -> str:
        """What tells it from every other entry of its source."""
        return self.id if self.annotator is None else f"{self.annotator}/{self.id}"

    @property
    def text_path(self) -> str:
        return self.name

    def load(self, options: Options) -> Loaded:
        """Read and check it. A file that cannot be read is a problem like any other."""
        try:
            return self._load(options)
        except UnreadableError as error:
            problem = Problem.of(Finding(error.line, error.code, error.cause), error.path)
            return Loaded(None, [] if error.code in options.ignore else [problem])

    @abstractmethod
    def document(self, options: Options) -> Document:
        """Read one that has been checked already."""

    @abstractmethod
    def _load(self, options: Options) -> Loaded:
        """Give the document, or raise `UnreadableError`."""


@dataclass(frozen=True, kw_only=True)
class BratEntry(Entry):
    ann: File
    txt: File | None

    @property
    def text_path(self) -> str:
        return str(self.txt)

    def document(self, options: Options) -> Document:
        content, text = self._contents()
        annotation, standoff, _ = reread_standoff(content, text, options)
        return Document(self.id, text, annotation, self.annotator, standoff)

    def _load(self, options: Options) -> Loaded:
        content, text = self._contents()
        try:
            annotation, standoff, problems = read_standoff(content, text, options, str(self.ann))
        except FormatError as error:
            raise UnreadableError(str(self.ann), str(error)) from None
        return Loaded(Document(self.id, text, annotation, self.annotator, standoff), problems)

    def _contents(self) -> tuple[str, str]:
        if self.txt is None:
            raise UnreadableError(str(self.ann), "there is no .txt of the same name", "missing-text")
        return self.ann.read_text(), self.txt.read_text()


@dataclass(frozen=True, kw_only=True)
class FileEntry(Entry):
    """The shared task's `.json` or SceneML's `.xml`: one file that holds both text and annotation."""

    file: File

    @property
    def text_path(self) -> str:
        return str(self.file)

    def document(self, options: Options) -> Document:
        from scant.formats import sceneml, stss

        try:
            if str(self.file).lower().endswith(".json"):
                document = stss.read(self.file.read_text(), self.id)
            else:
                document = sceneml.read(self.file.read(), self.id)
        except FormatError as error:
            raise UnreadableError(str(self.file), str(error), line=error.line) from None
        return replace(document, annotator=self.annotator)

    def _load(self, options: Options) -> Loaded:
        document = self.document(options)
        return Loaded(document, check_annotation(document.annotation, document.text, options, str(self.file)))


@dataclass(frozen=True, kw_only=True)
class MemoryEntry(Entry):
    held: Document

    @classmethod
    def of(cls, document: Document) -> "MemoryEntry":
        size, split = len(document.content or ""), document.metadata.get("split")
        return cls(id=document.id, annotator=document.annotator, split=split, size=size, held=document)

    def document(self, options: Options) -> Document:
        return self.held

    def _load(self, options: Options) -> Loaded:
        held = self.held
        problems = [] if held.frozen else check_annotation(held.annotation, held.text, options, self.name)
        return Loaded(held, problems)
