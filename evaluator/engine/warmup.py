"""Loading the compiled kernels, or compiling them on a first run."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numba.core import event

from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.options import Settings
from evaluator.tasks.registry import task_of
from evaluator.tasks.task import Task

COMPILING = "Compiling the pixel kernels; this happens once for each kind of data"


class _OnCompile(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify

    def on_start(self, event: object) -> None:
        self._notify()

    def on_end(self, event: object) -> None:
        """Required by Numba."""


@cache
def _score_an_example(task: Task, measure: str) -> None:
    settings = Settings(task=task.name, volumes=task.has("volumes"))
    grid = Grid((2, 6, 12)) if settings.volumes else None
    pixels = np.zeros((12, 12), np.uint8)
    pixels[1:4, 1:4] = pixels[6:9, 6:9] = 255
    mask = task.read_mask(Stored(pixels, grid=grid), None, SetRange(), settings)
    case, _ = mask.case(Stored(np.roll(pixels, 1), grid=grid), SetRange())
    records = {measure: task.measures[measure].record(case).tobytes()}
    for metric in task.metrics.values():
        if metric.measure == measure and measure in task.standard_measures and task.has("thresholds"):
            task.merit(records, metric, settings)  # This runs the kernels that turn records into scores.


def load_measures(task: Task, measures: Sequence[str], on_compile: Callable[[], None] = lambda: None) -> None:
    with event.install_listener("numba:compile", _OnCompile(on_compile)):
        for measure in measures:
            _score_an_example(task, measure)


def warm_up() -> None:
    """Load all that the standard metrics of the default task need."""
    load_measures(task_of(Settings()), task_of(Settings()).standard_measures)
