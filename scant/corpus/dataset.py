"""A collection of documents that are read one at a time, as they are needed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from scant.corpus.entries import Entry, MemoryEntry
from scant.corpus.manifest import in_split_order
from scant.corpus.release import Release
from scant.document import Document
from scant.errors import UsageError
from scant.formats import rows
from scant.util import parallel
from scant.util.files import composed
from scant.util.messages import counted, listed
from scant.validation.options import Options

if TYPE_CHECKING:
    import pandas

Result = TypeVar("Result")


class Inventory(NamedTuple):
    """What is marked in a document."""

    span_types: frozenset[str]
    layers: frozenset[str]
    finished: frozenset[str] | None = None

    @classmethod
    def of(cls, document: Document) -> "Inventory":
        types = frozenset([span.type for span in document.spans])
        return cls(types, document.layers, document.annotation.finished)


@dataclass(frozen=True, repr=False)
class Corpus:
    """Documents from `scant.read` or `scant.load_corpus`: sized, iterable, and indexable by id.

    Where a release names a default annotator, only that one's documents show until `by` picks another.
    """

    name: str
    all_entries: tuple[Entry, ...]
    options: Options = field(default_factory=Options)
    release: Release | None = None
    annotator: str | None = None
    by_default: bool = False
    """Whether `annotator` is the release's choice, and not the caller's."""
    derived: frozenset[str] = frozenset()
    """The annotators' folders that hold a consensus of the others."""
    inventories: Mapping[str, Inventory] | None = None
    """What the check found in each entry, by its name. None until there has been a check."""
    skipped: tuple[str, ...] = ()
    """The entries that were left out for their errors."""

    @classmethod
    def of(cls, documents: Iterable[Document], name: str = "documents") -> "Corpus":
        """A corpus of documents in memory, which are checked when a function takes it.

        Args:
            documents: No two may share both id and annotator.
            name: What messages call it.
        """
        entries = tuple(map(MemoryEntry.of, documents))
        if twice := [name for name, uses in Counter(entry.name for entry in entries).items() if uses > 1]:
            raise UsageError(f"two documents are called {twice[0]}; give each its own id or annotator")
        return cls(name, entries)

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.all_entries if self.annotator in (None, entry.annotator)]

    @cached_property
    def _by_id(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.id, []).append(entry)
        return found

    @property
    def ids(self) -> list[str]:
        return list(self._by_id)

    @property
    def annotators(self) -> list[str]:
        return sorted({entry.annotator for entry in self.all_entries if entry.annotator})

    @property
    def splits(self) -> list[str]:
        return in_split_order(entry.split for entry in self.all_entries if entry.split)

    @property
    def unmarked(self) -> list[str]:
        """The entries in which the check found nothing marked. They may only be unfinished."""
        found = self.inventories or {}
        return [entry.name for entry in self.entries if entry.name in found and not any(found[entry.name])]

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {counted(len(self), 'document')}>"

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Document]:
        return (entry.document(self.options) for entry in self.entries)

    def __contains__(self, document_id: object) -> bool:
        return isinstance(document_id, str) and composed(document_id) in self._by_id

    def __getitem__(self, document_id: str) -> Document:
        if document_id not in self:
            raise KeyError(f"{self.name} has no document {document_id!r}; it has {listed(self.ids)}")
        entry, *others = self._by_id[composed(document_id)]
        if others:
            raise UsageError(f"{document_id} has several annotators; pick one with .by({entry.annotator!r})")
        return entry.document(self.options)

    def split(self, name: str) -> "Corpus":
        """The documents of one split of a release.

        Args:
            name: Such as `train`, `dev` or `test`.
        """
        if name not in self.splits:
            raise UsageError(f"{self.name} has no split {name!r}; it has {', '.join(self.splits) or 'none'}")
        return replace(self.keep(lambda entry: entry.split == name), name=f"{self.name}:{name}")

    def by(self, annotator: str | None) -> "Corpus":
        """One annotator's documents.

        Args:
            annotator: One of `annotators`, or None for everybody's.
        """
        annotator = annotator and composed(annotator)
        if annotator is not None and annotator not in self.annotators:
            known = ", ".join(self.annotators) or "no annotators' folders"
            raise UsageError(f"{self.name} has no annotator {annotator!r}; it has {known}")
        return replace(self, annotator=annotator, by_default=False)

    def in_full(self) -> "Corpus":
        """Everybody's documents, unless the caller picked an annotator."""
        return self.by(None) if self.by_default else self

    def keep(self, wanted: Callable[[Entry], bool]) -> "Corpus":
        return replace(self, all_entries=tuple(filter(wanted, self.all_entries)))

    def one_of_each(self) -> "Corpus":
        """Each text once, whoever annotated it."""
        return replace(self, all_entries=tuple(entries[0] for entries in self._by_id.values()))

    @property
    def has_several_annotators(self) -> bool:
        return len({entry.annotator for entry in self.entries}) > 1

    def require_one_annotator(self, purpose: str) -> None:
        if self.has_several_annotators:
            raise UsageError(
                f"{purpose} takes one annotator; pick with --annotator: {listed(self.annotators)}"
            )

    def map(
        self, function: Callable[[Document], Result], jobs: parallel.Jobs = 1, cost: int = 1
    ) -> Iterator[Result]:
        """Apply a function to each document, in order. With several jobs it must be picklable."""
        return parallel.run(partial(on_entry, function, self.options), self.entries, jobs, cost=cost)

    def sentences(self, text: bool = True) -> "pandas.DataFrame":
        """One row a sentence.

        Args:
            text: Whether it has the `text` column. Without that, a corpus need not be fetched.
        """
        frame = self._frame(partial(rows.sentence_rows, text=text), rows.SENTENCE_COLUMNS)
        frame = frame.astype({"vdl": "Int64", "grade": "Int64"})
        return frame if text else frame.drop(columns="text")

    def tokens(self) -> "pandas.DataFrame":
        """One row a token, with an IOB2 column for segments, for entities and for VDL."""
        return self._frame(rows.token_rows, rows.TOKEN_COLUMNS)

    def scenes(self) -> "pandas.DataFrame":
        """One row a scene."""
        return self._frame(rows.scene_rows, rows.SCENE_COLUMNS)

    def _frame(
        self, to_rows: Callable[[Document], list[rows.Row]], columns: dict[str, str]
    ) -> "pandas.DataFrame":
        import pyarrow

        batches = [rows.to_arrow(document_rows, columns) for document_rows in self.map(to_rows)]
        frame: pandas.DataFrame = pyarrow.Table.from_batches(
            batches, pyarrow.schema(columns.items())
        ).to_pandas()
        return frame


def on_entry(function: Callable[[Document], Result], options: Options, entry: Entry) -> Result:
    return function(entry.document(options))
