"""`scant.release`: freeze a project as a versioned corpus. The same input gives the same bytes."""

from __future__ import annotations

import re
import warnings
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry
from scant.corpus.finished import finished_work, left_out_notes
from scant.corpus.frozen_labels import freeze
from scant.corpus.loader import ReadingOptions, read
from scant.corpus.manifest import (
    DATASHEET,
    MANIFEST,
    NAME,
    VERSION,
    ListedText,
    Manifest,
    Original,
    annotation_path,
    sentences_path,
)
from scant.corpus.release import Release
from scant.corpus.sources import Source
from scant.corpus.works import works_of
from scant.document import Document
from scant.errors import ScantError, ScantWarning, UsageError
from scant.labels.sentences import segmentation_of
from scant.releases.datasheet import Caveats, completed, draft_datasheet
from scant.releases.quotations import quoting_names, require_unquoted, runs_of, without_quotations
from scant.releases.splits import Placement, check_twins, place
from scant.text.sentences import SPLITTER, split_sentences
from scant.text.tokens import count_words
from scant.util import parallel
from scant.util.checks import as_list
from scant.util.checksums import sha256
from scant.util.files import File, composed, list_files
from scant.util.git import keep_line_endings
from scant.util.messages import listed
from scant.util.output import StrPath, new_folder, require_unused, write_new
from scant.util.tables import read_tsv
from scant.validation.options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

SOLE_ANNOTATOR = "main"


