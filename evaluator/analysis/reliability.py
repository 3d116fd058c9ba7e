"""Reliability diagrams: how often the pixels that a map gives some value are object."""

import numpy as np
import pandas as pd

from evaluator.metrics.calibration import by_bin
from evaluator.results.results import Results


def reliability(results: Results) -> pd.DataFrame:
    """A row per dataset, method and `bin` that has any `pixels`: their mean `confidence` and their `object_share`.

    The pixels of a method's seeds are taken together, and counted for one.
    """
    metric = results.metric("ece_pooled")
    rows = []
    for dataset, method in results.cells:
        seeds = [seed.terms(metric, results.view).sum(axis=0) for seed in results.seed_scores(dataset, method)]
        for index, (pixels, confidence, objects) in enumerate(zip(*by_bin(np.mean(seeds, axis=0)), strict=True)):
            if pixels:
                rows.append((dataset, method, index, pixels, confidence / pixels, objects / pixels))
    return pd.DataFrame(rows, columns=["dataset", "method", "bin", "pixels", "confidence", "object_share"])
