"""Sending units of work to a Dask cluster."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evaluator.advice import Use
from evaluator.engine.progress import Monitor
from evaluator.engine.units import Unit, score_unit
from evaluator.errors import InputError, MaskboardError
from evaluator.inputs.files.refs import GONE
from evaluator.tasks.outcomes import UnitResult

_LOST = "The connection to the Dask scheduler was lost. `maskboard resume latest` finishes the run on this machine."


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(Use("scheduler"), ' needs the "dask" extra: pip install "dask[distributed]"') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield client


@contextmanager
def _noticing_a_lost_scheduler(client: Any) -> Iterator[None]:
    """Dask reports the loss in many ways, depending on what it was doing."""
    try:
        if client.status == "running":
            yield
            return
    except (CancelledError, OSError):
        pass
    except Exception:
        if client.status == "running":
            raise
    raise MaskboardError(_LOST)


def cluster_threads(client: Any) -> int:
    with _noticing_a_lost_scheduler(client):
        return sum(client.nthreads().values())


def _wait_for(future: Any, client: Any, monitor: Monitor) -> UnitResult:
    """Not by `result(timeout=...)`, which now and then fails inside Dask just as its time runs out."""
    is_done = threading.Event()
    with _noticing_a_lost_scheduler(client):
        future.add_done_callback(lambda _: is_done.set())
    while True:
        monitor.check()
        with _noticing_a_lost_scheduler(client):
            if is_done.wait(1) or future.done():
                return future.result()


def score_remotely(unit: Unit, client: Any, monitor: Monitor) -> UnitResult:
    """If a worker dies, the scheduler gives its units to the others."""
    from distributed import KilledWorker

    with _noticing_a_lost_scheduler(client):
        future = client.submit(score_unit, unit, pure=False)
    try:
        result = _wait_for(future, client, monitor)
    except KilledWorker as error:
        raise MemoryError from error  # Dask ends the workers that take too much of it.
    outcomes = [(unit.mask, result.mask), *((entry.file, result.maps.get(entry.method)) for entry in unit.maps)]
    for file, outcome in outcomes:
        if outcome and outcome.error == GONE and Path(file.location).exists():
            raise InputError(f"A worker cannot read {file.location}. Workers need the files under the same paths.")
    return result
