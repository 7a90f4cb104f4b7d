"""Tables of results, and their forms as text, CSV and LaTeX. Whatever a cell holds stays text."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, Protocol

from scant.errors import ScantError
from scant.util.files import File

Cell = str | int | float | None

FORMS_BY_SUFFIX = {".json": "json", ".csv": "csv", ".tex": "latex", ".iob": "iob", ".graphml": "graphml"}
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")

_MOST_HTML_ROWS = 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # after a row's `\\`, these would be read as its options
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


@dataclass(frozen=True, slots=True)
class Table:
    """Rows under column names. None is an undefined value, and `notes` say why."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    digits: int = 2

    def show(self, cell: Cell) -> str:
        if isinstance(cell, float):
            return f"{round(cell, self.digits) + 0:.{self.digits}f}"  # adding 0 drops the sign of -0.0
        return "-" if cell is None else " ".join(str(cell).split())

    def numeric_columns(self) -> list[bool]:
        return [
            not any(row[index] and isinstance(row[index], str) for row in self.rows)
            for index in range(len(self.columns))
        ]

    def as_text(self) -> str:
        grid = [[self.show(cell) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        grid.insert(1, ["-" * width for width in widths])
        aligns = [str.rjust if numeric else str.ljust for numeric in self.numeric_columns()]
        lines = [
            "  ".join(align(cell, width) for cell, align, width in zip(row, aligns, widths, strict=True))
            for row in grid
        ]
        return "".join(line.rstrip() + "\n" for line in (self.title, "", *lines, *self.notes))

    def as_ragged_text(self) -> str:
        """For a last column of running text, under which the rule would be as long as the longest cell."""
        title, blank, head, rule, rows = self.as_text().split("\n", 4)
        return "\n".join([title, blank, head, rule[: len(head)], rows])

    def as_html(self, picture: str = "") -> str:
        """For a notebook, with an SVG `picture` over the rows. It has no script, and suits any theme."""
        sides = ["right" if numeric else "left" for numeric in self.numeric_columns()]

        def line(tag: str, cells: Sequence[Cell]) -> str:
            shown = zip(sides, map(escape, map(self.show, cells)), strict=True)
            return "".join(f'<{tag} style="text-align:{side}">{cell}</{tag}>' for side, cell in shown)

        body = "".join(f"<tr>{line('td', row)}</tr>" for row in self.rows[:_MOST_HTML_ROWS])
        more = len(self.rows) - _MOST_HTML_ROWS
        notes = [*self.notes, *[f"{more:,} more rows are not shown."] * (more > 0)]
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'  # or Jupyter takes dollar signs for maths
            f'<p><b>{escape(self.title)}</b></p>{picture}<div style="max-height:24em;overflow:auto">'
            f"<table><thead><tr>{line('th', self.columns)}</tr></thead><tbody>{body}</tbody></table></div>"
            f"{''.join(f'<p>{escape(note)}</p>' for note in notes)}</div>"
        )

    def as_csv(self) -> str:
        return delimited([self.columns, *self.rows])

    def as_latex(self) -> str:
        """A `booktabs` table."""
        head, *body = (
            " & ".join(self.show(cell).translate(_LATEX) for cell in row) + r" \\"
            for row in (self.columns, *self.rows)
        )
        layout = "".join("r" if numeric else "l" for numeric in self.numeric_columns())
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{self.show(self.title).translate(_LATEX)}}}",
            *(rf"\begin{{tabular}}{{{layout}}}", r"\toprule", head, r"\midrule"),
            *(*body, r"\bottomrule", r"\end{tabular}"),
            *(f"% {self.show(note)}" for note in self.notes),
            r"\end{table}",
        ]
        return "".join(line + "\n" for line in lines)


def render(tables: Iterable[Table], form: str = "text") -> str:
    """Several tables in one of `text`, `csv` or `latex`, with a blank line between them."""
    as_form = {"text": Table.as_text, "csv": Table.as_csv, "latex": Table.as_latex}[form]
    return "\n".join(map(as_form, tables))


class Tabular(ABC):
    """A result that prints as its command does, and shows as tables in a notebook."""

    __slots__ = ()

    @abstractmethod
    def tables(self) -> Sequence[Table]: ...

    def summary(self) -> Sequence[Table]:
        return self.tables()

    def __repr__(self) -> str:
        return render(self.summary())

    def _repr_html_(self) -> str:
        return "".join(table.as_html() for table in self.summary())


class Result(Protocol):
    def as_json(self) -> dict[str, Any]: ...
    def tables(self) -> Sequence[Table]: ...


def present(result: Result, form: str) -> str:
    return as_json(result.as_json()) if form == "json" else render(result.tables(), form)


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def delimited(rows: Iterable[Sequence[Cell]], delimiter: str = ",") -> str:
    """CSV for spreadsheets: a cell that would be read as a formula gets an apostrophe in front."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(
        [_as_text(cell) if type(cell) is str else cell for cell in row] for row in rows
    )
    return buffer.getvalue()


def _as_text(cell: str) -> str:
    cell = cell.replace("\0", "\ufffd")  # readers cut a cell at a NUL, and Python 3.10 cannot write one
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def read_tsv(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> list[dict[str, str]]:
    lines = [line for line in File.at(path).read_text().removeprefix("\ufeff").splitlines() if line.strip()]
    reader = csv.DictReader(lines, delimiter="\t", restval="")
    reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
    if not set(columns) <= set(reader.fieldnames):
        raise ScantError(f"{path}:1: expected a tab-separated header with {', '.join(columns)}")
    columns = [*columns, *(name for name in optional if name in reader.fieldnames)]
    return [{column: row[column].strip() for column in columns} for row in reader]
