"""What a worker process does."""

import os
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

import cv2

from evaluator.engine.cache import Cache
from evaluator.engine.reuse import score_with_cache
from evaluator.engine.units import Unit, score_unit
from evaluator.tasks.outcomes import UnitResult


def _end_with_parent(pipe: Connection) -> None:
    with suppress(EOFError, OSError):
        pipe.recv()  # Nothing is ever sent, so this returns only when the parent is gone.
    os._exit(1)


def prepare(pipe_from_parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    threading.Thread(target=_end_with_parent, args=(pipe_from_parent,), daemon=True).start()
    cv2.setNumThreads(1)


def score_batch(units: Sequence[Unit], uses_cache: bool) -> list[UnitResult]:
    if not uses_cache:
        return list(map(score_unit, units))
    cache = Cache()
    try:
        return [score_with_cache(unit, cache, score_unit) for unit in units]
    finally:
        cache.close(trims=False)
