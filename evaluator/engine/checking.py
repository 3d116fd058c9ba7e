"""The input check: what can be known about the files without scoring them."""

from dataclasses import dataclass

from evaluator.engine.executors import default_workers, threads
from evaluator.engine.findings import file_problems
from evaluator.engine.passes import Pass, typical_pixels
from evaluator.engine.progress import Monitor
from evaluator.engine.units import score_unit
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.problems import Problem
from evaluator.options import Settings
from evaluator.tasks.registry import task_of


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
    task = task_of(settings)
    # Labels are only known once they are counted, so the measures that a task finishes are taken.
    measures = tuple(measure for measure in task.measures_for(()) if measure.first_fields is not None)
    problems = list(plan.problems)
    can_score = step > 1  # The files that were not opened may be fine.
    for dataset in plan.datasets:
        with threads(score_unit, default_workers()) as executor:
            scored = Pass(executor, settings, measures, monitor).over(dataset, step)
        task.finish(scored)
        problems += scored.problems
        if not scored.is_refused:
            problems += [*file_problems(scored), *task.review(scored, {})]
            can_score |= any(maps.digests for maps in scored.outcomes.maps.values())
    return Check(tuple(problems), monitor.progress.done, step > 1, can_score)
