from typing import Any

import click

import scant
from scant.cli.common import PATH, example, list_option, reading_options, show


@click.command("adjudicate", epilog=example("adjudicate annotations/ -o consensus/ --window 2"))
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", "out", required=True, metavar="DIR", type=PATH, help="The folder for the consensus."
)
@click.option(
    "--window", default="3", metavar="N", help="How far apart cuts may be and count as one. Default: 3."
)
@list_option("--annotator", metavar="A,B", help="Take only these annotators.")
@click.option("--keep-unfinished", is_flag=True, help="Also merge work that is not marked as finished.")
@click.option("--force", is_flag=True, help="Replace an earlier consensus, and whatever was settled in it.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "csv", "latex"]),
    default="text",
    help="Of the counts that are printed. Default: text.",
)
@reading_options
def command(sources: tuple[str, ...], out: str, form: str, **options: Any) -> None:
    """Merge annotators by majority, and note what is left to settle.

    SOURCE is a project, with a sub-folder for each annotator. Several sources each stand for an annotator.
    """
    show(scant.adjudicate(sources, out, **options), form, None)
