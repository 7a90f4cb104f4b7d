"""`scant.fetch`: put a corpus' texts, or the official corpus, into the cache: all of it or nothing."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from scant import brat
from scant.corpus.dataset import Corpus
from scant.corpus.loader import load_corpus
from scant.corpus.manifest import MANIFEST, Listing, annotation_path
from scant.corpus.release import OFFICIAL, Release, cache_folder, with_quotes
from scant.corpus.sources import find_release
from scant.errors import ScantError, ScantWarning, UsageError
from scant.releases.official import importer as official
from scant.releases.originals import download_texts, local_texts
from scant.util.downloads import Downloader, Progress
from scant.util.files import list_files
from scant.util.messages import counted, listed
from scant.util.output import StrPath, new_folder, write_folder, write_new


def fetch(
    name: StrPath,
    source: StrPath | None = None,
    *,
    mirror: str | None = None,
    map: Mapping[str, str] | None = None,
    progress: Progress = lambda line: None,
) -> Corpus:
    """Complete a corpus, given by name or by path, and load it. Fetching again repairs what is damaged.

    `source` is a folder or an archive to take in place of a download, and `mirror` an address that serves the
    same files by name. `map` renames the official corpus' types. `progress` is called with each line of news.
    """
    if source is not None and mirror:
        raise UsageError("pass either --from or --mirror")
    downloader = Downloader(mirror or os.environ.get("SCANT_MIRROR"), progress)
    local = None if source is None else Path(source)
    if isinstance(name, str) and name.partition("@")[0] == OFFICIAL:
        if name not in (OFFICIAL, official.LABEL):
            raise ScantError(f"there is no {name}; fetch {official.LABEL}")
        with _alone(OFFICIAL, progress):
            _fetch_official(local, downloader, map or {})
        return load_corpus(official.LABEL)
    if map:
        raise UsageError(f"--map applies only to the official corpus, {OFFICIAL}")
    release = find_release(name)
    if release.manifest.has_texts:
        progress(f"{release.called} includes its texts; there is nothing to fetch")
    else:
        with _alone(release.manifest.name, progress):
            _fetch_texts(release, local, downloader)
    return load_corpus(release.called)


@contextmanager
def _alone(name: str, progress: Progress) -> Iterator[None]:
    """Wait for any other fetch of this corpus. The system frees the lock of one that was killed."""
    from filelock import FileLock, Timeout

    cache_folder().mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_folder() / f".{name}.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        progress(f"waiting for another fetch of {name}")
        held = lock.acquire()
    with held:
        yield


def _fetch_texts(release: Release, local: Path | None, downloader: Downloader) -> None:
    manifest = release.manifest
    texts = {one.id: text for one in manifest.documents if (text := _sound_text(release, one)) is not None}
    if wanted := [listing for listing in manifest.documents if listing.id not in texts]:
        texts |= (
            local_texts(manifest, wanted, local) if local else download_texts(manifest, wanted, downloader)
        )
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


def _sound_text(release: Release, listing: Listing) -> str | None:
    """Any annotator's copy in the cache that still matches its checksum."""
    for annotator in listing.annotators:
        if sealed := release.text(listing, annotator):
            content, fault = sealed.open()
            if not fault:
                return content.decode()
    return None


def _fetch_official(local: Path | None, downloader: Downloader, renamed: Mapping[str, str]) -> None:
    folder = cache_folder() / OFFICIAL / official.VERSION
    present = None
    if (folder / MANIFEST).is_file():
        with suppress(ScantError):  # a damaged manifest is replaced like any other file
            present = Release.of(list_files(folder), official.LABEL)
    if present and not local and not renamed and not present.verify():
        downloader.progress(f"{folder} is complete")
        return
    with tempfile.TemporaryDirectory() as scratch:
        members = official.read_local(local) if local else official.download(downloader)
        built, remarks = official.build(members, renamed, Path(scratch))
        files = {name: file.read() for name, file in built.files.items()}
    if present and present.manifest.digest != built.manifest.digest:
        raise ScantError(
            f"{official.LABEL} is here already, built from other files or settings; "
            f"to replace it, move {folder} away and fetch again"
        )
    if edited := _store(folder, files, downloader.progress):
        raise ScantError(f"{edited}; the corpus loads again once you move them out and fetch again")
    for remark in remarks:
        warnings.warn(remark, ScantWarning, stacklevel=3)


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
        write_folder(folder, [(name, files[name]) for name in damaged], force=True)
        progress(f"restored {counted(len(damaged), 'file')} in {folder}: {listed(damaged, 3)}")
    elif not edited:
        progress(f"{folder} is complete")
    return f"kept {counted(len(edited), 'edited file')} in {folder}: {listed(edited)}" if edited else None
