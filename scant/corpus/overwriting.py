"""Which files an output may replace. Ask before the long work, so that a wrong name does not waste it."""

import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from scant.corpus.dataset import Corpus
from scant.corpus.folders import DECISIONS, PROJECT_FILE, with_suffix
from scant.errors import ScantError
from scant.formats.registry import FORMATS, Format
from scant.util.files import list_files
from scant.util.output import StrPath, has_annotation, real_path, require_unsealed

if TYPE_CHECKING:
    from scant.formats.writer import Writer

_SOURCE_SUFFIXES = [
    ".ann",
    *(end for one in FORMATS.values() if one.annotated and not one.bundle for end in one.suffixes),
]


def require_replaceable(
    out: StrPath | None, inputs: Iterable[object] = (), writer: "Writer | None" = None, force: bool = False
) -> bool:
    """Refuse an output that would destroy an input, annotations, a release or a saved model.

    Paths and corpora among the `inputs` count. Only commands with a `writer` have `--force`.
    False means that the file holds annotations in the writer's format, so the output must equal it.
    """
    if out is None or out == "-":
        return True
    require_unsealed(out)
    if not os.path.isfile(out):
        return True

    read, listed = _names_among(out, inputs)
    names = [Path(out), real_path(out), *read, *listed]
    format, is_archive, is_export = _content_of(out)
    is_labels = bool(format) or any(name.suffix.lower() in (".ann", ".xml") for name in names)
    if read and (is_export or not is_labels):
        raise ScantError(f"{out} is an input of this command; write to another file")
    if is_archive:
        raise ScantError(f"{out} is an archive, which may hold annotations; write to another file")
    if force:
        return True
    if read:
        cause = "is an input of this command"
    elif format and writer and format.is_written_by(writer):
        return is_export
    elif is_labels or any(name.name.lower() in (PROJECT_FILE, DECISIONS) for name in names):
        cause = "holds annotations"
    elif any(name.suffix.lower() == ".txt" and has_annotation(name) for name in names):
        cause = "is the text of an annotated document"
    else:
        return True
    raise ScantError(f"{out} {cause}; write to another file" + ", or pass --force" * bool(writer))


def is_same_file(one: StrPath, other: StrPath) -> bool:
    """Through symbolic and hard links, and in any letter case that the disk takes for the same."""
    with suppress(OSError, ValueError):
        return os.path.samefile(one, other)
    return False


def _names_among(out: StrPath, inputs: Iterable[object]) -> tuple[list[Path], list[Path]]:
    """The names under which `out` is read, and those under which it only lies in a folder that is read."""
    read: list[Path] = []
    listed: list[Path] = []
    for path in _paths(inputs):
        if is_same_file(path, out):
            read.append(Path(path))
        elif os.path.isdir(path):
            files = list_files(Path(path), closed=[])
            plain = not with_suffix(files, *_SOURCE_SUFFIXES)
            for name in (Path(file.path) for file in files.values() if is_same_file(file.path, out)):
                is_text = name.suffix.lower() == ".txt" and (plain or has_annotation(name))
                (read if is_text else listed).append(name)
    return read, listed


def _paths(inputs: Iterable[object]) -> Iterator[StrPath]:
    for one in inputs:
        if isinstance(one, Corpus):
            yield from (entry.text_path for entry in one.entries)
        elif isinstance(one, str | os.PathLike):
            yield one


def _content_of(path: StrPath) -> tuple[Format | None, bool, bool]:
    """Its format; whether it is a zip; whether it still looks like an export, which can be made again."""
    if not os.path.getsize(path):
        return None, False, False
    # An earlier result may have gigabytes, and most formats show in the first line.
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        format = next((one for one in FORMATS.values() if one.annotated and one.matches(content)), None)
        return format, content[:4] == b"PK\3\4", bool(format and format.is_as_exported(content))
