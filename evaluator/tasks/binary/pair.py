"""Scoring one pair of arrays."""

from collections.abc import Sequence

import numpy as np

from evaluator.metrics import calibration
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.records import Records
from evaluator.metrics.scores import Scores
from evaluator.options import View

from .task import TASK


def _scores_of(case: Case, keys: Sequence[str], view: View) -> dict[str, float]:
    measures = TASK.measures_for(keys)
    records = {measure.name: Records.stack([measure.record(case)], measure.fields) for measure in measures}
    scores = Scores(records.__getitem__, np.zeros(1, np.int64))
    return {key: scores.value(TASK.metrics[key], view) for key in keys}


def score_case(case: Case, keys: Sequence[str], view: View) -> dict[str, float]:
    values = _scores_of(case, keys, view)
    if case.prediction.is_float:
        # The fixed threshold can fall inside a level, so floats are cut first and then counted.
        binary = Prediction(case.prediction.above(view.threshold) * np.uint8(255), stretch=False)
        fixed_keys = [key for key in keys if TASK.metrics[key].is_at_fixed_threshold]
        values |= _scores_of(Case(binary, case.mask, case.settings), fixed_keys, view)
        # Nor do levels tell the exact values of floats.
        exact_terms = calibration.terms_of_floats(case.prediction.values, case.mask.pixels)
        for key in keys:
            if (derivation := TASK.metrics[key].derivation) and derivation.terms is calibration.calibration_terms:
                values[key] = float(derivation.score(exact_terms))
    return values
