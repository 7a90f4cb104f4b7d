"""Run one function over many documents, in order: in this process, in several, or on any other `Workers`."""

import gc
import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Protocol, TypeVar

from scant.errors import ScantError, UsageError
from scant.util.progress import tracked
from scant.util.workers import Pool, Wait, Workers

LARGE_INPUT = 6_000_000
"""The size from which a pool of processes repays its start."""
CRASHED = "the process that worked on it died, perhaps for lack of memory"

_SIZE_OF_A_TASK = 1_000_000
_TASKS_AHEAD = 4  # for each worker; their results wait in memory


class Job(Protocol):
    @property
    def size(self) -> int:
        """Roughly how many bytes there are to read."""


Item = TypeVar("Item", bound=Job)
Result = TypeVar("Result")

Jobs = int | Workers | None
"""A number of processes, or None for all cores if the input is large enough to repay them."""


def run(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: Jobs = 1,
    *,
    cost: int = 1,
    doing: str | None = "documents",
    crashed: Callable[[Item], Result] | None = None,
) -> Generator[Result, None, None]:
    """Yield each item's result, with progress under the heading `doing`.

    `cost` is how many times as long a byte takes as it does to check. `crashed` gives the result of an item
    that kills its process, which is otherwise an error.
    """
    function, sizes = partial(_without_collector, function), [item.size * cost for item in items]
    jobs = _chosen(jobs, sum(sizes))
    if not isinstance(jobs, Workers) and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    if isinstance(jobs, Workers):
        results = _spread(function, items, sizes, jobs, crashed)
    elif min(jobs, len(items)) > 1:
        results = _in_pool(function, items, sizes, min(jobs, len(items)), crashed)
    else:
        results = (function(item) for item in items)
    return tracked(results, sizes, doing) if doing else results


def stays_here(items: Sequence[Job], jobs: Jobs) -> bool:
    """Whether `run` would work on these in this process."""
    jobs = _chosen(jobs, sum(item.size for item in items))
    return not isinstance(jobs, Workers) and min(jobs, len(items)) <= 1


def _chosen(jobs: Jobs, size: int) -> int | Workers:
    return (_cores() if size >= LARGE_INPUT else 1) if jobs is None else jobs


def _without_collector(function: Callable[[Item], Result], item: Item) -> Result:
    """A long document is millions of small objects, which Python would search for cycles again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return function(item)
    finally:
        if was_enabled:
            gc.enable()


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _spread(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    sizes: Sequence[int],
    workers: Workers,
    crashed: Callable[[Item], Result] | None,
) -> Generator[Result, None, None]:
    tasks = _tasks(items, sizes, min(_SIZE_OF_A_TASK, sum(sizes) // workers.count()))
    pending: deque[tuple[Sequence[Item], Wait[Result]]] = deque()
    while True:
        room = max(0, _TASKS_AHEAD * workers.count() - len(pending))
        pending += [(task, workers.start(function, task)) for task in islice(tasks, room)]
        if not pending:
            return
        task, wait = pending.popleft()
        if (results := wait()) is not None:
            yield from results
            continue
        # Others may have taken the memory, so an item is blamed only if it dies alone.
        others = [(other, wait()) for other, wait in pending]
        pending.clear()
        for other, results in [(task, None), *others]:
            yield from results or map(partial(_alone, function, workers, crashed), other)


def _alone(
    function: Callable[[Item], Result], workers: Workers, crashed: Callable[[Item], Result] | None, item: Item
) -> Result:
    if results := workers.start(function, [item])():
        return results[0]
    if crashed is None:
        raise ScantError(f"{getattr(item, 'id', 'a document')}: {CRASHED}")
    return crashed(item)


def _tasks(items: Sequence[Item], sizes: Sequence[int], limit: int) -> Iterator[Sequence[Item]]:
    first = total = 0
    for last, size in enumerate(sizes, 1):
        total += size
        if total >= limit or last == len(items):
            yield items[first:last]
            first, total = last, 0


def _in_pool(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    sizes: Sequence[int],
    processes: int,
    crashed: Callable[[Item], Result] | None,
) -> Generator[Result, None, None]:
    with closing(Pool(processes)) as pool:
        yield from _spread(function, items, sizes, pool, crashed)
