"""A Document as tables: its scenes and chapters, its characters, and who shares scenes with whom."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, overload

from scant.annotation import Span, holders
from scant.document import CastMember, Document
from scant.errors import UsageError
from scant.pipeline.analysis_tables import ROW_KINDS, book_table, brief_table, frame_of, headline
from scant.pipeline.figures import plot_books, profile_of
from scant.pipeline.names import Naming
from scant.pipeline.notebook import CAST_COLOUR, Mark, timeline, vdl_lane
from scant.pipeline.outline import Outline, Passage, by_scene, joined, scene_lane
from scant.pipeline.shares import WordCounter
from scant.pipeline.texts import identity
from scant.pipeline.titles import title_of
from scant.schema import ANALEPSIS, CHARACTER, ENTITY_TYPES, LOCATION, SAME_SCENE, SEGMENT_TYPES, TIME
from scant.util.checks import require_choice
from scant.util.messages import counted
from scant.util.output import StrPath
from scant.util.tables import Table

if TYPE_CHECKING:
    import pandas

_MAIN_CHARACTERS = 5


@dataclass(frozen=True)
class AnalysedPassage(Passage):
    characters: tuple[str, ...]
    """Those who are present. All SDSs of a scene have the same."""
    location: str | None
    time: str | None
    link: str | None
    """How the story comes here from the SDS before. It is `same_scene` where a scene is resumed."""
    speech_share: float | None
    vdl_share: float | None


class ChapterRow(NamedTuple):
    chapter: int
    heading: str | None
    start: int
    end: int
    scenes: int
    """Those that begin in it."""
    flashbacks: int
    words: int
    scene_share: float | None
    speech_share: float | None
    vdl_share: float | None
    characters: tuple[str, ...]
    """Whoever is present for most words comes first."""
    locations: tuple[str, ...]
    times: tuple[str, ...]


class BookRow(NamedTuple):
    title: str
    author: str | None
    chapters: int
    scenes: int
    flashbacks: int
    words: int
    scene_share: float | None
    speech_share: float | None
    vdl_share: float | None
    main_characters: tuple[str, ...]


class CharacterRow(NamedTuple):
    name: str
    scenes: int
    words: int
    """Those of the scenes in which the character is present."""
    aliases: tuple[str, ...]
    scene_numbers: tuple[int, ...]


class PairRow(NamedTuple):
    source: str
    target: str
    weight: int
    """The number of scenes that they share."""
    words: int


def columns_of(by: str) -> Sequence[str]:
    require_choice("kind of row", by, ROW_KINDS)
    if by in ("scene", "passage"):
        return [name for name in AnalysedPassage.columns() if (by, name) != ("scene", "type")]
    rows: Any = {"chapter": ChapterRow, "book": BookRow, "character": CharacterRow, "pair": PairRow}[by]
    return list(rows._fields)


class _Frames(ABC):
    """What one book and several have in common."""

    @abstractmethod
    def frame(self, by: str) -> pandas.DataFrame: ...

    def scenes(self) -> pandas.DataFrame:
        """One row a scene, with its `text`."""
        return self.frame("scene")

    def chapters(self) -> pandas.DataFrame:
        return self.frame("chapter")

    def characters(self) -> pandas.DataFrame:
        return self.frame("character")

    def network(self) -> pandas.DataFrame:
        """Who shares scenes with whom, as an edge list for `networkx.from_pandas_edgelist`."""
        return self.frame("pair")


@dataclass(frozen=True, repr=False)
class Analysis(_Frames):
    """It reads the annotation alone, so it is the same for annotated and for predicted layers."""

    document: Document
    """The text with every layer, for `scant.export` and the like."""

    @cached_property
    def title(self) -> str:
        return title_of(self.document)

    @property
    def cast(self) -> Sequence[CastMember]:
        """The book's list of characters, as a user would correct it."""
        return self._naming.members

    @cached_property
    def _naming(self) -> Naming:
        return Naming.of(self.document)

    @cached_property
    def counter(self) -> WordCounter:
        return WordCounter(self.document, self._outline.passages)

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.document)

    @cached_property
    def passages(self) -> list[AnalysedPassage]:
        """All of them, from the first word to the last."""
        return list(_analysed(self.document, self._outline.passages, self.counter, self._naming))

    @cached_property
    def scene_rows(self) -> list[AnalysedPassage]:
        """Scene 1 comes first."""
        rows = []
        for parts in by_scene(self.passages):
            shares = self.counter.shares(*((one.start, one.end) for one in parts))
            rows.append(joined(parts, speech_share=shares.speech_share, vdl_share=shares.vdl_share))
        return rows

    @cached_property
    def chapter_rows(self) -> list[ChapterRow]:
        parts, begun = defaultdict(list), defaultdict(list)
        for passage in self.passages:
            parts[passage.chapter].append(passage)
        for scene in self.scene_rows:
            begun[scene.chapter].append(scene)
        return [
            ChapterRow(
                chapter=number,
                heading=chapter.heading or None,
                start=chapter.start,
                end=chapter.end,
                scenes=len(begun[number]),
                flashbacks=_flashbacks(begun[number]),
                **self.counter.shares((chapter.start, chapter.end))._asdict(),
                characters=tuple(_presence(parts[number])),
                locations=_distinct(one.location for one in parts[number]),
                times=_distinct(one.time for one in parts[number]),
            )
            for number, chapter in enumerate(self.document.layout.contents.chapters, 1)
        ]

    @cached_property
    def book_row(self) -> BookRow:
        return BookRow(
            title=self.title,
            author=self.document.metadata.get("author"),
            chapters=len(self.document.layout.contents.chapters),
            scenes=len(self.scene_rows),
            flashbacks=_flashbacks(self.scene_rows),
            **self.counter.shares((0, len(self.document.text)))._asdict(),
            main_characters=self._people(_presence(self.scene_rows))[:_MAIN_CHARACTERS],
        )

    @cached_property
    def character_rows(self) -> list[CharacterRow]:
        """Whoever is present for most words comes first."""
        numbers, aliases = defaultdict(list), {one.name: one.aliases for one in self.cast}
        for number, scene in enumerate(self.scene_rows, 1):
            for name in scene.characters:
                numbers[name].append(number)
        return [
            CharacterRow(name, len(numbers[name]), words, aliases.get(name, ()), tuple(numbers[name]))
            for name, words in _presence(self.scene_rows).items()
        ]

    @cached_property
    def pair_rows(self) -> list[PairRow]:
        """The network, with its strongest ties first. Each pair stands once."""
        rank = {row.name: at for at, row in enumerate(self.character_rows)}
        scenes, words = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for scene in self.scene_rows:
            for pair in combinations(sorted(self._people(scene.characters), key=rank.__getitem__), 2):
                scenes[pair] += 1
                words[pair] += scene.words
        rows = (PairRow(*pair, count, words[pair]) for pair, count in scenes.items())
        return sorted(rows, key=lambda row: (-row.weight, -row.words))

    def _people(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in self._naming.pronouns)

    def records(self, by: str, *more: str) -> list[dict[str, Any]]:
        """A table's rows as dictionaries."""
        columns = [*columns_of(by), *more]
        rows = (
            [self.book_row]
            if by == "book"
            else getattr(self, "passages" if by == "passage" else f"{by}_rows")
        )
        return [{name: getattr(row, name) for name in columns} for row in rows]

    def frame(self, by: str) -> pandas.DataFrame:
        """Any table, by its rows: `scene`, `chapter`, `book`, `passage`, `character` or `pair`."""
        return frame_of(self.records(by, *_text_of(by)), [*columns_of(by), *_text_of(by)])

    def table(self, by: str = "scene") -> Table:
        """The columns that most people want, as the command prints them."""
        return brief_table(headline(self.book_row._asdict()), by, self.records(by))

    def as_json(self) -> dict[str, Any]:
        [book] = self.records("book")
        lists = {"chapters": "chapter", "characters": "character", "network": "pair", "passages": "passage"}
        figures = {key: value for key, value in book.items() if key not in (*lists, "author")}
        return identity(self.document) | figures | {key: self.records(by) for key, by in lists.items()}

    def plot(self, out: StrPath, title: str | None = None) -> None:
        """Draw pace and visual description along the book.

        Args:
            out: A PDF, SVG or PNG file.
            title: What to call the book, if not by its own `title`.
        """
        plot_books([profile_of(self, title)], out)

    def __repr__(self) -> str:
        return self.table().as_ragged_text()

    def _repr_html_(self) -> str:
        lanes = [scene_lane(self.passages), vdl_lane(self.document)]
        if flashbacks := [one for one in self.passages if one.link == ANALEPSIS]:
            lanes.insert(1, ("flashbacks", scene_lane(flashbacks)[1]))
        for name in self.book_row.main_characters:
            present = (one for one in self.passages if name in one.characters)
            lanes.append(
                (name, [Mark(one.start, one.end, CAST_COLOUR, f"Scene {one.scene}") for one in present])
            )
        return self.table().as_html(timeline(self.document, lanes))


