"""Turn whatever a user names as TEXT into a corpus."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from posixpath import splitext

from scant.corpus.dataset import Corpus
from scant.corpus.entries import BratEntry, Entry, FileEntry
from scant.corpus.folders import file_entries, named, with_consensus_ids, with_suffix
from scant.corpus.release import installed
from scant.corpus.sources import is_container, resolve, with_partner
from scant.errors import ScantError, ScantWarning, UsageError
from scant.formats.registry import PLAIN, format_of
from scant.util.checks import as_list
from scant.util.files import File, list_files
from scant.util.messages import counted, listed
from scant.util.output import StrPath
from scant.validation.options import Options

Texts = StrPath | Iterable[StrPath]

_ANY_SCHEME = Options(sceneml=False)
_BRATS_OWN = (".ann", ".conf", ".bak")


def find_texts(paths: Texts, with_annotations: bool = False) -> Corpus:
    """Each named file, the stories in each folder or `.zip`, and the texts of each corpus.

    `with_annotations`, a `.txt` comes with the `.ann` beside it.
    """
    found: dict[str, Entry] = {}
    for path in map(Path, as_list(paths)):
        for entry in _entries_at(path, with_annotations):
            if (other := found.setdefault(entry.id, entry)) != entry:
                clash = f"{other.text_path} and {entry.text_path} would both be called {entry.id}"
                raise ScantError(f"{clash}; rename one of them")
    return Corpus("texts", tuple(found.values()), _ANY_SCHEME)


def _entries_at(path: Path, with_annotations: bool) -> Sequence[Entry]:
    if not path.exists():
        if re.split("[@:]", str(path))[0] in installed():
            return resolve(str(path), _ANY_SCHEME).entries
        raise ScantError(f"{path}: there is no such file or folder")
    if is_container(path):
        closed: list[File] = []
        files = with_consensus_ids(list_files(path, closed))
        entries = _in_folder(path, files, closed)
    elif path.suffix.lower() == ".ann":
        raise UsageError(f"{path} is an annotation; name its .txt, or the folder")
    else:  # a pipe can be read only once, and only by this process
        file = named(File.at(path) if path.is_file() else File.at(path).packed(), path.stem)
        entries = [
            FileEntry(id=path.stem, file=file, format=format_of(path.name, file) or PLAIN, size=file.size)
        ]
        files = dict(with_partner(path)) if with_annotations else {}
    annotations = with_suffix(files, ".ann") if with_annotations else {}
    return [_paired(entry, annotations.get(entry.id)) for entry in entries]


def _in_folder(path: Path, files: Mapping[str, File], closed: Iterable[File]) -> list[FileEntry]:
    entries = file_entries(files, annotated=False) or [
        entry for entry in file_entries(files, annotated=True) if entry.format.recognises(entry.file)
    ]
    taken = {(entry.id, entry.format) for entry in entries}
    others = [name for name, file in files.items() if (splitext(name)[0], format_of(name, file)) not in taken]
    others = [name for name in others if not name.lower().endswith(_BRATS_OWN)]
    entries += [FileEntry(id=file.path, file=file, format=PLAIN) for file in closed]
    if not entries:
        raise ScantError(f"{path} holds no .txt file" + f", only {listed(others)}" * bool(others))
    if others:
        message = f"passed over {counted(len(others), 'other file')} in {path}: {listed(others, 20)}"
        warnings.warn(message, ScantWarning, stacklevel=2)
    return entries


def _paired(entry: FileEntry, ann: File | None) -> Entry:
    if not (entry.format == PLAIN and ann and ann.size):
        return entry
    pair = BratEntry(id=entry.id, ann=ann, txt=entry.file, size=entry.size)
    if error := next((one for one in pair.load(_ANY_SCHEME).problems if one.blocks_reading), None):
        message = f"the layers in {ann} are not carried over, since it has errors: {error}"
        warnings.warn(message, ScantWarning, stacklevel=2)
        return entry
    return pair
