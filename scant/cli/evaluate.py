from typing import Any

import click

import scant
from scant.cli.common import PATH, example, reading_options, score_options, seed_option, show_scores


@click.command(
    "evaluate",
    epilog=example(
        "evaluate gold/ predicted/ --window 3",
        "evaluate sample sample --predicted-annotator second",
        "evaluate classics:test mine/ theirs/ --baselines",
    ),
)
@click.argument("gold", type=PATH)
@click.argument("predicted", nargs=-1, type=PATH)
@click.option(
    "--window",
    metavar="N",
    default="0",
    help="For F1: sentences, or a percentage of the median SDS. Default: 0.",
)
@click.option(
    "--min-grade",
    type=click.IntRange(1, 3),
    default=1,
    metavar="N",
    help="Count only the cuts of this grade or more, on a side that has grades.",
)
@click.option(
    "--baselines", is_flag=True, help="Add the shipped models and baselines, on classics:test or sample:test."
)
@click.option("--annotator", metavar="NAME", help="The annotator to take from GOLD.")
@click.option("--predicted-annotator", metavar="NAME", help="The annotator to take from PREDICTED.")
@click.option(
    "--skip-missing",
    is_flag=True,
    help="Leave out gold documents with no prediction, which else score worst.",
)
@click.option("--keep-unmarked", is_flag=True, help="Read gold with no segments as all non-scene.")
@click.option("--allow-training", is_flag=True, help="Score texts that the model was trained on.")
@seed_option
@reading_options
@score_options
def command(
    gold: str, predicted: tuple[str, ...], form: str, out: str | None, full: bool, **options: Any
) -> None:
    """Score predictions against gold, on every layer that both have.

    GOLD and PREDICTED are sources, whose documents pair by id or else by text. Several predictions are
    compared, and the first one's lead over each other is shown.
    """
    result = scant.evaluate(gold, *predicted, **options)
    show_scores(result, form, out, full, result.flat)
