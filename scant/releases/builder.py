"""`scant.release`: freeze a project as a versioned corpus. The same input gives the same bytes."""

from __future__ import annotations

import random
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scant import brat
from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry
from scant.corpus.frozen_labels import freeze
from scant.corpus.loader import ReadingOptions, read
from scant.corpus.manifest import (
    DATASHEET,
    MANIFEST,
    NAME,
    VERSION,
    Listing,
    Manifest,
    Original,
    annotation_path,
    sentences_path,
)
from scant.corpus.release import Release, with_quotes
from scant.corpus.sources import Source
from scant.errors import ScantError, ScantWarning, UsageError
from scant.labels.sentences import segmentation_of
from scant.releases.datasheet import draft_datasheet
from scant.text.sentences import SPLITTER, split_sentences
from scant.text.tokens import count_words
from scant.util import parallel
from scant.util.checksums import sha256
from scant.util.files import File, list_files
from scant.util.messages import listed
from scant.util.output import StrPath, new_folder, require_unused, write_new
from scant.util.tables import read_tsv
from scant.validation.options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

SOLE_ANNOTATOR = "main"
SHARES = {"train": 0.7, "dev": 0.15, "test": 0.15}

_CHAPTER_NUMBER = re.compile(r"(?:[-_. ]+[Cc]|(?<=[a-z])C)(?i:h|hap|hapter)[-_. ]?\d+.*$")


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
    texts: bool = True,
    originals: StrPath | None = None,
    **options: Unpack[ReadingOptions],
) -> Release:
    """Check a project and write it to `out`, by default `NAME/VERSION`, which must not exist.

    `splits` maps each work to a split, or is a TSV file with those two columns; by default works are dealt
    out with `seed`. Without `texts`, a TSV file of `originals` says where `fetch` can get them.
    A document with nothing marked counts as unfinished, unless `keep_unmarked` says that it has no scene.
    `options` are `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    if not re.fullmatch(NAME, name) or not re.fullmatch(VERSION, version):
        raise UsageError(
            f"a release is named like my-corpus and numbered like 1.0.0; got {name!r} and {version!r}"
        )
    require_unused(target := Path(out or Path(name, version)))
    corpus = read(project, **options)
    default_annotator = default_annotator or corpus.annotator
    corpus = corpus.in_full()
    if corpus.unmarked and not keep_unmarked:
        corpus = _without_unmarked(corpus)
    by_id = _entries_by_id(corpus)
    coverage = Counter(annotator for entries in by_id.values() for annotator in entries)
    default_annotator = default_annotator or max(sorted(coverage), key=coverage.__getitem__)
    if default_annotator not in coverage:
        raise UsageError(
            f"there is no annotator {default_annotator!r}; choose from {listed(sorted(coverage))}"
        )
    split_of = _splits(by_id, splits, seed)
    library = _Library(Path(originals)) if originals else None
    drafts = [_Draft(key, split_of[work_of(key)], entries) for key, entries in by_id.items()]
    schema, jobs = options.get("schema", "sceneml"), options.get("jobs", 1)
    frozen = parallel.run(partial(_freeze, corpus.options, texts), drafts, jobs, doing="freezing")
    with new_folder(target) as folder:
        listings, checksums = [], {}
        for listing, text, files in frozen:
            listings.append(library.locate(listing, text) if library else listing)
            for path, content in files.items():
                write_new(folder, path, content)
                checksums[path] = sha256(content)
        manifest = Manifest(
            *(name, version, description, licence, citation, default_annotator, SPLITTER, texts),
            *(schema, sorted(corpus.options.ignore), listings, library.used if library else {}, checksums),
        )
        sheet = File.at(Path(datasheet)).read() if datasheet else draft_datasheet(manifest).encode()
        write_new(folder, DATASHEET, sheet)
        manifest = replace(manifest, files=dict(sorted({**checksums, DATASHEET: sha256(sheet)}.items())))
        write_new(folder, MANIFEST, manifest.to_bytes())
    return Release.of(list_files(target), str(target))


def work_of(document_id: str) -> str:
    """The book that a document is from: its top folder, or its name without a chapter number."""
    folder, slash, _ = document_id.partition("/")
    return folder if slash else _CHAPTER_NUMBER.sub("", document_id)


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


class _Draft(NamedTuple):
    """One text, with its entries by annotator."""

    id: str
    split: str
    entries: Mapping[str, Entry]

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries.values())


def _freeze(options: Options, texts: bool, draft: _Draft) -> tuple[Listing, str, dict[str, bytes]]:
    """A text's listing, the text, and its files by name."""
    documents = {annotator: entry.document(options) for annotator, entry in draft.entries.items()}
    first, *others = documents.values()
    text, content = first.text, first.text.encode()
    if any(other.text != text for other in others):
        raise ScantError(
            f"the annotators' copies of {first.id} differ, and a release holds one text for each id"
        )
    if any(document.untouched and document.untouched.exact_segments for document in documents.values()):
        raise ScantError(
            f"{first.id}: brat cannot keep the shared task's exact offsets and sentences, nor can a release; "
            "to accept that, run `scant export --format brat` and release the result"
        )
    sentences = split_sentences(text)
    labels = {annotator: segmentation_of(document, sentences) for annotator, document in documents.items()}
    files = {sentences_path(first.id): freeze(labels)}
    for annotator, document in documents.items():
        standoff = document.standoff
        if texts:
            files[annotation_path(annotator, first.id, ".txt")] = content
        else:
            # A line that is no record may be part of a quote, and so hold text.
            records = [line for line in brat.parse(standoff) if not isinstance(line.record, brat.Malformed)]
            standoff = brat.format_lines(with_quotes(records, ""))
        files[annotation_path(annotator, first.id, ".ann" if texts else ".offsets")] = standoff.encode()
    sizes = len(text), *count_words(text), len(sentences)
    listing = Listing(first.id, work_of(first.id), draft.split, list(documents), sha256(content), *sizes)
    return listing, text, files


def _splits(
    by_id: Mapping[str, Mapping[str, Entry]], given: Mapping[str, str] | StrPath | None, seed: int
) -> Mapping[str, str]:
    works = sorted(set(map(work_of, by_id)))
    if given is None:
        return _deal(works, seed)
    if not isinstance(given, Mapping):
        given = {row["work"]: row["split"] for row in read_tsv(Path(given), ("work", "split"))}
    if missing := [work for work in works if not re.fullmatch(NAME, given.get(work, ""))]:
        raise ScantError(f"the splits give no name such as train, dev or test for {listed(missing)}")
    return given


def _deal(works: Sequence[str], seed: int) -> dict[str, str]:
    """Each split gets its share of the works, and at least one as far as they go round."""
    # `random()` is the one part of the generator that Python promises never to change.
    order = sorted(works, key=lambda work: random.Random(f"{seed}/{work}").random())
    held_out = [name for name in ("test", "dev") for _ in range(max(1, round(SHARES[name] * len(works))))]
    return dict.fromkeys(order, "train") | dict(zip(order[1:], held_out, strict=False))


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

    def locate(self, listing: Listing, text: str) -> Listing:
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
