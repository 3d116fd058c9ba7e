"""The input check: what can be known about the files without scoring them."""

import math
from contextlib import suppress
from dataclasses import dataclass

from evaluator.engine.findings import ambiguous_masks, file_problems
from evaluator.engine.passes import Pass, default_workers
from evaluator.engine.progress import Monitor
from evaluator.engine.units import score_unit
from evaluator.errors import InputError
from evaluator.inputs.files.refs import read_bytes
from evaluator.inputs.formats.headers import read_header
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.problems import Problem
from evaluator.inputs.settings import Settings


@dataclass(frozen=True)
class Check:
    problems: tuple[Problem, ...]
    opened: int  # pairs
    can_score: bool


def quick_sample_size(plan: Plan) -> int:
    """How many pairs can be read in a couple of seconds, going by the size of a few masks."""
    sizes = [1]
    for file in (next(filter(None, dataset.masks), None) for dataset in plan.datasets):
        with suppress(InputError):
            sizes += [math.prod(read_header(read_bytes(file)).shape)] if file else []
    return min(max(int(5e8 / max(sizes)), 40), 3000)


def check_files(plan: Plan, settings: Settings, most_pairs: int | None = None, monitor: Monitor | None = None) -> Check:
    """Read the files as scoring would: all of them, or an even sample of about `most_pairs`."""
    monitor = monitor or Monitor()
    step = -(-plan.pairs // most_pairs) if most_pairs else 1
    monitor.begin("Checking", plan.pairs // step)
    reading = Pass(score_unit, settings, (), default_workers(), monitor)
    problems, can_score = list(plan.problems), step > 1
    for dataset in plan.datasets:
        outcomes, _ = reading.over(dataset, step)
        if ambiguous := ambiguous_masks(dataset, outcomes, settings):
            problems.append(ambiguous)
            continue
        problems += file_problems(dataset, outcomes)
        can_score |= any(not one.error for result in outcomes if result for one in result.maps.values())
    return Check(tuple(problems), monitor.progress.done, can_score)
