"""Handing units to an executor, and trying again alone with those that ran out of memory."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from evaluator.engine.executors import Executor
from evaluator.engine.progress import Monitor
from evaluator.engine.units import Unit
from evaluator.tasks.outcomes import FileResult, UnitResult

Batch = dict[int, Unit]  # by the mask's row

_BATCHES_A_WORKER = 3  # under way at a time
# The system ends a process that takes too much memory, and that breaks its whole pool.
_OUT_OF_MEMORY = (MemoryError, BrokenExecutor)
_TOO_LARGE = FileResult(error="Scoring it ran out of memory, or crashed its worker, even with no other work under way.")


def _batches(units: Iterable[tuple[int, Unit]], pairs_a_batch: int) -> Iterator[Batch]:
    batch: Batch = {}
    pairs = 0
    for row, unit in units:
        batch[row] = unit
        pairs += len(unit.maps)
        if pairs >= pairs_a_batch:
            yield batch
            batch = {}
            pairs = 0
    if batch:
        yield batch


def _try_alone(unit: Unit, executor: Executor, monitor: Monitor) -> UnitResult | None:
    monitor.check()
    try:
        return executor.submit([unit]).result()[0]
    except _OUT_OF_MEMORY:
        return None


def _score_alone(unit: Unit, executor: Executor, monitor: Monitor) -> UnitResult:
    """If the unit fails again, its files are tried one by one, so that only the one at fault is lost."""
    if whole := _try_alone(unit, executor, monitor):
        return whole
    of_mask = _try_alone(unit._replace(maps=()), executor, monitor)
    if of_mask is None:
        return UnitResult(_TOO_LARGE)
    maps: dict[str, FileResult] = {}
    for map_to_score in unit.maps:
        of_pair = _try_alone(unit._replace(maps=(map_to_score,)), executor, monitor)
        maps.update(of_pair.maps if of_pair else {map_to_score.method: _TOO_LARGE})
    return of_mask._replace(maps=maps)


def score_units(
    units: Iterable[tuple[int, Unit]], executor: Executor, monitor: Monitor
) -> Iterator[dict[int, UnitResult]]:
    """Yield the results of each batch as it finishes, by the mask's row."""
    waiting = _batches(units, executor.pairs_a_batch)
    running: dict[Future[list[UnitResult]], Batch] = {}
    failed: Batch = {}
    try:
        while True:
            monitor.check()
            while len(running) < _BATCHES_A_WORKER * executor.workers and (batch := next(waiting, None)):
                running[executor.submit(list(batch.values()))] = batch
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                batch = running.pop(future)
                if isinstance(future.exception(), _OUT_OF_MEMORY):
                    failed |= batch
                else:
                    yield dict(zip(batch, future.result(), strict=True))
        for row, unit in failed.items():
            yield {row: _score_alone(unit, executor, monitor)}
    except BaseException:
        monitor.cancel()  # This stops the threads that wait on a cluster.
        for future in running:
            future.cancel()
        raise
