"""Worker processes for large jobs. Threads share the GIL, which the fastest PNG decoder and all of Python's steps hold.

Starting them takes a second or two of each core, so only a job that has long to go does it, and it carries on with
threads meanwhile. They then stay for a minute, for the next job.
"""

import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing import Pipe
from typing import Any

import cv2

from evaluator.engine.budget import OverBudget, share_budget
from evaluator.engine.cache import Cache
from evaluator.engine.reuse import score_with_cache
from evaluator.engine.units import Unit, UnitResult, score_unit
from evaluator.engine.warmup import warm_up
from evaluator.inputs.files.zips import close_zips

WORTH_STARTING = 6.0  # seconds that are left on threads
_IDLE_SECONDS = 60
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_OWN_VARIABLES = "MASKBOARD_"


@dataclass(frozen=True)
class Assignment:
    """What a worker must know of a job besides its units."""

    run_id: str
    workers: int
    measures: tuple[str, ...]
    uses_cache: bool
    variables: tuple[tuple[str, str], ...]  # the workspace and the limits, which may differ from the last job's


def _end_with_parent(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()  # Nothing is ever sent, so this returns only when the parent is gone.
    os._exit(1)


def _prepare_worker(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    cv2.setNumThreads(1)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()


_assignments: list[Assignment] = []  # in a worker, the one that it is set up for


def _take_on(assignment: Assignment) -> None:
    if _assignments == [assignment]:
        return
    _assignments[:] = [assignment]
    close_zips()  # An archive may have been replaced since the last job.
    for name in [name for name in os.environ if name.startswith(_OWN_VARIABLES)]:
        del os.environ[name]
    os.environ.update(assignment.variables)
    share_budget(assignment.workers)
    warm_up(assignment.measures)


def _score_batch(assignment: Assignment, units: Sequence[Unit]) -> list[UnitResult | None]:
    """None for a unit that is too large for this worker's share of the memory."""
    _take_on(assignment)
    records = Cache() if assignment.uses_cache and units else None
    results: list[UnitResult | None] = [None] * len(units)
    for index, unit in enumerate(units):
        with suppress(OverBudget):
            results[index] = score_with_cache(unit, records, score_unit) if records else score_unit(unit)
    if records:
        records.close(trims=False)
    return results


@cache
def _lifeline() -> tuple[Any, Any]:
    """The end for the workers, and the one that this process holds as long as it lives."""
    return Pipe(duplex=False)


class Processes:
    """One job's use of the workers."""

    def __init__(self, run_id: str, workers: int, measures: Sequence[str], uses_cache: bool) -> None:
        variables = tuple(item for item in os.environ.items() if item[0].startswith(_OWN_VARIABLES))
        self._assignment = Assignment(run_id, workers, tuple(measures), uses_cache, variables)
        self._executor: Any = None
        self._greetings: list[Future[Any]] = []
        self._has_failed = False
        if _recent.is_alive(workers):
            self.start()

    def start(self) -> None:
        if self._executor is not None or self._has_failed:
            return
        import loky

        workers = self._assignment.workers
        try:
            self._executor = loky.get_reusable_executor(
                workers, timeout=_IDLE_SECONDS, initializer=_prepare_worker, initargs=_lifeline()[:1], env=_ONE_THREAD
            )
            self._greetings = [self.submit([]) for _ in range(workers)]
        except (OSError, AssertionError, NotImplementedError, RuntimeError):  # as in a daemon, or without semaphores
            self.give_up()

    def give_up(self) -> None:
        """The job goes on with threads."""
        self._has_failed = True
        _recent.forget()

    @property
    def are_ready(self) -> bool:
        return not self._has_failed and bool(self._greetings) and all(future.done() for future in self._greetings)

    def submit(self, units: Sequence[Unit]) -> "Future[list[UnitResult | None]]":
        _recent.note(self._assignment.workers)
        return self._executor.submit(_score_batch, self._assignment, units)


class _RecentUse:
    """Whether workers of an earlier job are still there."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._workers = 0
        self._time = 0.0

    def note(self, workers: int) -> None:
        self._workers = workers
        self._time = time.monotonic()

    def is_alive(self, workers: int) -> bool:
        return workers == self._workers and time.monotonic() - self._time < 0.9 * _IDLE_SECONDS


_recent = _RecentUse()
