"""Every task, metric and preset, by name. Tables, tooltips, exports, the commands and the manual read this."""

import difflib
from collections.abc import Iterable, Sequence
from importlib import import_module

from evaluator.advice import Use
from evaluator.declaring import Options
from evaluator.errors import InputError
from evaluator.metrics.metric import Metric
from evaluator.options import TASK_NAMES, Settings
from evaluator.tasks.task import Task

TASKS: dict[str, Task] = {name: import_module(f"{__package__}.{name}.task").TASK for name in TASK_NAMES}
BUILT_IN = {name: preset for task in TASKS.values() for name, preset in task.presets.items()}
if len(BUILT_IN) < sum(len(task.presets) for task in TASKS.values()):
    raise ValueError("Two tasks have a preset of the same name. A preset's name must tell its task.")

# For names and bounds, in which the metrics that two tasks share agree. The first task's stands for them.
OF_ANY_TASK: dict[str, Metric] = {}
for _task in TASKS.values():
    OF_ANY_TASK |= {key: metric for key, metric in _task.metrics.items() if key not in OF_ANY_TASK}

# The metric that stands for each curve against the threshold.
CURVES = {metric.curve: metric for metric in OF_ANY_TASK.values() if metric.mode == "mean"}


def task_of(settings: Settings) -> Task:
    task = TASKS[settings.task]
    return task.in_volumes if settings.volumes and task.in_volumes else task


def for_volumes(settings: Settings) -> Settings:
    """Nobody stretches a volume, so that is done only on request."""
    is_stretched = settings.stretch_floats if task_of(settings).has("thresholds") else settings.stretch
    return settings.changed(volumes=True, stretch=is_stretched)


def fitting_tasks(options: Sequence[Options], keys: Iterable[str]) -> tuple[str, ...]:
    """Return the tasks that have all of these metrics and take all of these options, with the default one first."""
    keys = set(keys)
    fitting = (
        name
        for name, task in TASKS.items()
        if keys <= task.metrics.keys() and not any(group.inapplicable(task.traits) for group in options)
    )
    return tuple(sorted(fitting, key=lambda name: name != Settings.task))


def check_options(options: Options, task: Task) -> None:
    """Refuse an option that is set, though it could not change the task's scores."""
    for option in options.inapplicable(task.traits):
        takers = [other.name for other in TASKS.values() if option.applies_to(other.traits)]
        raise InputError(Use(option.name), f" is for the task {' or '.join(takers)}, not {task.name}.")


def check_settings(settings: Settings) -> None:
    check_options(settings, task_of(settings))
    task_of(settings).check_settings(settings)


def find_metric(key: str, task: Task | None = None) -> Metric:
    known = task.metrics if task else OF_ANY_TASK
    if key in known:
        return known[key]
    if task and key in TASKS[task.name].metrics:
        raise InputError(f"{key} is defined only on a plane, and this run's cases are volumes.")
    if task and key in OF_ANY_TASK:
        owner = next(other for other in TASKS.values() if key in other.metrics)
        own = f" This run has {', '.join(known)}." if len(known) < 10 else ""
        raise InputError(
            f"{key} is a metric of ", Use("task", owner.name), ", not of ", Use("task", task.name), f".{own}"
        )
    modes = [other for other in known if other.startswith(f"{key}_")]
    close = modes[:7] or difflib.get_close_matches(key.lower(), known)
    hint = f"Did you mean {', '.join(close)}?" if close else "`maskboard metrics` lists the keys."
    raise InputError(f"There is no metric {key!r}. {hint}")


def parse_keys(keys: str | Iterable[str], task: Task | None = None) -> tuple[str, ...]:
    """Return checked keys, without repeats, from a list or a comma-separated string."""
    names = keys.split(",") if isinstance(keys, str) else keys
    return tuple(dict.fromkeys(find_metric(name.strip(), task).key for name in names if name.strip()))


def extra_keys(keys: Iterable[str], task: Task) -> tuple[str, ...]:
    """Return the keys that are only computed on request."""
    return tuple(key for key in parse_keys(keys, task) if key not in task.standard_keys)
