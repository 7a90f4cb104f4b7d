"""Options and printing that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Protocol, TypeVar

import click

from scant.util.tables import FORMS_BY_SUFFIX, WORKBOOK_SUFFIXES, Result, Table, present, render

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(readable=False)
"""Checks nothing, but lets a shell complete file names."""


def example(*calls: str) -> str:
    """An epilog that click does not re-wrap."""
    return "\b\nExample:\n" + "\n".join(f"  scant {call}" for call in calls)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _parse_map(context: click.Context, parameter: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    parts = [pair.partition("=") for given in pairs for pair in given.split(",")]
    if not all(theirs and ours for theirs, _, ours in parts):
        raise click.BadParameter("write it as THEIRS=OURS, for example Scene=SDS")
    return {theirs: ours for theirs, _, ours in parts}


def _split_commas(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def list_option(*names: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """An option that may be repeated, or given once with commas."""
    return click.option(*names, multiple=True, callback=_split_commas, metavar=metavar, help=help)


jobs_option = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes to use. Default: all cores, on large input.",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster. Needs the dask extra."
)
force_option = click.option("--force", is_flag=True, help="Replace annotations that are in the way.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="Seed for all that is random. Default: 0.",
)
annotator_option = click.option("--annotator", metavar="NAME", help="Take only this annotator.")
map_option = click.option(
    "--map", multiple=True, callback=_parse_map, metavar="THEIRS=OURS", help="Read a type as another."
)
checking_options = together(
    click.option(
        "--schema",
        type=click.Choice(["sceneml", "none"]),
        default="sceneml",
        help="Default: sceneml. With none, check the brat format alone.",
    ),
    list_option("--ignore", metavar="CODE", help="Let this problem through. Repeatable."),
    map_option,
    jobs_option,
)
reading_options = together(
    checking_options,
    click.option("--skip-invalid", is_flag=True, help="Leave out documents that have errors."),
)


def by_suffix(*forms: str) -> str:
    """How `--format` is chosen, for its help."""
    suffixes = ", ".join(suffix for suffix, form in FORMS_BY_SUFFIX.items() if form in forms)
    return f"Default: text; with -o, by its suffix ({suffixes})"


def output_options(*forms: str) -> Callable[[Command], Command]:
    """`--format` and `-o`, passed on as `form` and `out`."""
    forms = ("json", *forms)

    def choose(context: click.Context, parameter: click.Parameter, named: str | None) -> str:
        if named:
            return named
        # click takes the options that were given first, so `-o` is known by now.
        suffix = Path(context.params.get("out") or "").suffix.lower()
        if suffix in WORKBOOK_SUFFIXES:
            raise click.UsageError(f"scant writes no {suffix} files; a spreadsheet opens a .csv")
        implied = FORMS_BY_SUFFIX.get(suffix, "")
        return implied if implied in forms else "text"

    return together(
        click.option(
            "--format",
            "form",
            type=click.Choice(["text", *forms]),
            callback=choose,
            help=f"{by_suffix(*forms)}.",
        ),
        click.option(
            "-o",
            "--output",
            "out",
            metavar="FILE",
            type=PATH,
            help="Write to a file, not to standard output.",
        ),
        _sparing_inputs,
    )


def _sparing_inputs(command: Callable[..., Any]) -> Callable[..., Any]:
    """Check `-o` and `--plot` before the command starts. Every other path that it was given is an input."""

    @wraps(command)
    def checked(**given: Any) -> Any:
        names = [one.name for one in click.get_current_context().command.params if one.type is PATH]
        paths = {name: given[name] for name in names if name and given[name]}
        outputs = [paths.pop(name) for name in ("out", "plot") if name in paths]
        inputs = [path for one in paths.values() for path in (one if isinstance(one, tuple) else [one])]
        for out in outputs:
            from scant.corpus.overwriting import require_replaceable

            require_replaceable(out, inputs)
        return command(**given)

    return checked


table_options = output_options("csv", "latex")
score_options = together(
    click.option("--all", "full", is_flag=True, help="Print every table. JSON and CSV always hold it all."),
    table_options,
)


def show(result: Result, form: str, out: str | None) -> None:
    emit(present(result, form), out)
    if form == "csv":  # it has no place for notes
        note(*(line for table in result.tables() for line in table.notes))


class Summarised(Result, Protocol):
    def summary(self) -> Sequence[Table]: ...


def show_scores(
    result: Summarised, form: str, out: str | None, full: bool, flat: Callable[[], Table] | None = None
) -> None:
    """For a result with a short form. `flat` gives its several tables as one, so that the CSV loads."""
    if form == "csv" and flat:
        table = flat()
        emit(table.as_csv(), out)
        note(*table.notes)
    elif full or form in ("csv", "json"):
        show(result, form, out)
    else:
        emit(render(result.summary(), form), out)


def emit(content: str, out: str | None = None) -> None:
    """Print a result, or write it to a file without colour."""
    if out in (None, "-"):
        click.echo(content, nl=False)
        return
    from scant.util.output import open_output

    with open_output(out) as stream:
        stream.write(click.unstyle(content).encode(errors="backslashreplace"))


def note(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)
