"""Whether a map's values can be read as probabilities."""

import numpy as np

from evaluator.metrics.histograms import BINS, calibration_sums
from evaluator.metrics.records import Records
from evaluator.options import View


def calibration_terms(records: Records, view: View) -> np.ndarray:
    """For each pair: the pixels, the sum of x and the object pixels of each bin, then the sum of squared errors."""
    columns = records.columns
    return calibration_sums(columns["levels"], columns["low"], columns["high"])


def terms_of_floats(x: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The same for one map that keeps its precision."""
    bins = (x * 255).astype(np.uint8).ravel() // (256 // BINS)
    sums = [np.bincount(bins, weights, BINS) for weights in (None, x.ravel(), mask.ravel())]
    return np.append(sums, np.square(x.astype(np.float64) - mask).sum())


def by_bin(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pixels, the sum of x and the object pixels."""
    return terms[..., :BINS], terms[..., BINS : 2 * BINS], terms[..., 2 * BINS : 3 * BINS]


def calibration_error(terms: np.ndarray) -> np.ndarray:
    pixels, confidence, objects = by_bin(terms)
    return np.abs(confidence - objects).sum(axis=-1) / pixels.sum(axis=-1)


def squared_error(terms: np.ndarray) -> np.ndarray:
    return terms[..., -1] / by_bin(terms)[0].sum(axis=-1)
