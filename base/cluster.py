"""Opens a Dask client, on local processes or on a scheduler, and spreads jobs over it."""

import itertools
import logging
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from fogline.base.errors import FoglineError, InputError, shown
from fogline.base.extras import require
from fogline.base.interrupts import interrupts_held

Job = TypeVar("Job")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 120

_LOCAL_SETTINGS: dict[str, Any] = {
    "distributed.worker.daemon": False,  # so that a job may start processes of its own
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.worker-ttl": None,  # a kernel may compile for a while
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.tick.limit": "1h",
    "distributed.admin.large-graph-warning-threshold": "1GB",
}


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def workers_that_fit(bytes_each: int) -> int:
    """One for each core, or fewer where memory is short."""
    import psutil

    return max(1, min(core_count(), psutil.virtual_memory().available // bytes_each))


@contextmanager
def open_cluster(scheduler: str | None = None, workers: int | None = None) -> Iterator[Any]:
    """A `distributed.Client` for the scheduler at an address, or else for local processes.

    Local workers, one for each core by default, have one thread each. They listen on loopback
    under a one-time certificate, and end with the block or with this process.
    """
    require("cluster", "distributed")
    if workers is not None and workers < 1:
        raise InputError(f"workers = {workers}: must be at least 1")
    with ExitStack() as stack:
        stack.enter_context(_quiet_log())
        if scheduler is None:
            yield _start_local(stack, workers or core_count())
        else:
            yield _connect(stack, scheduler)


def worker_threads(client: Any) -> int:
    """How many jobs the cluster can run at once."""
    return max(1, sum(client.nthreads().values()))


def spread(
    client: Any, function: Callable[[Job], Answer], jobs: Iterable[Job]
) -> Iterator[tuple[Job, Answer]]:
    """Yields each job with `function(job)` as it ends, in any order.

    Jobs are handed out two for each thread at a time, so memory does not grow with their number.
    """
    from distributed import as_completed

    waiting = iter(jobs)
    running: dict[Any, Job] = {}
    ended = as_completed(loop=client.loop)
    try:
        while True:
            room = max(0, 2 * worker_threads(client) - len(running))
            for job in itertools.islice(waiting, room):
                future = client.submit(function, job, pure=False)
                running[future] = job
                ended.add(future)
            if not running:
                return
            future = next(ended)
            yield running.pop(future), _answer(future)
    finally:
        for future in running:
            future.release()


def _answer(future: Any) -> Any:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        raise FoglineError("a job killed several workers in a row; is memory short?") from None
    except CancelledError:
        raise FoglineError("the connection to the scheduler was lost") from None
    except ModuleNotFoundError as error:
        raise FoglineError(f"a worker lacks {error.name}; install Fogline on each one") from None
    finally:
        future.release()


def _start_local(stack: ExitStack, workers: int) -> Any:
    import dask.config
    from distributed import Client, LocalCluster

    scratch = stack.enter_context(
        tempfile.TemporaryDirectory(prefix="fogline-", ignore_cleanup_errors=True)
    )
    stack.enter_context(dask.config.set({**_LOCAL_SETTINGS, "temporary-directory": scratch}))
    with interrupts_held(spawning=True):
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            protocol="tls://",
            security=True,  # or any user of this machine could run code in the workers
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            dashboard_address=None,
            memory_limit=0,
            env={"TMPDIR": scratch},  # so that a job cut short leaves no files behind
            silence_logs=logging.CRITICAL + 1,
        )
        stack.callback(_close_local, cluster)
        return stack.enter_context(Client(cluster, set_as_default=False))


def _close_local(cluster: Any) -> None:
    """Workers hold nothing worth keeping, so a job that is still running is not waited for."""
    with interrupts_held():
        for nanny in cluster.workers.values():
            cluster.sync(nanny.close, timeout=1)
        cluster.close()


def _connect(stack: ExitStack, scheduler: str) -> Any:
    from distributed import Client
    from distributed.comm import get_address_host_port

    address = scheduler.strip()
    try:
        host, port = get_address_host_port(address)
    except (ValueError, TypeError, NotImplementedError):
        host, port = "", 0
    if not host or not 0 < port < 2**16:
        raise InputError(f"scheduler {shown(scheduler)}: must look like tcp://HOST:8786")
    try:
        client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, RuntimeError, TypeError) as error:
        raise FoglineError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    except TimeoutError:
        raise FoglineError(f"the scheduler at {address} has no workers") from None
    return client


@contextmanager
def _quiet_log() -> Iterator[None]:
    """Failures reach the user as one message, so Dask need not log them too."""
    import distributed

    log = logging.getLogger(distributed.__name__)
    before = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        log.setLevel(before)
