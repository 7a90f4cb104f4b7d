from collections import Counter

import click

import scant
from scant.cli.common import PATH, example, list_option, note
from scant.util.messages import counted


@click.command(
    "finish", epilog=example("finish project/ana", "finish project/ana/emma/01.ann --layers scenes,vdl")
)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@list_option(
    "--layers",
    metavar="A,B",
    help="segments, links, scenes (both), entities, vdl or all; none opens them again. "
    "Default: those that hold anything.",
)
def command(paths: tuple[str, ...], layers: list[str]) -> None:
    """Mark documents as finished.

    PATH is a brat folder or one .ann. A finished layer counts even if it is empty. Once an annotator has
    finished a document, agree, adjudicate and corpus release take only their finished work.
    """
    for done, count in Counter(map(", ".join, scant.finish(paths, layers).values())).items():
        note(f"{counted(count, 'document')} " + (f"finished: {done}" if done else "not finished"))
