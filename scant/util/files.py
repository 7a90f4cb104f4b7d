"""List and read the files of a folder or a zip archive alike."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from heapq import heappop, heappush
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from scant.errors import ScantError

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_FILE_BYTES = 200_000_000
"""Sixty times War and Peace."""
MAX_EXPANSION = 100
"""How many times its own size a `.zip` may hold, once that is more than one file may be. Prose gives 3."""

_TOO_LARGE = f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it"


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
    content: bytes | None = None
    """What it held when it was packed."""
    fault: str | None = None
    """Why it cannot be read, where that is known already. One such file need not stop the rest."""
    start: int | None = None
    """Set if it is only the `size` bytes from here on, of a file on disk."""

    @classmethod
    def at(cls, path: str | Path) -> "File":
        try:
            return cls(str(path), os.path.getsize(path))
        except OSError:  # it cannot be read either, and the reading reports why
            return cls(str(path))

    def __str__(self) -> str:
        return self.path if self.member is None else f"{self.path}/{_as_typed(self.member)}"

    def read(self) -> bytes:
        file = self.packed()
        if file.content is None:
            raise UnreadableError(str(self), str(file.fault))
        return file.content

    def packed(self) -> "File":
        """The same file with its content, or else with its fault."""
        if self.content is not None or self.fault:
            return self
        if self.size > MAX_FILE_BYTES:
            return self._replace(fault=_TOO_LARGE)
        try:
            content = self._from_disk()
        except Exception as error:  # each of zipfile's decompressors has errors of its own
            return self._replace(fault=_cannot_read(error))
        return (
            self._replace(fault=_TOO_LARGE)
            if len(content) > MAX_FILE_BYTES
            else self._replace(content=content)
        )

    def _from_disk(self) -> bytes:
        if self.member is not None:
            with _archive(self.path).open(self.member) as member:
                return member.read(self.size + 1)  # an archive may understate the size
        with open(self.path, "rb") as stream:
            if self.start is not None:
                stream.seek(self.start)
                return stream.read(self.size)
            # A pipe or a device has no size, and may have no end.
            return stream.read(-1 if self.size or os.path.isfile(self.path) else MAX_FILE_BYTES + 1)

    def head(self, size: int) -> bytes:
        """Its first bytes. A file on disk may be of any size."""
        return self._replace(start=0, size=size).read() if self._is_on_disk else self.read()[:size]

    def lines(self) -> Iterator[tuple[bytes, "File"]]:
        """Each line, also as a file that can be read again. On disk, the limit on size is for each line."""
        if not self._is_on_disk:
            for line in io.BytesIO(self.read()):
                yield line, self._replace(size=len(line), content=line)
            return
        start = 0
        try:
            with open(self.path, "rb") as stream:
                while line := stream.readline(MAX_FILE_BYTES + 1):
                    if len(line) > MAX_FILE_BYTES:
                        raise UnreadableError(str(self), _TOO_LARGE.replace("it is", "a line is"))
                    yield line, self._replace(start=start, size=len(line))
                    start += len(line)
        except OSError as error:
            raise UnreadableError(str(self), _cannot_read(error)) from None

    @property
    def _is_on_disk(self) -> bool:
        return self.member is None and self.content is None and not self.fault

    def read_text(self) -> str:
        """Decode as brat does: strict UTF-8, with line endings and any byte order mark left in."""
        content = self.read()
        try:
            return content.decode("utf-8")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            cause = f"it is not UTF-8: line {line} has the byte 0x{content[error.start]:02X}"
            raise UnreadableError(str(self), f"{cause}; save it as UTF-8", "bad-encoding") from None


def _cannot_read(error: Exception) -> str:
    return (
        f"it cannot be read: {getattr(error, 'strerror', None) or str(error) or 'there is too little memory'}"
    )


def list_files(path: Path, closed: list[File] | None = None) -> dict[str, File]:
    """Every file by its name below a folder or in an archive. Hidden files and macOS litter are left out.

    A sub-folder that cannot be listed is an error, unless there is a list of `closed` ones to add it to.
    """
    return by_name(_walk(str(path), closed) if path.is_dir() else _members(str(path)))


def composed(name: str) -> str:
    """The one form in which names are compared. macOS may spell é as e and an accent."""
    return normalize("NFC", name)


def by_name(files: Iterable[tuple[str, File]]) -> dict[str, File]:
    """In order, under their composed names."""
    found: dict[str, File] = {}
    for name, file in sorted(files, key=lambda item: (composed(item[0]), item[0])):
        if (twin := found.get(composed(name))) and (twin.path, twin.member) != (file.path, file.member):
            cause = "another file has the same name, with its accents in another Unicode form"
            file = file._replace(fault=f"{cause}; keep one of them")
        found[composed(name)] = file
    return found


def as_on_disk(folder: Path, name: str) -> str:
    """A name below a folder, spelt as the file or its partner is there, so that writing it makes no twin."""
    if name.isascii() or Path(name).anchor:
        return name
    path = folder
    for part in name.split("/"):
        stem, suffix = os.path.splitext(part)
        stems = stem, composed(stem), normalize("NFD", stem)
        held = (
            one for end in (suffix, ".txt", ".ann") for one in stems if os.path.lexists(path / (one + end))
        )
        path /= next(held, stem) + suffix
    return path.relative_to(folder).as_posix()


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _walk(top: str, closed: list[File] | None) -> Iterator[tuple[str, File]]:
    """Each folder is listed once, under its own name if it has one here, however links lead back to it."""
    seen = set(map(str, Path(os.path.realpath(top)).parents))
    waiting = [(False, "", top)]
    while waiting:
        linked, prefix, folder = heappop(waiting)
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            children = [child for child in os.scandir(folder) if not _is_litter(child.name)]
        except OSError as error:
            if closed is None or not prefix:
                raise
            closed.append(File(folder, fault=_cannot_read(error)))
            continue
        for child in children:
            if child.is_file(follow_symlinks=False):
                yield prefix + child.name, File.at(child.path)
            elif os.path.isdir(child.path):
                heappush(waiting, (linked or child.is_symlink(), f"{prefix}{child.name}/", child.path))
            elif child.is_symlink():
                yield prefix + child.name, File.at(child.path)


def _members(path: str) -> Iterator[tuple[str, File]]:
    members = _archive(path).infolist()
    # A member that is too large by itself is refused unread, and need not stop the rest.
    total = sum(member.file_size for member in members if member.file_size <= MAX_FILE_BYTES)
    if total > max(MAX_FILE_BYTES, MAX_EXPANSION * os.path.getsize(path)):
        cause = f"it expands beyond the limit of {MAX_EXPANSION} times its size"
        raise UnreadableError(path, f"{cause}; if you trust it, unpack it and pass the folder")
    for member in members:
        if (name := member_name(path, member.filename)) and not member.is_dir():
            yield name, File(path, member.file_size, member.filename)


def member_name(archive: str, member: str) -> str | None:
    """A member's path inside its archive, or None for litter."""
    parts = [part for part in re.split(r"[/\\]", _as_typed(member)) if part not in ("", ".")]
    if ".." in parts or re.match(r"[/\\]|\w:", member):
        raise escaping(archive, member)
    return None if any(map(_is_litter, parts)) else "/".join(parts)


def _as_typed(member: str) -> str:
    """`zip -r` writes names in UTF-8 without saying so, and zipfile then takes them for code page 437."""
    with suppress(UnicodeError):
        return member.encode("cp437").decode()
    return member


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
