"""What every model does: describe a document, learn from examples, and annotate."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

from scant.brat import format_annotation
from scant.brat.origin import Origin, digits_of
from scant.corpus.dataset import Corpus
from scant.corpus.loader import read
from scant.corpus.sources import Source
from scant.document import Annotation, Document, Segmentation
from scant.errors import ScantError
from scant.labels.sentences import sentences_of
from scant.models.storage import Provenance, Saved, write_model
from scant.models.unlabelled import fingerprints
from scant.schema import SDS
from scant.text.chapters import Contents
from scant.text.offsets import Range
from scant.util.output import StrPath

Settings = TypeVar("Settings")
Features = TypeVar("Features")
Item = TypeVar("Item")
Task = Literal["scenes", "vdl"]


@dataclass(frozen=True)
class Example(Generic[Features]):
    """A labelled document with its features. Only the `chosen` sentences' labels may be learnt from."""

    document: Document
    labels: Segmentation
    features: Features
    chosen: Sequence[int] = field(repr=False)

    def picked(self, items: Sequence[Item]) -> list[Item]:
        """Of a list with an item for each sentence, those of the chosen sentences."""
        return [items[number] for number in self.chosen]


class Model(ABC, Generic[Settings, Features]):
    """`Settings` is a frozen dataclass of JSON values with defaults. `Features` describe one document."""

    task: ClassVar[Task]
    settings_type: type[Settings]
    tunable: ClassVar[tuple[str, ...]] = ()
    """The settings that dev overrides while `tune` is on. Giving one of them turns it off."""

    def __init__(self, name: str, settings: Settings, seed: int = 0) -> None:
        self.name = name
        self.settings = settings
        self.seed = seed
        self.provenance: Provenance | None = None
        self.tuned: dict[str, Any] = {}
        """Whatever `fit` chose on dev, for the record."""
        self.also_read: list[str] = []
        """The checksums of any unlabelled texts that `fit` learnt from."""

    def __repr__(self) -> str:
        trained = f"trained on {self.provenance.corpus}" if self.provenance else "untrained"
        return f"<Model {self.name}, {trained}>"

    @property
    def finds_spans(self) -> bool:
        """False if its spans only stand for the classes of whole sentences."""
        return True

    def require_resources(self) -> None:
        """Raise if something that it needs is not installed. This is asked before any long work starts."""

    @abstractmethod
    def describe(self, text: str, sentences: Sequence[Range]) -> Features:
        """Work out the features. They depend on no label and on nothing learnt, so folds can share them."""

    @property
    def feature_kind(self) -> Hashable:
        """Models that give the same value here can share their features too."""
        return type(self), self.settings

    @abstractmethod
    def fit(self, examples: Sequence[Example[Features]], dev: Sequence[Example[Features]] = ()) -> None:
        """Learn from the examples, forgetting any earlier fit. `dev` is for stopping and thresholds."""

    @abstractmethod
    def annotate(self, text: str, sentences: Sequence[Range], features: Features) -> Annotation:
        """Give an annotation that passes `scant validate`."""

    @abstractmethod
    def save_weights(self, folder: Path) -> None:
        """Write what was learnt as JSON or arrays, and never as a pickle."""

    @abstractmethod
    def load_weights(self, folder: Path) -> None: ...

    def described(self, example: Example[Any]) -> Example[Features]:
        return replace(example, features=self.describe(example.document.text, example.labels.sentences))

    def predict(self, source: Source, **options: Any) -> Corpus:
        """Annotate a source's texts afresh.

        `options` are `annotator`, `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
        """
        corpus = read(source, **options)
        return Corpus.of(self._predictions(corpus), self.name)

    def has_seen(self, text: str, contents: Contents | None = None) -> bool:
        """Whether it was trained on this text, or on a chapter of it, whatever the line endings."""
        return bool(self.provenance and set(self.provenance.texts).intersection(fingerprints(text, contents)))

    def _predictions(self, corpus: Corpus) -> Iterator[Document]:
        for document in corpus.one_of_each():
            sentences = sentences_of(document)
            annotation = self.annotate(document.text, sentences, self.describe(document.text, sentences))
            yield self.credited(replace(document, annotator=None), annotation, self.has_seen(document.text))

    def credited(
        self, document: Document, annotation: Annotation, seen: bool, confidences: Iterable[float] = ()
    ) -> Document:
        """The annotated document, with its origin both in its metadata and in notes that brat keeps."""
        origin = Origin(self.name, digits_of((span.start, span.end) for span in annotation.spans), seen)
        marks = enumerate(zip_longest(annotation.select(SDS), confidences), 1)
        notes = [origin.note(number, span.id, confidence) for number, (span, confidence) in marks]
        metadata = {**document.metadata, "model": self.name, **({"seen_in_training": "yes"} if seen else {})}
        standoff = format_annotation(annotation, document.text, notes)
        return replace(document, annotation=annotation, standoff=standoff, frozen=None, metadata=metadata)

    def save(self, out: StrPath) -> None:
        """Write a new folder that `scant.load_model` reads."""
        if self.provenance is None:
            raise ScantError(f"{self.name} has not been trained; use `scant.train`")
        saved = Saved(self.name, asdict(cast(Any, self.settings)), self.seed, self.provenance, self.tuned)
        write_model(Path(out), saved, self.save_weights)
