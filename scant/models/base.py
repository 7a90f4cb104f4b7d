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
from scant.schema import ENTITY_LAYER, EXTENT, SEGMENT_LAYER, VDL_LAYER, WHOLE_SENTENCE
from scant.segmentation import Segmentation
from scant.text.language import is_plainly_not_english
from scant.text.layout import Layout
from scant.util.output import StrPath

Settings = TypeVar("Settings")
Features = TypeVar("Features")
Item = TypeVar("Item")
Task = Literal["scenes", "setting", "vdl"]
LAYER_OF_TASK = {"scenes": SEGMENT_LAYER, "setting": ENTITY_LAYER, "vdl": VDL_LAYER}


@dataclass(frozen=True)
class Example(Generic[Features]):
    """A labelled document with its features. Train only on the labels of the `chosen` sentences."""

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
    """`Settings` is a frozen dataclass of JSON values with defaults. `Features` are those of one document."""

    task: ClassVar[Task]
    settings_type: type[Settings]
    tunable: ClassVar[tuple[str, ...]] = ()
    """The settings that are chosen on dev while `tune` is on. Giving one of them turns it off."""
    retired_settings: ClassVar[tuple[str, ...]] = ()
    """Settings of training that a saved model may still name."""

    def __init__(self, name: str, settings: Settings, seed: int = 0) -> None:
        self.name = name
        self.settings = settings
        self.seed = seed
        self.provenance: Provenance | None = None
        self.english_only = False
        """True of the shipped models. The language of any other model is unknown."""
        self.tuned: dict[str, Any] = {}
        """The values that `fit` chose on dev."""
        self.unlabelled_checksums: list[str] = []
        """The checksums of the texts that `fit` learnt from besides its examples."""

    def __repr__(self) -> str:
        trained = f"trained on {self.provenance.corpus}" if self.provenance else "untrained"
        return f"<Model {self.name}, {trained}>"

    @property
    def finds_spans(self) -> bool:
        """False if its spans only stand for the classes of whole sentences."""
        return True

    @property
    def builds_on(self) -> list[str]:
        """The trained models that its training uses. It knows whatever texts they know."""
        return []

    def require_resources(self) -> None:
        """Raise if something that it needs is not installed. This is asked before any long work starts."""

    @abstractmethod
    def featurize(self, layout: Layout) -> Features:
        """Compute the features. They depend on no label and no weight, so folds can share them.

        Args:
            layout: A text and its sentences.
        """

    @property
    def feature_kind(self) -> Hashable:
        """Models that give the same value here can share their features too."""
        return type(self), self.settings

    @abstractmethod
    def fit(self, examples: Sequence[Example[Features]], dev: Sequence[Example[Features]] = ()) -> None:
        """Train from the start, dropping any earlier fit.

        Args:
            examples: The training data.
            dev: Held-out data for early stopping and thresholds. It may be empty.
        """

    @abstractmethod
    def annotate(self, layout: Layout, features: Features) -> Annotation:
        """Predict the model's layer, as an annotation that passes `scant validate`.

        Args:
            layout: A text and its sentences.
            features: What `featurize` gave for that layout.
        """

    @abstractmethod
    def save_weights(self, folder: Path) -> None:
        """Write the weights as JSON or arrays, and never as a pickle.

        Args:
            folder: An empty folder.
        """

    @abstractmethod
    def load_weights(self, folder: Path) -> None:
        """Read what `save_weights` wrote. `load_model` reports any error as a damaged model.

        Args:
            folder: The saved model, whose checksums have been checked.
        """

    def featurized(self, example: Example[Any]) -> Example[Features]:
        """The example with this model's features.

        Args:
            example: A labelled document, with any features or none.
        """
        return replace(example, features=self.featurize(example.layout))

    def predict(self, source: Source, **options: Any) -> Corpus:
        """Predict the model's layer in each text of a source, replacing it. The other layers are kept.

        Args:
            source: A path, a corpus' name, a `Corpus`, a `Document` or a list of them.
            **options: `annotator`, `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
        """
        documents = (replace(one, annotator=None) for one in read(source, **options).one_of_each())
        return Corpus.of(map(self._predicted, documents), self.name)

    def _predicted(self, document: Document) -> Document:
        layout = self.readable(document, named=True)
        found = self.annotate(layout, self.featurize(layout))
        if not self.finds_spans:
            found = Annotation.of(span.with_attributes(**{EXTENT: WHOLE_SENTENCE}) for span in found.spans)
        return self.add_layer(document, found)

    def readable(self, document: Document, named: bool = False) -> Layout:
        """The document's layout. Raise if the model reads only English, and the text is not in English.

        Args:
            document: The text to predict on.
            named: Start the message with the document's id.
        """
        text = document.text
        if self.english_only and is_plainly_not_english(text):
            raise ScantError(
                f"{document.id}: " * named + f"the text is not in English, and the model {self.name} reads "
                "only English; train one for its language with `scant train`, and pass it as --model"
            )
        return document.layout

    def has_seen(self, layout: Layout) -> bool:
        """Whether it was trained on this text, or on a chapter of it, whatever the line endings.

        Args:
            layout: The text and its chapters.
        """
        return bool(self.provenance and set(self.provenance.texts).intersection(fingerprints(layout)))

    def add_layer(
        self, document: Document, found: Annotation, scores: SentenceScores | None = None
    ) -> Document:
        """The document with the predictions in place of the model's layer. Each span names its origin.

        Args:
            document: The text, with any other layers.
            found: The predicted spans and relations.
            scores: The model's scores for each sentence, if it has any.
        """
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
            out: A new or empty folder.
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
