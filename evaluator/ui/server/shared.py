"""What all browser sessions share: open runs, background jobs and the roots."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from weakref import WeakKeyDictionary

import streamlit as st

from evaluator import workspace
from evaluator.engine.jobs import Jobs
from evaluator.engine.scoring import Resources, Scoring
from evaluator.engine.warmup import warm_up
from evaluator.errors import MaskboardError
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.recipe import Recipe, Source
from evaluator.storage import store
from evaluator.storage.notes import Notes
from evaluator.storage.stored import StoredRun
from evaluator.ui.server.access import roots_for

_OPEN_RUNS, _OPEN_PAIRS = 8, 400_000  # An open pair takes about 2 KB.

jobs = Jobs()
_open: dict[Path, StoredRun] = {}
_readers: WeakKeyDictionary[StoredRun, threading.Thread] = WeakKeyDictionary()
_stopping = threading.Event()
_opening, _first_launch = threading.Lock(), threading.Lock()


def roots() -> Roots:
    return roots_for(st.get_option("server.address"))


def open_run(run_id: str) -> StoredRun:
    """The runs used last stay in memory."""
    folder = store.folder_of(run_id)
    with _opening:
        run = _open[folder] = _open.pop(folder) if folder in _open else StoredRun(folder)
        while len(_open) > _OPEN_RUNS or (
            len(_open) > 1 and sum(r.manifest.pairs for r in _open.values()) > _OPEN_PAIRS
        ):
            del _open[next(iter(_open))]
            gc.collect()  # A run and its scores refer to each other.
    return run


def _load_records(run: StoredRun) -> None:
    with suppress(MaskboardError):  # The page that needs a damaged table reports it.
        run.read_ahead(_stopping.is_set)


def read_ahead() -> None:
    """Pages open on a run's overviews. The records that a slice or another β² needs follow in the background."""
    with _opening:
        for run in _open.values():
            if run not in _readers and run.manifest.pairs <= _OPEN_PAIRS and not _stopping.is_set():
                _readers[run] = threading.Thread(target=_load_records, args=(run,), daemon=True)
                _readers[run].start()


def delete_run(run_id: str) -> None:
    with _opening:
        _open.pop(store.folder_of(run_id), None)
    gc.collect()
    store.delete(run_id)


def start(scoring: Scoring) -> str:
    return jobs.start(scoring, Resources(roots=roots())).run_id


def list_runs_or_sample() -> list[store.RunInfo]:
    """The runs. In an empty workspace the sample benchmark is started, so that a newcomer sees results."""
    with _first_launch:
        runs = store.list_runs()
        if not any(info.manifest for info in runs):
            start(Scoring.new(Recipe((Source(str(workspace.SAMPLE_DATA)),)), Notes("Sample benchmark (synthetic)")))
            runs = store.list_runs()
    return runs


def _prepare() -> None:
    """Tidy up, compile the kernels, and read the run that the first visitor will see."""
    store.sweep_leftovers()
    warm_up()
    with suppress(MaskboardError, StopIteration):
        open_run(next(info.id for info in store.list_runs() if info.state == "complete"))
    read_ahead()


def _stop_background_work() -> None:
    """A thread that is inside Arrow when Python exits can hang or abort the process."""
    with _opening:
        _stopping.set()
        readers = list(_readers.values())
    jobs.cancel_all()
    for reader in readers:
        reader.join()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Imported before any thread starts: packages that two threads import at once can come out half made.
    for module in ("scipy.stats", "scipy.linalg", "evaluator.ui.panels.leaderboard", "streamlit.emojis"):
        import_module(module)
    gc.freeze()  # The collector need not go over the libraries' objects.
    threading.Thread(target=_prepare, daemon=True).start()
    try:
        yield
    finally:
        _stop_background_work()
