"""A Dask cluster as `Workers`. Documents travel with their tasks, so it need not see the user's disk."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

from scant.errors import ScantError, ScantWarning, UsageError
from scant.package import VERSION, require
from scant.util.parallel import Jobs
from scant.util.snapshots import packed
from scant.util.workers import Item, Result, Wait, Workers

_PATIENCE = 3  # seconds


@contextmanager
def workers_for(jobs: Jobs, scheduler: str | None) -> Iterator[Jobs]:
    """The cluster at an address, if one is given."""
    if scheduler is None:
        yield jobs
        return
    if jobs not in (None, 1):
        raise UsageError("give either --jobs or --scheduler; the cluster has its own number of workers")
    if not scheduler.strip():  # Dask would take it for no address
        raise UsageError("--scheduler needs an address, such as tcp://HOST:8786")
    require("distributed", "--scheduler", "dask")
    from distributed import Client
    from distributed.utils import silence_logging_cmgr

    with silence_logging_cmgr(logging.CRITICAL):  # it logs a traceback for each failure that is reported here
        try:
            client = Client(scheduler, set_as_default=False)
        except ValueError as error:
            raise UsageError(f"{scheduler} is not an address like tcp://HOST:8786 ({error})") from None
        except (OSError, TypeError) as error:  # TLS without its settings is a TypeError
            raise ScantError(f"no Dask scheduler answers at {scheduler}: {error}") from None
        with closing(client):
            yield _Cluster(client, scheduler)


class _Cluster(Workers):
    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address

    def count(self) -> int:
        with self._explained():
            return sum(self._client.nthreads().values()) or 1

    def start(self, function: Callable[[Item], Result], task: Sequence[Item]) -> Wait[Result]:
        # As arguments, Dask would search the items for futures and keys.
        call = partial(_scant_task, VERSION, function, list(map(packed, task)))
        with self._explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return partial(self._wait, self._client.submit(call, pure=False))

    def _wait(self, future: Any) -> list[Any] | None:
        from distributed import KilledWorker, TimeoutError

        with self._explained():
            warned = False
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=_PATIENCE)
                if not (future.done() or warned or self._client.nthreads()):
                    warnings.warn(
                        f"{self._address} has no worker; waiting for one", ScantWarning, stacklevel=2
                    )
                    warned = True
            try:
                return list(future.result())
            except KilledWorker:  # Dask has tried it on other workers already
                return None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ScantError:
            raise
        except Exception as error:  # whatever another machine may raise
            raise ScantError(
                f"the cluster at {self._address} failed ({type(error).__name__}: {error}); "
                f"check that it is running, with scant {VERSION} on the scheduler and on each worker"
            ) from error


def _scant_task(version: str, function: Callable[[Item], Result], task: Sequence[Item]) -> list[Result]:
    if version != VERSION:
        raise ScantError(f"a worker has scant {VERSION}, not {version}; install the same on every machine")
    return [function(item) for item in task]
