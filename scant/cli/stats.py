from typing import Any

import click

import scant
from scant.cli.common import PATH, annotator_option, example, reading_options, show, table_options


@click.command("stats", epilog=example("stats sample:train --format csv"))
@click.argument("source", type=PATH)
@annotator_option
@reading_options
@table_options
def command(source: str, form: str, out: str | None, **options: Any) -> None:
    """Count sentences, words, segments and scenes.

    SOURCE is a brat folder, a corpus such as sample:train, or another kind that `scant --help` lists.
    """
    show(scant.stats(source, **options), form, out)
