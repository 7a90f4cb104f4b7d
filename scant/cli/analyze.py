from typing import Any

import click

import scant
from scant.cli.common import PATH, example
from scant.cli.segment import grain_options
from scant.cli.texts import finish, running_options, text_options


@click.command(
    "analyze",
    epilog=example(
        "analyze emma.epub",
        "analyze emma.epub --by chapter -o chapters.csv --plot emma.pdf",
        "analyze emma.epub -o network.graphml",
        "analyze emma.epub --list-characters cast.csv",
        "analyze emma.epub --characters cast.csv -o analysed/",
        "analyze novels/ --by book --plot novels.svg",
    ),
)
@text_options("segmenter", "json", "csv", "latex", "graphml")
@click.option(
    "--by",
    type=click.Choice(["scene", "chapter", "book", "passage", "character", "pair"]),
    help="A table's rows. Passages include summary, and pairs are the network. "
    "Default: scene; in text, book with --plot or --list-characters.",
)
@click.option("--plot", metavar="FILE", type=PATH, help="Draw pace and visual description: PDF, SVG or PNG.")
@click.option("--list-characters", metavar="FILE", type=PATH, help="Write the characters as CSV, to correct.")
@click.option("--characters", metavar="FILE", type=PATH, help="Use this corrected list of characters.")
@grain_options
@running_options
def command(**options: Any) -> None:
    """Find the scenes, with who, where and when, and VDL.

    A TEXT is a .txt, EPUB, HTML or TEI file, or a folder or .zip of them. Layers in an .ann beside a text
    are kept, and the others added. VDL is visually descriptive language. --model is the scene model.
    """
    finish(scant.analyze_files(**options))
