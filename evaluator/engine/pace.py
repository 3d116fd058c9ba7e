"""How many units make a batch for a worker process."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Each batch costs the job's own process most of a millisecond, and a cancel lets a few of them finish.
_FEWEST_PROCESSOR_SECONDS = 0.03
_USUAL_PROCESSOR_SECONDS = 0.25
_MOST_SECONDS = 1.0  # by the clock, which runs ahead of the processor's on a slow disk or a busy machine


class Pace:
    """How long units take, going by those that the job's own thread has scored."""

    def __init__(self) -> None:
        self._units = 0
        self._seconds = 0.0
        self._processor_seconds = 0.0

    @contextmanager
    def timing(self, units: int) -> Iterator[None]:
        start = time.perf_counter()
        processor_start = time.thread_time()
        yield
        self._units += units
        self._seconds += time.perf_counter() - start
        self._processor_seconds += time.thread_time() - processor_start

    def batch_size(self, wanted: float = 0) -> int:
        """The nearest to `wanted` units that takes neither too short a time nor too long."""
        if not (self._units and self._processor_seconds):  # Windows counts them in steps of 16 ms.
            return 1
        units_a_second = self._units / self._seconds
        units_a_processor_second = self._units / self._processor_seconds
        fewest = _FEWEST_PROCESSOR_SECONDS * units_a_processor_second
        most = min(_USUAL_PROCESSOR_SECONDS * units_a_processor_second, _MOST_SECONDS * units_a_second)
        return math.ceil(min(max(wanted, fewest), most))
