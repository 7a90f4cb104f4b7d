"""Download the official corpus' files through figshare's API."""

import json
import posixpath
from collections.abc import Iterator
from itertools import count
from typing import Any

from scant.util.archives import MAX_MEMBERS, Member
from scant.util.downloads import Downloader, DownloadError

ARTICLE = "https://api.figshare.com/v2/articles/21517908"
DOI = "https://doi.org/10.15131/shef.data.21517908"

_VERSION = "versions/1"
"""Pinned, since the files of one version never change."""
_FILES_IN_AN_ARTICLE = 10
"""An article's own answer lists no more than these."""


def download(downloader: Downloader) -> Iterator[Member]:
    """Every file under its folder and name, held against the checksum that figshare gives."""
    address = downloader.address(posixpath.basename(ARTICLE), f"{ARTICLE}/{_VERSION}")
    try:
        article = json.loads(downloader.get(address))
        folders = article.get("folder_structure") or {}  # file ids, as strings, with their folders
        files = [
            (
                posixpath.join(folders.get(str(file.get("id")), "").strip("/"), file["name"]),
                str(file["download_url"]),
                str(file["computed_md5"] or file["supplied_md5"]),
            )
            for file in _all_files(downloader, address, article)
            if not file.get("is_link_only")
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        cause = f"the answer is not a list of files with checksums, and may be an error page (see {DOI})"
        raise DownloadError(address, cause) from None
    flat = len({posixpath.basename(path) for path, _, _ in files}) == len(files)
    for path, url, md5 in files:
        on_mirror = posixpath.basename(path) if flat else path
        yield path, downloader.verified(downloader.address(on_mirror, url), md5, "md5")


def _all_files(downloader: Downloader, address: str, article: Any) -> Any:
    if not downloader.mirror:
        return _pages(downloader, f"{address}/files")
    if len(article["files"]) != _FILES_IN_AN_ARTICLE:
        return article["files"]
    try:
        return _pages(downloader, f"{address}/{_VERSION}/files")
    except DownloadError as error:
        cause = (
            f"{error.cause}, and {address} stops at {_FILES_IN_AN_ARTICLE} files, as figshare's own list does"
        )
        raise DownloadError(error.url, cause, "List every file there, or pass --from PATH") from None


def _pages(downloader: Downloader, address: str) -> list[Any]:
    """A server may give smaller pages than it is asked for, so the first page sets the size."""
    files: dict[str, Any] = {}
    size = 1
    for number in count(1):
        page = json.loads(downloader.get(f"{address}?page={number}&page_size=1000"))
        new = {file["download_url"]: file for file in page if file["download_url"] not in files}
        files |= new
        if len(files) > MAX_MEMBERS:
            raise DownloadError(address, f"it lists more than the limit of {MAX_MEMBERS:,} files")
        if not new or len(page) < size:
            break
        size = len(page)
    return list(files.values())
