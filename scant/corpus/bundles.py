"""The documents in a table, an IOB file or JSON Lines, and the original texts that they are laid over."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scant.corpus.dataset import Corpus
from scant.corpus.entries import CheckedEntry, Entry, PartEntry
from scant.errors import FormatError
from scant.formats.cells import Frame, grid_of_frame
from scant.formats.parts import BrokenPart, Part, RowError
from scant.formats.registry import Format, bundle_format_of
from scant.schema import VDL_LAYER
from scant.util.files import File, UnreadableError
from scant.util.messages import counted, excerpt, listed

FRAME = "DataFrame"
_NO_FILE_NAME = re.compile(r"[\0-\x1f\\\udc80-\udcff]|(?:\A|/)\.{0,2}(?:/|\Z)|\A\w:")
_NUMBER = re.compile(r"[0-9]{1,15}(?:[.,][0-9]{1,15})?")


class _Bundle(NamedTuple):
    stem: str
    entries: list[PartEntry]


def frame_entries(frame: Frame) -> list[PartEntry]:
    from scant.formats.table import parts_of_grid

    try:
        return _entries(parts_of_grid(grid_of_frame(frame), FRAME, FRAME), FRAME)
    except FormatError as error:
        return _entries([BrokenPart.of(FRAME, error)], FRAME)


def bundle_entries(files: Mapping[str, File], is_folder: bool, by_annotator: bool) -> list[PartEntry]:
    """Files with the same documents are different annotators', named after their folder or themselves."""
    bundles = []
    for name, file in files.items():
        file = file if os.path.isfile(file.path) else file.packed()  # a pipe can be read only once
        if format := bundle_format_of(name, file, in_folder=is_folder):
            stem = posixpath.splitext(name)[0]
            bundles.append(_Bundle(stem, _entries(_parts(format, file, stem), str(file))))
    entries = [entry for bundle in bundles for entry in bundle.entries]
    is_nameless = by_annotator and not all(entry.annotator for entry in entries)
    if len(bundles) > 1 and (is_nameless or len({entry.name for entry in entries}) < len(entries)):
        entries = [_under(bundle.stem, entry) for bundle in bundles for entry in bundle.entries]
    return _each_once(entries)


def _parts(format: Format, file: File, stem: str) -> list[Part]:
    try:
        return list(format.parts(file, stem)) or [BrokenPart.of(stem, FormatError("it has no documents"))]
    except FormatError as error:
        return [BrokenPart.of(stem, error)]
    except UnreadableError as error:
        return [BrokenPart.of(stem, FormatError(error.cause))]


def _entries(parts: Iterable[Part], path: str) -> list[PartEntry]:
    entries = []
    for part in parts:
        # An export makes files and folders of these, which must stay inside its own folder.
        for name in filter(_NO_FILE_NAME.search, (part.id, part.annotator or "-")):
            cause = f"'{excerpt(name)}' cannot name a document or an annotator, as it is no path in a folder"
            part = BrokenPart.of(part, RowError(f"{cause}; rename it"))
        entries.append(
            PartEntry(
                id=part.id, annotator=part.annotator, split=part.split, size=part.size, part=part, path=path
            )
        )
    return entries


def _under(stem: str, entry: PartEntry) -> PartEntry:
    annotator, below, _ = stem.partition("/")
    name = entry.id if entry.part.named or not below else entry.id.partition("/")[2]
    return replace(entry, id=name, annotator=annotator)


def _each_once(entries: Sequence[PartEntry]) -> list[PartEntry]:
    found: dict[str, PartEntry] = {}
    for entry in entries:
        if (first := found.setdefault(entry.name, entry)) is not entry:
            place = first.path + f":{first.part.line}" * bool(first.part.line)
            cause = f"{entry.name} is also at {place}; delete one, or give it another id or annotator"
            found[entry.name] = _broken(entry, cause)
    return list(found.values())


def _broken(entry: PartEntry, cause: str) -> PartEntry:
    if isinstance(entry.part, BrokenPart):
        return entry
    return replace(entry, part=BrokenPart.of(entry.part, RowError(cause)))


def takes_originals(corpus: Corpus) -> bool:
    return any(map(without_original, corpus.all_entries))


def without_original(entry: Entry) -> PartEntry | None:
    entry = entry.entry if isinstance(entry, CheckedEntry) else entry
    return (
        entry if isinstance(entry, PartEntry) and entry.part.takes_original and not entry.original else None
    )


def laid_over(corpus: Corpus, originals: Corpus, keep_others: bool = False) -> Corpus:
    """Give tables and IOB files their exact texts. With `keep_others`, one that has its own may lack one."""
    if not takes_originals(corpus):
        return corpus
    originals = originals.one_of_each()
    by_id = {entry.id: entry for entry in originals.entries}
    alike = defaultdict(list)
    for entry in originals.entries:
        alike[_as_a_spreadsheet_reads(entry.id)].append(entry)
    unlaid = [one for one in map(without_original, corpus.all_entries) if one]
    sizes = Counter(entry.path for entry in unlaid)
    is_one_pair = len(by_id) == len(unlaid) == 1 and os.path.isfile(originals.name)
    in_order = {path: iter(_in_order(originals, size)) for path, size in sizes.items()}

    def laid(entry: PartEntry) -> PartEntry:
        if isinstance(entry.part, BrokenPart) and not entry.part.named:
            return entry
        found = [by_id[entry.id]] if entry.id in by_id else alike.get(_as_a_spreadsheet_reads(entry.id), [])
        if is_one_pair or not (entry.part.named or (found and sizes[entry.path] == 1)):
            found = [one] if (one := next(in_order[entry.path], None)) else []
        if len(found) == 1:
            one, part = found[0], replace(entry.part, id=found[0].id)
            return replace(
                entry, id=one.id, part=part, work=one.work, split=entry.split or one.split, original=one
            )
        if not entry.part.named:
            cause = f"it has {counted(sizes[entry.path], 'document')}, and {originals.name} has {len(by_id)}"
            cause += f" ({listed(list(by_id), 3)}); name each in `document`, or start each with -DOCSTART-"
            return _broken(replace(entry, id=entry.path), cause)
        if keep_others and entry.part.has_text and not found:
            return entry
        known = listed([one.id for one in found] or list(by_id))
        cause = f"{originals.name} has {'several documents like' if found else 'no document'} {entry.id}"
        return _broken(entry, f"{cause}: it has {known}; correct the id, or delete its rows")

    skipped = {name.partition("/")[2] for name in originals.skipped}.union(originals.skipped) - by_id.keys()
    entries = [laid(entry) for entry in unlaid if entry.id not in skipped]
    others = [entry for entry in corpus.all_entries if not without_original(entry)]
    return replace(corpus, all_entries=(*others, *_each_once(entries)), inventories=None)


def _in_order(originals: Corpus, count: int) -> Iterable[Entry]:
    """All the originals, or those with a VDL layer, which are all that an export of VDL has."""
    entries = originals.entries
    if count < len(entries):
        entries = [entry for entry in entries if VDL_LAYER in entry.document(originals.options).layers]
    if count == len(entries):
        yield from entries


def _as_a_spreadsheet_reads(name: str) -> str | float:
    """It takes `01` for the number 1."""
    return float(name.replace(",", ".")) if _NUMBER.fullmatch(name) else name.casefold()
