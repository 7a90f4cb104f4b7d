"""Let brat serve a consensus, even as the whole of its data.

When PyPI's brat server starts, it overwrites the configuration at the top of its data folder. So each
sub-folder has its own, and the documents at the top are shown in one more sub-folder, through links.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from scant.brat.configuration import brat_configuration, renew_configuration
from scant.corpus.folders import FOR_BRAT, PROJECT_FILE
from scant.util.output import real_path, write_folder

_ACCESS = "acl.conf"
_HEADING = f"# When brat serves this folder itself, it lists these documents only under {FOR_BRAT}/.\n"


def fit_for_brat(top: Path, documents: Collection[str]) -> None:
    """Add what is missing. A configuration that somebody has changed is kept."""
    folders = {top, *(top / name.partition("/")[0] for name in documents if "/" in name)}
    if not _is_served_from_above(real_path(top)):
        loose = [name + suffix for name in documents if "/" not in name for suffix in (".txt", ".ann")]
        with suppress(OSError):  # there are no links on a FAT disk, nor for most users of Windows
            _show_below(top, loose)
        if (top / FOR_BRAT).is_dir():
            folders.add(top / FOR_BRAT)
    files = brat_configuration()
    for folder in folders:
        write_folder(folder, ((name, files[name].encode()) for name in files if not (folder / name).exists()))
        renew_configuration(folder)


def _is_served_from_above(top: Path) -> bool:
    """In a project, or under a server's access rules, which ours would override."""
    return (top.parent / PROJECT_FILE).exists() or any((folder / _ACCESS).exists() for folder in top.parents)


def _show_below(top: Path, names: Collection[str]) -> None:
    if not names:
        return
    (top / FOR_BRAT).mkdir(exist_ok=True)
    for name in names:
        if not (link := top / FOR_BRAT / name).exists():
            link.symlink_to(f"../{name}")
    rules = top / _ACCESS
    if not rules.exists() or rules.read_bytes().startswith(_HEADING.encode()):
        hidden = "".join(f"Disallow: /{quote(link.name)}\n" for link in sorted(top.glob(f"{FOR_BRAT}/*.txt")))
        rules.write_bytes(f"{_HEADING}User-agent: *\n{hidden}".encode())
