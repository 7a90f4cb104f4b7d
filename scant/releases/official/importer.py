"""Make an ordinary release of the official corpus' files, with no guess and no span moved."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from scant import brat
from scant.corpus.checks import validate
from scant.corpus.loader import InvalidDataError, read
from scant.corpus.manifest import DATASHEET
from scant.corpus.release import OFFICIAL, Release
from scant.errors import ScantError, ScantWarning
from scant.releases.builder import release
from scant.releases.official.figshare import DOI
from scant.releases.official.mapping import Place, arrange
from scant.releases.official.thesis import ANNOTATORS, shortfall
from scant.releases.splits import PARTED_TEXT
from scant.schema import RELATION_TYPES, SAME_SCENE, SDS, SPAN_TYPES, ST
from scant.util.archives import Member, unpack
from scant.util.messages import counted, listed
from scant.util.output import write_new
from scant.validation.options import Options

VERSION = "1.0.0"
LABEL = f"{OFFICIAL}@{VERSION}"
DESCRIPTION = "The official ScANT corpus, by Tarfah Alrashid and Robert Gaizauskas"
LICENCE = "CC BY-NC 4.0: credit the authors, and make no commercial use"
CITATION = (
    "Tarfah Alrashid and Robert Gaizauskas (2023). ScANT: A Small Corpus of Scene-Annotated Narrative Texts. "
    f"Text2Story at ECIR 2023. {DOI}"
)
SPLITS = {
    "bunnies": "train",
    "oz": "dev",
    "sherlock-holmes": "train",
    "pride-and-prejudice": "dev",
    "two-cities": "train",
    "gatsby": "test",
}

_LET_THROUGH = (
    *("sds-overlap", "sds-gap", "link-within-scene", "contradictory-links"),
    *("wrong-argument-type", "dangling-reference", "unknown-type"),
)
"""Errors that are the annotators' own work, and that leave every span where they put it."""


def build(
    given: Iterable[Member], renamed: Mapping[str, str], mapping: Path | None, scratch: Path
) -> tuple[Release, list[str]]:
    """A release below `scratch`, and remarks for the user."""
    files, others = _brat_files(given)
    pairs = arrange(files, mapping)
    _require_known_types(pairs, renamed)
    folder = scratch / "pairs"
    for (annotator, name), (text, standoff) in pairs.items():
        write_new(folder, f"{annotator}/{name}.txt", text)
        write_new(folder, f"{annotator}/{name}.ann", standoff)
    lacking = shortfall((name, annotator) for annotator, name in pairs)
    description = f"{DESCRIPTION}; {lacking}" if lacking else DESCRIPTION
    write_new(scratch, DATASHEET, _datasheet(description).encode())
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ScantWarning)
            warnings.filterwarnings("ignore", PARTED_TEXT)  # the user did not choose these splits
            made = release(
                read(folder, ignore=_LET_THROUGH, map=renamed, by_annotator=True),
                scratch / VERSION,
                name=OFFICIAL,
                version=VERSION,
                description=description,
                licence=LICENCE,
                citation=CITATION,
                datasheet=scratch / DATASHEET,
                default_annotator=min(pairs).annotator,
                splits={name.partition("/")[0]: "unassigned" for _, name in pairs} | SPLITS,
                keep_unmarked=True,  # by Table 5.4, A1 found no scene in two-cities/ch1
            )
    except InvalidDataError as error:
        lines = [f"the files have {counted(len(error.problems), 'error')}:", *map(str, error.problems[:10])]
        way_out = f"Unpack your own copy ({DOI}), run `scant fix --write` on it, and pass --from."
        raise ScantError("\n  ".join(lines).replace(f"{folder}{os.sep}", "") + f"\n{way_out}") from None
    remarks = [str(warning.message).replace(f"{folder}{os.sep}", "") for warning in caught]
    if others:
        remarks.append(f"passed over {counted(len(others), 'other file')}: {listed(others)}")
    if errors := Counter(one.code for one in validate(made.called).problems if one.severity == "error"):
        found = ", ".join(f"{number} [{code}]" for code, number in sorted(errors.items()))
        remarks.append(f"loaded with its errors, which `scant validate {LABEL}` lists: {found}")
    return made, remarks


def _brat_files(given: Iterable[Member]) -> tuple[dict[str, bytes], list[str]]:
    """The `.ann` and `.txt` files by name, and the names of the others."""
    files: dict[str, bytes] = {}
    others = []
    way_out = f"pass --from the archive at {DOI}"
    for name, content in (member for file in given for member in unpack(*file)):
        if not name.lower().endswith((".ann", ".txt")):
            others.append(name)
        elif files.setdefault(name, content) != content:
            raise ScantError(
                f"two files that differ are both called {name}; put them in folders, and pass --from"
            )
    if not any(name.lower().endswith(".ann") for name in files):
        raise ScantError(
            f"found no brat annotations (.ann) in {listed([*files, *others]) or 'it'}; {way_out}"
        )
    return files, sorted(others)


def _require_known_types(pairs: Mapping[Place, tuple[bytes, bytes]], renamed: Mapping[str, str]) -> None:
    """Each annotator used three types. Where one is absent, an unknown name may stand for it."""
    vocabulary = Options.of(map=renamed).vocabulary
    for annotator in ANNOTATORS:
        found = {
            vocabulary.read(line.record.type)
            for place, (_, standoff) in pairs.items()
            if place.annotator == annotator
            for line in brat.parse(standoff.decode(errors="replace"))
            if isinstance(line.record, brat.TextBound | brat.BinaryRelation | brat.Equivalence)
        }
        unknown = sorted(found - {*SPAN_TYPES, *RELATION_TYPES})
        if unknown and (absent := [name for name in (SDS, ST, SAME_SCENE) if name not in found]):
            raise ScantError(
                f"{annotator} has no {' or '.join(absent)}, but has types that SceneML lacks: "
                f"{listed(unknown, 20)}; say which is which with --map THEIRS=OURS"
            )


def _datasheet(description: str) -> str:
    splits = "".join(f"- {name}: {split}\n" for name, split in SPLITS.items())
    sections = [
        f"# {OFFICIAL} {VERSION}\n",
        f"{description}.\n",
        "Two annotators marked chapters of six books with SDSs, STs and same-scene links. "
        "The authors recommend A1.\n",
        f"## Splits\n\nThe ids, sentences and splits are this toolkit's, not the authors'.\n\n{splits}",
        f"## Licence\n\n{LICENCE}.\n",
        f"## Citation\n\n{CITATION}\n",
    ]
    return "\n".join(sections)
