"""One of the several documents in a file, found but not yet read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from scant.annotation import Annotation
from scant.document import Document
from scant.errors import FormatError


class RowError(FormatError):
    """A row, a token or a line has a value that cannot be used, or does not fit its text."""


@dataclass(frozen=True, kw_only=True)
class Part(ABC):
    id: str
    annotator: str | None = None
    split: str | None = None
    line: int | None = None
    """Where it starts in its file."""
    size: int = 0
    named: bool = True
    """Whether the file gives its id. Otherwise it is named after the file, and known by its place there."""

    @property
    def has_text(self) -> bool:
        """Whether it can be read without an original."""
        return True

    @property
    def takes_original(self) -> bool:
        """Whether it holds only labels and at most a copy of the words, so that the exact text is better."""
        return True

    @abstractmethod
    def read(self, original: Document | None) -> Document:
        """Raises `FormatError`. Of the original, only the text and its layout are used."""

    def on(self, original: Document, annotation: Annotation) -> Document:
        return replace(original, annotation=annotation, stored=None, scores={})


@dataclass(frozen=True, kw_only=True)
class BrokenPart(Part):
    """It cannot be read, which need not stop the others."""

    cause: str
    is_row: bool = True

    @classmethod
    def of(cls, part: Part | str, error: FormatError) -> "BrokenPart":
        """In place of a part, or of all that a file of this name holds."""
        if isinstance(part, str):
            part = cls(id=part, named=False, cause="")
        return cls(
            id=part.id,
            annotator=part.annotator,
            split=part.split,
            named=part.named,
            line=error.line or part.line,
            cause=str(error),
            is_row=isinstance(error, RowError),
        )

    def read(self, original: Document | None) -> Document:
        raise (RowError if self.is_row else FormatError)(self.cause, self.line)
