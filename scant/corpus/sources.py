"""Turn whatever a user names as a SOURCE into a corpus. Nothing is checked here."""

import os
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from scant.corpus.bundles import FRAME, bundle_entries, frame_entries
from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry
from scant.corpus.folders import (
    DECISIONS,
    PROJECT_FILE,
    annotated_file_entries,
    brat_entries,
    file_entries,
    with_consensus_ids,
    with_suffix,
)
from scant.corpus.manifest import MANIFEST, NAME, is_manifest
from scant.corpus.release import OFFICIAL, Release, installed
from scant.corpus.works import is_book
from scant.document import Document
from scant.errors import ScantError, ScantWarning, UsageError
from scant.formats.cells import Frame
from scant.formats.registry import BOOKS, format_of
from scant.util.files import File, by_name, composed, list_files
from scant.util.messages import listed
from scant.validation.options import Options

Source = str | os.PathLike[str] | Corpus | Document | Iterable[Document] | Frame

_CORPUS_NAME = re.compile(rf"({NAME})(?:@([\w.]+))?")


class NotAnnotatedError(ScantError):
    """What was named as a SOURCE is a TEXT."""


def resolve(source: Source, options: Options, by_annotator: bool = False) -> Corpus:
    """Find the documents. `by_annotator` takes a folder's sub-folders for annotators without asking."""
    if isinstance(source, Corpus):
        options = source.options.then(options)
        return source if options == source.options else replace(source, options=options, inventories=None)
    if isinstance(source, str | os.PathLike):
        corpus = _locate(os.fspath(source), by_annotator)
    elif isinstance(source, Frame):
        corpus = Corpus(FRAME, tuple(frame_entries(source)))
    else:
        corpus = Corpus.of(source if isinstance(source, Iterable) else [source])
    return replace(corpus, options=options)


def several(sources: Source | Sequence[Source], *others: Source) -> list[Source]:
    """Sources given one by one or in a list. A list of documents is one source."""
    if isinstance(sources, Iterator):
        sources = list(sources)
    if isinstance(sources, list | tuple) and not any(isinstance(item, Document) for item in sources):
        if not sources:
            raise UsageError("name at least one source")
        return [*sources, *others]
    return [cast(Source, sources), *others]


def find_release(source: str | os.PathLike[str]) -> Release:
    """The release that a name or a path stands for. A folder that is no release does not hide a name."""
    name = os.fspath(source)
    if not os.path.exists(os.path.join(name, MANIFEST)) and (named := _CORPUS_NAME.fullmatch(name)):
        return Release.named(*named.groups())
    if release := _locate(name, by_annotator=False).release:
        return release
    raise ScantError(f"{source} is not a release: it has no {MANIFEST}; `scant corpus release` makes one")


def _locate(source: str, by_annotator: bool) -> Corpus:
    if os.path.exists(source):
        return _at_path(Path(source), by_annotator)
    whole, colon, split = source.rpartition(":")
    if colon and re.fullmatch(NAME, split):
        is_file = os.path.isfile(whole)
        return (_at_path(Path(whole), by_annotator) if is_file else _released(find_release(whole))).split(
            split
        )
    if named := _CORPUS_NAME.fullmatch(source):
        return _released(Release.named(*named.groups()))
    if "\n" in source:
        raise UsageError("a source is a path or a corpus' name; give a text as `scant.Document(id, text)`")
    raise ScantError(f"{source}: there is no such file or folder")


def is_container(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def _at_path(path: Path, by_annotator: bool) -> Corpus:
    files: Mapping[str, File] = list_files(path) if is_container(path) else with_partner(path)
    if is_container(path) and not path.is_dir():
        files = _unwrapped(files, composed(path.stem))
    if is_manifest(files.get(MANIFEST)):
        return _released(Release.of(files, str(path)))
    files = with_consensus_ids(_outside_releases(files))
    entries: Sequence[Entry] = brat_entries(files, by_annotator)
    if not entries:
        entries = _without_pairs(files, is_container(path), by_annotator)
    elif others := [str(one.file) for one in file_entries(files, True) if one.format.recognises(one.file)]:
        message = f"read {path} as a brat folder, and passed over the annotations in {listed(others)}"
        warnings.warn(message, ScantWarning, stacklevel=2)
    if not entries:
        hint = "a brat folder holds .ann files beside their .txt"
        if has_texts := bool(file_entries(files, annotated=False)) or not is_container(path):
            hint += ". For plain texts, `scant init` starts a project and `scant segment` finds the scenes"
        if path.is_file() and (kind := BOOKS.get(format_of(path.name, File.at(path)))):
            hint = f"it is a story in {kind}. `scant init` starts a project and `scant segment` finds scenes"
        if str(path) in (OFFICIAL, *installed()):
            hint = f"for the corpus of that name, write {path}@VERSION"
        raise (NotAnnotatedError if has_texts else ScantError)(f"{path}: found no annotations; {hint}")
    derived = frozenset(posixpath.dirname(name) for name in files if posixpath.basename(name) == DECISIONS)
    return Corpus(str(path), tuple(entries), derived=derived)


def _without_pairs(files: Mapping[str, File], is_folder: bool, by_annotator: bool) -> Sequence[Entry]:
    """An export that lies among a folder's documents is no part of them."""
    bundled = partial(bundle_entries, files, is_folder, by_annotator)
    if is_folder:
        return annotated_file_entries(files, by_annotator) or bundled()
    return bundled() or annotated_file_entries(files, by_annotator)


def _outside_releases(files: Mapping[str, File]) -> Mapping[str, File]:
    """A release that was written into its own project is no part of that project."""
    manifests = [name for name in files if name.endswith(f"/{MANIFEST}") and is_manifest(files[name])]
    folders = tuple(name.removesuffix(MANIFEST) for name in manifests)
    outside = {name: file for name, file in files.items() if not name.startswith(folders)}
    return outside if with_suffix(outside, ".ann") else files


def _released(release: Release) -> Corpus:
    default = composed(release.manifest.default_annotator)
    return Corpus(
        release.called, tuple(release.entries()), release=release, annotator=default, by_default=True
    )


def _unwrapped(files: Mapping[str, File], archive: str) -> Mapping[str, File]:
    """An archive of one folder reads as that folder does, unless that would take a book out of the ids."""
    tops = {name.partition("/")[0] for name in files}
    if len(tops) != 1 or not all("/" in name for name in files):
        return files
    top, inside = tops.pop(), {name.partition("/")[2]: file for name, file in files.items()}
    if top == archive or not inside.keys().isdisjoint((PROJECT_FILE, DECISIONS, MANIFEST)):
        return inside
    ids = with_suffix(inside, ".ann") or [entry.id for entry in file_entries(inside, annotated=True)]
    return files if is_book(top, ids) else inside


def with_partner(path: Path) -> Mapping[str, File]:
    """One file, or both halves of a brat pair when either is named."""
    pair = (".ann", ".txt")
    if path.suffix.lower() not in pair:
        return {path.name: File.at(path)}
    stem = composed(path.stem)
    names = [
        name for name in os.listdir(path.parent) if name[-4:].lower() in pair and composed(name[:-4]) == stem
    ]
    return by_name((name, File.at(path.with_name(name))) for name in names)
