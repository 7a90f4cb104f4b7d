"""What the commands that apply a model to plain texts share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from scant.cli.common import (
    PATH,
    Command,
    by_suffix,
    force_option,
    jobs_option,
    note,
    scheduler_option,
    together,
)
from scant.errors import ScantError

if TYPE_CHECKING:
    from scant.pipeline.texts import Processed


def text_options(shipped: str, *forms: str) -> Callable[[Command], Command]:
    return together(
        click.argument("texts", metavar="TEXT...", nargs=-1, required=True, type=PATH),
        click.option(
            "-o",
            "--output",
            "out",
            metavar="OUT",
            type=PATH,
            help="A folder for brat, or a file for other formats.",
        ),
        click.option(
            "--model",
            default=shipped,
            metavar="M",
            type=PATH,
            help=f"A saved model's folder, or a shipped one's name. Default: {shipped}.",
        ),
        click.option(
            "--format",
            type=click.Choice(["text", *forms, "brat"]),
            help=f"{by_suffix(*forms)}, else brat.",
        ),
    )


running_options = together(force_option, jobs_option, scheduler_option)


def finish(done: "Processed") -> None:
    """Hours of progress may lie between the warnings, so the failures are given again together."""
    note(*done.notes)
    if done.failures:
        heading = f"left out {len(done.failures):,} of {len(done.failures) + done.documents:,} texts:"
        raise ScantError("\n  ".join([heading, *done.failures]))
