from typing import Any

import click

import scant
from scant.cli.common import (
    PATH,
    example,
    list_option,
    reading_options,
    score_options,
    seed_option,
    show_scores,
)


@click.command(
    "agree", epilog=example("agree annotations/ --window 0 --window 30%", "agree ann/ bo/ --format latex")
)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
@list_option(
    "--window", metavar="N", help="Sentences, or a percentage of the median SDS. Default: 0,1,3,5,30%."
)
@click.option("--thesis", is_flag=True, help="Print Table 5.5 of the thesis, under its conventions.")
@click.option("--gamma", is_flag=True, help="Add gamma, which is slow and needs the gamma extra.")
@click.option("--kappa-only", is_flag=True, help="Compare SDS boundaries, and no other layer.")
@click.option("--keep-unmarked", is_flag=True, help="Read an annotation with no segments as all non-scene.")
@click.option("--keep-unfinished", is_flag=True, help="Also score work that is not marked as finished.")
@list_option("--annotator", metavar="A,B", help="Compare only these annotators.")
@seed_option
@reading_options
@score_options
def command(
    sources: tuple[str, ...], window: list[str], form: str, out: str | None, full: bool, **options: Any
) -> None:
    """Measure agreement within a project, or between sources.

    SOURCE is a project, with a sub-folder for each annotator. Several sources each stand for an annotator.
    """
    result = scant.agree(sources, window=window or None, **options)
    show_scores(result, form, out, full, result.flat)
