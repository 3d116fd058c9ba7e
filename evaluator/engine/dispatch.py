"""Getting units scored: by a pool of threads, or by the job's own thread and in batches by worker processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from evaluator.engine.outcomes import Outcomes
from evaluator.engine.pace import Pace
from evaluator.engine.processes import Processes
from evaluator.engine.progress import Monitor
from evaluator.engine.unit_table import UnitTable
from evaluator.engine.units import Unit, UnitResult
from evaluator.inputs.formats.pngs import decode_without_gil

_QUEUED = 3  # tasks for each worker
_FEWEST_TO_JUDGE = 8  # units for each worker


class Dispatch:
    """Fills `outcomes`. `work` scores a unit in this process; a job that has long to go moves to `processes`."""

    def __init__(
        self,
        table: UnitTable,
        outcomes: Outcomes,
        work: Callable[[Unit], UnitResult],
        workers: int,
        monitor: Monitor,
        processes: Processes | None,
    ) -> None:
        self._table = table
        self._outcomes = outcomes
        self._work = work
        self._workers = workers
        self._monitor = monitor
        self._processes = processes
        self._threads = ThreadPoolExecutor(workers, "maskboard", decode_without_gil)
        self._pending: dict[Future[Any], Sequence[int]] = {}
        self._finished: SimpleQueue[Future[Any]] = SimpleQueue()
        self._waiting: deque[int] = deque()
        self._pace = Pace()
        self._done = 0
        self._taken_back = 0

    @property
    def _has_sample(self) -> bool:
        return self._done >= _FEWEST_TO_JUDGE * self._workers

    @property
    def _room(self) -> int:
        return max(_QUEUED * self._workers - len(self._pending), 0)

    def _on_a_thread(self, unit: Unit) -> UnitResult:
        self._monitor.check()
        return self._work(unit)

    def _on_this_thread(self, rows: list[int]) -> list[int]:
        with self._pace.timing(len(rows)):
            for row in rows:
                self._outcomes.add(row, self._work(self._table.unit(row)))
        return rows

    def _next_rows(self, most: int) -> list[int]:
        return [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]

    def _await(self, future: Future[Any], rows: Sequence[int]) -> None:
        self._pending[future] = rows
        future.add_done_callback(self._finished.put)

    def _give_to_threads(self, rows: Iterable[int]) -> None:
        for row in rows:
            self._await(self._threads.submit(self._on_a_thread, self._table.unit(row)), [row])

    def _give_to_processes(self, processes: Processes) -> None:
        """The job's own thread is one of the workers, and needs no queue."""
        while self._room > _QUEUED and self._waiting:
            # Batches shrink towards the end, so that all workers finish together, even with a full queue.
            share_of_the_rest = len(self._waiting) / (2 * (self._workers + _QUEUED))
            rows = self._next_rows(self._pace.batch_size(share_of_the_rest))
            self._await(processes.submit(self._table.take(rows), rows), rows)

    def _take_back(self, rows: Sequence[int]) -> None:
        """What a process could not do, because it died or the image was too large for it."""
        assert self._processes is not None
        self._give_to_threads(rows)
        self._taken_back += len(rows)
        if self._taken_back > max(self._done / 2, _FEWEST_TO_JUDGE * self._workers):
            self._processes.give_up()  # Large images hardly hold the GIL.

    def _collect(self, future: Future[Any]) -> list[int]:
        """Returns the rows that are done."""
        rows = self._pending.pop(future)
        try:
            result = future.result()
        except BrokenExecutor:
            assert self._processes is not None
            self._processes.give_up()
            self._take_back(rows)
            return []
        if isinstance(result, UnitResult):
            self._outcomes.add(rows[0], result)
            return list(rows)
        self._outcomes.update(result.outcomes)
        if result.left:
            self._take_back(result.left)
        return list(set(rows).difference(result.left))

    def _step(self) -> list[int] | None:
        """Hand out work, and do some or wait for some. Returns the rows that got done, or None once all are."""
        processes = self._processes if self._processes and self._processes.are_started else None
        done = []
        if processes and processes.are_ready:
            self._give_to_processes(processes)
            done = self._on_this_thread(self._next_rows(self._pace.batch_size()))
        elif processes or self._workers == 1:
            done = self._on_this_thread(self._next_rows(1))
        else:
            self._give_to_threads(self._next_rows(self._room))
        if not done and not self._pending:
            return None
        if not done:
            done = self._collect(self._finished.get())
        while not self._finished.empty():
            done += self._collect(self._finished.get())
        return done

    def as_finished(self, rows: Iterable[int]) -> Iterator[list[int]]:
        self._waiting.extend(rows)
        try:
            while (done := self._step()) is not None:
                self._done += len(done)
                yield done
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
