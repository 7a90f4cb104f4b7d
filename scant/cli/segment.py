from collections.abc import Sequence

import click

from scant.cli.common import example, jobs_option, note
from scant.tables import counted


@click.command(
    "segment",
    epilog=example(
        "segment novel.txt",
        "segment chapters/ -o segmented/",
        "segment novel.txt --granularity coarse -o scenes.csv",
        "segment story.txt --scenes 12",
    ),
)
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@click.option("-o", "--output", "out", metavar="OUT", help="A folder for brat, or a file for other formats.")
@click.option(
    "--model", default="segmenter", metavar="M", help="A saved model's folder, or a shipped one's name."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "csv", "latex", "brat"]),
    help="Default: an outline as text; with -o, by its suffix (.json, .csv, .tex), else brat.",
)
@click.option(
    "--granularity",
    metavar="G",
    help="A multiple of the usual number of cuts, or coarse (0.5), medium (1) or fine (2).",
)
@click.option("--scenes", type=click.IntRange(min=1), metavar="N", help="Make exactly N scenes of each text.")
@click.option("--force", is_flag=True, help="Replace annotations that are in the way.")
@jobs_option
def command(
    texts: Sequence[str],
    out: str | None,
    model: str,
    form: str | None,
    granularity: str | None,
    scenes: int | None,
    force: bool,
    jobs: int | None,
) -> None:
    """Find the scenes in plain texts.

    A TEXT is a file, or a folder or .zip of .txt files. Each passage comes with the confidence, from 0 to 1,
    that it starts where it does. No scene runs across a heading or a scene-break mark, and front matter is
    not a scene.
    """
    from scant.models.applying import format_for
    from scant.models.scenes.segmenting import Grain
    from scant.models.scenes.writing import Outlines

    form = form or format_for(out)
    if form == "iob":
        raise click.UsageError("for IOB, write brat to a folder and run `scant export` on it")
    if form == "brat" and out in (None, "-"):
        raise click.UsageError("brat is two files for each text; name a folder with -o")
    outlines = Outlines(texts, model, Grain.of(granularity, scenes), jobs)
    if form == "brat":
        note(f"Wrote {counted(outlines.write_brat(str(out), force), 'text')} with scenes to {out}")
    else:
        outlines.write(form, out)
    outlines.batch.finish()
