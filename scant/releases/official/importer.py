"""Alrashid and Gaizauskas' ScANT corpus: get its files, and make an ordinary release of them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from scant.corpus.dataset import Corpus
from scant.corpus.manifest import DATASHEET
from scant.corpus.release import OFFICIAL, Release
from scant.errors import ScantError
from scant.releases.builder import release
from scant.releases.official.layout import ANNOTATORS, WORKS, find_copies
from scant.releases.official.salvage import OWN_COPY, salvage
from scant.releases.official.thesis import TABLE_5_4
from scant.util.archives import Member, files_at, unpack
from scant.util.downloads import Downloader, DownloadError
from scant.util.messages import counted, listed
from scant.validation.options import Options

VERSION = "1.0.0"
LABEL = f"{OFFICIAL}@{VERSION}"
ARTICLE = "https://api.figshare.com/v2/articles/21517908"
DOI = "https://doi.org/10.15131/shef.data.21517908"
DESCRIPTION = "The official ScANT corpus, by Tarfah Alrashid and Robert Gaizauskas"
LICENCE = "CC BY-NC 4.0: credit the authors, and make no commercial use"
CITATION = (
    "Tarfah Alrashid and Robert Gaizauskas (2023). ScANT: A Small Corpus of Scene-Annotated Narrative Texts. "
    f"Text2Story at ECIR 2023. {DOI}"
)
SPLITS = {name: work.split for name, work in WORKS.items()} | {"other": "unassigned"}


def download(downloader: Downloader) -> Iterator[Member]:
    """Every file that figshare lists, held against the checksum that it gives."""
    article = ARTICLE.rpartition("/")[2]
    content = downloader.get(article, ARTICLE)
    try:
        files = [
            (str(file["name"]), str(file["download_url"]), file["computed_md5"] or file["supplied_md5"])
            for file in json.loads(content)["files"]
            if not file.get("is_link_only")
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        cause = f"the answer is not a list of files with checksums, and may be an error page (see {DOI})"
        raise DownloadError(downloader.address(article, ARTICLE), cause) from None
    for name, url, md5 in files:
        yield from unpack(name, downloader.verified(name, url, md5, "md5"))


def read_local(path: Path) -> Iterator[Member]:
    for name, file in files_at(path).items():
        yield from unpack(name, file.read())


def build(members: Iterable[Member], renamed: Mapping[str, str], scratch: Path) -> tuple[Release, list[str]]:
    """A release below `scratch`, and remarks on all that was guessed, mended or not understood."""
    remarks: list[str] = []
    documents, errors = salvage(find_copies(_brat_files(members, remarks), remarks), renamed, remarks)
    if not documents:
        lead = f"found no brat annotations (.ann with .txt); pass --from the archive at {DOI}"
        raise ScantError("\n  ".join([lead, *remarks]))
    found = {(document.id.removesuffix(OWN_COPY), document.annotator) for document in documents}
    if extra := sorted({name for name, _ in found} - TABLE_5_4.keys()):
        remarks.append(f"loaded, though not in Table 5.4: {listed(extra, len(extra))}")
    for annotator in ANNOTATORS:
        if absent := [name for name in TABLE_5_4 if (name, annotator) not in found]:
            remarks.append(f"found nothing by {annotator} for {listed(absent, len(absent))}")
    (scratch / DATASHEET).write_bytes(_datasheet(remarks).encode(errors="backslashreplace"))
    made = release(
        replace(Corpus.of(documents), options=Options.of(ignore=errors)),
        scratch / VERSION,
        name=OFFICIAL,
        version=VERSION,
        description=DESCRIPTION,
        licence=LICENCE,
        citation=CITATION,
        datasheet=scratch / DATASHEET,
        default_annotator=min(str(annotator) for _, annotator in found),
        splits=SPLITS,
    )
    return made, remarks


def _brat_files(members: Iterable[Member], remarks: list[str]) -> dict[str, str]:
    files: dict[str, str] = {}
    others = []
    for name, content in members:
        if not name.lower().endswith((".ann", ".txt")):
            others.append(name)
            continue
        while name in files:  # figshare allows loose files to share a name
            name = f"again/{name}"
        try:
            files[name] = content.decode()
        except UnicodeDecodeError:
            remarks.append(f"{name}: left out, since it is not UTF-8")
    if others:
        remarks.append(f"passed over {counted(len(others), 'other file')}: {listed(sorted(others), 50)}")
    return dict(sorted(files.items()))


def _datasheet(remarks: Sequence[str]) -> str:
    splits = "".join(f"- {name}: {work.split}\n" for name, work in WORKS.items())
    found = (
        "".join(f"    {' '.join(remark.split())}\n" for remark in remarks) or "Everything was understood.\n"
    )
    sections = [
        f"# {OFFICIAL} {VERSION}\n",
        f"{DESCRIPTION}: chapters of six books, each marked by two annotators with SDSs, STs and "
        "same-scene links. The authors recommend A1.\n",
        f"## Splits\n\nThe ids, sentences and splits are this toolkit's, not the authors'.\n\n{splits}",
        f"## How the files were read\n\n{found}",
        f"## Licence\n\n{LICENCE}.\n",
        f"## Citation\n\n{CITATION}\n",
    ]
    return "\n".join(sections)
