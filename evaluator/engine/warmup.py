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
        self.has_compiled = False

    def on_start(self, event: object) -> None:
        self.has_compiled = True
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
    pixels = np.tri(1024, dtype=np.uint8)  # Large masks have a kernel of their own.
    score_case(Case(Prediction(pixels), Mask(pixels)), STANDARD_KEYS, View())


def load_measures(measures: Sequence[str], on_compile: Callable[[], None] = lambda: None) -> None:
    """On a first run it compiles the formulas too, so that all the waiting is explained. Later they load on use."""
    listener = _OnCompile(on_compile)
    with event.install_listener("numba:compile", listener):
        for measure in measures:
            _exercise(measure)
    if listener.has_compiled and set(measures) >= set(STANDARD_MEASURES):
        _exercise_formulas()


def warm_up() -> None:
    """All that the standard metrics need."""
    load_measures(STANDARD_MEASURES)
    _exercise_formulas()
