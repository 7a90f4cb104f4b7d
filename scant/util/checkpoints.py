"""The hidden folder in which a run keeps each finished document until its output is whole."""

import json
import shutil
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from scant.util.checksums import checksum


class Piece(NamedTuple):
    """One document's share of the output."""

    content: bytes
    counts: Counter[str]
    """Whatever is summed over the documents."""
    text: bytes = b""
    """For brat, the `.txt` that goes beside the content."""
    doubts: Sequence[str] = ()
    """What the user should be warned of."""
    details: Any = None
    """Any JSON value that the run needs beside its output."""


class Unfinished:
    """Its name follows from the settings, and a piece's from its input, so nothing stale is ever found."""

    def __init__(self, parent: Path, settings: object) -> None:
        from filelock import FileLock, Timeout

        self._made_parent = not parent.exists()
        name = f".scant-unfinished-{checksum(ascii(settings))[:12]}"
        for number in count(1):  # runs that write into one folder at once each take their own
            self.folder = parent / (name if number == 1 else f"{name}-{number}")
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock = FileLock(self.folder / "lock", timeout=0)
            with suppress(Timeout):
                self._lock.acquire()
                break
        self.scratch = self.folder / "output"
        """Where the output is put together, so that the next run clears away what a kill leaves of it."""
        self._pieces = self.folder / "pieces"
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.found = {path.name for path in self._pieces.glob("*")}

    def save(self, key: str, piece: Piece) -> None:
        header = json.dumps([len(piece.content), piece.counts, piece.doubts, piece.details]).encode()
        self._pieces.mkdir(parents=True, exist_ok=True)
        # Level 0 only adds a checksum, by which a piece that was cut short is known.
        (self._pieces / key).write_bytes(
            zlib.compress(b"".join([header, b"\n", piece.content, piece.text]), 0)
        )

    def load(self, key: str) -> Piece | None:
        try:
            header, _, rest = zlib.decompress((self._pieces / key).read_bytes()).partition(b"\n")
        except (FileNotFoundError, zlib.error):
            return None
        length, counts, *notes = json.loads(header)
        return Piece(rest[:length], Counter(counts), rest[length:], *notes)

    def close(self, keep: bool) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        if not keep:
            shutil.rmtree(self._pieces, ignore_errors=True)
        self._lock.release()
        with suppress(OSError):  # each goes only if it is empty
            Path(self._lock.lock_file).unlink(missing_ok=True)
            self.folder.rmdir()
            if self._made_parent:
                self.folder.parent.rmdir()
