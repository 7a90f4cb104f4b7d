"""Whatever runs tasks elsewhere, and this machine's own processes as one such."""

import os
import signal
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing import Process
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

Wait = Callable[[], list[Result] | None]
"""Gives a task's results once they are there, or None if its process died."""


class Workers(ABC):
    @abstractmethod
    def count(self) -> int:
        """How many tasks can run at once, just now."""

    @abstractmethod
    def start(self, function: Callable[[Item], Result], task: Sequence[Item]) -> Wait[Result]:
        """Begin to apply the function to each item."""


class Pool(Workers):
    """Each process has a pipe of its own, which ends when it dies.

    The standard library's pools share one pipe, and wait for ever if a worker is killed while writing to it.
    """

    def __init__(self, processes: int) -> None:
        self._count = processes
        self._processes: dict[Connection, Process] = {}
        self._waiting: deque[tuple[object, list[Any]]] = deque()
        self._busy: dict[Connection, list[Any]] = {}
        """Each has the list in which its task's outcome is awaited."""

    def count(self) -> int:
        return self._count

    def start(self, function: Callable[[Item], Result], task: Sequence[Item]) -> Wait[Result]:
        outcome: list[Any] = []
        self._waiting.append(((function, task), outcome))
        self._hand_out()
        return partial(self._wait, outcome)

    def close(self) -> None:
        for pipe in list(self._processes):
            self._end(pipe)

    def _wait(self, outcome: list[Any]) -> Any:
        from multiprocessing.connection import wait

        while True:
            # Workers that are ready get new tasks even if this one is done, before the caller turns to it.
            ready = wait(list(self._busy), 0 if outcome else None)
            for pipe in [pipe for pipe in self._busy if pipe in ready]:
                self._busy.pop(pipe).append(self._receive(pipe))
            self._hand_out()
            if outcome and isinstance(outcome[0], Exception):
                raise outcome[0]
            if outcome:
                return outcome[0]

    def _receive(self, pipe: "Connection") -> object:
        try:
            return pipe.recv()
        except (EOFError, OSError):
            self._end(pipe)
            return None

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < self._count:
            pipe = (
                next((pipe for pipe in self._processes if pipe not in self._busy), None) or self._new_worker()
            )
            work, self._busy[pipe] = self._waiting.popleft()
            with suppress(ConnectionError):  # it is dead, as waiting will show
                pipe.send(work)

    def _new_worker(self) -> "Connection":
        from multiprocessing import Pipe, Process

        ours, theirs = Pipe()
        with theirs:
            process = Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
        self._processes[ours] = process
        return ours

    def _end(self, pipe: "Connection") -> None:
        process = self._processes.pop(pipe)
        process.kill()
        process.join()
        pipe.close()


def _serve(pipe: "Connection") -> None:
    from threading import Thread

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(ConnectionError):
        while True:
            try:
                function, task = pipe.recv()
                pipe.send([function(item) for item in task])
            except Exception as error:
                pipe.send(error)


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for tasks for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
