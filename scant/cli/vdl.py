from collections.abc import Sequence

import click

from scant.cli.common import example, jobs_option, note, show
from scant.tables import counted


@click.command(
    "vdl",
    epilog=example(
        "vdl novel.txt",
        "vdl chapters/ -o tagged/",
        "vdl novel.txt --sentences -o sentences.csv",
        "vdl dickens/ twain/ --summary --by author --plot authors.png",
    ),
)
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@click.option("-o", "--output", "out", metavar="OUT", help="A folder for brat, or a file for other formats.")
@click.option("--model", default="vdl", metavar="M", help="A saved model's folder, or a shipped one's name.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "csv", "latex", "iob", "brat"]),
    help="Default: text; with -o, by its suffix (.json, .csv, .tex, .iob), else brat.",
)
@click.option("--sentences", is_flag=True, help="List every sentence with its class, not the spans.")
@click.option("--summary", is_flag=True, help="Give the share of each sentence class, not the spans.")
@click.option("--plot", metavar="FILE", help="Give the summary, and draw it as PNG, SVG or PDF.")
@click.option(
    "--by",
    type=click.Choice(["book", "author"]),
    default="book",
    help="The summary's rows. A book is a file, and its author the folder that holds it.",
)
@click.option("--force", is_flag=True, help="Replace annotations that are in the way.")
@jobs_option
def command(
    texts: Sequence[str],
    out: str | None,
    model: str,
    form: str | None,
    sentences: bool,
    summary: bool,
    plot: str | None,
    by: str,
    force: bool,
    jobs: int | None,
) -> None:
    """Find visually descriptive language in plain texts.

    A TEXT is a file, or a folder or .zip of .txt files. A sentence's class is 0 (not VDL), 1 (wholly) or
    2 (partly). Project Gutenberg's header and licence are passed over.
    """
    from scant.models.applying import format_for
    from scant.models.vdl.writing import Search

    form = form or format_for(out)
    summary = summary or bool(plot) or by == "author"
    if form == "brat" and out in (None, "-"):
        raise click.UsageError("brat is two files for each text; name a folder with -o")
    if sentences and (summary or form in ("brat", "iob")):
        raise click.UsageError("--sentences is a table of its own; write it as text, json, csv or latex")
    if summary and form == "iob":
        raise click.UsageError("a summary is a table; write it as text, json, csv or latex")
    search = Search(texts, model, by, jobs)
    search.check_outputs(out, plot)
    if not search.has_spans and form in ("brat", "iob"):
        note(f"{model} classifies whole sentences, so only the wholly visual ones are marked")
    if form == "brat":
        note(f"Wrote {counted(search.write_brat(str(out), force), 'text')} with VDL spans to {out}")
        form, out = "text", None
    elif summary:
        search.count()
    else:
        search.write(form, out, sentences)
    if summary and search.summary.tallies:
        show(search.summary, form, out)
        if plot:
            search.summary.plot(plot)
    search.batch.finish()