def release(
    project: Source,
    out: StrPath | None = None,
    *,
    name: str,
    version: str,
    description: str = "",
    licence: str = "",
    citation: str = "",
    datasheet: StrPath | None = None,
    default_annotator: str | None = None,
    splits: Mapping[str, str] | StrPath | None = None,
    seed: int = 0,
    keep_unmarked: bool = False,
    keep_unfinished: bool = False,
    texts: bool = True,
    keep_attributes: str | Iterable[str] = (),
    originals: StrPath | None = None,
    **options: Unpack[ReadingOptions],
) -> Release:
    """Check a project, and freeze it as a versioned corpus. One work is never in two splits.

    Args:
        project: A path, a corpus' name, a `Corpus` or a list of documents.
        out: The release's folder, which must be new or empty. By default `NAME/VERSION`.
        name: Such as `my-corpus`.
        version: Such as `1.0.0`.
        description: One line about the corpus.
        licence: Its terms of use, such as `CC BY 4.0`.
        citation: How to cite it.
        datasheet: Your finished datasheet. By default a draft is written.
        default_annotator: Whose labels are read unless another is picked. By default, who has most documents.
        splits: A split for each work, document or folder; or a TSV file with two or three of the columns
            `document`, `work` and `split`. By default the works are dealt out.
        seed: For dealing them out.
        keep_unmarked: Take a document in which nothing is marked as finished, and keep it.
        keep_unfinished: Also publish the work that is known to be unfinished. The datasheet says so.
        texts: Whether the texts are included. Without them, no quotation is either.
        keep_attributes: Attributes that stay in a release without texts, though they have words of the text.
        originals: A TSV file with the columns `file`, `sha256` and `url`, where `fetch` can get the texts.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    if not re.fullmatch(NAME, name) or not re.fullmatch(VERSION, version):
        raise UsageError(
            f"a release is named like my-corpus and numbered like 1.0.0; got {name!r} and {version!r}"
        )
    require_unused(target := Path(out or Path(name, version)))
    corpus = read(project, **options)
    default_annotator = composed(default_annotator or corpus.annotator or "")
    corpus = corpus.in_full()
    finished, unfinished = finished_work(corpus)
    if not keep_unfinished:
        corpus = finished
        for note in left_out_notes(unfinished):
            if not corpus:
                raise ScantError(f"no document of {corpus.name} is finished. {note}")
            warnings.warn(note[0].lower() + note[1:], ScantWarning, stacklevel=2)
    if corpus.unmarked and not keep_unmarked:
        corpus = _without_unmarked(corpus)
    by_id = _entries_by_id(corpus)
    coverage = Counter(annotator for entries in by_id.values() for annotator in entries)
    default_annotator = default_annotator or max(sorted(coverage), key=coverage.__getitem__)
    if default_annotator not in coverage:
        raise UsageError(
            f"there is no annotator {default_annotator!r}; choose from {listed(sorted(coverage))}"
        )
    places = place(works_of({entry.id: entry.work for entry in corpus.entries}, corpus.name), splits, seed)
    library = _Library(Path(originals)) if originals else None
    own_sheet = File.at(Path(datasheet)).read() if datasheet else None
    schema, jobs = options.get("schema", "sceneml"), options.get("jobs", 1)
    quoting = None
    if not texts:
        about = f"{description}\n{(own_sheet or b'').decode(errors='replace')}"
        found = corpus.map(partial(_quoting, frozenset(runs_of(about))), jobs)
        quoting = set().union(*found).difference(as_list(keep_attributes))
    drafts = [_Text(key, places[key], entries) for key, entries in by_id.items()]
    listings, checksums, digests = [], {}, {}
    caveats, lost = Caveats(unfinished=unfinished if keep_unfinished else ()), Counter[str]()
    with new_folder(target) as folder:
        for one in parallel.run(partial(_freeze, corpus.options, quoting), drafts, jobs, doing="freezing"):
            listings.append(library.locate(one.listing, one.text) if library else one.listing)
            if one.listing.words:
                digests[one.listing.id] = one.digest
            lost += one.lost
            for path, content in one.files.items():
                write_new(folder, path, content)
                checksums[path] = sha256(content)
                if path.endswith((".ann", ".offsets")):
                    caveats.add(one.listing.id, content.decode())
        check_twins(digests, places)
        manifest = Manifest(
            *(name, version, description, licence, citation, default_annotator, SPLITTER, texts),
            *(schema, sorted(corpus.options.ignore), listings, library.used if library else {}, checksums),
        )
        sheet = (
            draft_datasheet(manifest, caveats).encode()
            if own_sheet is None
            else completed(own_sheet, caveats)
        )
        write_new(folder, DATASHEET, sheet)
        manifest = replace(manifest, files=dict(sorted({**checksums, DATASHEET: sha256(sheet)}.items())))
        write_new(folder, MANIFEST, manifest.to_bytes())
        keep_line_endings(folder)  # hidden, so it is no part of the manifest or its digest
    remarks = [*caveats.sentences(), *_losses(lost, quoting or ())]
    if own_sheet is not None and sheet != own_sheet:
        remarks.append(f"{datasheet} is silent on this, so the release's copy has it added at the end")
    for remark in remarks:
        warnings.warn(remark, ScantWarning, stacklevel=2)
    return Release.of(list_files(target), str(target))


def _quoting(runs: frozenset[str], document: Document) -> set[str]:
    require_unquoted(document, runs)
    return quoting_names(document)


def _losses(lost: Counter[str], quoting: Collection[str]) -> list[str]:
    if not lost:
        return []
    what = ", ".join(f"{name} ({count:,})" for name, count in sorted(lost.items()))
    way_out = f"; to publish such words, pass --keep-attribute {min(quoting)}" if quoting else ""
    return [f"left out, as it may quote the text: {what}{way_out}"]


def _without_unmarked(corpus: Corpus) -> Corpus:
    unmarked = set(corpus.unmarked)
    kept = corpus.keep(lambda entry: entry.name not in unmarked)
    way_out = "pass --keep-unmarked if they are finished and hold no scene"
    if not kept:
        raise ScantError(f"nothing is marked in any document of {corpus.name}; {way_out}")
    warnings.warn(
        f"left out, as nothing is marked: {listed(corpus.unmarked)}; {way_out}", ScantWarning, stacklevel=3
    )
    return kept


def _entries_by_id(corpus: Corpus) -> dict[str, dict[str, Entry]]:
    by_id: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in sorted(corpus.entries, key=lambda entry: (entry.id, entry.annotator or "")):
        by_id[entry.id][entry.annotator or SOLE_ANNOTATOR] = entry
    return by_id


class _Text(NamedTuple):
    """One text, with its entries by annotator."""

    id: str
    place: Placement
    entries: Mapping[str, Entry]

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries.values())


class _Frozen(NamedTuple):
    listing: ListedText
    text: str
    digest: str
    """The same for copies that differ only in white space."""
    files: dict[str, bytes]
    lost: Counter[str]


def _freeze(options: Options, quoting: Collection[str] | None, draft: _Text) -> _Frozen:
    """`quoting` has the attributes to leave out, or is None for a release with texts."""
    documents = {annotator: entry.document(options) for annotator, entry in draft.entries.items()}
    first, *others = documents.values()
    text, content = first.text, first.text.encode()
    if any(other.text != text for other in others):
        raise ScantError(
            f"the annotators' copies of {draft.id} differ, and a release holds one text for each id"
        )
    if any(document.untouched and document.untouched.exact_segments for document in documents.values()):
        raise ScantError(
            f"{draft.id}: brat cannot keep the shared task's exact offsets and sentences, nor can a release; "
            "to accept that, run `scant export --format brat` and release the result"
        )
    sentences = split_sentences(text)
    labels = {annotator: segmentation_of(document, sentences) for annotator, document in documents.items()}
    files, lost = {sentences_path(draft.id): freeze(labels)}, Counter[str]()
    for annotator, document in documents.items():
        if quoting is None:
            files[annotation_path(annotator, draft.id, ".txt")] = content
            files[annotation_path(annotator, draft.id, ".ann")] = document.standoff.encode()
        else:
            offsets, dropped = without_quotations(document.standoff, quoting)
            files[annotation_path(annotator, draft.id, ".offsets")] = offsets.encode()
            lost += dropped
    sizes = len(text), *count_words(text), len(sentences)
    listing = ListedText(
        draft.id, draft.place.work, draft.place.split, list(documents), sha256(content), *sizes
    )
    digest = sha256(content.removeprefix(BOM_UTF8).translate(None, b" \t\r\n"))
    return _Frozen(listing, text, digest, files, lost)


class _Library:
    """The published files that a project's texts were cut from, in a folder named like their TSV list."""

    def __init__(self, listing: Path) -> None:
        self.folder = listing.with_suffix("")
        self.listed = {
            row["file"]: Original(row["url"], row["sha256"])
            for row in read_tsv(listing, ("file", "sha256", "url"))
        }
        self.used: dict[str, Original] = {}
        self.latest: tuple[str, str] | None = None

    def locate(self, listing: ListedText, text: str) -> ListedText:
        # Chapters of one book come together, so the last book is tried first, and finished ones last.
        unused = (name for name in self.listed if name not in self.used)
        for name in chain((self.latest or ())[:1], unused, self.used):
            if (start := self._text(name).find(text)) >= 0:
                self.used[name] = self.listed[name]
                return replace(listing, original=name, start=start)
        raise ScantError(f"the text of {listing.id} is not part of any file in {self.folder}, word for word")

    def _text(self, name: str) -> str:
        if not self.latest or self.latest[0] != name:
            file = File.at(self.folder / name)
            text = file.read_text()
            if sha256(text.encode()) != self.listed[name].sha256:
                raise ScantError(f"{file} does not match the checksum listed for it")
            self.latest = name, text.replace("\r\n", "\n")
        return self.latest[1]
