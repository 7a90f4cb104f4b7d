"""`scant.fetch`: put a corpus' texts, or the official corpus, into the cache, whole or not at all."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from scant import brat
from scant.corpus.dataset import Corpus
from scant.corpus.loader import load_corpus
from scant.corpus.manifest import MANIFEST, ListedText, annotation_path
from scant.corpus.release import OFFICIAL, Release, cache_folder, with_quotes
from scant.corpus.sources import find_release
from scant.errors import ScantError, ScantWarning, UsageError
from scant.releases.official import figshare
from scant.releases.official import importer as official
from scant.releases.official.thesis import shortfall
from scant.releases.originals import download_texts, local_texts
from scant.util.archives import files_at
from scant.util.checks import as_list
from scant.util.checksums import sha256
from scant.util.downloads import Downloader, Progress
from scant.util.files import list_files
from scant.util.messages import counted, listed
from scant.util.output import StrPath, new_folder, replacing, write_new


def fetch(
    name: StrPath,
    source: StrPath | Sequence[StrPath] | None = None,
    *,
    mirror: str | None = None,
    map: Mapping[str, str] | None = None,
    mapping: StrPath | None = None,
    progress: Progress = lambda line: None,
) -> Corpus:
    """Complete a corpus, and load it. Fetching again goes on where it stopped, and repairs what is damaged.

    Args:
        name: A corpus' name or a release's path. `scant` is the official corpus.
        source: A folder or an archive, or a list of them, to take in place of a download.
        mirror: An address that serves each file as `MIRROR/NAME`. By default, `SCANT_MIRROR`.
        map: The official corpus' types that need renaming, as `{"Scene": "SDS"}`.
        mapping: A TSV file with the columns `file`, `annotator` and `id`, for files of the official corpus
            whose names do not say what they are.
        progress: Called with each line of news.
    """
    paths = [Path(path) for path in as_list(source or ())]
    if paths and mirror:
        raise UsageError("pass either --from or --mirror")
    if isinstance(name, str) and name.partition("@")[0] == OFFICIAL:
        if name not in (OFFICIAL, official.LABEL):
            raise ScantError(f"there is no {name}; fetch {official.LABEL}")
        with _fetching(OFFICIAL, official.VERSION, mirror, progress) as downloader:
            _fetch_official(paths, downloader, map or {}, Path(mapping) if mapping else None)
        return load_corpus(official.LABEL)
    if map or mapping:
        raise UsageError(f"--map and --mapping apply only to the official corpus, {OFFICIAL}")
    release = find_release(name)
    if release.manifest.has_texts:
        progress(f"{release.called} includes its texts; there is nothing to fetch")
    else:
        with _fetching(release.manifest.name, release.manifest.version, mirror, progress) as downloader:
            _fetch_texts(release, paths, downloader)
    return load_corpus(release.called)


@contextmanager
def _fetching(name: str, version: str, mirror: str | None, progress: Progress) -> Iterator[Downloader]:
    """Wait for any other fetch of this corpus. The system frees the lock of one that was killed."""
    from filelock import FileLock, Timeout

    kept = cache_folder() / f".{name}@{version}.downloads"
    downloader = Downloader(mirror or os.environ.get("SCANT_MIRROR"), progress, kept)
    cache_folder().mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_folder() / f".{name}.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        progress(f"waiting for another fetch of {name}")
        held = lock.acquire()
    with held, downloader:
        yield downloader


def _fetch_texts(release: Release, paths: Sequence[Path], downloader: Downloader) -> None:
    manifest = release.manifest
    texts = {one.id: text for one in manifest.documents if (text := _sound_text(release, one)) is not None}
    if wanted := [listing for listing in manifest.documents if listing.id not in texts]:
        if paths:
            texts |= local_texts(manifest, wanted, paths, downloader.folder)
        else:
            texts |= download_texts(manifest, wanted, downloader)
    pairs = {}
    for listing in manifest.documents:
        content = texts[listing.id].encode()
        for annotator in listing.annotators:
            offsets = release.sealed(annotation_path(annotator, listing.id, ".offsets")).read_text()
            standoff = brat.format_lines(
                with_quotes(brat.parse(offsets, listing.characters), texts[listing.id])
            )
            pairs[f"{annotator}/{listing.id}.txt"] = content
            pairs[f"{annotator}/{listing.id}.ann"] = standoff.encode()
    if edited := _store(release.fetched_folder, pairs, downloader.progress):
        message = f"{edited}; {release.called} still reads the published labels"
        warnings.warn(message, ScantWarning, stacklevel=3)


def _sound_text(release: Release, listing: ListedText) -> str | None:
    """Any annotator's copy in the cache that still matches its checksum."""
    for annotator in listing.annotators:
        if sealed := release.text(listing, annotator):
            content, fault = sealed.open()
            if not fault:
                return content.decode()
    return None


