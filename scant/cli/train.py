from collections.abc import Sequence
from typing import Any

import click

import scant
from scant.cli.common import PATH, annotator_option, example, note, reading_options, seed_option, together
from scant.util.messages import counted

selection_options = together(
    annotator_option,
    click.option("--agreed", is_flag=True, help="VDL: keep the sentences on which most annotators agree."),
    click.option(
        "--captions",
        metavar="FILE",
        type=PATH,
        help="VDL: also learn these wholly visual sentences, one a line.",
    ),
    click.option(
        "--captions-replace",
        is_flag=True,
        help="Learn from the captions in place of the source's wholly visual ones.",
    ),
)


def _parse_settings(
    context: click.Context, parameter: click.Parameter, pairs: Sequence[str]
) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as KEY=VALUE; `scant models MODEL` lists the keys")
    return dict(pair.split("=", 1) for pair in pairs)


@click.command(
    "train",
    epilog=example(
        "train vdl-token classics -o my-crf", "train vdl-sentence sample --set representation=tfidf -o svm"
    ),
)
@click.argument("model")
@click.argument("source", type=PATH)
@click.option(
    "-o", "--output", "out", metavar="DIR", type=PATH, required=True, help="A new folder for the model."
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    callback=_parse_settings,
    metavar="KEY=VALUE",
    help="Change a setting. Repeatable.",
)
@click.option(
    "--dev", metavar="SOURCE", type=PATH, help="Held-out data for stopping, thresholds and regularisation."
)
@selection_options
@seed_option
@reading_options
def command(model: str, source: str, out: str, **options: Any) -> None:
    """Train a model, and save it. `scant models` lists them.

    Of a corpus with splits, it learns from train alone and chooses on dev.
    """
    trained = scant.train(model, source, out, **options)
    assert trained.provenance
    if trained.tuned:
        note("Chosen on dev: " + ", ".join(f"{key}={value}" for key, value in trained.tuned.items()))
    texts = counted(len(trained.provenance.texts), "text")
    note(f"Trained {model} on {texts} of {trained.provenance.corpus}, and saved it in {out}")
