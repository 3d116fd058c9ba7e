"""How far a job has got, and the way to stop it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from evaluator.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    stage: str = "Starting"
    done: int = 0
    total: int = 0  # pairs; 0 while it is not known
    seconds_left: float | None = None


class Monitor:
    def __init__(self, on_change: Callable[[Progress], None] | None = None) -> None:
        self.progress = Progress()
        self._on_change, self._cancelled, self._started = on_change, threading.Event(), time.monotonic()

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check(self) -> None:
        if self.is_cancelled:
            raise Cancelled("Scoring was cancelled. The run can be resumed.")

    def begin(self, stage: str, total: int = 0) -> None:
        self._started = time.monotonic()
        self._publish(Progress(stage, 0, total))

    def advance(self, pairs: int) -> None:
        old = self.progress
        done, elapsed = old.done + pairs, time.monotonic() - self._started
        self._publish(Progress(old.stage, done, old.total, elapsed * (old.total - done) / done if done else None))

    def _publish(self, progress: Progress) -> None:
        self.progress = progress
        if self._on_change:
            self._on_change(progress)
