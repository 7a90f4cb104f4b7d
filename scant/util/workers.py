"""Whatever runs tasks elsewhere, and this machine's own processes as one such."""

import os
import signal
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any, TypeVar

from scant.errors import ScantError
from scant.util.pipes import is_closed_pipe, usable_pipes

if TYPE_CHECKING:
    from multiprocessing import Process
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

Wait = Callable[[], list[Result] | None]
"""Gives a task's results once they are there, or None if its process died."""

_FORKING = Lock()
"""A process that another thread forked meanwhile would hold a new worker's end of its pipe open."""
_SECONDS_TO_EXIT = 5
_NO_START = (
    "a worker process could not start; in a script, put the work under `if __name__ == '__main__':`, "
    "or use one job"
)


class Workers(ABC):
    @abstractmethod
    def count(self) -> int:
        """How many tasks can run at once, just now."""

    @abstractmethod
    def start(self, function: Callable[[Item], Result], task: Sequence[Item]) -> Wait[Result]:
        """Begin to apply the function to each item."""


@dataclass
class _Task:
    work: object
    done: bool = False
    results: list[Any] | None = None
    error: Exception | None = None


class Pool(Workers):
    """Each process has a pipe of its own, which ends when it dies.

    The standard library's pools and loky (3.7) share one pipe, and wait for ever if a worker is killed while
    writing to it. loky's workers also outlive a parent that is killed.
    """

    def __init__(self, processes: int) -> None:
        self._count = usable_pipes(processes)
        self._processes: dict[Connection, Process] = {}
        self._waiting: deque[_Task] = deque()
        self._busy: dict[Connection, _Task] = {}

    def count(self) -> int:
        return self._count

    def start(self, function: Callable[[Item], Result], task: Sequence[Item]) -> Wait[Result]:
        self._waiting.append(started := _Task((function, task)))
        self._hand_out()
        return partial(self._wait, started)

    def close(self) -> None:
        for pipe in list(self._processes):
            self._end(pipe)

    def _wait(self, task: _Task) -> list[Any] | None:
        from multiprocessing.connection import wait

        while True:
            # Workers that are ready get new tasks even if this one is done, before the caller turns to it.
            ready = wait(list(self._busy), 0 if task.done else None)
            for pipe in [pipe for pipe in self._busy if pipe in ready]:
                self._receive(pipe, self._busy.pop(pipe))
            self._hand_out()
            if task.error:
                raise task.error
            if task.done:
                return task.results

    def _receive(self, pipe: "Connection", task: _Task) -> None:
        task.done = True
        try:
            task.results, task.error, trace = pipe.recv()
        except (EOFError, OSError):
            self._processes[pipe].join(_SECONDS_TO_EXIT)
            if self._end(pipe) == 1:  # Python's own failure, which in a task would have been caught
                raise ScantError(_NO_START) from None
            return
        if task.error and not isinstance(task.error, ScantError):
            task.error.__cause__ = RuntimeError(f"in a worker process:\n{trace}")

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < self._count:
            pipe = self._idle_worker() or self._new_worker()
            self._busy[pipe] = self._waiting.popleft()
            with _unless_dead():  # as waiting will show
                pipe.send(self._busy[pipe].work)

    def _idle_worker(self) -> "Connection | None":
        for pipe in [pipe for pipe in self._processes if pipe not in self._busy]:
            if self._processes[pipe].is_alive():
                return pipe
            self._end(pipe)
        return None

    def _new_worker(self) -> "Connection":
        from multiprocessing import Pipe, Process

        with _FORKING:
            ours, theirs = Pipe()
            with theirs:
                process = Process(target=_serve, args=(theirs,), daemon=True)
                with _unless_dead():  # a fork server fails as a worker would
                    process.start()
        if process.pid is None:
            raise ScantError(_NO_START)
        self._processes[ours] = process
        return ours

    def _end(self, pipe: "Connection") -> int | None:
        process = self._processes.pop(pipe)
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode


@contextmanager
def _unless_dead() -> Iterator[None]:
    """Leave the block quietly if the process at the other end of a pipe has gone."""
    try:
        yield
    except (OSError, EOFError) as error:
        if not (isinstance(error, ConnectionError | EOFError) or is_closed_pipe(error)):
            raise


def _serve(pipe: "Connection") -> None:
    from traceback import format_exc

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()
    with _unless_dead():
        while True:
            try:
                function, task = pipe.recv()
                pipe.send(([function(item) for item in task], None, ""))
            except Exception as error:
                pipe.send((None, error, format_exc()))


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for tasks for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
