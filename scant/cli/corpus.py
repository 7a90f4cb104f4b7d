from typing import Any

import click

import scant
from scant.cli.common import (
    PATH,
    annotator_option,
    checking_options,
    emit,
    example,
    map_option,
    note,
    output_options,
    reading_options,
    seed_option,
    show,
    table_options,
)
from scant.util.tables import as_json


@click.group("corpus", epilog=example("corpus list", "corpus show sample"))
def command() -> None:
    """List, fetch, verify, publish and compare versioned corpora."""


@command.command("list", epilog=example("corpus list"))
@table_options
def list_(form: str, out: str | None) -> None:
    """List the bundled and fetched corpora."""
    from scant.releases.overview import Catalogue

    show(Catalogue.here(), form, out)


@command.command("show", epilog=example("corpus show sample@1.0.0 --datasheet"))
@click.argument("corpus", type=PATH)
@click.option("--datasheet", is_flag=True, help="Print its datasheet instead.")
@table_options
def show_(corpus: str, datasheet: bool, form: str, out: str | None) -> None:
    """Describe a corpus, given by name or by path."""
    from scant.corpus.manifest import DATASHEET
    from scant.corpus.sources import find_release
    from scant.releases.overview import Overview

    release = find_release(corpus)
    if datasheet:
        emit(release.sealed(DATASHEET).read_text(), out)
    else:
        show(Overview(release), form, out)


@command.command(
    epilog=example("corpus fetch classics", "corpus fetch classics --from novels/", "corpus fetch scant")
)
@click.argument("corpus", type=PATH)
@click.option(
    "--from",
    "source",
    metavar="PATH",
    type=PATH,
    multiple=True,
    help="Take a folder, zip or tar in place of a download. Repeatable.",
)
@click.option("--mirror", metavar="URL", help="Download each file as URL/NAME. Default: SCANT_MIRROR.")
@map_option
@click.option(
    "--mapping", metavar="TSV", type=PATH, help="Columns file, annotator and id: what the official files are."
)
@table_options
def fetch(corpus: str, source: tuple[str, ...], form: str, out: str | None, **options: Any) -> None:
    """Get a corpus' texts into the cache.

    The CORPUS `scant` is the official one, and comes with its labels. Every file is held against its
    checksum. Fetching again goes on where it stopped, and repairs what is damaged.
    """
    from scant.corpus.release import OFFICIAL
    from scant.releases.official.thesis import BesideThesis
    from scant.releases.overview import Overview

    fetched = scant.fetch(corpus, source, progress=note, **options)
    assert fetched.release
    if fetched.release.manifest.name == OFFICIAL:
        show(BesideThesis(fetched.release.manifest, scant.stats(fetched.by(None))), form, out)
    else:
        show(Overview(fetched.release), form, out)


@command.command(epilog=example("corpus verify sample"))
@click.argument("corpora", metavar="[CORPUS]...", nargs=-1, type=PATH)
@output_options()
def verify(corpora: tuple[str, ...], form: str, out: str | None) -> None:
    """Check every file against its checksum. Default: all corpora."""
    from scant.corpus.sources import find_release
    from scant.releases.overview import Catalogue

    releases = [find_release(corpus) for corpus in corpora] or Catalogue.here().releases
    faults = {release.called: release.verify() for release in releases}
    if form == "json":
        emit(as_json({"corpora": [{"corpus": name, "faults": found} for name, found in faults.items()]}), out)
    else:
        emit(
            "".join(f"{name}: {fault}\n" for name, found in faults.items() for fault in found or ["ok"]), out
        )
    if any(faults.values()):
        raise SystemExit(1)


@command.command(epilog=example("corpus release annotations/ --name tales --version 1.0.0"))
@click.argument("project", type=PATH)
@click.option("--name", required=True, metavar="NAME", help="What to call it, such as my-corpus.")
@click.option("--version", required=True, metavar="X.Y.Z", help="Its version, such as 1.0.0.")
@click.option(
    "-o", "--output", "out", metavar="DIR", type=PATH, help="The release folder. Default: NAME/VERSION."
)
@click.option("--description", default="", help="One line about the corpus.")
@click.option("--licence", "--license", "licence", default="", help="Its terms of use, such as 'CC BY 4.0'.")
@click.option("--citation", default="", help="How to cite it.")
@click.option("--datasheet", metavar="FILE", type=PATH, help="Your finished datasheet. Default: a draft.")
@click.option("--default-annotator", metavar="NAME", help="Default: the one with most documents.")
@click.option(
    "--splits",
    metavar="TSV",
    type=PATH,
    help="Two or three of the columns document, work and split. Default: deal works out with the seed.",
)
@seed_option
@click.option("--keep-unmarked", is_flag=True, help="Take an empty annotation as finished, with no scene.")
@click.option("--keep-unfinished", is_flag=True, help="Also publish work that is not marked as finished.")
@click.option(
    "--texts/--no-texts", default=True, help="Without texts, only offsets and checksums are written."
)
@click.option(
    "--keep-attribute",
    "keep_attributes",
    metavar="NAME",
    multiple=True,
    help="Without texts, keep this attribute though it has words of the text. Repeatable.",
)
@click.option(
    "--originals", metavar="TSV", type=PATH, help="Columns file, sha256 and url: where fetch gets the texts."
)
@reading_options
def release(project: str, out: str | None, **options: Any) -> None:
    """Freeze a project as a versioned corpus."""
    from scant.releases.overview import Overview

    made = scant.release(project, out, **options)
    show(Overview(made), "text", None)
    note(f"wrote {made.called}")


@command.command(
    epilog=example("corpus diff tales/1.0.0 tales/1.1.0", "corpus diff tales/1.0.0 annotations/")
)
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@annotator_option
@checking_options
@table_options
def diff(old: str, new: str, form: str, out: str | None, **options: Any) -> None:
    """Show what changed between two versions, annotation by annotation.

    Either may also be any other SOURCE, such as the project for the next version.
    """
    show(scant.diff(old, new, **options), form, out)
