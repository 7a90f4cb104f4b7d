"""List and read the files of a folder or a zip archive alike."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scant.errors import ScantError

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_FILE_BYTES = 200_000_000
"""Sixty times War and Peace."""


class UnreadableError(ScantError):
    """`code` is the problem code under which `validate` reports it."""

    def __init__(self, path: str, cause: str, code: str = "unreadable-file", line: int | None = None) -> None:
        super().__init__(path, cause, code, line)
        self.path, self.cause, self.code, self.line = path, cause, code, line

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.cause}"


class File(NamedTuple):
    """A file on disk, or a member of the archive at `path`."""

    path: str
    size: int = 0
    member: str | None = None

    @classmethod
    def at(cls, path: str | Path) -> "File":
        # What cannot be measured cannot be read either, and the reading reports why.
        return cls(str(path), os.path.getsize(path) if os.path.isfile(path) else 0)

    def __str__(self) -> str:
        return self.path if self.member is None else f"{self.path}/{self.member}"

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise UnreadableError(
                str(self), f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it"
            )
        try:
            if self.member is not None:
                return _archive(self.path).read(self.member)
            with open(self.path, "rb") as stream:
                return stream.read()
        except Exception as error:  # each of zipfile's decompressors has errors of its own
            raise UnreadableError(
                str(self), f"it cannot be read: {getattr(error, 'strerror', error)}"
            ) from None

    def read_text(self) -> str:
        """Decode as brat does: strict UTF-8, with line endings and any byte order mark left in."""
        content = self.read()
        try:
            return content.decode("utf-8")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            cause = f"it is not UTF-8: line {line} has the byte 0x{content[error.start]:02X}"
            raise UnreadableError(str(self), f"{cause}; save it as UTF-8", "bad-encoding") from None


def list_files(path: Path) -> dict[str, File]:
    """Every file by its name below a folder or in an archive. Hidden files and macOS litter are left out."""
    return dict(sorted(_walk(str(path), "", frozenset()) if path.is_dir() else _members(str(path))))


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _walk(folder: str, prefix: str, above: frozenset[str]) -> Iterator[tuple[str, File]]:
    real = os.path.realpath(folder)
    if real in above:  # a symbolic link back to a parent
        return
    with os.scandir(folder) as children:
        for child in children:
            if _is_litter(child.name):
                continue
            if os.path.isdir(child.path):
                yield from _walk(child.path, f"{prefix}{child.name}/", above | {real})
            elif child.is_symlink() or child.is_file():
                yield prefix + child.name, File.at(child.path)


def _members(path: str) -> Iterator[tuple[str, File]]:
    for member in _archive(path).infolist():
        if (name := member_name(path, member.filename)) and not member.is_dir():
            yield name, File(path, member.file_size, member.filename)


def member_name(archive: str, member: str) -> str | None:
    """A member's path inside its archive, or None for litter."""
    parts = [part for part in re.split(r"[/\\]", member) if part not in ("", ".")]
    if ".." in parts or re.match(r"[/\\]|\w:", member):
        raise escaping(archive, member)
    return None if any(map(_is_litter, parts)) else "/".join(parts)


def escaping(archive: str, member: str) -> UnreadableError:
    return UnreadableError(archive, f"its member {member!r} points outside the archive; get a fresh copy")


def _archive(path: str) -> "ZipFile":
    # Processes must not share a file position, and a replaced archive must not be served from before.
    return _open_archive(path, os.getpid(), os.stat(path).st_mtime_ns)


@lru_cache(maxsize=4)
def _open_archive(path: str, process: int, modified: int) -> "ZipFile":
    import zipfile

    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableError(path, f"it is not a readable zip archive ({error})") from None
