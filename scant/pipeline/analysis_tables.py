"""An analysis' rows as tables: whole for programs, and brief for reading."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scant.pipeline.titles import shortened, told_apart
from scant.util.messages import counted, listed, printable
from scant.util.tables import Cell, Table

if TYPE_CHECKING:
    import pandas

Record = Mapping[str, Any]

_BRIEF = {
    "scene": "scene chapter words speech_share vdl_share link location time characters",
    "chapter": "chapter heading scenes flashbacks words scene_share speech_share vdl_share characters",
    "book": "title chapters scenes flashbacks words scene_share speech_share vdl_share main_characters",
    "passage": "type scene chapter words speech_share vdl_share link location time characters",
    "character": "name scenes words aliases",
    "pair": "source target weight words",
}
ROW_KINDS = tuple(_BRIEF)
_HEADINGS = {
    "scene_share": "% scene",
    "speech_share": "% speech",
    "vdl_share": "% VDL",
    "main_characters": "main characters",
    "weight": "scenes",
}
_WIDEST = {"location": 22, "time": 22, "heading": 30}  # characters
_WIDEST_TITLE = 45
_MOST_NAMES = 6
_COUNTS = ("scene", "chapter", "grade")
"""The whole numbers that may be missing."""


def whole_cells(record: Record) -> list[Cell]:
    return ["; ".join(map(str, value)) if isinstance(value, tuple) else value for value in record.values()]


def brief_table(title: str, by: str, records: Iterable[Record]) -> Table:
    columns = _BRIEF[by].split()
    rows = [[_brief(column, record[column]) for column in columns] for record in records]
    return Table(printable(title), [_HEADINGS.get(column, column) for column in columns], rows, digits=0)


def book_table(records: Iterable[Record]) -> Table:
    """Each record has its document's `id` too."""
    books = list(records)
    titled = (
        {**book, "title": title} for book, title in zip(books, told_apart(books, _WIDEST_TITLE), strict=True)
    )
    return brief_table("Pace and visual description by book", "book", titled)


def _brief(column: str, value: Any) -> Cell:
    if isinstance(value, tuple | list):
        value = listed(value, _MOST_NAMES) or None
    if not isinstance(value, str):
        return 100 * value if isinstance(value, float) else value
    return printable(shortened(value, _WIDEST.get(column, len(value))))


def headline(book: Record) -> str:
    nouns = ["chapter"] * (book["chapters"] > 1) + ["scene", "word"]
    counts = [counted(book[f"{noun}s"], noun) for noun in nouns]
    kinds = {"scene_share": "in scenes", "speech_share": "speech", "vdl_share": "visually descriptive (VDL)"}
    shares = [f"{book[key]:.0%} {kind}" for key, kind in kinds.items() if book[key] is not None]
    return f"{book['title']}: " + "; ".join(filter(None, map(", ".join, (counts, shares))))


def frame_of(records: Iterable[Record], columns: Sequence[str]) -> pandas.DataFrame:
    import pandas

    rows = [[list(one) if isinstance(one, tuple) else one for one in record.values()] for record in records]
    kinds = {name: "float" for name in columns if name.endswith("_share")}
    kinds |= {name: "Int64" for name in columns if name in _COUNTS}
    return pandas.DataFrame(rows, columns=list(columns)).astype(kinds)