def _fetch_official(
    paths: Sequence[Path], downloader: Downloader, renamed: Mapping[str, str], mapping: Path | None
) -> None:
    folder = cache_folder() / OFFICIAL / official.VERSION
    release = None
    if (folder / MANIFEST).is_file():
        with suppress(ScantError):  # a damaged manifest is replaced like any other file
            release = Release.of(list_files(folder), official.LABEL)
    replace_it = f"to replace it, move {folder} away and fetch again"
    remarks: list[str] = []
    if release and not (paths or renamed or mapping or release.verify()):
        downloader.progress(f"{folder} is complete")
    else:
        local = ((name, file.read()) for name, file in files_at(paths).items())
        with tempfile.TemporaryDirectory() as scratch:
            given = local if paths else figshare.download(downloader)
            built, remarks = official.build(given, renamed, mapping, Path(scratch))
            files = {name: file.read() for name, file in built.files.items()}
        if release:
            files = {
                name: files[name] for name in files if release.manifest.files.get(name) == sha256(files[name])
            }
            if not _restores(files, built, release):
                raise ScantError(
                    f"{official.LABEL} is here already, built from other files or settings; {replace_it}"
                )
        if edited := _store(folder, files, downloader.progress):
            raise ScantError(f"{edited}; the corpus loads again once you move them out and fetch again")
        release = release or built
    if lacking := shortfall((one.id, name) for one in release.manifest.documents for name in one.annotators):
        remarks.append(f"{official.LABEL} was built from {lacking}; {replace_it}")
    for remark in remarks:
        warnings.warn(remark, ScantWarning, stacklevel=3)


def _restores(files: Mapping[str, bytes], built: Release, stored: Release) -> bool:
    """Another version of scant may write another datasheet or other sentences for the same annotations."""
    pairs = {
        name for one in (built, stored) for name in one.manifest.files if name.endswith((".ann", ".txt"))
    }
    damaged = {name for name in stored.manifest.files if stored.sealed(name).open()[1]}
    return pairs | damaged <= files.keys()


def _store(folder: Path, files: Mapping[str, bytes], progress: Progress) -> str | None:
    """Write what is missing or damaged. An edited `.ann` is somebody's work: it stays, and is reported."""
    if not folder.exists():
        with new_folder(folder) as staging:
            for name, content in files.items():
                write_new(staging, name, content)
        progress(f"wrote {folder}")
        return None
    missing = [name for name in files if not (folder / name).exists()]
    changed = [
        name for name in files if (folder / name).exists() and (folder / name).read_bytes() != files[name]
    ]
    edited = [name for name in changed if name.endswith(".ann")]
    if damaged := missing + [name for name in changed if not name.endswith(".ann")]:
        for name in damaged:
            with replacing(folder / name) as stream:
                stream.write(files[name])
        progress(f"restored {counted(len(damaged), 'file')} in {folder}: {listed(damaged, 3)}")
    elif not edited:
        progress(f"{folder} is complete")
    return f"kept {counted(len(edited), 'edited file')} in {folder}: {listed(edited)}" if edited else None
