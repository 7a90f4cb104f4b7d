"""What every model does: featurize a text, learn from examples, and annotate."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

from scant.annotation import Annotation
from scant.corpus.dataset import Corpus
from scant.corpus.loader import read
from scant.corpus.sources import Source
from scant.document import Document, SentenceScores
from scant.errors import ScantError
from scant.labels.origins import Origin, digits_of
from scant.models.storage import Provenance, SavedModel, write_model
from scant.models.unlabelled import fingerprints
from scant.schema import SEGMENT_LAYER, VDL_LAYER
from scant.segmentation import Segmentation
from scant.text.language import is_plainly_not_english
from scant.text.layout import Layout
from scant.util.output import StrPath

Settings = TypeVar("Settings")
Features = TypeVar("Features")
Item = TypeVar("Item")
Task = Literal["scenes", "vdl"]
LAYER_OF_TASK = {"scenes": SEGMENT_LAYER, "vdl": VDL_LAYER}


@dataclass(frozen=True)
class Example(Generic[Features]):
    """A labelled document with its features. Only the `chosen` sentences' labels may be learnt from."""

    document: Document
    labels: Segmentation
    features: Features
    chosen: Sequence[int] = field(repr=False)

    @property
    def layout(self) -> Layout:
        return self.document.layout.with_sentences(self.labels.sentences)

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
        self.english_only = False
        """True of the shipped models. Only its maker knows the language of any other."""
        self.tuned: dict[str, Any] = {}
        """Whatever `fit` chose on dev, for the record."""
        self.unlabelled_checksums: list[str] = []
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
    def featurize(self, layout: Layout) -> Features:
        """Work out the features. They depend on no label and on nothing learnt, so folds can share them."""

    @property
    def feature_kind(self) -> Hashable:
        """Models that give the same value here can share their features too."""
        return type(self), self.settings

    @abstractmethod
    def fit(self, examples: Sequence[Example[Features]], dev: Sequence[Example[Features]] = ()) -> None:
        """Learn from the examples, forgetting any earlier fit. `dev` is for stopping and thresholds."""

    @abstractmethod
    def annotate(self, layout: Layout, features: Features) -> Annotation:
        """Give an annotation that passes `scant validate`."""

    @abstractmethod
    def save_weights(self, folder: Path) -> None:
        """Write what was learnt as JSON or arrays, and never as a pickle."""

    @abstractmethod
    def load_weights(self, folder: Path) -> None: ...

    def featurized(self, example: Example[Any]) -> Example[Features]:
        return replace(example, features=self.featurize(example.layout))

    def predict(self, source: Source, **options: Any) -> Corpus:
        """Mark the model's layer afresh in each text of a source. The other layers are kept.

        Args:
            source: A path, a corpus' name, a `Corpus`, a `Document` or a list of them.
            **options: `annotator`, `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
        """
        documents = (replace(one, annotator=None) for one in read(source, **options).one_of_each())
        return Corpus.of(map(self._predicted, documents), self.name)

    def _predicted(self, document: Document) -> Document:
        layout = self.readable(document, named=True)
        return self.add_layer(document, self.annotate(layout, self.featurize(layout)))

    def readable(self, document: Document, named: bool = False) -> Layout:
        """The document's layout, unless the model's output on it would mean nothing."""
        text = document.text
        if self.english_only and is_plainly_not_english(text):
            raise ScantError(
                f"{document.id}: " * named + f"the text is not in English, and the model {self.name} reads "
                "only English; train one for its language with `scant train`, and pass it as --model"
            )
        return document.layout

    def has_seen(self, layout: Layout) -> bool:
        """Whether it was trained on this text, or on a chapter of it, whatever the line endings."""
        return bool(self.provenance and set(self.provenance.texts).intersection(fingerprints(layout)))

    def add_layer(
        self, document: Document, found: Annotation, scores: SentenceScores | None = None
    ) -> Document:
        """The document with what was found in place of the model's layer. Each span names its origin."""
        layer = LAYER_OF_TASK[self.task]
        origin = Origin(self.name, digits_of(found.spans), layer, self.has_seen(document.layout)).attributes
        credited = Annotation.of((span.with_attributes(**origin) for span in found.spans), found.relations)
        return replace(
            document,
            annotation=document.annotation.with_layer(layer, credited),
            scores={**document.scores, layer: scores or SentenceScores()},
        )

    def save(self, out: StrPath) -> None:
        """Write the model where `scant.load_model` can read it.

        Args:
            out: A new folder.
        """
        if self.provenance is None:
            raise ScantError(f"{self.name} has not been trained; use `scant.train`")
        saved = SavedModel(
            model=self.name,
            settings=asdict(cast(Any, self.settings)),
            tuned=self.tuned,
            seed=self.seed,
            files={},
            trained_on=self.provenance,
        )
        write_model(Path(out), saved, self.save_weights)
