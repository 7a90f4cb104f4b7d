from typing import Any

import click

import scant
from scant.cli.common import PATH, checking_options, emit, example, note, output_options
from scant.util.messages import counted
from scant.util.tables import as_json


@click.command("fix", epilog=example("fix project/", "fix project/ --write"))
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--write", is_flag=True, help="Apply the repairs, and keep each old file as NAME.ann.bak.")
@checking_options
@output_options()
def command(paths: tuple[str, ...], write: bool, form: str, out: str | None, **options: Any) -> None:
    """Repair .ann files that brat or an editor broke.

    Shows the repairs as a diff. Only a fault with one reading is repaired; if other errors remain, they are
    listed and the exit code is 1.
    """
    report = scant.fix(paths, write=write, **options)
    emit(as_json(report.as_json()) if form == "json" else "".join(one.diff for one in report.repairs), out)
    note(*(f"kept the old file as {one.backup}" for one in report.repairs if one.backup))
    if form == "text":
        note(*(f"{problem}\n    fix: {problem.fix}" for problem in report.problems))
    repairs = f"{len(report.repairs):,} {'repaired' if write else 'to repair with --write'}"
    errors = counted(len(report.problems), "error")
    note(f"{counted(report.documents, 'document')} checked: {repairs}, {errors} left")
    if report.problems:
        raise SystemExit(1)
