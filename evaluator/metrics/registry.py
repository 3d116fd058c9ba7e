"""Every metric and measure, by name. Tables, tooltips, exports, the commands and the manual read this."""

import difflib
from collections.abc import Iterable

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.metrics.binary import definitions, measures
from evaluator.metrics.classes import definitions as of_classes
from evaluator.metrics.classes.measures import confusion
from evaluator.metrics.measure import Measure
from evaluator.metrics.metric import Metric
from evaluator.metrics.tracks import definitions as of_tracks
from evaluator.metrics.tracks.measures import tracks

MEASURES = measures.MEASURES | {measure.name: measure for measure in (confusion, tracks)}
METRICS = {metric.key: metric for metric in definitions.METRICS}  # of the binary task
BY_TASK = {
    "binary": METRICS,
    "classes": {metric.key: metric for metric in of_classes.METRICS},
    "objects": {metric.key: metric for metric in of_tracks.METRICS},
}
# For names and bounds, in which the metrics that two tasks share agree.
OF_ANY_TASK = {key: METRICS.get(key, metric) for of_task in BY_TASK.values() for key, metric in of_task.items()}

# Curves against the threshold, by the key of their mean less "_mean".
CURVES = {key.removesuffix("_mean"): metric for key, metric in METRICS.items() if metric.mode == "mean"}


def standard_measures(task: str) -> tuple[str, ...]:
    return tuple(name for name, measure in MEASURES.items() if measure.is_standard and task in measure.tasks)


def standard_keys(task: str) -> tuple[str, ...]:
    return tuple(key for key, metric in BY_TASK[task].items() if MEASURES[metric.measure].is_standard)


STANDARD_MEASURES = standard_measures("binary")
STANDARD_KEYS = standard_keys("binary")


def find_metric(key: str, task: str | None = None) -> Metric:
    known = BY_TASK[task] if task else OF_ANY_TASK
    if key in known:
        return known[key]
    if owner := next((owner for owner, of_task in BY_TASK.items() if key in of_task), None):
        own = "" if task == "binary" else f" This run has {', '.join(known)}."
        raise InputError(f"{key} is a metric of ", Use("task", owner), ", not of ", Use("task", task), f".{own}")
    modes = [other for other in known if other.startswith(f"{key}_")]
    close = modes[:7] or difflib.get_close_matches(key.lower(), known)
    hint = f"Did you mean {', '.join(close)}?" if close else "`maskboard metrics` lists the keys."
    raise InputError(f"There is no metric {key!r}. {hint}")


def parse_keys(keys: str | Iterable[str], task: str | None = None) -> tuple[str, ...]:
    """Checked keys, without repeats, from a list or a comma-separated string."""
    names = keys.split(",") if isinstance(keys, str) else keys
    return tuple(dict.fromkeys(find_metric(name.strip(), task).key for name in names if name.strip()))


def extra_keys(keys: Iterable[str], task: str = "binary") -> tuple[str, ...]:
    """The keys that are only computed on request."""
    return tuple(key for key in parse_keys(keys, task) if key not in standard_keys(task))


def measures_for(keys: Iterable[str], task: str = "binary") -> tuple[Measure, ...]:
    """The standard measures, and those that the keys need besides."""
    names = [*standard_measures(task), *(find_metric(key, task).measure for key in keys)]
    companions = [companion for name in names for companion in MEASURES[name].companions]
    return tuple(MEASURES[name] for name in dict.fromkeys([*names, *companions]))


def keys_needing_photos(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if MEASURES[OF_ANY_TASK[key].measure].needs_photo]
