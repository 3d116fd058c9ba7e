"""Scoring in the background, so that a job outlives the page that started it."""

import logging
import threading
from dataclasses import dataclass, field

from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import WAITING, Resources, Scoring
from evaluator.errors import MaskboardError

_FINISHED_KEPT, _SECONDS_TO_STOP = 20, 10


@dataclass
class Job:
    run_id: str
    monitor: Monitor = field(default_factory=Monitor)
    finished: threading.Event = field(default_factory=threading.Event)
    error: str = ""


class Jobs:
    """Each job has a thread. They take turns in the order in which they came."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def get(self, run_id: str) -> Job | None:
        return self._jobs.get(run_id)

    def active(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if not job.finished.is_set()]

    def cancel_all(self) -> None:
        """Stop every job, and give each a moment to store how far it got."""
        active = self.active()
        for job in active:
            job.monitor.cancel()
        for job in active:
            job.finished.wait(_SECONDS_TO_STOP)

    def start(self, scoring: Scoring, resources: Resources) -> Job:
        job = Job(scoring.id)
        with self._lock:
            ahead = self.active()
            finished = [run_id for run_id, old in self._jobs.items() if old.finished.is_set()]
            for run_id in finished[:-_FINISHED_KEPT]:
                del self._jobs[run_id]
            self._jobs[job.run_id] = job
        threading.Thread(target=_work, args=(job, scoring, resources, ahead), daemon=True).start()
        return job


def _work(job: Job, scoring: Scoring, resources: Resources, ahead: list[Job]) -> None:
    try:
        for earlier in ahead:
            job.monitor.begin(WAITING)
            while not (job.monitor.is_cancelled or earlier.finished.wait(0.1)):
                pass
        scoring.run(resources, job.monitor)
    except MaskboardError as error:
        job.error = error.message
    except Exception as error:
        logging.getLogger(__name__).exception("Scoring %s failed", job.run_id)
        job.error = f"Scoring failed unexpectedly ({type(error).__name__}: {error}). The server's log has the details."
    finally:
        job.finished.set()
