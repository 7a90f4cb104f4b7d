"""Write results whole or not at all, and never into a release or a saved model."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any, BinaryIO, cast

from scant.errors import ScantError, UsageError
from scant.util.files import as_on_disk

StrPath = str | os.PathLike[str]

ANN_SUFFIXES = tuple(map("".join, product(".", "aA", "nN", "nN")))

_SEALS = {"manifest.json": (b'"scant-release"', "release"), "model.json": (b'"scant-model"', "saved model")}
"""The file that holds the checksums of a folder, and the mark that tells it from another tool's."""


def real_path(path: StrPath) -> Path:
    """Unlike `Path.resolve`, this reports a loop of links in the same way on every Python."""
    with suppress(FileNotFoundError):
        os.stat(path)
    return Path(os.path.realpath(path))


def require_unsealed(out: StrPath) -> None:
    """Refuse a path in a release or a saved model, whether a link leads into it or out of it."""
    place, path = real_path(Path(out).parent), real_path(out)
    for folder in dict.fromkeys([path, *path.parents, place, *place.parents]):
        for name, (mark, kind) in _SEALS.items():
            with suppress(OSError):
                if (folder / name).is_file() and mark in (folder / name).read_bytes():
                    raise ScantError(
                        f"{out} would change the {kind} at {folder}, which is never changed; "
                        "write to another place"
                    )


def has_annotation(text: Path) -> bool:
    return any(text.with_suffix(suffix).exists() for suffix in ANN_SUFFIXES)


def _temporary(folder: Path) -> Path:
    """A hidden name, so that what a killed run leaves behind is never read as data."""
    return folder / f".scant-{os.urandom(6).hex()}.tmp"


@contextmanager
def named_after(out: StrPath, temporary: Path) -> Iterator[None]:
    """An error in writing something temporary names the output that the user knows."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or Path(error.filename).is_relative_to(temporary)):
            error.filename = os.fspath(out)
        raise


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """Open a temporary file, beside `path` or in `scratch`, that takes its place if the block ends well."""
    path = real_path(path)
    temporary = _temporary(scratch or path.parent)
    temporary.parent.mkdir(parents=True, exist_ok=True)
    try:
        with named_after(path, temporary):
            with temporary.open("xb") as stream:
                yield stream
            if path.exists():
                shutil.copymode(path, temporary)
            temporary.replace(path)
    finally:
        with suppress(OSError):  # on a read-only disk, even a file that is not there cannot be removed
            temporary.unlink()


@contextmanager
def open_output(out: StrPath | None, keep: bool = False, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """Open a result file, or standard output for None or `-`. A file to `keep` must equal the result."""
    if out is None or out == "-":
        with _standard_output() as stream:
            yield stream
        return
    path = Path(out)
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file to write")
    require_unsealed(path)
    if keep and path.is_file():
        with path.open("rb") as kept:
            yield cast(BinaryIO, _Comparer(kept))
            if kept.read(1):
                raise _differs(path, "file")
    elif path.exists() and not path.is_file():  # a pipe or a device, which cannot be moved into place
        with path.open("wb") as stream:
            yield stream
    else:
        with replacing(path, scratch) as stream:
            yield stream


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        yield sys.stdout.buffer
    else:  # a notebook's takes only text
        yield (collected := io.BytesIO())
        sys.stdout.write(collected.getvalue().decode())
    sys.stdout.flush()


class _Comparer(io.RawIOBase):
    """Writes nothing, and stops the run at the first byte that would change a file."""

    def __init__(self, kept: BinaryIO) -> None:
        self._kept = kept

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        if self._kept.read(len(content)) != content:
            raise _differs(self._kept.name, "file")
        return len(content)


def _differs(path: StrPath, place: str) -> ScantError:
    return ScantError(f"{path} exists and differs; write to another {place}, or pass --force")


def require_unused(path: Path) -> None:
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise ScantError(f"{path} already exists, and is never overwritten; choose another name")
    require_unsealed(path)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Fill a temporary folder that becomes `path` only if the block ends well."""
    require_unused(path)
    with _staging(path) as temporary:
        yield temporary
        if path.is_dir():  # it may be somebody's working directory, so it stays
            for child in temporary.iterdir():
                child.rename(path / child.name)
        else:
            temporary.rename(path)


def write_folder(
    out: StrPath, files: Iterable[tuple[str, bytes]], force: bool = False, scratch: Path | None = None
) -> None:
    """Add files to a folder. If one would replace a different file, none is written, unless forced."""
    folder = Path(out)
    require_folder(folder)
    with _staging(folder, scratch) as temporary:
        changed = []
        for name, content in files:
            target = folder / (name := as_on_disk(folder, name))
            if target.exists() and target.read_bytes() == content:
                continue
            require_room(target, force)
            write_new(temporary, name, content)
            changed.append(name)
        for below in {(folder / name).parent for name in changed} - {folder}:
            require_unsealed(below)
        for name in changed:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (temporary / name).replace(folder / name)


def require_folder(folder: Path) -> None:
    if folder.is_file():
        raise UsageError(f"{folder} is a file; name a folder to write into")
    require_unsealed(folder)


def require_room(target: Path, force: bool) -> None:
    """Refuse to give other content to a file in an output folder."""
    if target.exists() and target.suffix == ".txt" and not has_annotation(target):
        raise ScantError(f"{target} is another text; move it, or write to another folder")
    if target.exists() and not force:
        raise _differs(target, "folder")


def write_new(folder: Path, name: str, content: bytes) -> None:
    """Create a file below a folder. The name may come from data, so it must not lead out of the folder."""
    if Path(name).anchor or ".." in Path(name).parts:
        raise ScantError(f"{name!r} would lie outside the output folder; rename it")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        with (folder / name).open("xb") as stream:
            stream.write(content)
    except FileExistsError:
        raise ScantError(f"two inputs would both be written as {name}; rename one of them") from None


@contextmanager
def _staging(folder: Path, scratch: Path | None = None) -> Iterator[Path]:
    folder = real_path(folder)
    temporary = _temporary(scratch or (folder if folder.is_dir() else folder.parent))
    try:
        with named_after(folder, temporary):
            temporary.mkdir(parents=True)
            yield temporary
    finally:
        shutil.rmtree(temporary, ignore_errors=True)
