"""Threads for work on cells, which is either a read or a sweep, and frees the GIL, or a look-up, and holds it."""

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = min(os.cpu_count() or 1, 4)
_SLOW_SECONDS = 0.004


def map_on_threads_if_slow(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Threads that only look up known results fight over the GIL, and take twice as long as one."""
    waiting = iter(items)
    results = []
    for item in waiting:
        start = time.perf_counter()
        results.append(work(item))
        if time.perf_counter() - start > _SLOW_SECONDS:
            break
    with ThreadPoolExecutor(_THREADS) as pool:
        return [*results, *pool.map(work, waiting)]