class Analyses(list[Analysis], _Frames):
    """A list of books. Its tables join theirs, under the column `document`."""

    @overload
    def __getitem__(self, at: SupportsIndex, /) -> Analysis: ...
    @overload
    def __getitem__(self, at: slice, /) -> Analyses: ...
    def __getitem__(self, at: SupportsIndex | slice, /) -> Analysis | Analyses:
        return Analyses(super().__getitem__(at)) if isinstance(at, slice) else super().__getitem__(at)

    def frame(self, by: str) -> pandas.DataFrame:
        more = _text_of(by)
        records = ({"document": book.document.id, **row} for book in self for row in book.records(by, *more))
        return frame_of(records, ["document", *columns_of(by), *more])

    def books(self) -> pandas.DataFrame:
        return self.frame("book")

    def table(self) -> Table:
        return book_table({"id": book.document.id, **book.book_row._asdict()} for book in self)

    def plot(self, out: StrPath, titles: Sequence[str] = ()) -> None:
        """Compare the books' pace and visual description.

        Args:
            out: A PDF, SVG or PNG file.
            titles: What to call them, if not by their own titles.
        """
        if len(titles) not in (0, len(self)):
            raise UsageError(f"give a list of {counted(len(self), 'title')}, one for each book")
        plot_books([profile_of(book, title) for book, title in zip_longest(self, titles)], out)

    def __repr__(self) -> str:
        return self.table().as_ragged_text()

    def _repr_html_(self) -> str:
        return self.table().as_html()


