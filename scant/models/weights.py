"""Reading a model's weights. A checksum can be recomputed, so their types and ranges are checked too.

`load_model` reports whatever is raised here as damage.
"""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

Proportion = Annotated[float, msgspec.Meta(ge=0, le=1)]
Content = TypeVar("Content")


def read_json(path: Path, kind: type[Content]) -> Content:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), kind)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def require_labels(labels: Iterable[object], known: Collection[object]) -> None:
    for label in labels:
        if label not in known:
            raise ValueError(f"its weights are for the unknown label {label!r}")
