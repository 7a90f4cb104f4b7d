"""One run of `segment`, `vdl` or `export`: a piece of output for each document, in order."""

import os
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from pathlib import Path
from time import monotonic
from typing import BinaryIO, Generic, Protocol, TypeVar

from scant.errors import MissingTextError, ScantError, ScantWarning, cause_of
from scant.package import VERSION
from scant.util import parallel
from scant.util.checkpoints import Piece, Unfinished
from scant.util.files import UnreadableError
from scant.util.messages import counted
from scant.util.output import StrPath, named_after, open_output, real_path, write_folder
from scant.util.snapshots import fingerprint, packed

SECONDS_WORTH_KEEPING = 5.0
"""A run that is stopped sooner than this leaves nothing behind."""


class Input(parallel.Job, Protocol):
    @property
    def text_path(self) -> str:
        """What a message calls it."""


Item = TypeVar("Item", bound=Input)
Result = TypeVar("Result")


class SetupError(ScantError):
    """No document is to blame, so the run ends."""


class Batch(Generic[Item]):
    """A context in which a large run keeps its pieces, so that a later one can go on from them.

    `settings` must name all that the pieces depend on beside the items. With `skip_invalid`, an item that
    fails is left out, with a warning and a line in `failures`.
    """

    def __init__(
        self,
        items: Sequence[Item],
        out: StrPath | None,
        settings: object,
        *,
        to_folder: bool,
        jobs: parallel.Jobs,
        skip_invalid: bool,
        force: bool = False,
        cost: int = 1,
    ) -> None:
        self.items = items
        self.counts: Counter[str] = Counter()
        """The sum of the pieces' counts."""
        self.failures: list[str] = []
        self._out = None if out in (None, "-") else out
        self._settings, self._to_folder, self._jobs, self._cost = settings, to_folder, jobs, cost
        self._skip_invalid, self._force = skip_invalid, force
        self._unfinished: Unfinished | None = None
        self._running = ExitStack()
        self._started, self._saved = monotonic(), 0

    def __enter__(self) -> "Batch[Item]":
        large = sum(item.size for item in self.items) * self._cost >= parallel.LARGE_INPUT
        if self._out is None or len(self.items) < 2 or not large:
            return self
        out = real_path(self._out)
        if not os.path.lexists(self._out) or (out.is_dir() if self._to_folder else out.is_file()):
            parent, name = (out, "") if self._to_folder else (out.parent, out.name)
            with named_after(self._out, parent):
                self._unfinished = Unfinished(parent, (VERSION, name, self._settings))
        return self

    def __exit__(self, stopped_by: type[BaseException] | None, *_: object) -> None:
        self._running.close()
        if unfinished := self._unfinished:
            costly = self._saved > 0 and monotonic() - self._started >= SECONDS_WORTH_KEEPING
            keep = stopped_by is not None and (costly or bool(unfinished.found))
            unfinished.close(keep)
            if keep:
                message = f"the finished documents are kept for the next such run in {unfinished.folder}"
                warnings.warn(message, ScantWarning, stacklevel=2)

    def pieces(self, function: Callable[[Item], Piece], doing: str) -> Iterator[tuple[Item, Piece]]:
        """The function may run elsewhere, so it must be importable, or a `partial` of one that is."""
        attempt = partial(_attempt, function, self._unfinished is not None, self._skip_invalid)
        earlier = self._earlier()
        if earlier:
            done = f"{len(earlier):,} of {counted(len(self.items), 'document')}"
            warnings.warn(f"going on from an earlier run, which finished {done}", ScantWarning, stacklevel=2)
        outcomes = parallel.run(
            attempt,
            [item for number, item in enumerate(self.items) if number not in earlier],
            self._jobs,
            cost=self._cost,
            doing=None if self._out is None and sys.stdout.isatty() else doing,  # a bar would cut the lines
            crashed=_crashed,
        )
        self._running.enter_context(closing(outcomes))
        for number, item in enumerate(self.items):
            piece = self._unfinished.load(earlier[number]) if self._unfinished and number in earlier else None
            piece = piece or self._accept(attempt(item) if number in earlier else next(outcomes))
            if piece:
                self.counts += piece.counts
                for doubt in piece.doubts:
                    warnings.warn(f"{item.text_path}: {doubt}", ScantWarning, stacklevel=2)
                yield item, piece
        next(outcomes, None)  # so that the progress bar is gone before anything else is printed

    def results(self, function: Callable[[Item], Result], doing: str) -> Iterator[tuple[Item, Result]]:
        """Like `pieces`, for what stays in memory."""
        attempt = partial(_attempt, function, False, self._skip_invalid)
        outcomes = parallel.run(
            attempt, self.items, self._jobs, cost=self._cost, doing=doing, crashed=_crashed
        )
        for item, outcome in zip(self.items, self._running.enter_context(closing(outcomes)), strict=True):
            if isinstance(outcome, str):
                self.fail(outcome)
            else:
                yield item, outcome[1]

    def fail(self, message: str) -> None:
        """Leave a document out. If that leaves none, there is no output worth writing."""
        self.failures.append(message)
        if not self._skip_invalid or len(self.items) == 1:
            raise ScantError(message)
        warnings.warn(f"skipped {message}", ScantWarning, stacklevel=2)
        if len(self.failures) == len(self.items):
            raise ScantError(f"left out all {len(self.items):,} documents")

    def open(self) -> AbstractContextManager[BinaryIO]:
        return open_output(self._out, not self._force, self._scratch)

    def add_files(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Add all of them to the output folder, or none."""
        write_folder(str(self._out), files, self._force, self._scratch)

    @property
    def _scratch(self) -> Path | None:
        return self._unfinished.scratch if self._unfinished else None

    def _earlier(self) -> dict[int, str]:
        """The keys of the pieces that an earlier run left, by the item's number."""
        found = self._unfinished.found if self._unfinished else set()
        keys = parallel.run(fingerprint, self.items if found else (), doing="comparing with the earlier run")
        return {number: key for number, key in enumerate(keys) if key in found}

    def _accept(self, outcome: tuple[str, Piece] | str) -> Piece | None:
        if isinstance(outcome, str):
            self.fail(outcome)
            return None
        if self._unfinished:
            with named_after(str(self._out), self._unfinished.folder):
                self._unfinished.save(*outcome)
            self._saved += 1
        return outcome[1]


def _attempt(
    function: Callable[[Item], Result], keyed: bool, skip_invalid: bool, item: Item
) -> tuple[str, Result] | str:
    """The piece with its key, or what went wrong."""
    try:
        item = packed(item) if keyed else item  # the key and the piece then come from one reading
        return fingerprint(item) if keyed else "", function(item)
    except Exception as error:  # one strange book must not end a run of many hours
        if not skip_invalid or isinstance(error, SetupError | MissingTextError):
            raise
        return str(error) if isinstance(error, UnreadableError) else f"{item.text_path}: {cause_of(error)}"


def _crashed(item: Input) -> str:
    return f"{item.text_path}: {parallel.CRASHED}"
