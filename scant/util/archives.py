"""Read archives within archives, in memory and within limits. No member's name is ever used as a path."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import IO

from scant.errors import ScantError
from scant.util.files import File, UnreadableError, escaping, list_files, member_name

MAX_BYTES = 500_000_000
MAX_MEMBERS = 20_000
MAX_DEPTH = 6

Member = tuple[str, bytes]

_ZIPPED_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".epub")
_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")


def files_at(paths: Sequence[Path]) -> dict[str, File]:
    """The files that were named and those below folders, by their names below the folder that holds all."""
    files: dict[tuple[str, ...], File] = {}
    folders = []
    for path in paths:
        if not path.exists():
            raise ScantError(f"{path}: there is no such file or folder")
        place = Path(os.path.abspath(path)).parts
        folders.append(place if path.is_dir() else place[:-1])
        found = list_files(path) if path.is_dir() else {path.name: File.at(path)}
        files |= {(*folders[-1], name): file for name, file in found.items()}
    shared = len(os.path.commonprefix(folders))
    return {"/".join(parts[shared:]): file for parts, file in files.items()}


def unpack(name: str, content: bytes) -> Iterator[Member]:
    """A plain file as it is, or each file in an archive as `ARCHIVE/MEMBER`."""
    return _Unpacker(name).unpack(name, content, depth=0)


class _Unpacker:
    def __init__(self, outermost: str) -> None:
        self.outermost = outermost
        self.bytes_left, self.members_left = MAX_BYTES, MAX_MEMBERS

    def unpack(self, name: str, content: bytes, depth: int) -> Iterator[Member]:
        members = self._open(name, content)
        if members is None:
            yield name, content
            return
        if depth >= MAX_DEPTH:
            raise self._over(f"{MAX_DEPTH} archives within each other")
        try:
            for inner_name, inner in members:
                yield from self.unpack(inner_name, inner, depth + 1)
        except ScantError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise UnreadableError(name, f"it is not a readable archive ({error}); get a fresh copy") from None

    def _open(self, name: str, content: bytes) -> Iterator[Member] | None:
        """Its first bytes decide, since a download may have any name."""
        if content.startswith((b"PK\3\4", b"PK\5\6")):
            return None if name.lower().endswith(_ZIPPED_DOCUMENTS) else self._zip(name, content)
        if content.startswith(b"ustar", 257):
            return self._tar(name, content)
        if content.startswith(b"\x1f\x8b"):
            return self._stream(name, gzip.open(BytesIO(content)))
        if content.startswith(b"BZh") and content.startswith(b"1AY&SY", 4):
            return self._stream(name, bz2.open(BytesIO(content)))
        if content.startswith(b"\xfd7zXZ"):
            return self._stream(name, lzma.open(BytesIO(content)))
        if name.lower().endswith(_ARCHIVES):
            raise UnreadableError(name, "it is not an archive, and may be an error page; get a fresh copy")
        return None

    def _zip(self, name: str, content: bytes) -> Iterator[Member]:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            members = archive.infolist()
            self._spend(sum(member.file_size for member in members), len(members))
            for member in members:
                if (inner := _inside(name, member.filename)) and not member.is_dir():
                    # zipfile puts no bound on what its other decompressors give.
                    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise UnreadableError(name, "it uses an unusual compression; unpack it yourself")
                    with archive.open(member) as stream:
                        yield inner, stream.read(member.file_size)

    def _tar(self, name: str, content: bytes) -> Iterator[Member]:
        with tarfile.open(fileobj=BytesIO(content), mode="r:") as archive:
            for member in archive:
                self._spend(0, 1)
                try:
                    inner, stream = _inside(name, member.name), archive.extractfile(member)
                except KeyError:  # a link to something that the archive does not hold
                    raise escaping(name, member.name) from None
                if inner and stream:
                    yield inner, self._drain(stream)

    def _stream(self, name: str, stream: BufferedIOBase) -> Iterator[Member]:
        with stream:
            yield re.sub(r"(?i)\.(tgz|gz|bz2|xz)$", "", name), self._drain(stream)

    def _drain(self, stream: IO[bytes] | BufferedIOBase) -> bytes:
        chunks = []
        while chunk := stream.read(1 << 20):
            self._spend(len(chunk), 0)
            chunks.append(chunk)
        return b"".join(chunks)

    def _spend(self, size: int, members: int) -> None:
        self.bytes_left -= size
        self.members_left -= members
        if self.bytes_left < 0:
            raise self._over(f"{MAX_BYTES // 10**6} MB")
        if self.members_left < 0:
            raise self._over(f"{MAX_MEMBERS:,} files")

    def _over(self, limit: str) -> UnreadableError:
        cause = f"it expands beyond the limit of {limit}; if you trust it, unpack it and pass the folder"
        return UnreadableError(self.outermost, cause)


def _inside(archive: str, member: str) -> str | None:
    """A member's full name, or None for hidden files and macOS litter."""
    name = member_name(archive, member)
    return f"{archive}/{name}" if name else None
