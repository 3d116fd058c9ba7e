"""Is one method really better than another? Paired statistics on the images that both have."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS, Units
from evaluator.errors import InputError
from evaluator.metrics.registry import Metric
from evaluator.results.results import Results

LEVEL = 0.05
_TIE = 1e-12  # Smaller differences are rounding.


def wilcoxon_p(samples: Sequence[np.ndarray]) -> np.ndarray:
    """For each sample of differences: two-sided, with ties dropped; 1 if all are ties."""
    from scipy.stats import wilcoxon

    p_values = np.array([1.0 if len(sample) else np.nan for sample in samples])
    # Above 50 values SciPy always takes the normal approximation, so equal lengths can share a call.
    batches: dict[int, list[int]] = {}
    for index, sample in enumerate(samples):
        if sample.any():
            batches.setdefault(len(sample) if len(sample) > 50 else -index, []).append(index)
    for indices in batches.values():
        p_values[indices] = wilcoxon([samples[index] for index in indices], axis=1).pvalue
    return p_values


def _lean(differences: np.ndarray) -> float:
    """The sum of the signed ranks, whose sign is the side that Wilcoxon's test speaks for."""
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


def paired_scores(results: Results, dataset: str, a: str, b: str, key: str) -> pd.DataFrame:
    """A row per image that both have: image, a, b, difference (A − B) and gain (positive where A is better)."""
    both = results.only([dataset], [a, b]).matrix(dataset, key).dropna()
    difference = (both[a] - both[b]).where(lambda values: values.abs() > _TIE, 0.0)
    columns = {"image": results.run.masks(dataset).image[both.index], "a": both[a], "b": both[b]}
    return pd.DataFrame(columns | {"difference": difference, "gain": results.metric(key).sign * difference})


def _verdict(row: pd.Series, a: str, b: str, metric: Metric) -> str:
    if not row.n:
        return f"{a} and {b} have no scored image in common."
    if row.units < FEWEST_UNITS:
        return f"Caution: {row.units} {row.resampled} are too few to judge; at least {FEWEST_UNITS} are needed."
    better, worse = (a, b) if row.difference * metric.sign > 0 else (b, a)
    lead = f"{abs(row.difference):.{metric.decimals + (abs(row.difference) < 0.01)}f} in {metric.label}"
    if row.low <= 0 <= row.high:
        text = f"{a} and {b} cannot be told apart: a gap of {lead} is within chance"
        if row.p_holm < LEVEL and row.wins != row.losses:
            text += f", though {a if row.wins > row.losses else b} wins on more images"
        return text + "."
    if row.p_holm < LEVEL and row.lean * row.difference < 0:
        return f"{better} leads by {lead} on average, through a few large gains; on most images {worse} is better."
    if row.p_holm < LEVEL:
        return f"{better} is better than {worse}: its lead of {lead} is beyond chance."
    return f"{better} leads {worse} by {lead} on average, but the rank test does not confirm it."


def _paired_rows(results: Results, a: str, b: str, key: str) -> list[dict[str, Any]]:
    if a == b:
        raise InputError("Choose two different methods.")
    pair = results.only(methods=[a, b])
    rows = []
    for dataset in [dataset for dataset in pair.datasets if len(pair.methods_on(dataset)) == 2]:
        scores = paired_scores(pair, dataset, a, b, key)
        units = Units.in_view(pair, dataset, scores.index.to_numpy(), scores[["difference"]].to_numpy())
        difference, low, high = (
            (units.means[0], *units.interval(units.resample())[:, 0]) if len(units) else [np.nan] * 3
        )
        rows.append(
            {
                "dataset": dataset,
                "metric": key,
                "n": len(scores),
                "difference": difference,
                "low": low,
                "high": high,
            }
            | {"p_value": wilcoxon_p([units.unit_means[:, 0]])[0]}
            | {
                name: int((np.sign(scores.gain) == sign).sum())
                for name, sign in (("wins", 1), ("ties", 0), ("losses", -1))
            }
            | {"n_expected": int(pair.kept(dataset).sum()), "units": len(units), "resampled": units.kind}
            | {"lean": _lean(units.unit_means[:, 0]), "b": b}
        )
    return rows


def compare_with_each(
    results: Results, a: str, others: Sequence[str], key: str, name: Callable[[str], str] = str
) -> pd.DataFrame:
    """As `compare`, for several methods B in turn, with Holm's correction over all the rows."""
    metric = results.metric(key, per_image=True)
    table = pd.DataFrame([row for b in others for row in _paired_rows(results, a, b, key)])
    if table.empty:
        return table
    table["p_holm"] = holm(table.p_value)
    table["verdict"] = [_verdict(row, name(a), name(row.b), metric) for _, row in table.iterrows()]
    return table.drop(columns=["lean", "b"])


def compare(results: Results, a: str, b: str, key: str = "s") -> pd.DataFrame:
    """A row per dataset that both methods have. `difference` is A − B; `wins` are images where A is better."""
    table = compare_with_each(results, a, [b], key)
    if table.empty:
        raise InputError(f"{a} and {b} have no dataset in common.")
    return table


def caveats(results: Results, key: str) -> list[str]:
    """What a reader of a comparison must know about how it was made."""
    notes = []
    if results.metric(key).mode == "best":
        notes.append("Each method's best threshold is held fixed while resampling.")
    if any(map(results.run.has_groups, results.datasets)):
        notes.append("Where a dataset has groups, whole groups are resampled and the test is on their means.")
    return notes


def pairwise_tests(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """A row per pair of methods: a, b, n, difference, p_value, p_holm over all pairs, and the winner or "".

    A winner has the better mean, and the corrected test speaks for it.
    """
    matrix, rows, samples = results.matrix(dataset, key), [], []
    columns = dict(zip(matrix.columns, matrix.to_numpy().T, strict=True))
    for a, b in combinations(columns, 2):
        differences = columns[a] - columns[b]
        both = ~np.isnan(differences)
        values = np.where(np.abs(differences) > _TIE, differences, 0.0)[both, None]
        units = Units.in_view(results, dataset, matrix.index.to_numpy()[both], values)
        rows.append((a, b, len(values), units.means[0] if len(units) else np.nan))
        samples.append(units.unit_means[:, 0])
    p_values = wilcoxon_p(samples)
    table = pd.DataFrame(rows, columns=["a", "b", "n", "difference"])
    table = table.assign(p_value=p_values, p_holm=holm(p_values))
    sign = results.metric(key).sign
    winners = [
        (row.a if sign * row.difference > 0 else row.b)
        if row.p_holm < LEVEL and _lean(own) * row.difference > 0
        else ""
        for row, own in zip(table.itertuples(), samples, strict=True)
    ]
    return table.assign(winner=winners)
