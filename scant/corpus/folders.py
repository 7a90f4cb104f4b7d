"""Find the documents in a brat folder, and tell annotators' folders from plain ones."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from scant.corpus.entries import BratEntry, Entry, FileEntry
from scant.formats.registry import format_of
from scant.util.files import File, UnreadableError, by_name
from scant.validation.options import Options

AnyEntry = TypeVar("AnyEntry", bound=Entry)
Copy = TypeVar("Copy", File, FileEntry)

PROJECT_FILE = "scant-project.json"
"""Written by `scant init`. Where it stands, the sub-folders are annotators."""

DECISIONS = "decisions.tsv"
"""Written by `scant adjudicate`. Where it stands, the folder is a consensus."""

CONSENSUS_DOCUMENTS = "documents"
"""The sub-folder of a consensus with its documents and brat's configuration. It is no part of an id."""


def with_consensus_ids(files: Mapping[str, File]) -> Mapping[str, File]:
    """The same files, by their names without a consensus' sub-folder."""
    tops = [name.removesuffix(DECISIONS) for name in files if posixpath.basename(name) == DECISIONS]
    for top in tops:
        below = f"{top}{CONSENSUS_DOCUMENTS}/"
        if f"{below}annotation.conf" in files:
            files = by_name(
                (top + name.removeprefix(below) if name.startswith(below) else name, file)
                for name, file in files.items()
            )
    return files


def with_suffix(files: Mapping[str, File], *suffixes: str) -> dict[str, File]:
    """The files that have one of the suffixes, in whatever case, by their names without it."""
    return _by_stem({name: file for name, file in files.items() if name.lower().endswith(suffixes)})


def _by_stem(files: Mapping[str, File]) -> dict[str, File]:
    found: dict[str, File] = {}
    for name, file in files.items():
        stem = posixpath.splitext(name)[0]
        if stem in found:
            file = found[stem]._replace(
                fault=f"it and {file} would both be called {stem}; rename one of them"
            )
        found[stem] = named(file, stem)
    return found


def named(file: File, name: str) -> File:
    """The name becomes an id, so it must be text."""
    if re.search("[\udc80-\udcff]", name):  # how Python keeps bytes that it could not decode
        return file._replace(fault="its name cannot be decoded; rename it, or set PYTHONUTF8=1")
    return file


def brat_entries(files: Mapping[str, File], by_annotator: bool = False) -> list[BratEntry]:
    """One entry for each `.ann`. A text without one has not been annotated, and is no document yet."""
    texts = with_suffix(files, ".txt")
    entries = [
        BratEntry(id=stem, ann=ann, txt=texts.get(stem), size=ann.size + texts.get(stem, ann).size)
        for stem, ann in with_suffix(files, ".ann").items()
    ]
    if by_annotator or PROJECT_FILE in files or _folders_share_a_text(texts, File.read_text):
        return [_under_annotator(entry) for entry in entries]
    return entries


def file_entries(files: Mapping[str, File], annotated: bool) -> list[FileEntry]:
    """One entry for each file in a format of annotations, or for each in a format of stories alone."""
    formats = {name: format_of(name, file) for name, file in files.items() if name != PROJECT_FILE}
    wanted = {name: found for name, found in formats.items() if found and found.annotated == annotated}
    format_by_stem = {posixpath.splitext(name)[0]: found for name, found in wanted.items()}
    return [
        FileEntry(id=stem, file=file, format=format_by_stem[stem], size=file.size)
        for stem, file in _by_stem({name: files[name] for name in wanted}).items()
    ]


def annotated_file_entries(files: Mapping[str, File], by_annotator: bool = False) -> list[FileEntry]:
    entries = file_entries(files, annotated=True)
    by_stem = {entry.id: entry for entry in entries}
    if by_annotator or _folders_share_a_text(by_stem, lambda entry: entry.document(Options()).text):
        return [_under_annotator(entry) for entry in entries]
    return entries


def _under_annotator(entry: AnyEntry) -> AnyEntry:
    annotator, _, name = entry.id.partition("/")
    return replace(entry, id=name, annotator=annotator) if name else entry


def _folders_share_a_text(files: Mapping[str, Copy], text_of: Callable[[Copy], str]) -> bool:
    namesakes = defaultdict(list)
    for stem, file in files.items():
        if "/" in stem:
            namesakes[stem.partition("/")[2]].append(file)
    return any(_any_alike(group, text_of) for group in namesakes.values() if len(group) > 1)


def _any_alike(files: Iterable[Copy], text_of: Callable[[Copy], str]) -> bool:
    """A copy that was saved on Windows is still a copy, and the checks will say how it differs."""
    seen = set()
    for file in files:
        with suppress(UnreadableError):  # reported when its document is read
            if text := text_of(file).replace("\r", "").strip("\ufeff \n"):
                if hash(text) in seen:
                    return True
                seen.add(hash(text))
    return False
