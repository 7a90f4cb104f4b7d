"""Write results whole or not at all, and never over somebody's annotations."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from scant.errors import ScantError, UsageError

StrPath = str | os.PathLike[str]

ANN_SUFFIXES = (".ann", ".ANN", ".Ann")


def real_path(path: StrPath) -> Path:
    """Unlike `Path.resolve`, this reports a loop of links in the same way on every Python."""
    with suppress(FileNotFoundError):
        os.stat(path)
    return Path(os.path.realpath(path))


def _temporary(folder: Path) -> Path:
    """A hidden name, so that what a killed run leaves behind is never read as data."""
    return folder / f".scant-{os.urandom(6).hex()}.tmp"


@contextmanager
def named_after(out: StrPath, temporary: Path) -> Iterator[None]:
    """An error in writing something temporary names the output that the user knows."""
    try:
        yield
    except OSError as error:
        if error.filename is None or Path(error.filename).is_relative_to(temporary):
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
def open_output(out: StrPath | None, force: bool = False, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """Open a result file, or standard output for None or `-`."""
    if out is None or out == "-":
        with _standard_output() as stream:
            yield stream
        return
    path = Path(out)
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file to write")
    if not force and _is_annotated(real_path(path)):
        raise ScantError(f"{path} belongs to an annotated document; write to another file")
    if path.exists() and not path.is_file():  # a pipe or a device, which cannot be moved into place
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


def _is_annotated(path: Path) -> bool:
    return (
        path.suffix.lower() in (".ann", ".txt")
        and path.is_file()
        and any(path.with_suffix(suffix).exists() for suffix in ANN_SUFFIXES)
    )


def require_unused(path: Path) -> None:
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise ScantError(f"{path} already exists, and is never overwritten; choose another name")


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
    if folder.is_file():
        raise UsageError(f"{folder} is a file; name a folder to write into")
    with _staging(folder, scratch) as temporary:
        changed = []
        for name, content in files:
            target = folder / name
            if target.exists() and target.read_bytes() == content:
                continue
            if target.exists() and not force:
                raise ScantError(f"{target} exists and differs; write to another folder, or pass --force")
            write_new(temporary, name, content)
            changed.append(name)
        for name in changed:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (temporary / name).replace(folder / name)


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
