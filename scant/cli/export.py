from typing import Any

import click

import scant
from scant.cli.common import (
    PATH,
    annotator_option,
    example,
    force_option,
    list_option,
    note,
    reading_options,
    scheduler_option,
)
from scant.formats.registry import WRITTEN


@click.command(
    "export",
    epilog=example(
        "export sample:train --format iob --types SDS,ST -o train.iob",
        "export annotations/ --format sentences -o sentences.parquet",
    ),
)
@click.argument("source", type=PATH)
@click.option(
    "--format",
    required=True,
    type=click.Choice(WRITTEN),
    help="iob: a tag for each token. sentences: a table of labels. jsonl: a line for each document. "
    "stss: the shared task's JSON. sceneml: XML. spacy: a DocBin.",
)
@click.option(
    "-o", "--output", "out", metavar="OUT", type=PATH, help="A file or a folder. Default: standard output."
)
@list_option(
    "--types", metavar="A,B", help="Span types to tag. Default: VDL if there is any, else SDS and ST."
)
@click.option(
    "--scheme", type=click.Choice(["iob2", "io", "bilou"]), default="iob2", help="Of the tags. Default: iob2."
)
@click.option(
    "--sentences",
    type=click.Choice(["auto", "lines"]),
    default="auto",
    help="Default: auto, by rules for English. With lines, each line is a sentence.",
)
@click.option(
    "--tokens",
    type=click.Choice(["words", "whitespace"]),
    default="words",
    help="Default: words, with punctuation and clitics apart. whitespace is for tokenized text.",
)
@click.option("--text/--no-text", default=True, help="Without text, sentence labels need no fetched corpus.")
@click.option(
    "--texts", metavar="SOURCE", type=PATH, help="Lay a table or an IOB file over these original texts."
)
@force_option
@annotator_option
@reading_options
@scheduler_option
def command(source: str, out: str | None, **options: Any) -> None:
    """Convert annotations to another format.

    SOURCE is a brat folder, a corpus such as sample:train, or another kind that `scant --help` lists.
    Sentences are written as TSV, or as CSV, JSON Lines or Parquet by the suffix of OUT.
    """
    note(*scant.export(source, out, **options).notes)
