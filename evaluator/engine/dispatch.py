"""Getting units scored: by a pool of threads, or by the job's own thread and in batches by worker processes."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue
from typing import Any

from evaluator.engine.processes import Processes
from evaluator.engine.progress import Monitor
from evaluator.engine.units import Unit, UnitResult
from evaluator.inputs.formats.pngs import decode_without_gil

RowUnit = tuple[int, Unit]  # a unit with its mask's row
RowResult = tuple[int, UnitResult]
_QUEUED = 3  # tasks for each worker
_BATCH_SECONDS = 0.25  # The job's thread spends most of a millisecond on each batch, and a cancel lets a few finish.
_FEWEST_TO_JUDGE = 8  # units for each worker


class Dispatch:
    """`work` scores a unit in this process. With `processes`, a job that has long to go moves there."""

    def __init__(
        self, work: Callable[[Unit], UnitResult], workers: int, monitor: Monitor, processes: Processes | None
    ) -> None:
        self._work = work
        self._workers = workers
        self._monitor = monitor
        self._processes = processes
        self._threads = ThreadPoolExecutor(workers, "maskboard", decode_without_gil)
        self._pending: dict[Future[Any], Sequence[RowUnit]] = {}
        self._finished: SimpleQueue[Future[Any]] = SimpleQueue()
        self._started = time.monotonic()
        self._total = 0
        self._done = 0
        self._taken_back = 0

    @property
    def _has_sample(self) -> bool:
        return self._done >= _FEWEST_TO_JUDGE * self._workers

    @property
    def _room(self) -> int:
        return max(_QUEUED * self._workers - len(self._pending), 0)

    def _on_a_thread(self, unit: Unit) -> list[UnitResult]:
        self._monitor.check()
        return [self._work(unit)]

    def _await(self, future: Future[Any], batch: Sequence[RowUnit]) -> None:
        self._pending[future] = batch
        future.add_done_callback(self._finished.put)

    def _give_to_threads(self, units: Iterable[RowUnit]) -> None:
        for row, unit in units:
            self._await(self._threads.submit(self._on_a_thread, unit), [(row, unit)])

    def _batch_size(self) -> int:
        """Batches shrink towards the end, so that all workers finish together."""
        units_a_second = self._done / self._workers / (time.monotonic() - self._started + 1e-6)
        share_of_the_rest = (self._total - self._done) / (2 * _QUEUED * self._workers)
        return max(int(min(_BATCH_SECONDS * units_a_second, share_of_the_rest)), 1)

    def _give_to_processes(self, waiting: Iterator[RowUnit], processes: Processes) -> None:
        """The job's own thread is one of the workers, and needs no queue."""
        while self._room > _QUEUED and (batch := list(islice(waiting, self._batch_size()))):
            self._await(processes.submit([unit for _, unit in batch]), batch)

    def _take_back(self, units: Sequence[RowUnit]) -> None:
        """What a process could not do, because it died or the image was too large for it."""
        assert self._processes is not None
        self._give_to_threads(units)
        self._taken_back += len(units)
        if self._taken_back > max(self._done / 2, _FEWEST_TO_JUDGE * self._workers):
            self._processes.give_up()  # Large images hardly hold the GIL.

    def _collect(self, future: Future[Any]) -> list[RowResult]:
        batch = self._pending.pop(future)
        try:
            results = future.result()
        except BrokenExecutor:
            assert self._processes is not None
            self._processes.give_up()
            results = [None] * len(batch)
        if left := [row_unit for row_unit, result in zip(batch, results, strict=True) if not result]:
            self._take_back(left)
        return [(row, result) for (row, _), result in zip(batch, results, strict=True) if result]

    def _step(self, waiting: Iterator[RowUnit]) -> list[RowResult] | None:
        """Hand out work, and do some or wait for some. None when all is done."""
        processes = self._processes if self._processes and self._processes.are_started else None
        if processes and processes.are_ready:
            self._give_to_processes(waiting, processes)
        results = []
        if processes or self._workers == 1:
            results = [(row, self._work(unit)) for row, unit in islice(waiting, 1)]
        else:
            self._give_to_threads(islice(waiting, self._room))
        if not results and not self._pending:
            return None
        if not results:
            results = self._collect(self._finished.get())
        while not self._finished.empty():
            results += self._collect(self._finished.get())
        return results

    def as_finished(self, units: Iterable[RowUnit], total: int) -> Iterator[RowResult]:
        self._total = total
        waiting = iter(units)
        try:
            while (results := self._step(waiting)) is not None:
                self._done += len(results)
                yield from results
                self._monitor.check()
                if self._processes and self._has_sample:
                    self._processes.start_if_long(self._monitor.progress.seconds_left or 0)
        except BaseException:
            self._monitor.cancel()  # Stops threads that wait on a cluster.
            raise
        finally:
            for future in self._pending:
                future.cancel()
            self._threads.shutdown(cancel_futures=True)
