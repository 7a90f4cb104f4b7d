"""The `scant` command: one module a command, holding arguments, printing and exit codes, and no logic."""

import errno
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from scant.cli.common import example
from scant.errors import ScantError, ScantWarning, UsageError
from scant.package import VERSION
from scant.util.pipes import is_closed_pipe

COMMANDS = (
    *("init", "validate", "fix", "finish", "stats", "export"),
    *("agree", "adjudicate", "evaluate", "report", "corpus"),
    *("analyze", "segment", "vdl", "annotate", "label", "models", "train", "experiment"),
)


class _Scant(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"scant.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """click suggests only commands that are loaded, and none of a group's."""
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            from scant.cli.corpus import command as corpus

            calls = {name: f"corpus {name}" for name in corpus.commands} | {name: name for name in COMMANDS}
            if close := get_close_matches(args[0], calls, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {calls[close[0]]!r}?")
        return super().resolve_command(ctx, args)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as a program, whose signals and standard output are its own."""
        # A batch system ends a job with SIGTERM, which must clear up as Ctrl-C does.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        gc.set_threshold(50_000)  # a corpus is millions of small objects, and few of them form cycles
        if sys.stdout is None:
            sys.stdout = open(os.devnull, "w")  # noqa: SIM115
        try:
            return super().__call__(*arguments, **options)
        finally:
            try:
                sys.stdout.flush()
            except OSError:  # it has been reported, and Python would report it again on leaving
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reported():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        with _reported(), warnings.catch_warnings():
            warnings.simplefilter("always", ScantWarning)
            warnings.showwarning = _show_warning
            return super().invoke(ctx)


@contextmanager
def _reported() -> Iterator[None]:
    """Turn what a command raises into a message and an exit code."""
    try:
        yield
    except UsageError as error:
        raise click.UsageError(str(error)) from None
    except ScantError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        if is_closed_pipe(error):
            raise BrokenPipeError(errno.EPIPE, "the reader has gone") from None  # click then ends quietly
        raise click.ClickException(f"{error.filename or 'output'}: {error.strerror or error}") from None
    except MemoryError:
        raise click.ClickException("there is too little memory; take fewer or smaller documents") from None


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"warning: {message}", err=True)


@click.group(
    cls=_Scant,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=example("validate annotations/", "agree sample"),
)
@click.version_option(VERSION, prog_name="scant")
def main() -> None:
    """Scenes and visually descriptive language in fiction.

    A SOURCE is a brat folder, one .ann, a .zip, the shared task's .json, SceneML .xml, JSON Lines,
    a table of sentences, an IOB file, a release folder, or a corpus as NAME[@VERSION][:SPLIT].
    `scant COMMAND --help` has each command's options and examples.
    """
