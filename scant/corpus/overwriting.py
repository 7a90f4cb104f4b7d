"""Which files an output may replace. Ask before the long work, so that a wrong name does not waste it."""

import mmap
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from scant.corpus.dataset import Corpus
from scant.corpus.folders import DECISIONS, PROJECT_FILE, with_suffix
from scant.errors import FormatError, ScantError
from scant.formats.registry import FORMATS, Format, bundle_format_of
from scant.util.files import File, UnreadableError, list_files
from scant.util.output import StrPath, has_annotation, real_path, require_unsealed

if TYPE_CHECKING:
    from scant.formats.writer import Writer

_HEAD = 100_000
_SECOND = 10**9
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
    format = _format_of(out)
    is_labels = bool(format) or any(name.suffix.lower() in (".ann", ".xml") for name in names)
    is_labels = is_labels or (_reads_as_table(out) and not _is_untouched(out))
    if read and (not is_labels or (format and format.bundle)):
        raise ScantError(f"{out} is an input of this command; write to another file")
    if File.at(Path(out)).head(4) == b"PK\3\4":
        raise ScantError(f"{out} is an archive, which may hold annotations; write to another file")
    if force:
        return True
    if read:
        cause = "is an input of this command"
    elif format and writer and format.is_written_by(writer):
        return _is_untouched(out)
    elif is_labels or any(name.name.lower() in (PROJECT_FILE, DECISIONS) for name in names):
        cause = "holds annotations"
    elif any(name.suffix.lower() == ".txt" and has_annotation(name) for name in names):
        cause = "is the text of an annotated document"
    else:
        return True
    raise ScantError(f"{out} {cause}; write to another file" + ", or pass --force" * bool(writer))


def stamp_output(out: StrPath | None) -> None:
    """Put a checksum into the microseconds of its time of change, which an edit then spoils.

    Nothing in a file shows that a person has changed a label, and scant keeps no records of its own.
    """
    if not out or out == "-" or not os.path.isfile(out):
        return
    with suppress(OSError):  # without the stamp, it is only guarded more closely
        format = _format_of(out)
        # JSON Lines of documents hold everything, so they may be the only copy.
        if format is not FORMATS["jsonl"] and (format or _reads_as_table(out)):
            times = os.stat(out)
            earlier = (times.st_mtime_ns - _stamp_of(out)) % _SECOND
            os.utime(out, ns=(times.st_atime_ns, times.st_mtime_ns - earlier))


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


def _format_of(path: StrPath) -> Format | None:
    """The format of the labels that the file holds, if it holds any."""
    with _content_of(path) as content:
        found = next((one for one in FORMATS.values() if one.annotated and one.matches(content)), None)
    return found or bundle_format_of("", File.at(Path(path)), in_folder=False)


def _reads_as_table(path: StrPath) -> bool:
    """Also true of tables of tokens, and of the sentences from `scant vdl`, which people correct."""
    from scant.formats.cells import grid_of_file

    file = File.at(Path(path))
    with suppress(FormatError, UnreadableError):
        return bool(grid_of_file(file._replace(content=file.head(_HEAD))))
    return False


def _is_untouched(path: StrPath) -> bool:
    return os.stat(path).st_mtime_ns % _SECOND == _stamp_of(path)


def _stamp_of(path: StrPath) -> int:
    """In nanoseconds. It is never 0, which is what a disk with a coarse clock gives for every file."""
    with _content_of(path) as content:
        return (zlib.crc32(content) % 999_999 + 1) * 1000


@contextmanager
def _content_of(path: StrPath) -> Iterator[bytes | mmap.mmap]:
    """An earlier result may have gigabytes."""
    with open(path, "rb") as file:
        if os.path.getsize(path):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                yield content
        else:
            yield b""
