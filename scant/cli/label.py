from typing import Any

import click

import scant
from scant.cli.common import PATH, example, force_option, note
from scant.errors import ScantError
from scant.util.messages import counted, listed


@click.command(
    "label",
    epilog=example(
        "label novel.txt -o labelled/ --sheets sheets/ --llm my-model",
        "label novel.txt -o labelled/ --endpoint http://127.0.0.1:8080/v1 --llm my-model",
    ),
)
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", "out", required=True, metavar="DIR", type=PATH, help="The folder for the brat pairs."
)
@click.option("--sheets", metavar="SHEETS", type=PATH, help="The folder for sheets and answers.")
@click.option(
    "--endpoint",
    metavar="URL",
    help="Send the sheets to this server, with any key in OPENAI_API_KEY. Needs the llm extra.",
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

    With --sheets, the first run writes numbered sheets and instructions for any labeller. Run it again when
    there are answers: it checks them, and writes a brat pair for each text that is finished.

    With --endpoint, it puts the sheets to a server that speaks OpenAI's chat protocol. There is no default
    address. Run it again to go on where it stopped.
    """
    done = scant.label(texts, out, **options)
    if done.waiting:
        waiting = counted(len(done.waiting), "sheet")
        where = f"to answer in {options['sheets']}" if options["sheets"] else "left for the next run"
        note(f"{waiting} {where}: {listed(done.waiting, 3)}")
    note(f"{counted(len(done.written), 'text')} labelled in {out}")
    if done.faults:
        raise ScantError("\n  ".join([f"{counted(len(done.faults), 'fault')}:", *done.faults]))
