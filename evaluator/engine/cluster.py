"""Sending units of work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evaluator.engine.progress import Monitor
from evaluator.engine.units import Unit, UnitResult, score_unit
from evaluator.errors import InputError, MaskboardError
from evaluator.inputs.files.refs import GONE


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs the "dask" extra: pip install "dask[distributed]"') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield client


def cluster_threads(client: Any) -> int:
    return sum(client.nthreads().values())


def score_remotely(unit: Unit, client: Any, monitor: Monitor) -> UnitResult:
    """If a worker dies, the scheduler gives its units to the others."""
    from distributed import KilledWorker

    future = client.submit(score_unit, unit, pure=False)
    while True:
        monitor.check()
        try:
            result: UnitResult = future.result(timeout=1)
            break
        except TimeoutError:
            continue
        except (KilledWorker, OSError) as error:
            raise MaskboardError(f"The cluster failed on {unit.mask.shown}: {error}") from error
    outcomes = [(unit.mask, result.mask), *((one.file, result.maps.get(one.method)) for one in unit.maps)]
    for file, outcome in outcomes:
        if outcome and outcome.error == GONE and Path(file.location).exists():
            raise InputError(f"A worker cannot read {file.location}. Workers need the files under the same paths.")
    return result
