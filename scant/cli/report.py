from typing import Any

import click

import scant
from scant.cli.common import PATH, example, list_option, note, reading_options, seed_option


@click.command(
    "report",
    epilog=example(
        "report sample -o sample.html", "report ann/ bo/ -o compared.html", "report novel.txt -o novel.html"
    ),
)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", "out", metavar="FILE.html", type=PATH, required=True, help="The page to write."
)
@click.option("--title", metavar="TEXT", help="The page's heading. Default: the name of the text or sources.")
@click.option(
    "--window",
    type=click.IntRange(min=0),
    default=3,
    metavar="N",
    help="Boundaries at most N sentences apart are a near miss. Default: 3.",
)
@list_option("--annotator", metavar="A,B", help="Show only these annotators.")
@seed_option
@reading_options
def command(sources: tuple[str, ...], out: str, **options: Any) -> None:
    """Write an offline page of a book at a glance, or of disputes.

    A .txt, EPUB, HTML or TEI file, or a folder of them with no annotations, is shown with predicted
    scenes, casts, places, times and VDL.
    """
    scant.write_report(sources, out, **options)
    if out != "-":
        note(f"wrote {out}; open it in a browser")
