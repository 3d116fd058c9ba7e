"""The public `Metric`: a user's function, and its values on a run."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from evaluator.errors import InputError
from evaluator.metrics.records import Records
from evaluator.storage.own_values import add_values
from evaluator.storage.pictures import StoredSample
from evaluator.storage.stored import StoredRun
from evaluator.tasks.own_metrics import OwnMetric
from evaluator.tasks.registry import OF_ANY_TASK, parse_keys

Function = Callable[[np.ndarray, np.ndarray], Any]


@dataclass(frozen=True)
class Metric:
    """A metric of your own, for `metrics`. A plain function will do if higher is better and its name fits.

    Parameters
    ----------
    function : callable
        Takes a prediction and its mask, at the mask's size, and returns a number, or NaN to leave the image out.
        With one foreground it gets floats in 0..1 and booleans, for anomalies the scores and booleans, and else
        two arrays of labels, in which -1 marks what is ignored.
    name : str
        Its key and its heading. By default the function's name.
    higher_is_better : bool
        Its direction.

    Examples
    --------
    >>> def area_error(prediction, mask):
    ...     return abs(prediction.mean() - mask.mean())
    >>> run = evaluator.evaluate("sample_data", metrics=[evaluator.Metric(area_error, higher_is_better=False)])
    >>> run.compare("BorderPrior", "CentreRarity", "area_error").shape[0]
    2
    """

    function: Function
    _: KW_ONLY
    name: str = ""
    higher_is_better: bool = True


Metrics = str | Function | Metric | Iterable[str | Function | Metric] | None
Functions = dict[OwnMetric, Function]


def keys_and_functions(metrics: Metrics) -> tuple[tuple[str, ...], Functions]:
    given = [metrics] if isinstance(metrics, str | Metric) or callable(metrics) else list(metrics or ())
    functions: Functions = {}
    for metric in (one if isinstance(one, Metric) else Metric(one) for one in given if not isinstance(one, str)):
        if not callable(metric.function):
            raise InputError(f"A metric is a key or a function, not {metric.function!r}.")
        name = metric.name or getattr(metric.function, "__name__", type(metric.function).__name__)
        if name in OF_ANY_TASK or any(name == other.name for other in functions):
            raise InputError(f"There is a metric {name} already. Give yours another name, with Metric(f, name=...).")
        functions[OwnMetric(name, bool(metric.higher_is_better))] = metric.function
    return parse_keys(",".join(one for one in given if isinstance(one, str))), functions


def _as_scored(sample: StoredSample, submission: str | None) -> np.ndarray:
    """Return a map, or without a submission the mask."""
    task = sample.run.task
    if task.has("instances") and not task.has("volumes"):
        instances = sample.instances(submission)
        pixels = instances.drawn(instances.ids.astype(np.int32), range(len(instances))[::-1])
    elif not task.has("foreground"):
        pixels = sample.labels(submission)
    elif submission is None:
        pixels = sample.mask()
    else:
        pixels = sample.scores(submission) if task.has("scores") else sample.prediction(submission).scaled()
    return pixels.reshape(sample.grid.shape) if sample.grid else pixels


def value_of_function(name: str, function: Function, prediction: np.ndarray, mask: np.ndarray, where: str) -> float:
    """It gets copies, so that it cannot change what the next one sees."""
    try:
        value = float(function(prediction.copy(), mask.copy()))
    except Exception as error:
        raise InputError(f"Your metric {name} failed on {where}: {type(error).__name__}: {error}") from error
    if math.isinf(value):
        raise InputError(f"Your metric {name} is infinite on {where}. Return NaN to leave an image out.")
    return value


def with_functions(run: StoredRun, functions: Functions) -> StoredRun:
    """The functions run here and not in a worker, so they may be anything that a notebook defines."""
    values: dict[OwnMetric, dict[tuple[str, str], list[float]]] = {
        metric: {cell: [] for cell in run.cells} for metric in functions
    }
    for dataset in run.datasets if functions else ():
        rows_of = {name: set(run.rows(dataset, name).tolist()) for own, name in run.cells if own == dataset}
        for row in sorted(set().union(*rows_of.values())):
            sample = run.sample(dataset, row)
            mask = _as_scored(sample, None)
            for submission in (name for name, rows in rows_of.items() if row in rows):
                prediction = _as_scored(sample, submission)
                where = f"{submission}'s map of {dataset}/{sample.image}"
                for metric, function in functions.items():
                    values[metric][dataset, submission].append(
                        value_of_function(metric.name, function, prediction, mask, where)
                    )
    for metric, by_cell in values.items():
        run = add_values(run, metric, {cell: _as_records(metric, own) for cell, own in by_cell.items()})
    return run


def _as_records(metric: OwnMetric, values: Sequence[float]) -> Records:
    return Records({metric.name: np.array(values, np.float64)}, np.arange(len(values) + 1))
