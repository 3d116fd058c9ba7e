"""How far a job has got, and the way to stop it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from evaluator.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    stage: str = "Starting"
    done: int = 0
    total: int = 0  # pairs; 0 while it is not known
    seconds_left: float | None = None
    run_id: str | None = None


class Monitor:
    def __init__(self, on_change: Callable[[Progress], None] | None = None, run_id: str | None = None) -> None:
        self.progress = Progress(run_id=run_id)
        self._on_change = on_change
        self._cancelled = threading.Event()
        self._started = time.monotonic()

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
        self._publish(Progress(stage, 0, total, run_id=self.progress.run_id))

    def advance(self, pairs: int) -> None:
        done = self.progress.done + pairs
        elapsed = time.monotonic() - self._started
        seconds_left = elapsed * (self.progress.total - done) / done if done else None
        self._publish(replace(self.progress, done=done, seconds_left=seconds_left))

    def _publish(self, progress: Progress) -> None:
        self.progress = progress
        if self._on_change:
            self._on_change(progress)
