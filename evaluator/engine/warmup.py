"""Loading the compiled kernels, or compiling them on a first run."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numba.core import event

from evaluator.metrics.labels import LabelCase, LabelImage
from evaluator.metrics.mask import Mask
from evaluator.metrics.measure import Case
from evaluator.metrics.pair import score_case
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.registry import MEASURES, STANDARD_KEYS, STANDARD_MEASURES
from evaluator.options import View

COMPILING = "Compiling the pixel kernels; this happens once after installing"


class _OnCompile(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify

    def on_start(self, event: object) -> None:
        self._notify()

    def on_end(self, event: object) -> None:
        """Required by Numba."""


@cache
def _exercise(measure: str) -> None:
    mask = np.zeros((12, 12), np.uint8)
    mask[1:4, 1:4] = mask[6:9, 6:9] = 255
    Mask(mask).facts()
    values = np.roll(mask, 1)
    is_binary = "binary" in MEASURES[measure].tasks
    MEASURES[measure].record(
        Case(Prediction(values), Mask(mask)) if is_binary else LabelCase(LabelImage(values), LabelImage(mask))
    )


@cache
def _exercise_formulas() -> None:
    pixels = np.array([[0, 255]], np.uint8)
    score_case(Case(Prediction(pixels), Mask(pixels)), STANDARD_KEYS, View())


def load_measures(measures: Sequence[str]) -> None:
    for measure in measures:
        _exercise(measure)


def warm_up(measures: Sequence[str] = STANDARD_MEASURES, on_compile: Callable[[], None] = lambda: None) -> None:
    """The measures' kernels, and those that turn their records into scores."""
    with event.install_listener("numba:compile", _OnCompile(on_compile)):
        load_measures(measures)
        if set(measures) >= set(STANDARD_MEASURES):
            _exercise_formulas()
