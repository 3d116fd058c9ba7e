"""Keeping results in memory, for objects that threads share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache, cached

Result = TypeVar("Result")


class Memo:
    """The results that were asked for last. Of threads that ask for the same one, one computes and the others wait."""

    def __init__(self, most: int | None = None) -> None:
        self._all: dict[Hashable, Any] = {}  # without a limit
        results = self._all if most is None else LRUCache(most)
        remembering = cached(results, key=lambda key, _: key, condition=threading.Condition())
        self._get: Callable[..., Any] = remembering(lambda _, compute: compute())

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        # What is never dropped can be looked up without the lock, in a tenth of the time.
        return self._all[key] if key in self._all else self._get(key, compute)
