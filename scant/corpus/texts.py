"""Find the plain texts that a user names as TEXT."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scant.corpus.folders import named, with_suffix, without_brat_links
from scant.corpus.release import installed
from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.util.checks import as_list
from scant.util.files import File, UnreadableError, list_files
from scant.util.output import StrPath


@dataclass(frozen=True, slots=True)
class PlainText:
    """Its id is its stem, or its path below the folder in which it was found."""

    id: str
    file: File

    @property
    def size(self) -> int:
        return self.file.size

    @property
    def text_path(self) -> str:
        return str(self.file)

    def document(self) -> Document:
        if "\0" in (content := self.file.read_text()):
            raise UnreadableError(
                self.text_path, "it holds NUL bytes, so it is not plain text; save it as UTF-8"
            )
        return Document(self.id, content)


def find_texts(paths: StrPath | Iterable[StrPath]) -> list[PlainText]:
    """Each named file, unless it is a `.ann`, and every `.txt` in each named folder or `.zip`."""
    found: dict[str, File] = {}
    for path in map(Path, as_list(paths)):
        if not path.exists():
            raise ScantError(f"{path}: there is no such file or folder{_if_corpus(str(path))}")
        if path.suffix.lower() == ".ann" and path.is_file():
            raise UsageError(f"{path} is an annotation; name its .txt, or the folder")
        if path.is_dir() or path.suffix.lower() == ".zip":
            closed: list[File] = []
            texts = with_suffix(without_brat_links(list_files(path, closed)), ".txt") | {
                file.path: file for file in closed
            }
        else:  # a pipe can be read only once, and only by this process
            texts = {path.stem: named(File.at(path) if path.is_file() else File.at(path).packed(), path.stem)}
        if not texts:
            raise ScantError(f"{path} holds no .txt file")
        for name, file in texts.items():
            if found.setdefault(name, file) != file:
                raise ScantError(f"{found[name]} and {file} would both be called {name}; rename one of them")
    return [PlainText(name, file) for name, file in found.items()]


def _if_corpus(name: str) -> str:
    is_corpus = re.split("[@:]", name)[0] in installed()
    return f"; for that corpus' texts, run `scant export {name} --format brat -o DIR`" if is_corpus else ""
