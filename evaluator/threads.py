"""Threads for work on a run's cells. Reading records and sweeping thresholds both free the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4  # The steps of Python between two sweeps keep more from helping.


def usable_cores() -> int:
    """Return the cores that this process may use, given its affinity and its container's quota."""
    return cv2.getNumberOfCPUs()


def map_on_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as pool:
        return list(pool.map(work, items))
