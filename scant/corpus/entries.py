"""An entry is a document that has been found but not read. It is small, and can go to another process."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from scant.document import Document, Stored
from scant.errors import FormatError, UsageError
from scant.formats.parts import Part, RowError
from scant.formats.registry import Format
from scant.schema import TypeNames
from scant.util.files import File, UnreadableError, composed
from scant.util.messages import excerpt
from scant.validation.options import Options
from scant.validation.problems import Finding, Problem
from scant.validation.standoff import CheckedStandoff, check_annotation, read_standoff, reread_standoff

UNPLACED = "unplaced-entity"


class Loaded(NamedTuple):
    document: Document | None
    problems: list[Problem]


@dataclass(frozen=True, kw_only=True)
class Entry(ABC):
    id: str
    annotator: str | None = None
    split: str | None = None
    work: str | None = None
    """As a release states it."""
    size: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", composed(self.id))
        object.__setattr__(self, "annotator", self.annotator and composed(self.annotator))

    @property
    def name(self) -> str:
        """What tells it from every other entry of its source."""
        return self.id if self.annotator is None else f"{self.annotator}/{self.id}"

    @property
    def text_path(self) -> str:
        return self.name

    @property
    def annotation_path(self) -> str:
        return self.text_path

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


def naming_of(entry: Entry) -> dict[str, Any]:
    """The fields for an entry that stands in for another."""
    return {one.name: getattr(entry, one.name) for one in fields(Entry)}


@dataclass(frozen=True, kw_only=True)
class CheckedEntry(Entry):
    """Another entry, with the document that checking it gave, so that its files are read only once."""

    entry: Entry
    options: Options
    held: Document

    @classmethod
    def of(cls, entry: Entry, options: Options, held: Document) -> "CheckedEntry":
        return cls(**naming_of(entry), entry=entry, options=options, held=held)

    @property
    def text_path(self) -> str:
        return self.entry.text_path

    @property
    def annotation_path(self) -> str:
        return self.entry.annotation_path

    def document(self, options: Options) -> Document:
        return self.held if options == self.options else self.entry.document(options)

    def _load(self, options: Options) -> Loaded:
        return self.entry._load(options)


@dataclass(frozen=True, kw_only=True)
class BratEntry(Entry):
    ann: File
    txt: File | None

    @property
    def text_path(self) -> str:
        return str(self.txt)

    @property
    def annotation_path(self) -> str:
        return str(self.ann)

    def document(self, options: Options) -> Document:
        content, text = self._contents()
        return self._document(text, reread_standoff(content, text, options))

    def _load(self, options: Options) -> Loaded:
        content, text = self._contents()
        try:
            checked = read_standoff(content, text, options, str(self.ann))
        except FormatError as error:
            raise UnreadableError(str(self.ann), str(error)) from None
        return Loaded(self._document(text, checked), checked.problems)

    def _document(self, text: str, read: CheckedStandoff) -> Document:
        stored = Stored(text, read.annotation, read.standoff)
        return Document(self.id, text, read.annotation, self.annotator, stored=stored)

    def _contents(self) -> tuple[str, str]:
        if self.txt is None:
            raise UnreadableError(str(self.ann), "there is no .txt of the same name", "missing-text")
        return self.ann.read_text(), self.txt.read_text()


@dataclass(frozen=True, kw_only=True)
class _WholeEntry(Entry):
    """One whose annotation comes ready made, and not as lines. Mapping and checking act on that."""

    @abstractmethod
    def _as_given(self) -> Document: ...

    def document(self, options: Options) -> Document:
        return with_types_read(self._as_given(), options.vocabulary)

    def _load(self, options: Options) -> Loaded:
        document = self.document(options)
        if document.content is None and document.untouched:  # it was checked when it was released
            return Loaded(document, [])
        problems = check_annotation(document.annotation, document.text, options, self.text_path)
        if document.stored and UNPLACED not in options.ignore:
            for kind, words, _, line in document.stored.unplaced:
                message = f"the {kind} '{excerpt(words)}' is listed, but has no place in the text"
                problems.append(Problem.of(Finding(line, UNPLACED, message), self.text_path))
        return Loaded(document, problems)


@dataclass(frozen=True, kw_only=True)
class FileEntry(_WholeEntry):
    """One file, in any format of the registry."""

    file: File
    format: Format

    @property
    def text_path(self) -> str:
        return str(self.file)

    def _as_given(self) -> Document:
        try:
            return replace(self.format.read(self.file, self.id), annotator=self.annotator)
        except FormatError as error:
            raise UnreadableError(str(self.file), str(error), line=error.line) from None


@dataclass(frozen=True, kw_only=True)
class PartEntry(_WholeEntry):
    """One of the documents in a file or a DataFrame."""

    part: Part
    path: str
    original: Entry | None = None
    """Where its text comes from, if not from itself."""

    @property
    def text_path(self) -> str:
        return self.path

    def _as_given(self) -> Document:
        try:
            document = self.part.read(self.original.document(Options()) if self.original else None)
        except FormatError as error:
            code = "bad-row" if isinstance(error, RowError) else "unreadable-file"
            raise UnreadableError(self.path, str(error), code, error.line or self.part.line) from None
        metadata = {**document.metadata, **({"split": self.split} if self.split else {})}
        return replace(document, id=self.id, annotator=self.annotator, metadata=metadata)

    def _load(self, options: Options) -> Loaded:
        document, problems = super()._load(options)
        named = [replace(one, line=self.part.line, message=f"{self.name}: {one.message}") for one in problems]
        return Loaded(document, named)


@dataclass(frozen=True, kw_only=True)
class MemoryEntry(_WholeEntry):
    held: Document

    @classmethod
    def of(cls, document: Document) -> "MemoryEntry":
        if not isinstance(document, Document):
            raise UsageError(
                f"found {type(document).__name__} in place of a `scant.Document`; give documents, or labels "
                "as a pandas DataFrame with `document`, `sentence` and a label's column"
            )
        size, split, work = len(document.content or ""), *map(document.metadata.get, ("split", "work"))
        return cls(
            id=document.id, annotator=document.annotator, split=split, work=work, size=size, held=document
        )

    def _as_given(self) -> Document:
        return self.held


def with_types_read(document: Document, names: TypeNames) -> Document:
    annotation = document.annotation
    types = {span.type for span in annotation.spans} | {arc.type for arc in annotation.relations}
    read = {kind: names.read(kind) for kind in types}
    if all(kind == ours for kind, ours in read.items()):
        return document
    spans = [replace(span, type=read[span.type]) for span in annotation.spans]
    arcs = [replace(arc, type=read[arc.type]) for arc in annotation.relations]
    return document.with_annotation(replace(annotation, spans=tuple(spans), relations=tuple(arcs)))
