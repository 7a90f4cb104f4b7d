"""Get the texts of a release that ships without them. A text matches its checksum or is refused."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from scant.corpus.manifest import ListedText, Manifest
from scant.errors import ScantError
from scant.util.archives import files_at, unpack
from scant.util.checksums import checksum, sha256
from scant.util.downloads import Downloader, mismatch
from scant.util.files import MAX_FILE_BYTES
from scant.util.messages import counted, listed

_MISMATCHES_IN_A_MESSAGE = 8


def download_texts(
    manifest: Manifest, wanted: Sequence[ListedText], downloader: Downloader
) -> dict[str, str]:
    """Texts by id, from the addresses that the manifest pins."""
    by_original = defaultdict(list)
    for listing in wanted:
        if listing.original not in manifest.originals:
            raise ScantError(
                f"{manifest.label} gives no address for {listing.id}; "
                "get the texts from its authors, and pass --from FOLDER"
            )
        by_original[listing.original].append(listing)
    texts: dict[str, str] = {}
    for name, listings in by_original.items():
        original = manifest.originals[name]
        book = downloader.verified(downloader.address(name, original.url), original.sha256)
        texts |= _cut(book, listings)
    return texts


def local_texts(
    manifest: Manifest, wanted: Sequence[ListedText], paths: Sequence[Path], kept: Path
) -> dict[str, str]:
    """Texts by id, from originals or whole texts in folders or archives, whatever they are called.

    `kept` has the books of a download that was cut short, which need not be supplied again.
    """
    search = _Search(manifest, wanted)
    files = files_at([*paths, kept] if kept.is_dir() else paths)
    # A folder may hold much else, so the likeliest files come first and the rest may never be read.
    for file in sorted(files.values(), key=lambda file: (not search.expected(file.path), file.size)):
        if file.size <= MAX_FILE_BYTES or Path(file.path) in paths:
            for member, content in unpack(str(file), file.read()):
                search.consider(member, content)
        if len(search.texts) == len(wanted):
            return search.texts
    raise ScantError(search.shortfall(" with ".join(map(str, paths))))


class _Search:
    """Checksums find the files. Names only serve to explain one that does not match."""

    def __init__(self, manifest: Manifest, wanted: Sequence[ListedText]) -> None:
        self.manifest, self.wanted = manifest, wanted
        self.by_checksum: dict[str, list[ListedText]] = defaultdict(list)
        self.by_name: dict[str, str] = {}
        for listing in wanted:
            forms = {f"{listing.id}.txt": listing.text_sha256}
            if listing.original in manifest.originals:
                forms[posixpath.basename(listing.original)] = manifest.originals[listing.original].sha256
            for name, digest in forms.items():
                self.by_name[name.casefold()] = digest
            for digest in set(forms.values()):
                self.by_checksum[digest].append(listing)
        self.texts: dict[str, str] = {}
        self.mismatches: dict[str, str] = {}

    def expected(self, name: str) -> str | None:
        """The checksum that a file of this name should have."""
        parts = Path(name.casefold()).parts
        endings = ("/".join(parts[first:]) for first in range(len(parts)))
        return next((self.by_name[ending] for ending in endings if ending in self.by_name), None)

    def consider(self, name: str, content: bytes) -> None:
        digest = sha256(content)
        if listings := self.by_checksum.get(digest):
            self.texts |= {one.id: content.decode() for one in listings if one.text_sha256 == digest}
            self.texts |= _cut(content, [one for one in listings if one.text_sha256 != digest])
        elif expected := self.expected(name):
            self.mismatches[expected] = f"{name} does not match its checksum: {mismatch(content, expected)}"

    def shortfall(self, given: str) -> str:
        lacking = {listing.id: listing for listing in self.wanted if listing.id not in self.texts}
        lines, explained = [], set()
        for digest, fault in self.mismatches.items():
            if ids := {listing.id for listing in self.by_checksum[digest]} & lacking.keys():
                lines.append(fault)
                explained |= ids
        if hidden := lines[_MISMATCHES_IN_A_MESSAGE:]:
            lines[_MISMATCHES_IN_A_MESSAGE:] = [f"{len(hidden):,} more do not match"]
        if absent := {one.original or f"{one.id}.txt" for one in lacking.values() if one.id not in explained}:
            lines.append(f"not found, by name or by checksum: {listed(sorted(absent))}")
        way_out = "leave out --from to download them" if self.manifest.originals else "ask its authors"
        return "\n  ".join(
            [f"{given} lacks {counted(len(lacking), 'text')} of {self.manifest.label}:", *lines]
        ) + (f"\nThe offsets fit only the exact files, so nothing was stored; supply those, or {way_out}.")


def _cut(original: bytes, listings: Iterable[ListedText]) -> dict[str, str]:
    book = original.decode(errors="replace").replace("\r\n", "\n")
    texts = {}
    for listing in listings:
        start = listing.start or 0
        texts[listing.id] = book[start : start + listing.characters]
        if checksum(texts[listing.id]) != listing.text_sha256:
            raise ScantError(
                f"{listing.id} is not where the manifest puts it in {listing.original}; "
                "get a fresh copy of the release"
            )
    return texts
