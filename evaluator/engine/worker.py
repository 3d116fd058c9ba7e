"""What a worker process does with a batch of units."""

import gc
import os
from collections.abc import Sequence
from typing import NamedTuple

import cv2

from evaluator.engine.budget import OverBudget, share_budget
from evaluator.engine.cache import Cache
from evaluator.engine.outcomes import Outcomes
from evaluator.engine.reuse import score_with_cache
from evaluator.engine.unit_table import UnitTable
from evaluator.engine.units import score_unit
from evaluator.engine.warmup import load_measures
from evaluator.inputs.files.zips import close_zips

OWN_VARIABLES = "MASKBOARD_"


class Assignment(NamedTuple):
    """What a worker must know of a job besides its units."""

    run_id: str
    workers: int  # the job's own thread included
    measures: tuple[str, ...]
    uses_cache: bool
    variables: tuple[tuple[str, str], ...]  # the workspace and the limits, which may differ from the last job's


class Answer(NamedTuple):
    outcomes: Outcomes
    left: Sequence[int]  # the rows that are too large for this worker's share of the memory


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


def score_batch(assignment: Assignment, batch: UnitTable | None, rows: Sequence[int]) -> Answer:
    """`rows` are those that the batch has in its dataset. Without a batch, the worker only gets ready."""
    _take_on(assignment)
    outcomes = Outcomes()
    left: list[int] = []
    if batch is None:
        return Answer(outcomes, left)
    records = Cache() if assignment.uses_cache else None
    for index, row in enumerate(rows):
        unit = batch.unit(index)
        try:
            outcomes.add(row, score_with_cache(unit, records, score_unit) if records else score_unit(unit))
        except OverBudget:
            left.append(row)
    if records:
        records.close(trims=False)
    return Answer(outcomes, left)
