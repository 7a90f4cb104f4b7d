"""Turn whatever a user names as TEXT into a corpus."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import dirname, splitext

from scant.corpus.dataset import Corpus
from scant.corpus.entries import BratEntry, Entry, FileEntry
from scant.corpus.folders import file_entries, named, with_consensus_ids, with_suffix
from scant.corpus.release import installed
from scant.corpus.sources import is_container, resolve, with_partner
from scant.document import Document
from scant.errors import ScantError, ScantWarning, UsageError
from scant.formats.registry import BOOKS, FORMATS, PLAIN, REPORT_PAGE, bundle_format_of, format_of
from scant.util.checks import as_list
from scant.util.files import File, list_files
from scant.util.messages import counted, listed
from scant.util.output import StrPath
from scant.validation.options import Options

Texts = StrPath | Iterable[StrPath]

_ANY_SCHEME = Options(sceneml=False)
_BRATS_OWN = (".ann", ".conf", ".bak")
_CONTAINER = "META-INF/container.xml"
_UNPACKED = "it is an unpacked EPUB; zip its contents, and end the name in .epub"


def find_texts(paths: Texts, with_annotations: bool = False) -> Corpus:
    """Each named file, the stories in each folder or `.zip`, and the texts of each corpus.

    `with_annotations`, a `.txt` comes with the `.ann` beside it.
    """
    entries = [entry for path in map(Path, as_list(paths)) for entry in _entries_at(path, with_annotations)]
    found: dict[str, Entry] = {}
    for entry in _told_apart(entries):
        if (other := found.setdefault(entry.id, entry)) != entry:
            clash = f"{other.text_path} and {entry.text_path} would both be called {entry.id}"
            raise ScantError(f"{clash}; rename one of them")
    return Corpus("texts", tuple(found.values()), _ANY_SCHEME)


@dataclass(frozen=True, kw_only=True)
class _ExtractedPair(BratEntry):
    """A pair that an earlier run wrote beside its book. It keeps the book's chapters."""

    book: Entry

    def document(self, options: Options) -> Document:
        book = self.book.document(options)
        return replace(super().document(options), metadata=book.metadata, layout=book.layout)


def _told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """Where two formats share a name, a book's id keeps its suffix. A book and its own text count once."""
    suffixes = defaultdict(set)
    for entry in entries:
        suffixes[entry.id].add(_suffix(entry))
    texts = {entry.id: entry for entry in entries if _suffix(entry) == ".txt"}
    kept, copies = [], set()
    for entry in entries:
        if isinstance(entry, FileEntry) and entry.format in BOOKS and len(suffixes[entry.id]) > 1:
            if entry.id in copies or not _is_extracted(texts.get(entry.id), entry):
                entry = replace(entry, id=entry.id + _suffix(entry))
            if _is_extracted(text := texts.get(entry.id), entry):
                copies.add(entry.id)
                if isinstance(text, BratEntry):
                    entry = _ExtractedPair(
                        id=entry.id, ann=text.ann, txt=text.txt, size=text.size, book=entry
                    )
        kept.append(entry)
    return [one for one in kept if one.id not in copies or one != texts[one.id]]


def _suffix(entry: Entry) -> str:
    return splitext(entry.text_path)[1].lower()


def _is_extracted(text: Entry | None, book: FileEntry) -> bool:
    """Only a text with an .ann can have come from scant, so no other book is read for this."""
    if text is None or not os.path.exists(splitext(text.text_path)[0] + ".ann"):
        return False
    with suppress(ScantError):  # reported when it is read
        return text.document(_ANY_SCHEME).text == book.document(_ANY_SCHEME).text
    return False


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
        if bundle_format_of(path.name, file, in_folder=True):
            way_out = f"`scant export {path} --format brat -o FOLDER` gives its texts"
            raise UsageError(f"{path} holds annotations, and is no story; {way_out}")
        entries = [
            FileEntry(id=path.stem, file=file, format=format_of(path.name, file) or PLAIN, size=file.size)
        ]
        files = dict(with_partner(path)) if with_annotations else {}
    annotations = with_suffix(files, ".ann") if with_annotations else {}
    return [_paired(entry, annotations.get(entry.id)) for entry in entries]


def _in_folder(path: Path, files: Mapping[str, File], closed: Iterable[File]) -> list[FileEntry]:
    unpacked = tuple(name.removesuffix(_CONTAINER) for name in files if f"/{name}".endswith(f"/{_CONTAINER}"))
    if unpacked == ("",) and path.is_file():
        return [FileEntry(id=path.stem, file=File.at(path), format=FORMATS["EPUB"], size=path.stat().st_size)]
    files = {name: file for name, file in files.items() if not name.startswith(unpacked)}
    entries = _stories(files) or [
        entry for entry in file_entries(files, annotated=True) if entry.format.recognises(entry.file)
    ]
    closed = [*closed, *(File(str(path / folder), fault=_UNPACKED) for folder in unpacked)]
    taken = {(entry.id, entry.format) for entry in entries}
    others = [name for name, file in files.items() if (splitext(name)[0], format_of(name, file)) not in taken]
    others = [name for name in others if not name.lower().endswith(_BRATS_OWN)]
    entries += [FileEntry(id=file.path, file=file, format=PLAIN) for file in closed]
    if not entries:
        raise ScantError(
            f"{path} holds no .txt, EPUB, HTML or TEI file" + f", only {listed(others)}" * bool(others)
        )
    if others:
        message = f"passed over {counted(len(others), 'other file')} in {path}: {listed(others, 20)}"
        warnings.warn(message, ScantWarning, stacklevel=2)
    return entries


def _stories(files: Mapping[str, File]) -> list[FileEntry]:
    """A report is none, and nor is what a browser saves beside a page."""
    pages = {name for name in files if name.lower().endswith(REPORT_PAGE.suffixes)}
    beside = {f"{splitext(name)[0]}_files" for name in pages}
    by_suffix: dict[str, dict[str, File]] = defaultdict(dict)
    for name, file in files.items():
        if not (name in pages and (dirname(name) in beside or REPORT_PAGE.recognises(file))):
            by_suffix[splitext(name)[1].lower()][name] = file
    order = {file: at for at, file in enumerate(map(str, files.values()))}
    found = (entry for alike in by_suffix.values() for entry in file_entries(alike, annotated=False))
    return sorted(found, key=lambda entry: order[entry.text_path])


def _paired(entry: FileEntry, ann: File | None) -> Entry:
    if not (entry.format == PLAIN and ann and ann.size):
        return entry
    pair = BratEntry(id=entry.id, ann=ann, txt=entry.file, size=entry.size)
    if error := next((one for one in pair.load(_ANY_SCHEME).problems if one.blocks_reading), None):
        message = f"the layers in {ann} are not carried over, since it has errors: {error}"
        warnings.warn(message, ScantWarning, stacklevel=2)
        return entry
    return pair
