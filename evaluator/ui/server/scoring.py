"""The scoring jobs that all browser sessions share."""

import threading

from evaluator import api
from evaluator.engine.jobs import Jobs
from evaluator.inputs.layout.recipe import Recipe
from evaluator.storage import store
from evaluator.storage.notes import Notes
from evaluator.ui.server.access import roots

jobs = Jobs()
_first_launch = threading.Lock()


def start(recipe: Recipe, notes: Notes) -> str:
    """Returns the new run's id."""
    return api.start_job(recipe, notes, jobs, roots())


def resume(run_id: str) -> None:
    api.resume_job(run_id, jobs, roots())


def list_runs_or_sample() -> list[store.RunInfo]:
    """The boards and the runs. In an empty workspace the sample is started, so that a newcomer sees results."""
    with _first_launch:
        runs = store.newest_first([*store.list_boards(), *store.list_runs()])
        if not any(info.manifest for info in runs):
            start(*api.sample_job("Saliency"))
            runs = store.list_runs()
    return runs
