"""Where units are scored: on threads or in worker processes. The choice is made once, before a job starts."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import Pipe
from typing import Any, NamedTuple

from evaluator.engine import budget, worker
from evaluator.engine.units import Unit
from evaluator.streams import open_missing_streams
from evaluator.tasks.outcomes import UnitResult
from evaluator.threads import usable_cores

_MOST_ON_WINDOWS = 60  # It can wait for no more processes at once.
# Threads share the GIL, but a process takes over a second to start. On two cores it has paid for that at these sizes.
_PAIRS_FOR_PROCESSES = 3000
_PIXELS_FOR_PROCESSES = 1e9
_PIXELS_A_BATCH = 8e6  # about a twentieth of a second
_MOST_PAIRS_A_BATCH = 200
_IDLE_SECONDS = 60  # Processes stay so long for the next job.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Executor(NamedTuple):
    submit: Callable[[Sequence[Unit]], "Future[list[UnitResult]]"]
    workers: int
    pairs_a_batch: int = 1  # A batch has whole units, and at least one.


class JobSize(NamedTuple):
    pairs: int
    pixels_a_pair: int  # of a typical mask, weighed by what the job's measures cost


def default_workers() -> int:
    return min(usable_cores(), _MOST_ON_WINDOWS) if sys.platform == "win32" else usable_cores()


@contextmanager
def threads(score: Callable[[Unit], UnitResult], workers: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(workers, "maskboard")
    try:
        yield Executor(lambda units: pool.submit(lambda: list(map(score, units))), workers)
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _pipe_to_workers() -> tuple[Any, Any]:
    """Return the workers' end, and the one that this process holds open for as long as it lives."""
    return Pipe(duplex=False)


def _process_pool(count: int) -> Any:
    """Return the last job's pool if it is sound and has the same workspace and limits, and else a new one."""
    import loky

    own_variables = {name: value for name, value in os.environ.items() if name.startswith("MASKBOARD_")}
    return loky.get_reusable_executor(
        count,
        timeout=_IDLE_SECONDS,
        initializer=worker.prepare,
        initargs=_pipe_to_workers()[:1],
        env=_ONE_THREAD | own_variables,
    )


def processes_for(size: JobSize, workers: int, uses_cache: bool) -> Executor | None:
    """Start worker processes. Return None if the job is too small for them, or the system allows none."""
    count = min(workers, budget.MASK_PIXELS // size.pixels_a_pair)
    is_large = size.pairs >= _PAIRS_FOR_PROCESSES or size.pairs * size.pixels_a_pair >= _PIXELS_FOR_PROCESSES
    if count < 2 or not is_large:
        return None

    def submit(units: Sequence[Unit]) -> "Future[list[UnitResult]]":
        while True:
            with suppress(BrokenExecutor):  # A worker has died just now, and the next pool is a new one.
                return _process_pool(count).submit(worker.score_batch, units, uses_cache)

    open_missing_streams()
    try:
        _process_pool(count).submit(worker.score_batch, [], False).result()
    except (OSError, AssertionError, NotImplementedError, RuntimeError):  # as in a daemon, or without semaphores
        return None
    return Executor(submit, count, min(int(_PIXELS_A_BATCH / size.pixels_a_pair), _MOST_PAIRS_A_BATCH))
