"""Keep each finished fit's outcome in the cache, so that a killed run goes on where it stopped."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scant.corpus.release import cache_folder
from scant.experiments.folds import book_of
from scant.models.examples import Labelled, digest_of
from scant.util.checksums import checksum, sha256
from scant.util.output import replacing


class Checkpoints:
    """An outcome is found again only for the same data, settings and code."""

    def __init__(self, examples: Sequence[Labelled], *settings: object) -> None:
        self.folder = cache_folder() / ".experiments"
        package = Path(__file__).parent.parent
        code = sha256(b"".join(map(Path.read_bytes, sorted(package.rglob("*.py")))))
        # An outcome also names documents and books, and is scored on the shared task's own segments.
        rest = [
            (one.document.id, book_of(one), (stored := one.document.untouched) and stored.exact_segments)
            for one in examples
        ]
        self._shared = [code, digest_of(examples), checksum(ascii(rest)), *settings]

    def read(self, key: Sequence[object]) -> dict[str, Any] | None:
        try:
            return dict(json.loads(self._path(key).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def write(self, key: Sequence[object], outcome: dict[str, Any]) -> None:
        with replacing(self._path(key)) as stream:
            stream.write(json.dumps(outcome).encode())

    def _path(self, key: Sequence[object]) -> Path:
        return self.folder / f"{sha256(json.dumps([self._shared, key], default=list).encode())}.json"
