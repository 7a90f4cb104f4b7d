"""Run one function over many documents, in order, in this process or in several."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from scant.errors import ScantError, UsageError

_BYTES_WORTH_A_POOL = 6_000_000
_BYTES_IN_A_TASK = 1_000_000


class Job(Protocol):
    @property
    def size(self) -> int:
        """Roughly how many bytes there are to read."""


Item = TypeVar("Item", bound=Job)
Result = TypeVar("Result")


def run(function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = 1) -> Iterator[Result]:
    """Yield each item's result. `jobs=None` takes all cores, if the input is large enough to repay it."""
    if jobs is None:
        jobs = _cores() if sum(item.size for item in items) >= _BYTES_WORTH_A_POOL else 1
    if jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    workers = min(jobs, len(items))
    return _in_pool(function, items, workers) if workers > 1 else map(function, items)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _in_pool(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    # Ctrl-C is the parent's to report.
    pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    pending: deque[Future[list[Result]]] = deque()
    try:
        for task in _tasks(items, workers):
            pending.append(pool.submit(_run_task, function, task))
            if len(pending) > 2 * workers:  # results wait in memory, so only a few run ahead
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor:
        raise ScantError("a worker process died, perhaps for lack of memory; try `--jobs 1`") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _tasks(items: Sequence[Item], workers: int) -> Iterator[Sequence[Item]]:
    limit = min(_BYTES_IN_A_TASK, sum(item.size for item in items) // workers)
    first = size = 0
    for last, item in enumerate(items, 1):
        size += item.size
        if size >= limit or last == len(items):
            yield items[first:last]
            first, size = last, 0


def _run_task(function: Callable[[Item], Result], task: Sequence[Item]) -> list[Result]:
    return [function(item) for item in task]
