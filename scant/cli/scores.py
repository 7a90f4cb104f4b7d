"""Print a result of several tables, whose CSV must still load as one."""

from typing import TYPE_CHECKING, Protocol

from scant.cli.common import Result, emit, note, show

if TYPE_CHECKING:
    from scant.tables import Table


class Scores(Result, Protocol):
    def flat(self) -> "Table": ...


def show_scores(result: Scores, form: str, out: str | None) -> None:
    if form == "csv":
        table = result.flat()
        emit(table.as_csv(), out)
        note(*table.notes)
    else:
        show(result, form, out)
