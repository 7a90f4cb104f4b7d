from typing import Any

import click

import scant
from scant.cli.common import PATH, example, jobs_option, list_option, note


@click.command(
    "init",
    epilog=example(
        "init project novel.txt --annotators ana,ben --chapters",
        "init project stories/ --pre-annotate --layers segments,entities",
        "init project --annotators cleo",
    ),
)
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False))
@click.argument("texts", metavar="[TEXT]...", nargs=-1, type=PATH)
@list_option("--annotators", metavar="A,B", help="Make a folder for each of them.")
@click.option("--chapters", is_flag=True, help="Split each text into BOOK/01, BOOK/02 and so on.")
@click.option(
    "--pre-annotate", is_flag=True, help="Start each new .ann from what `analyze` finds, to correct."
)
@list_option("--layers", metavar="A,B", help="Pre-annotate only these: segments, links, entities, vdl.")
@click.option(
    "--model", metavar="M", type=PATH, help="The scene model for --pre-annotate. Default: segmenter."
)
@jobs_option
def command(directory: str, texts: tuple[str, ...], **options: Any) -> None:
    """Lay out a brat project, or add to one.

    Each annotator gets a folder with every TEXT, an empty .ann beside each, and brat's configuration.
    A TEXT is a .txt, EPUB, HTML or TEI file, or a folder or .zip of them. No annotation is touched.

    --pre-annotate holds for this run only: pass it again when you add texts or annotators.
    """
    from scant.util.messages import counted, listed

    project = scant.init(directory, texts, **options)
    note(*project.notes)
    click.echo(
        f"{project.path}: {counted(len(project.documents), 'document')} for {listed(project.annotators)}"
    )
