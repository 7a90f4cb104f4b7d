from typing import Any

import click

import scant
from scant.cli.common import PATH, example, force_option, note
from scant.errors import ScantError
from scant.util.messages import counted, listed


@click.command("label", epilog=example("label novel.txt -o labelled/ --sheets sheets/ --llm my-model"))
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", "out", required=True, metavar="DIR", type=PATH, help="The folder for the brat pairs."
)
@click.option(
    "--sheets", required=True, metavar="SHEETS", type=PATH, help="The folder for sheets and answers."
)
@click.option("--llm", metavar="NAME", help="The model that labels. Each span records it as its origin.")
@click.option(
    "--task",
    type=click.Choice(["scenes", "vdl"]),
    default="scenes",
    help="Default: scenes, with their grades, links and entities.",
)
@click.option(
    "--sheet-size",
    type=click.IntRange(min=2),
    default=400,
    metavar="N",
    help="The most sentences on a sheet. Default: 400.",
)
@force_option
def command(texts: tuple[str, ...], out: str, **options: Any) -> None:
    """Have a large language model label texts under the guidelines.

    The first run writes numbered sheets and instructions for any labeller. Run it again when there are
    answers: it checks them, and writes a brat pair for each text that is finished.
    """
    done = scant.label(texts, out, **options)
    if done.waiting:
        waiting = counted(len(done.waiting), "sheet")
        note(f"{waiting} to answer in {options['sheets']}: {listed(done.waiting, 3)}")
    note(f"{counted(len(done.written), 'text')} labelled in {out}")
    if done.faults:
        raise ScantError(
            "\n  ".join([f"the answers have {counted(len(done.faults), 'fault')}:", *done.faults])
        )
