from typing import Any

import click

import scant
from scant.cli.common import PATH, example, show
from scant.cli.texts import finish, running_options, text_options


@click.command(
    "vdl",
    epilog=example(
        "vdl novel.txt",
        "vdl chapters/ -o tagged/",
        "vdl novel.txt --sentences -o sentences.csv",
        "vdl dickens/ twain/ --summary --by author --plot authors.png",
    ),
)
@text_options("vdl", "json", "csv", "latex", "iob")
@click.option("--sentences", is_flag=True, help="List every sentence with its class, not the spans.")
@click.option("--summary", is_flag=True, help="Give the share of each sentence class, not the spans.")
@click.option("--plot", metavar="FILE", type=PATH, help="Give the summary, and draw it as PNG, SVG or PDF.")
@click.option(
    "--by",
    type=click.Choice(["book", "author"]),
    default="book",
    help="The summary's rows. A book is a file, and its author the folder that holds it.",
)
@running_options
def command(**options: Any) -> None:
    """Find visually descriptive language in stories and books.

    A TEXT is a .txt, EPUB, HTML or TEI file, or a folder or .zip of them. A sentence's class is 0 (not
    VDL), 1 (wholly) or 2 (partly). Project Gutenberg's header and licence are passed over.
    """
    done = scant.find_vdl_in_files(**options)
    if done.summary and done.format == "brat":
        show(done.summary, "text", None)
    finish(done)
