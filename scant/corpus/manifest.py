"""The manifest of a release: what it holds, and a checksum for all of it."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace

from scant.errors import ScantError
from scant.util.checks import require_choice
from scant.util.checksums import sha256
from scant.util.files import MAX_FILE_BYTES, File, composed
from scant.validation.options import SCHEMAS

MANIFEST = "manifest.json"
DATASHEET = "DATASHEET.md"
FORMAT = "scant-release"
FORMAT_VERSION = 1

NAME = r"[A-Za-z][A-Za-z0-9_-]*"
VERSION = r"[0-9]+\.[0-9]+\.[0-9]+"


def in_split_order(names: Iterable[str]) -> list[str]:
    usual = {"train": 0, "dev": 1, "test": 2}
    return sorted(set(names), key=lambda name: (usual.get(name, len(usual)), name))


def sentences_path(document: str) -> str:
    return f"sentences/{document}.json"


def annotation_path(annotator: str, document: str, suffix: str) -> str:
    """The suffix is `.txt` or `.ann`, or `.offsets` for a `.ann` whose quotes were left out."""
    return f"annotations/{annotator}/{document}{suffix}"


@dataclass(frozen=True, slots=True)
class Original:
    """A published file that texts were cut from."""

    url: str
    sha256: str


@dataclass(frozen=True, slots=True)
class ListedText:
    """One text. With an `original`, it is `characters` long from `start` in that file, CRLF read as LF."""

    id: str
    work: str
    split: str
    annotators: list[str]
    text_sha256: str
    characters: int
    words: int
    tokens: int
    sentences: int
    original: str | None = None
    start: int | None = None


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str
    version: str
    description: str
    licence: str
    citation: str
    default_annotator: str
    splitter: str
    has_texts: bool
    schema: str
    ignore: list[str]
    """The problem codes that were let through when it was made."""
    documents: list[ListedText]
    originals: dict[str, Original]
    files: dict[str, str]
    digest: str = field(default="", compare=False)
    """The checksum of the manifest itself, which stands for the whole release."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def splits(self) -> list[str]:
        return in_split_order(listing.split for listing in self.documents)

    def to_bytes(self) -> bytes:
        fields = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(self)}
        del fields["digest"]
        return (json.dumps(fields, indent=1, ensure_ascii=False) + "\n").encode()


def is_manifest(file: File | None) -> bool:
    """Other tools write a `manifest.json` too."""
    return file is not None and f'"{FORMAT}"'.encode() in file.read()


def read_manifest(file: File) -> Manifest:
    import msgspec

    content = file.read()
    try:
        fields = msgspec.json.decode(content.removeprefix(BOM_UTF8), type=dict)
        if (found := fields["format_version"]) != FORMAT_VERSION:
            raise ScantError(
                f"{file} has format version {found}, which this scant cannot read; upgrade scant"
            )
        # `release` writes these as a Python caller gave them, which may be None.
        fields |= {key: str(fields[key] or "") for key in ("description", "licence", "citation")}
        fields["has_texts"] = bool(fields["has_texts"])
        manifest = replace(msgspec.convert(fields, Manifest), digest=sha256(content))
        _check_names(manifest)
        _check_listings(manifest)
    except (ValueError, KeyError, RecursionError) as error:
        raise ScantError(f"{file} is damaged ({error}); get a fresh copy of the release") from None
    return manifest


def _check_listings(manifest: Manifest) -> None:
    require_choice("schema", manifest.schema, SCHEMAS)
    if not any(manifest.default_annotator in listing.annotators for listing in manifest.documents):
        raise ValueError(f"no document is by its default annotator, {manifest.default_annotator!r}")
    seen = set()
    for one in manifest.documents:
        counts = one.characters, one.words, one.tokens, one.sentences, one.start or 0
        if not all(0 <= count <= MAX_FILE_BYTES for count in counts):
            raise ValueError(f"{one.id} has a count that no text can have")
        if composed(one.id) in seen or not 0 < len(one.annotators) == len(set(one.annotators)):
            raise ValueError(f"{one.id} must be listed once, with each of its annotators once")
        seen.add(composed(one.id))


def _check_names(manifest: Manifest) -> None:
    """These names become paths in the cache."""
    if not re.fullmatch(f"{NAME}@{VERSION}", manifest.label):
        raise ValueError(f"{manifest.label!r} is not a name and a version")
    names = [name for listing in manifest.documents for name in (listing.id, *listing.annotators)]
    for name in (*names, *manifest.originals, *manifest.files.keys()):
        if {"", ".", ".."} & set(re.split(r"[/\\]", name)) or re.search(r"^\w:|\0", name):
            raise ValueError(f"{name!r} is not a path inside the release")
