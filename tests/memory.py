"""Results built in memory from per-image scores, so that statistics can be checked on chosen numbers."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from evaluator.errors import InputError
from evaluator.inputs.submissions import Submission
from evaluator.metrics.records import Records
from evaluator.options import Settings
from evaluator.results.results import Results
from evaluator.tasks.binary.measures import MEASURES
from evaluator.tasks.registry import TASKS


class MemorySource:
    """A `RecordSource` of one dataset, "D". A method's scores stand for every stored metric; NaN is a missing map.

    Several rows of scores are a method's seeds.
    """

    id = "memory"
    version = "0"
    settings = Settings()
    datasets = ("D",)
    measures = TASKS["binary"].standard_measures
    extra_keys = problems = ()
    has_regions = has_floats = has_confidences = False
    own_metrics = ()
    has_stretched_maps = True
    notes = SimpleNamespace(name="", text="", stars=(), attributes={})

    def __init__(self, scores, groups=None):
        rows = {}
        for method, values in scores.items():
            if np.ndim(values) == 1:
                rows[Submission(method)] = values
            else:
                rows |= {Submission(method, str(seed)): row for seed, row in enumerate(values)}
        self._submissions = list(rows)
        self._scores = {submission.name: np.array(values, float) for submission, values in rows.items()}
        self.methods = tuple(scores)
        count = len(next(iter(self._scores.values())))
        groups = pd.Series(groups or [""] * count)
        facts = {"height": 10, "width": 10, "area": 20, "objects": 1, "perimeter": 18, "touches_border": 0}
        names = {"image": [f"{group}/{row}".lstrip("/") for row, group in enumerate(groups)], "group": groups}
        self._masks = pd.DataFrame(names | facts | {"group_code": groups.factorize()[0], "readable": True})

    def submissions(self, dataset):
        return self._submissions

    def fingerprint(self, dataset):
        return "none"

    def masks(self, dataset):
        return self._masks

    def rows(self, dataset, method):
        return np.flatnonzero(~np.isnan(self._scores[method]))

    def records(self, dataset, method, measure):
        fields = MEASURES[measure].fields
        values = self._scores[method][self.rows(dataset, method)]
        columns = {name: values for name in fields.names if fields[name] == np.float64}
        return Records(columns, np.arange(len(values) + 1))

    def overview(self, dataset, method):
        return None

    def sample(self, dataset, row):
        raise InputError("There are no images in memory.")


def results_of(groups=None, **scores):
    return Results.of(MemorySource(scores, groups))
