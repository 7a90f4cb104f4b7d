"""Find the plain texts that a user names as TEXT."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from scant.corpus.files import File, list_files
from scant.corpus.projects import with_suffix
from scant.errors import ScantError
from scant.output import StrPath


class PlainText(NamedTuple):
    """Its id is its stem, or its path below the folder in which it was found."""

    id: str
    file: File

    @property
    def size(self) -> int:
        return self.file.size


def find_texts(paths: Iterable[StrPath]) -> list[PlainText]:
    """Each named file, whatever its suffix, and every `.txt` in each named folder or `.zip`."""
    found: dict[str, File] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise ScantError(f"{path}: there is no such file or folder")
        if path.is_dir() or path.suffix.lower() == ".zip":
            texts = with_suffix(list_files(path), ".txt")
        else:
            texts = {path.stem: File.at(path)}
        if not texts:
            raise ScantError(f"{path} holds no .txt file")
        for name, file in texts.items():
            if found.setdefault(name, file) != file:
                raise ScantError(f"{found[name]} and {file} would both be called {name}; rename one of them")
    return [PlainText(name, file) for name, file in found.items()]
