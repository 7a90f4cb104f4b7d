from typing import Any

import click

import scant
from scant.cli.common import annotator_option, example, reading_options, show, table_options


@click.command("stats", epilog=example("stats sample:train --format csv"))
@click.argument("source")
@annotator_option
@reading_options
@table_options
def command(source: str, form: str, out: str | None, **options: Any) -> None:
    """Count sentences, words, segments and scenes."""
    show(scant.stats(source, **options), form, out)
