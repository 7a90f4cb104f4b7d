"""What `scant corpus list` and `show` say about releases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scant.corpus.manifest import DATASHEET, FORMAT_VERSION, annotation_path
from scant.corpus.release import OFFICIAL, Release, installed
from scant.releases.datasheet import Caveats, split_table
from scant.util.tables import Cell, Table

_LISTED = ("name", "version", "documents", "sentences", "texts", "description")


def _facts(release: Release) -> dict[str, Any]:
    manifest = release.manifest
    fetched = all(
        release.text(listing, name) for listing in manifest.documents for name in listing.annotators
    )
    return {
        "name": manifest.name,
        "version": manifest.version,
        "description": manifest.description,
        "documents": len(manifest.documents),
        "sentences": sum(listing.sentences for listing in manifest.documents),
        "texts": "included" if manifest.has_texts else "fetched" if fetched else "not fetched",
        "default_annotator": manifest.default_annotator,
        "splitter": manifest.splitter,
        "licence": manifest.licence,
        "citation": manifest.citation,
        "format_version": FORMAT_VERSION,
        "digest": manifest.digest,
        "datasheet": str(release.files.get(DATASHEET, "missing")),
    }


def _caveats(release: Release) -> Caveats:
    caveats, suffix = Caveats(), ".ann" if release.manifest.has_texts else ".offsets"
    for listing in release.manifest.documents:
        for annotator in listing.annotators:
            content, fault = release.sealed(annotation_path(annotator, listing.id, suffix)).open()
            if not fault:  # `verify` reports damage
                caveats.add(listing.id, content.decode(errors="replace"))
    return caveats


@dataclass(frozen=True, slots=True)
class Catalogue:
    releases: Sequence[Release]

    @classmethod
    def here(cls) -> "Catalogue":
        return cls(
            [Release.named(name, version) for name, versions in installed().items() for version in versions]
        )

    def as_json(self) -> dict[str, Any]:
        return {"corpora": [_facts(release) for release in self.releases]}

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [[facts[key] for key in _LISTED] for facts in map(_facts, self.releases)]
        here = any(release.manifest.name == OFFICIAL for release in self.releases)
        hint = f"`scant corpus fetch {OFFICIAL}` adds the official ScANT corpus."
        return [Table("Corpora", _LISTED, rows, [] if here else [hint])]


@dataclass(frozen=True, slots=True)
class Overview:
    release: Release

    def as_json(self) -> dict[str, Any]:
        manifest = self.release.manifest
        ids = {
            split: [one.id for one in manifest.documents if one.split == split] for split in manifest.splits
        }
        caveats = _caveats(self.release)
        return {
            **_facts(self.release),
            "splits": ids,
            "began_as_predictions": {model: sorted(found) for model, found in caveats.predicted.items()},
            "open_disputes": caveats.disputes.total(),
        }

    def tables(self) -> list[Table]:
        manifest, table = self.release.manifest, split_table(self.release.manifest)
        facts = _facts(self.release)
        notes = [f"{key.replace('_', ' ')}: {value}" for key, value in list(facts.items())[5:] if value]
        notes += _caveats(self.release).sentences()
        return [Table(f"{manifest.label}  {manifest.description}", table.columns, table.rows, ["", *notes])]
