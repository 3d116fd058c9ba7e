"""Users' own metrics. A run keeps each one's name, direction and values, and never its code."""

import copy
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import digest
from evaluator.metrics.measure import Measure, floats
from evaluator.metrics.metric import Metric
from evaluator.tasks.task import Task

_NAME = re.compile(r"[A-Za-z]\w{0,39}", re.ASCII)
_OTHER_COLUMNS = {"dataset", "method", "image", "n", "n_expected", "pair", "seed", "seeds", "step", "level", "label"}


def _without_code(case: Any) -> NoReturn:
    raise InputError("A metric of your own is computed only where its function is given.")


@dataclass(frozen=True)
class OwnMetric:
    name: str
    higher_is_better: bool = True

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name) or self.name in _OTHER_COLUMNS:
            raise InputError(
                f"{self.name!r} cannot name a metric. Use letters, digits and _, as in Metric(f, name=...)."
            )

    @property
    def measure(self) -> Measure:
        """Its name is part of a file's, where letter case may not count."""
        return Measure(f"own{digest(self.name.encode())[:12]}", _without_code, np.dtype(floats(self.name)))

    @property
    def metric(self) -> Metric:
        return Metric(
            self.name,
            self.name,
            "",
            "A metric of your own: the mean of its function over the images.",
            higher_is_better=self.higher_is_better,
            bounds=(-math.inf, math.inf),
            measure=self.measure.name,
            more_decimals=2,
        )


def with_own_metrics(task: Task, own: Sequence[OwnMetric]) -> Task:
    if not own:
        return task
    extended = copy.copy(task)
    extended.metrics = {**task.metrics, **{one.name: one.metric for one in own}}
    extended.measures = {**task.measures, **{one.measure.name: one.measure for one in own}}
    return extended
