"""What a worker process does with a batch of units."""

import gc
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import cv2

from evaluator.engine.budget import OverBudget, share_budget
from evaluator.engine.cache import Cache
from evaluator.engine.reuse import score_with_cache
from evaluator.engine.units import Unit, UnitResult, score_unit
from evaluator.engine.warmup import load_measures
from evaluator.inputs.files.zips import close_zips

OWN_VARIABLES = "MASKBOARD_"


@dataclass(frozen=True)
class Assignment:
    """What a worker must know of a job besides its units."""

    run_id: str
    workers: int  # the job's own thread included
    measures: tuple[str, ...]
    uses_cache: bool
    variables: tuple[tuple[str, str], ...]  # the workspace and the limits, which may differ from the last job's


_assignments: list[Assignment] = []  # the one that this worker is set up for


def _take_on(assignment: Assignment) -> None:
    if _assignments == [assignment]:
        return
    _assignments[:] = [assignment]
    close_zips()  # An archive may have been replaced since the last job.
    for name in [name for name in os.environ if name.startswith(OWN_VARIABLES)]:
        del os.environ[name]
    os.environ.update(assignment.variables)
    cv2.setNumThreads(1)
    share_budget(assignment.workers)
    load_measures(assignment.measures)
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def score_batch(assignment: Assignment, units: Sequence[Unit]) -> list[UnitResult | None]:
    """None for a unit that is too large for this worker's share of the memory."""
    _take_on(assignment)
    records = Cache() if assignment.uses_cache and units else None
    results: list[UnitResult | None] = [None] * len(units)
    for index, unit in enumerate(units):
        with suppress(OverBudget):
            results[index] = score_with_cache(unit, records, score_unit) if records else score_unit(unit)
    if records:
        records.close(trims=False)
    return results
