"""How many pixels the workers may hold in memory at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class OverBudget(Exception):
    """An image is too large for a worker process, and is left to the parent's threads."""


class PixelBudget:
    """Holds workers back while large images are in memory. One image alone may always go ahead."""

    def __init__(self, pixels: int) -> None:
        self._limit = pixels
        self._used = 0
        self.processes = 1  # that share it, each of which has one thread
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, pixels: int) -> Iterator[None]:
        if self.processes > 1 and pixels * self.processes > self._limit:
            raise OverBudget
        with self._changed:
            self._changed.wait_for(lambda: not self._used or self._used + pixels <= self._limit)
            self._used += pixels
        try:
            yield
        finally:
            with self._changed:
                self._used -= pixels
                self._changed.notify_all()


# The standard metrics need about 10 bytes a pixel, and the extra ones up to four times that.
MASKS = PixelBudget(64_000_000)
OVERSIZED_MAPS = PixelBudget(32_000_000)
EXTRA_WEIGHT = 4


def share_budget(processes: int) -> None:
    """In one of so many worker processes."""
    MASKS.processes = OVERSIZED_MAPS.processes = processes
