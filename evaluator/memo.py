"""Keeping results in memory, for objects that threads share."""

import math
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import Cache, LRUCache, cached

Result = TypeVar("Result")


class Memo:
    """The results that were asked for last. Of threads that ask for the same one, one computes and the others wait."""

    def __init__(self, most: int | None = None) -> None:
        results: Cache[Hashable, Any] = Cache(math.inf) if most is None else LRUCache(most)
        remembering = cached(results, key=lambda key, _: key, condition=threading.Condition())
        self._get: Callable[..., Any] = remembering(lambda _, compute: compute())

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return self._get(key, compute)
