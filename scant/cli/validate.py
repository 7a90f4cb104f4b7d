from typing import TYPE_CHECKING, Any

import click

import scant
from scant.cli.common import PATH, annotator_option, checking_options, emit, example, output_options
from scant.util.messages import counted
from scant.util.tables import as_json

if TYPE_CHECKING:
    from scant.corpus.checks import ValidationReport

_COLOURS = {"error": "red", "warning": "yellow"}


@click.command("validate", epilog=example("validate annotations/ --strict --ignore orphaned-note"))
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@annotator_option
@checking_options
@output_options()
def command(sources: tuple[str, ...], strict: bool, form: str, out: str | None, **options: Any) -> None:
    """Check annotations against the brat format and SceneML.

    SOURCE is a brat folder, a corpus such as sample:train, or another kind that `scant --help` lists.
    """
    report = scant.validate(sources, **options)
    emit(as_json(report.as_json()) if form == "json" else _as_text(report), out)
    if report.errors or (strict and report.warnings):
        raise SystemExit(1)


def _as_text(report: "ValidationReport") -> str:
    lines = []
    for problem in report.problems:
        severity = click.style(problem.severity, fg=_COLOURS[problem.severity], bold=True)
        lines.append(f"{problem.place}: {severity} [{problem.code}] {problem.message}")
        if problem.excerpt:
            lines.append(f"    | {problem.excerpt}")
        lines.append(f"    fix: {problem.fix}")
    totals = f"{counted(report.errors, 'error')}, {counted(report.warnings, 'warning')}"
    return "\n".join([*lines, f"{counted(report.documents, 'document')} checked: {totals}\n"])
