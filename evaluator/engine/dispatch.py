"""Handing units to threads, or in batches to worker processes, and taking their results back in order."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from itertools import islice
from typing import Any

from evaluator.engine import processes as of_processes
from evaluator.engine.processes import Processes
from evaluator.engine.progress import Monitor
from evaluator.engine.units import Unit, UnitResult

_BATCH_SECONDS = 0.05  # A cancel waits for a few batches, and each costs a tenth of a millisecond to send.
_SECONDS_TO_JUDGE = 0.25
_QUEUED = 8  # tasks for each worker


class Dispatch:
    """`work` scores a unit on a thread. With `processes`, a job that has long to go moves there."""

    def __init__(
        self, work: Callable[[Unit], UnitResult], workers: int, monitor: Monitor, processes: Processes | None
    ) -> None:
        self._work = work
        self._workers = workers
        self._monitor = monitor
        self._processes = processes
        self._threads = ThreadPoolExecutor(workers, "maskboard")
        self._started = time.monotonic()
        self._done = 0
        self._taken_back = 0

    def _on_a_thread(self, unit: Unit) -> list[UnitResult]:
        self._monitor.check()
        return [self._work(unit)]

    def _batch_size(self) -> int:
        units_a_second = self._done / self._workers / (time.monotonic() - self._started + 1e-6)
        return max(int(_BATCH_SECONDS * units_a_second), 1)

    def _submit(self, waiting: Iterator[Unit]) -> tuple[Sequence[Unit], Future[Any]] | None:
        processes = self._processes if self._processes and self._processes.are_ready else None
        if not (batch := list(islice(waiting, self._batch_size() if processes else 1))):
            return None
        if processes is None:
            return batch, self._threads.submit(self._on_a_thread, batch[0])
        try:
            return batch, processes.submit(batch)
        except BrokenExecutor as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return batch, failed

    def _results(self, batch: Sequence[Unit], future: Future[Any]) -> list[UnitResult]:
        """What a process could not do, because it died or the image was too large for it, is done on threads."""
        try:
            results = future.result()
        except BrokenExecutor:
            assert self._processes is not None
            self._processes.give_up()
            results = [None] * len(batch)
        left = {
            index: self._threads.submit(self._on_a_thread, batch[index]) for index, one in enumerate(results) if not one
        }
        self._taken_back += len(left)
        is_mostly_too_large = self._taken_back > max(self._done / 2, _QUEUED * self._workers)
        if self._processes and is_mostly_too_large:  # Large images hardly hold the GIL.
            self._processes.give_up()
        return [result or left[index].result()[0] for index, result in enumerate(results)]

    def _consider_processes(self) -> None:
        if self._processes and time.monotonic() - self._started > _SECONDS_TO_JUDGE:
            seconds_left = self._monitor.progress.seconds_left or 0
            if seconds_left > of_processes.WORTH_STARTING and self._done >= _QUEUED * self._workers:
                self._processes.start()

    def in_order(self, units: Iterable[Unit]) -> Iterator[UnitResult]:
        waiting = iter(units)
        queue: deque[tuple[Sequence[Unit], Future[Any]]] = deque()
        try:
            while True:
                self._monitor.check()
                while len(queue) < _QUEUED * self._workers and (task := self._submit(waiting)):
                    queue.append(task)
                if not queue:
                    return
                results = self._results(*queue.popleft())
                self._done += len(results)
                yield from results
                self._consider_processes()
        except BaseException:
            self._monitor.cancel()  # Stops threads that wait on a cluster.
            raise
        finally:
            for _, future in queue:
                future.cancel()
            self._threads.shutdown(cancel_futures=True)
