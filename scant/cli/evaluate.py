from typing import Any

import click

import scant
from scant.cli.common import PATH, example, reading_options, seed_option, show_scores, table_options


@click.command(
    "evaluate",
    epilog=example(
        "evaluate gold/ predicted/ --window 3", "evaluate sample sample --predicted-annotator second"
    ),
)
@click.argument("gold", type=PATH)
@click.argument("predicted", type=PATH)
@click.option(
    "--window",
    metavar="N",
    default="0",
    help="For F1: sentences, or a percentage of the median SDS. Default: 0.",
)
@click.option("--annotator", metavar="NAME", help="The annotator to take from GOLD.")
@click.option("--predicted-annotator", metavar="NAME", help="The annotator to take from PREDICTED.")
@click.option(
    "--skip-missing",
    is_flag=True,
    help="Leave out gold documents with no prediction, which else score worst.",
)
@click.option("--allow-training", is_flag=True, help="Score texts that the model was trained on.")
@seed_option
@reading_options
@table_options
def command(gold: str, predicted: str, form: str, out: str | None, **options: Any) -> None:
    """Score a segmentation against a gold one.

    GOLD and PREDICTED are sources, such as brat folders, whose documents pair by id.
    """
    result = scant.evaluate(gold, predicted, **options)
    show_scores(result, form, out, True, result.flat)
