from typing import Any

import click

import scant
from scant.cli.common import (
    PATH,
    example,
    list_option,
    note,
    reading_options,
    score_options,
    seed_option,
    show_scores,
)
from scant.cli.train import selection_options
from scant.experiments.catalogue import EXPERIMENTS, PROTOCOLS


@click.command(
    "experiment",
    epilog=example(
        "experiment scenes scant --protocol thesis",
        "experiment scenes sample --models even,texttiling,crf --plot scores.png",
        "experiment vdl-sentence sample --protocol thesis --agreed",
        "experiment vdl-token classics --protocol split --models CRF-all,vdl-token:context=3",
    ),
)
@click.argument("name", metavar="NAME", type=click.Choice(list(EXPERIMENTS)))
@click.argument("source", type=PATH)
@list_option(
    "--models",
    metavar="A,B",
    help="Labels from the tables, or NAME[:KEY=VALUE]... Default: the paper's models.",
)
@click.option(
    "--saved",
    multiple=True,
    metavar="MODEL",
    type=PATH,
    help="Score a saved or shipped model as it is. Repeatable.",
)
@click.option(
    "--results",
    multiple=True,
    metavar="PATH",
    type=PATH,
    help="Add the rows of an earlier run's JSON, or of a folder of them. Repeatable.",
)
@click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    default="books",
    help="books (default): folds never part a book. thesis: stratified folds of sentences. "
    "dev: learn from train, and score on dev. split: score on test too.",
)
@click.option(
    "--folds", type=click.IntRange(min=2), metavar="N", help="Default: 5 of books, or 10 of sentences."
)
@click.option(
    "--dev", metavar="SOURCE", type=PATH, help="With --protocol split: choose settings on this source."
)
@click.option(
    "--test",
    "tests",
    multiple=True,
    metavar="SOURCE",
    type=PATH,
    help="With --protocol split: score on this too. Repeatable.",
)
@click.option(
    "--plot", metavar="FILE", type=PATH, help="Scenes: draw the scores along a text, as PNG, SVG or PDF."
)
@click.option("--plot-document", metavar="ID", help="The text to draw. Default: the last one scored.")
@click.option("--fresh", is_flag=True, help="Repeat the fits that an earlier run finished.")
@selection_options
@seed_option
@reading_options
@score_options
def command(
    name: str,
    source: str,
    models: list[str],
    form: str,
    out: str | None,
    full: bool,
    plot: str | None,
    plot_document: str | None,
    **options: Any,
) -> None:
    """Cross-validate and compare models. A run that was stopped goes on when it is called again."""
    from scant.experiments.plots import plot_scores, require_plottable

    if plot_document and not plot:
        raise click.UsageError("--plot-document needs --plot FILE")
    if plot:
        require_plottable(name, plot)
    results = scant.experiment(name, source, models=models or None, progress=note, **options)
    show_scores(results, form, out, full)
    if plot:
        plot_scores(results, plot, plot_document)


command.help = f"{command.help}\n\nNAME is one of {', '.join(EXPERIMENTS)}."
