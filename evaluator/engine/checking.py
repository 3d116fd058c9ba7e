"""The input check: what can be known about the files without scoring them."""

from dataclasses import dataclass

from evaluator.engine.executors import default_workers, threads
from evaluator.engine.findings import ambiguous_masks, file_problems
from evaluator.engine.passes import Pass, typical_pixels
from evaluator.engine.plausibility import many_empty_masks, pairing_problems
from evaluator.engine.progress import Monitor
from evaluator.engine.settling import settle
from evaluator.engine.units import score_unit
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.problems import Problem
from evaluator.metrics.registry import measures_for
from evaluator.options import Settings


@dataclass(frozen=True)
class Check:
    problems: tuple[Problem, ...]
    opened: int  # pairs
    is_sample: bool
    can_score: bool


def quick_sample_size(plan: Plan) -> int:
    """How many pairs can be read in a couple of seconds, going by the size of a few masks."""
    return min(max(int(5e8 / typical_pixels(plan)), 40), 3000)


def check_files(plan: Plan, settings: Settings, most_pairs: int | None = None, monitor: Monitor | None = None) -> Check:
    """Read the files as scoring would: all of them, or an even sample of about `most_pairs`."""
    monitor = monitor or Monitor()
    step = -(-plan.pairs // most_pairs) if most_pairs else 1
    monitor.begin("Checking", plan.pairs // step)
    is_binary = settings.task == "binary"
    # Labels are only known once they are counted.
    measures = () if is_binary else measures_for((), settings.task)
    problems = list(plan.problems)
    can_score = step > 1  # The files that were not opened may be fine.
    for dataset in plan.datasets:
        with threads(score_unit, default_workers()) as executor:
            settled = settle(dataset, *Pass(executor, settings, measures, monitor).over(dataset, step), settings)
        outcomes = settled.outcomes
        # A sample lacks the first masks of the clips.
        problems += settled.problems if step == 1 or settings.task != "objects" else []
        if ambiguous := ambiguous_masks(dataset, outcomes, settings):
            problems.append(ambiguous)
            continue
        problems += file_problems(dataset, outcomes, settings.task)
        problems += pairing_problems(dataset, outcomes)
        problems += many_empty_masks(dataset, outcomes, {}) if is_binary else []
        can_score |= any(maps.digests for maps in outcomes.maps.values())
    return Check(tuple(problems), monitor.progress.done, step > 1, can_score)
