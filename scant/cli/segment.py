from typing import Any

import click

import scant
from scant.cli.common import example, together
from scant.cli.texts import finish, running_options, text_options

grain_options = together(
    click.option(
        "--granularity",
        metavar="G",
        help="coarse (cuts of grade 3), medium (2 and 3; default), fine (all), or a multiple of medium.",
    ),
    click.option(
        "--scenes", type=click.IntRange(min=1), metavar="N", help="Make exactly N scenes of each text."
    ),
)


@click.command(
    "segment",
    epilog=example(
        "segment novel.txt",
        "segment chapters/ -o segmented/",
        "segment novel.txt --granularity coarse -o scenes.csv",
        "segment story.txt --scenes 12",
    ),
)
@text_options("segmenter", "json", "csv", "latex")
@grain_options
@running_options
def command(**options: Any) -> None:
    """Find the scenes in stories and books.

    A TEXT is a .txt, EPUB, HTML or TEI file, or a folder or .zip of them. Each passage comes with the
    confidence, from 0 to 1, that it starts where it does. No scene runs across a heading or a scene-break
    mark, and front matter is not a scene.
    """
    finish(scant.segment_files(**options))
