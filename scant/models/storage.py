"""A saved model is a folder: `model.json`, and weights whose checksums it lists."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from scant.errors import ScantError
from scant.util.checksums import sha256
from scant.util.files import File, list_files
from scant.util.output import new_folder, write_new

DESCRIPTION = "model.json"
FORMAT = "scant-model"
FORMAT_VERSION = 1

SHIPPED = Path(__file__).parent / "shipped"
"""Each folder here is a saved model, which `load_model` knows by its name."""


@dataclass(frozen=True, slots=True)
class Provenance:
    """What a model learnt from."""

    corpus: str
    digest: str
    """Of the release's manifest, or else of the documents themselves."""
    splitter: str
    texts: list[str]
    """The checksum of each training text, so that a score on one of them can be refused."""
    scant: str
    labels: str = "all"
    """Whose labels: an annotator's or the agreed ones, and whether captions were added."""
    dev_texts: Sequence[str] = ()
    """The checksum of each text on which its settings were chosen."""


@dataclass(frozen=True, kw_only=True)
class SavedModel:
    """The contents of `model.json`."""

    model: str
    settings: dict[str, Any]
    tuned: dict[str, Any] = field(default_factory=dict)
    seed: int | bool
    files: dict[str, str]
    """The checksum of each file of weights, which `write_model` fills in."""
    trained_on: Provenance


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{DESCRIPTION}"))


def is_saved(folder: Path) -> bool:
    return (folder / DESCRIPTION).is_file()


def write_model(out: Path, saved: SavedModel, save_weights: Callable[[Path], None]) -> None:
    with new_folder(out) as folder:
        save_weights(folder)
        saved = replace(saved, files={path: _checksum(file) for path, file in list_files(folder).items()})
        description = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(saved)}
        write_new(folder, DESCRIPTION, (json.dumps(description, indent=1) + "\n").encode())


def read_model(folder: Path) -> SavedModel:
    """Read the description, and check the weights' checksums, so that no library gets a damaged file."""
    import msgspec

    files = list_files(folder)
    if DESCRIPTION not in files:
        raise ScantError(f"{folder} is not a saved model: it has no {DESCRIPTION}")
    try:
        fields = json.loads(files[DESCRIPTION].read())
        if (fields["format"], fields["format_version"]) != (FORMAT, FORMAT_VERSION):
            raise ScantError(
                f"{folder} has format version {fields['format_version']}; upgrade scant to read it"
            )
        saved = msgspec.convert(fields, SavedModel)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ScantError(
            f"{folder / DESCRIPTION} is damaged ({error}); copy or train the model again"
        ) from None
    for path, checksum in saved.files.items():
        if path not in files or _checksum(files[path]) != checksum:
            raise ScantError(f"{folder / path} is missing or damaged; copy or train the model again")
    return saved


def _checksum(file: File) -> str:
    return sha256(Path(file.path).read_bytes())  # weights may be larger than any text may be
