"""How many pixels the workers may hold in memory at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# The standard metrics need about 10 bytes a pixel, and the extra ones up to four times that.
MASK_PIXELS = 64_000_000
EXTRA_WEIGHT = 4


class PixelBudget:
    """Holds threads back while large images are in memory. One image alone may always go ahead."""

    def __init__(self, pixels: int) -> None:
        self._limit = pixels
        self._used = 0
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, pixels: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._used or self._used + pixels <= self._limit)
            self._used += pixels
        try:
            yield
        finally:
            with self._changed:
                self._used -= pixels
                self._changed.notify_all()


MASKS = PixelBudget(MASK_PIXELS)
OVERSIZED_MAPS = PixelBudget(MASK_PIXELS // 2)
