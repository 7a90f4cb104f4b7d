"""Find releases and read them. Every file is held against its checksum as it is read."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from scant import brat
from scant.corpus.entries import Entry, Loaded, with_types_read
from scant.corpus.frozen_labels import thaw
from scant.corpus.manifest import (
    MANIFEST,
    VERSION,
    ListedText,
    Manifest,
    annotation_path,
    read_manifest,
    sentences_path,
)
from scant.document import Document, Stored
from scant.errors import FormatError, MissingTextError, ScantError
from scant.package import bundled
from scant.schema import TypeNames
from scant.text.layout import Known, Layout
from scant.util.checksums import sha256
from scant.util.files import File, UnreadableError, composed, list_files
from scant.validation.options import Options
from scant.validation.standoff import read_standoff, to_annotation

OFFICIAL = "scant"
"""The name of Alrashid and Gaizauskas' corpus, which is a release only once it has been fetched."""


def cache_folder() -> Path:
    if chosen := os.environ.get("SCANT_DATA"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("scant")


def installed() -> dict[str, dict[str, Path]]:
    """The folders of the bundled and fetched releases, by name and then by version, oldest first."""
    found: dict[str, dict[str, Path]] = {}
    manifests = [
        path for root in (cache_folder(), bundled("corpora")) for path in root.glob(f"*/*/{MANIFEST}")
    ]
    folders = [path.parent for path in manifests if re.fullmatch(VERSION, path.parent.name)]
    for folder in sorted(folders, key=lambda folder: tuple(map(int, folder.name.split(".")))):
        found.setdefault(folder.parent.name, {})[folder.name] = folder
    return dict(sorted(found.items()))


@dataclass(frozen=True)
class Release:
    manifest: Manifest
    files: Mapping[str, File]
    called: str
    """What a user types for it: `NAME@VERSION` or a path."""

    def __repr__(self) -> str:
        return f"<Release {self.called}>"

    @classmethod
    def of(cls, files: Mapping[str, File], called: str) -> "Release":
        return cls(read_manifest(files[MANIFEST]), files, called)

    @classmethod
    def named(cls, name: str, version: str | None = None) -> "Release":
        """A bundled or fetched release; the newest, unless a version is given."""
        releases = installed()
        if name not in releases:
            if name == OFFICIAL:
                raise ScantError(f"the official corpus is not here yet; run `scant corpus fetch {OFFICIAL}`")
            raise ScantError(
                f"{name} is not a path to annotations or a release, nor a corpus ({', '.join(releases)})"
            )
        version = version or list(releases[name])[-1]
        if version not in releases[name]:
            raise ScantError(f"{name} has no version {version}; it has {', '.join(releases[name])}")
        return cls.of(list_files(releases[name][version]), f"{name}@{version}")

    @property
    def fetched_folder(self) -> Path:
        """Where `fetch` builds `ANNOTATOR/ID.txt` and `.ann` for a release that ships without texts."""
        return cache_folder() / self.manifest.name / self.manifest.version

    def sealed(self, name: str) -> "Sealed":
        return Sealed(self.files.get(composed(name)), self.manifest.files.get(name), name, self.called)

    def text(self, listing: ListedText, annotator: str) -> "Sealed | None":
        if self.manifest.has_texts:
            return self.sealed(annotation_path(annotator, listing.id, ".txt"))
        path = self.fetched_folder / annotator / f"{listing.id}.txt"
        if not path.is_file():
            return None
        return Sealed(File.at(path), listing.text_sha256, str(path), self.called, fetched=True)

    def entries(self) -> list["ReleaseEntry"]:
        manifest = self.manifest
        suffix = ".ann" if manifest.has_texts else ".offsets"
        return [
            ReleaseEntry(
                id=listing.id,
                annotator=annotator,
                split=listing.split,
                work=listing.work,
                size=listing.characters,
                listing=listing,
                header=replace(manifest, documents=[], originals={}, files={}),
                standoff=self.sealed(annotation_path(annotator, listing.id, suffix)),
                sentences=self.sealed(sentences_path(listing.id)),
                text=self.text(listing, annotator),
            )
            for listing in manifest.documents
            for annotator in listing.annotators
        ]

    def verify(self) -> list[str]:
        """Say what is missing, changed or added, among its own files and any fetched texts."""
        manifest = self.manifest
        sealed = [self.sealed(name) for name in manifest.files]
        if not manifest.has_texts:
            texts = [
                self.text(listing, name) for listing in manifest.documents for name in listing.annotators
            ]
            sealed += filter(None, texts)
        known = {MANIFEST, *manifest.files}
        if not manifest.has_texts:  # a release that stands in the cache has its fetched pairs inside it
            pairs = [f"{name}/{one.id}" for one in manifest.documents for name in one.annotators]
            known.update(pair + suffix for pair in pairs for suffix in (".txt", ".ann"))
        added = sorted(self.files.keys() - set(map(composed, known)))
        faults = [fault for file in sealed if (fault := file.open()[1])]
        return faults + [f"{name} is not in the manifest" for name in added]


@dataclass(frozen=True, slots=True)
class Sealed:
    """A file together with the checksum that it must have."""

    file: File | None
    sha256: str | None
    name: str
    release: str
    fetched: bool = False

    def open(self) -> tuple[bytes, str | None]:
        """Its content, and what is wrong with it."""
        if self.file is None:
            return b"", f"{self.name} is missing"
        if self.file.fault:
            return b"", f"{self.name}: {self.file.fault}"
        content = self.file.read()
        if sha256(content) == self.sha256:
            return content, None
        if sha256(content.replace(b"\r\n", b"\n")) == self.sha256 and not self.fetched:
            remedy = "clone it again with `git -c core.autocrlf=false clone`"
            return (
                content,
                f"{self.name} does not match its checksum, as its line endings became CRLF ({remedy})",
            )
        remedy = f" (`scant corpus fetch {self.release}` restores it)" * self.fetched
        return content, f"{self.name} does not match its checksum{remedy}"

    def read_text(self) -> str:
        content, fault = self.open()
        if fault:
            raise ScantError(
                f"{self.release}: {fault}; `scant corpus verify {self.release}` lists all damage"
            )
        try:
            return content.decode()
        except UnicodeDecodeError:
            raise self.damaged("it is not UTF-8") from None

    def damaged(self, cause: object) -> UnreadableError:
        """For a file that matches its checksum all the same, as when both were edited by hand."""
        return UnreadableError(str(self.file), f"it is damaged ({cause}); get a fresh copy of the release")


@dataclass(frozen=True, kw_only=True)
class ReleaseEntry(Entry):
    listing: ListedText
    header: Manifest
    standoff: Sealed
    sentences: Sealed
    text: Sealed | None

    def _load(self, options: Options) -> Loaded:
        document = self.document(options)
        if document.content is None:
            return Loaded(document, [])
        options = replace(options, sceneml=options.sceneml and self.header.schema == "sceneml")
        path = f"{self.standoff.release}/{self.standoff.name}"
        return Loaded(document, read_standoff(document.standoff, document.content, options, path).problems)

    def document(self, options: Options) -> Document:
        """It was checked when it was released, and its checksums show that it is the same."""
        listing = self.listing
        text = self.text.read_text() if self.text else None
        if self.text and (self.text.sha256, len(text or "")) != (listing.text_sha256, listing.characters):
            raise self.text.damaged("it is not the text that the manifest describes")
        try:
            lines = brat.parse(self.standoff.read_text(), listing.characters)
        except FormatError as error:
            raise UnreadableError(str(self.standoff.file), str(error)) from None
        if text is not None and not self.header.has_texts:
            lines = with_quotes(lines, text)
        # Releases of scant 0.2.0 read SceneML's spellings under any schema.
        literal = self.header.schema == "none" and self.header.splitter != "fiction-1"
        names = TypeNames(literal=literal or options.vocabulary.literal)
        annotation, _ = to_annotation(lines, names, listing.characters)
        try:
            annotator = next(name for name in listing.annotators if composed(name) == self.annotator)
            labels = thaw(self.sentences.read_text(), annotator, listing)
        except (ValueError, RecursionError) as error:
            raise self.sentences.damaged(error) from None
        counts = listing.words, listing.tokens
        known = Known(None, labels.sentences, self.header.splitter, counts, listing.text_sha256)
        published = Document(
            *(self.id, text, annotation, self.annotator),
            metadata={"corpus": self.standoff.release, "work": listing.work, "split": listing.split},
            layout=Layout(text or "", known),
            stored=Stored(text, annotation, brat.format_lines(lines), labels),
        )
        document = with_types_read(published, names.then(options.vocabulary))
        if text is None and document is not published:
            raise MissingTextError(f"--map needs the texts; run `scant corpus fetch {self.standoff.release}`")
        return document


def with_quotes(lines: Iterable[brat.Line], text: str) -> list[brat.Line]:
    """Fill each span's quote from a text. An empty text gives the `.offsets` form."""
    return [
        brat.rewrite(line, line.record._replace(quote=text and line.record.covered(text)))
        if isinstance(line.record, brat.TextBound)
        else line
        for line in lines
    ]