def _text_of(by: str) -> list[str]:
    return ["text"] * (by in ("scene", "passage"))


def _analysed(
    document: Document, passages: Sequence[Passage], counter: WordCounter, naming: Naming
) -> Iterator[AnalysedPassage]:
    annotation, text = document.annotation, document.text
    segments, entities = annotation.select(*SEGMENT_TYPES), annotation.select(*ENTITY_TYPES)
    scene_of = annotation.scene_ids()
    marked: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for entity, holder in zip(entities, holders(entities, segments), strict=True):
        if holder:
            marked[scene_of.get(holder.id, holder.id), entity.type].append(entity)
    between = {(link.source, link.target): link.type for link in annotation.links}
    # An annotator may have drawn the link from another scene than the last.
    into = {target: kind for (source, target), kind in between.items() if int(source[1:]) < int(target[1:])}
    owners = (scene_of.get(segment.id, segment.id) for segment in segments)
    before, reached = "", 0
    for passage in passages:
        owner, link = next(owners) if passage.type in SEGMENT_TYPES else "", None
        if passage.scene:
            link = SAME_SCENE if passage.scene <= reached else between.get((before, owner), into.get(owner))
            before, reached = owner, max(reached, passage.scene)
        shares = counter.shares((passage.start, passage.end))
        yield AnalysedPassage(
            **vars(passage),
            characters=_distinct(naming.listed_as[str(one.name(text))] for one in marked[owner, CHARACTER]),
            location=next((one.quote(text) for one in marked[owner, LOCATION]), None),
            time=next((one.quote(text) for one in marked[owner, TIME]), None),
            link=link,
            speech_share=shares.speech_share,
            vdl_share=shares.vdl_share,
        )


def _presence(passages: Iterable[AnalysedPassage]) -> dict[str, int]:
    """For how many words each character is present, the most first."""
    words = Counter[str]()
    for passage in passages:
        words.update(dict.fromkeys(passage.characters, passage.words))
    return dict(words.most_common())


def _flashbacks(scenes: Iterable[AnalysedPassage]) -> int:
    return sum(scene.link == ANALEPSIS for scene in scenes)


def _distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
