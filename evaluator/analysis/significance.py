"""Wilcoxon's signed-rank test, and Holm's correction for making several."""

from collections.abc import Sequence

import numpy as np

LEVEL = 0.05
TIE = 1e-12  # Smaller differences between scores are rounding.


def wilcoxon_p(samples: Sequence[np.ndarray]) -> np.ndarray:
    """For each sample of differences: two-sided, with ties dropped; 1 if all are ties."""
    from scipy.stats import wilcoxon

    p_values = np.array([1.0 if len(sample) else np.nan for sample in samples])
    # SciPy chooses between the exact test and the normal approximation by the length, so ties go first.
    untied = [sample[sample != 0] for sample in samples]
    # Above 50 values it always takes the approximation, so equal lengths can share a call.
    batches: dict[int, list[int]] = {}
    for index, sample in enumerate(untied):
        if len(sample):
            batches.setdefault(len(sample) if len(sample) > 50 else -index, []).append(index)
    for indices in batches.values():
        p_values[indices] = wilcoxon([untied[index] for index in indices], axis=1).pvalue
    return p_values


def signed_rank_sum(differences: np.ndarray) -> float:
    """Return the sum of the signed ranks, whose sign is the side that Wilcoxon's test speaks for."""
    from scipy.stats import rankdata

    untied = differences[differences != 0]
    return float(np.sign(untied) @ rankdata(np.abs(untied)))


def holm(p_values: Sequence[float] | np.ndarray) -> np.ndarray:
    """Holm's correction over the values that are not NaN."""
    plain = np.asarray(p_values, np.float64)
    tests = np.count_nonzero(~np.isnan(plain))
    ascending = np.argsort(plain)[:tests]
    scaled = plain[ascending] * np.arange(tests, 0, -1)
    corrected = np.full(len(plain), np.nan)
    corrected[ascending] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected
