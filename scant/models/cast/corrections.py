"""The small table in which a user corrects a book's list of characters."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from scant.document import CastMember
from scant.errors import FormatError, ScantError
from scant.formats.cells import delimited_lines, text_of_sheet, unguarded
from scant.models.cast.words import key_of
from scant.util.files import File, UnreadableError, composed
from scant.util.messages import excerpt, listed
from scant.util.output import StrPath, open_output
from scant.util.tables import delimited

OTHERS = "(others)"
"""In the place of a name: everybody whom the file does not list."""
_COLUMNS = ("document", "name", "role", "aliases")
_SPELLINGS = {"alias": "aliases", "character": "name", "book": "document"}
_NARRATES, _DROP = "narrator", "drop"
_LINES_ABOVE_THE_HEADER = 20
_LONGEST_NAME = 200  # characters


class Correction(NamedTuple):
    """One row of the file."""

    member: CastMember
    dropped: bool = False
    document: str = ""
    """Empty if it holds for every document."""
    line: int = 0


@dataclass(frozen=True)
class Corrections:
    """What `read_corrections` found in a file."""

    rows: tuple[Correction, ...] = ()
    path: str = ""

    def of(self, document: str) -> Corrections:
        """Those that hold for one document, by its id."""
        return replace(self, rows=tuple(row for row in self.rows if row.document in ("", composed(document))))

    def require_documents(self, ids: Collection[str]) -> None:
        """Raise if no row holds for any of these documents."""
        named = list(dict.fromkeys(row.document for row in self.rows))
        if named and {"", *map(composed, ids)}.isdisjoint(named):
            raise ScantError(
                f"{self.path} corrects {listed(named, 3)}, and not {listed(list(ids), 3)}; "
                "change its column `document`, or leave that empty"
            )


def characters_csv(lists: Mapping[str, Sequence[CastMember]]) -> str:
    """The file that `read_corrections` reads. Its last row for each book makes a deleted row stay away.

    Args:
        lists: The characters of each document, by its id.
    """
    rows: list[Sequence[str]] = [_COLUMNS]
    for document, members in lists.items():
        rows += [(document, one.name, _NARRATES * one.narrator, "; ".join(one.aliases)) for one in members]
        rows.append((document, OTHERS, _DROP, ""))
    return delimited(rows)


def write_characters(lists: Mapping[str, Sequence[CastMember]], out: StrPath) -> None:
    """Write the lists for a user to correct.

    Args:
        lists: The characters of each document, by its id.
        out: A CSV file. One that is there and differs is not replaced, since it may hold corrections.
    """
    content = characters_csv(lists).encode("utf-8-sig")  # without the mark, Excel garbles accents
    if Path(out).is_file() and Path(out).read_bytes() != content:
        raise ScantError(f"{out} exists, and may hold corrections; delete it, or write to another file")
    with open_output(out) as stream:
        stream.write(content)


def read_corrections(path: StrPath) -> Corrections:
    """Read a corrected list of characters.

    Args:
        path: CSV or TSV with the column `name`, and any of `aliases`, `role` and `document`.
    """
    content = File.at(Path(path)).read()
    try:
        rows = tuple(_rows(text_of_sheet(content)))
        _require_one_bearer(rows)
    except FormatError as error:
        raise UnreadableError(str(path), str(error), line=error.line) from None
    return Corrections(rows, str(path))


def _columns(cells: Iterable[str]) -> list[str]:
    names = (cell.strip().strip('"').lower() for cell in cells)
    return [_SPELLINGS.get(name, name) for name in names]


def _rows(text: str) -> Iterator[Correction]:
    headers = [
        (len(set(columns).intersection(_COLUMNS)), -skipped, delimiter, columns)
        for delimiter in ",;\t"
        for skipped, (_, cells) in enumerate(islice(_lines(text, delimiter), _LINES_ABOVE_THE_HEADER))
        if "name" in (columns := _columns(cells))
    ]
    if not headers:
        raise FormatError(f"it has no header with `name`; start it with the line `{','.join(_COLUMNS[1:])}`")
    _, skipped, delimiter, columns = max(headers, key=lambda header: header[:2])
    while not columns[-1]:
        columns.pop()
    lines = islice(_lines(text, delimiter), -skipped, None)
    _require_known(columns, next(lines)[0])
    for line, cells in lines:
        if any(cell.strip() for cell in cells) and _columns(cells)[: len(columns)] != columns:
            yield _row(columns, [unguarded(cell.strip()) for cell in cells], line)


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, Sequence[str]]]:
    return delimited_lines(re.sub(f'{delimiter} +"', f'{delimiter}"', text), delimiter)


def _require_known(columns: Sequence[str], line: int) -> None:
    from difflib import get_close_matches

    for column in columns:
        if column in _COLUMNS and columns.count(column) > 1:
            raise FormatError(f"it has the column `{column}` twice; keep one", line)
        for meant in get_close_matches(column, set(_COLUMNS).difference(columns), cutoff=0.75):
            raise FormatError(f"it has the column `{column}`; write `{meant}`", line)


def _row(columns: Sequence[str], cells: Sequence[str], line: int) -> Correction:
    fields = dict(zip(columns, cells, strict=False))
    beyond = [cell for cell in cells[len(columns) :] if cell]
    if beyond and columns[-1] != "aliases":
        raise FormatError(f"'{excerpt(beyond[0])}' is in no column; put the column `aliases` last", line)
    if any(len(cell.splitlines()) > 1 for column, cell in fields.items() if column in _COLUMNS[:3]):
        raise FormatError("a cell runs over several lines; close its quotation marks", line)
    name, role = " ".join(fields.get("name", "").split()), fields.get("role", "").lower()
    written = re.split(r"[;,|\r\n]", ";".join([fields.get("aliases", ""), *beyond]))
    aliases = tuple(dict.fromkeys(" ".join(alias.split()) for alias in written if key_of(alias)))
    if not key_of(name):
        raise FormatError("the row has no name; give it one, or delete it", line)
    if role not in ("", _NARRATES, _DROP):
        cause = f"the role is '{excerpt(fields['role'])}'"
        raise FormatError(f"{cause}; write `{_NARRATES}`, `{_DROP}` or nothing", line)
    if len(longest := max((name, *aliases), key=len)) > _LONGEST_NAME:
        raise FormatError(f"'{excerpt(longest)}' has over {_LONGEST_NAME} characters; shorten it", line)
    if name.lower() == OTHERS and (role != _DROP or aliases):
        raise FormatError(f"{OTHERS} takes the role `{_DROP}` and no aliases; or delete the row", line)
    member = CastMember(OTHERS if name.lower() == OTHERS else name, aliases, role == _NARRATES)
    return Correction(member, role == _DROP, composed(fields.get("document", "")), line)


def _require_one_bearer(rows: Iterable[Correction]) -> None:
    """Rows with one name are one character. An alias cannot stand for two."""
    bearers: dict[tuple[str, ...], dict[str, Correction]] = {}
    for row in rows:
        for alias in row.member.aliases:
            known = bearers.setdefault(key_of(alias), {})
            rivals = [known.get(""), known.get(row.document)] if row.document else known.values()
            for other in rivals:
                if other and other.member.name != row.member.name:
                    cause = f"'{alias}' is also an alias of {other.member.name}, in line {other.line}"
                    raise FormatError(f"{cause}; keep it in one row", row.line)
            known[row.document] = row
