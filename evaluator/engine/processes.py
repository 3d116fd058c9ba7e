"""Worker processes for large jobs. Threads share the GIL, which the fastest PNG decoder and all of Python's steps hold.

Starting one takes half a second of a core, so only a job that gains more does it, and its own thread scores
meanwhile. They then stay for a minute, for the next job.
"""

import os
import time
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future
from functools import cache
from multiprocessing import Pipe
from typing import Any

from evaluator.engine.lifeline import prepare_worker
from evaluator.engine.unit_table import UnitTable
from evaluator.engine.worker import OWN_VARIABLES, Answer, Assignment, score_batch

_WORTH_PAIRS_A_WORKER = 600
_WORTH_PAIRS = 5000  # however many workers there are
_WORTH_SECONDS = 6.0  # that are left on threads
_IDLE_SECONDS = 60
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@cache
def _lifeline() -> tuple[Any, Any]:
    """The end for the workers, and the one that this process holds as long as it lives."""
    return Pipe(duplex=False)


class Processes:
    """One job's use of the processes. They are one fewer than its workers, since its own thread scores too."""

    def __init__(self, run_id: str, workers: int, measures: Sequence[str], uses_cache: bool) -> None:
        variables = tuple(item for item in os.environ.items() if item[0].startswith(OWN_VARIABLES))
        self._assignment = Assignment(run_id, workers, tuple(measures), uses_cache, variables)
        self._executor: Any = None
        self._greetings: list[Future[Any]] = []
        self._has_failed = False

    def start_if_large(self, pairs: int) -> None:
        workers = self._assignment.workers
        if pairs >= min(_WORTH_PAIRS_A_WORKER * workers, _WORTH_PAIRS) or _recent.is_alive(workers):
            self.start()

    def start_if_long(self, seconds_left: float) -> None:
        if seconds_left > _WORTH_SECONDS:
            self.start()

    def start(self) -> None:
        if self._executor is not None or self._has_failed:
            return
        import loky

        count = self._assignment.workers - 1
        try:
            self._executor = loky.get_reusable_executor(
                count, timeout=_IDLE_SECONDS, initializer=prepare_worker, initargs=_lifeline()[:1], env=_ONE_THREAD
            )
            self._greetings = [self.submit(None, ()) for _ in range(count)]
        except (OSError, AssertionError, NotImplementedError, RuntimeError):  # as in a daemon, or without semaphores
            self.give_up()

    def give_up(self) -> None:
        """The job goes on with threads."""
        self._has_failed = True
        _recent.forget()

    @property
    def are_started(self) -> bool:
        return bool(self._greetings) and not self._has_failed

    @property
    def are_ready(self) -> bool:
        return self.are_started and all(future.done() for future in self._greetings)

    def submit(self, batch: UnitTable | None, rows: Sequence[int]) -> "Future[Answer]":
        _recent.note(self._assignment.workers)
        try:
            return self._executor.submit(score_batch, self._assignment, batch, rows)
        except BrokenExecutor as error:  # One death, whether it is noticed now or later, is handled in one place.
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed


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
