"""Is one method really better than another? Paired statistics on the images that both have."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS, Units
from evaluator.analysis.resampling import resample
from evaluator.analysis.significance import LEVEL, holm, signed_rank_sum, wilcoxon_p
from evaluator.errors import InputError
from evaluator.inputs.names import some_of
from evaluator.metrics.metric import Metric
from evaluator.results.frames import images_by_methods
from evaluator.results.results import Results

_TIE = 1e-12  # Smaller differences are rounding.


@dataclass(frozen=True)
class _Comparison:
    """A against B on one dataset. The fields are the columns that `compare` returns."""

    dataset: str
    metric: str
    n: int
    difference: float  # A − B
    low: float
    high: float
    p_value: float
    wins: int
    ties: int
    losses: int
    n_expected: int
    units: int
    resampled: str


def paired_scores(results: Results, dataset: str, a: str, b: str, key: str) -> pd.DataFrame:
    """A row per image that both have: image, a, b, difference (A − B) and gain (positive where A is better)."""
    both = images_by_methods(results.only([dataset], [a, b]), dataset, key).dropna()
    difference = (both[a] - both[b]).where(lambda values: values.abs() > _TIE, 0.0)
    return pd.DataFrame(
        {
            "image": results.source.masks(dataset).image[both.index],
            "a": both[a],
            "b": both[b],
            "difference": difference,
            "gain": results.metric(key).sign * difference,
        }
    )


class _Test(NamedTuple):
    comparison: _Comparison
    direction: float  # Its sign is that of the differences that the test speaks for.


def is_by_ranks(results: Results, dataset: str, methods: Sequence[str], metric: Metric) -> bool:
    """Wilcoxon's test knows neither seeds nor pooled counts. With either, p comes from the bootstrap."""
    return not metric.is_pooled and all(len(results.picks(dataset, method)) == 1 for method in methods)


def _compare_on(results: Results, dataset: str, a: str, b: str, metric: Metric) -> _Test:
    scores = paired_scores(results, dataset, a, b, metric.per_image_key)
    both = resample(results, dataset, [a, b], [metric]).get(metric)
    gap = both[a] - both[b] if both else None
    units = Units.in_view(results, dataset, scores.index.to_numpy(), scores[["difference"]].to_numpy())
    difference, low, high = (_unless_rounding(end) for end in (gap.value, *gap.interval())) if gap else [np.nan] * 3
    if gap is None or is_by_ranks(results, dataset, [a, b], metric):
        p_value = wilcoxon_p([units.unit_means[:, 0]])[0]
        direction = signed_rank_sum(units.unit_means[:, 0])
    else:
        p_value = gap.p_value()
        direction = difference
    units = gap.units if gap else units
    comparison = _Comparison(
        dataset=dataset,
        metric=metric.key,
        n=len(np.intersect1d(results.rows(dataset, a), results.rows(dataset, b))) if metric.is_pooled else len(scores),
        difference=difference,
        low=low,
        high=high,
        p_value=p_value,
        wins=int((scores.gain > 0).sum()),
        ties=int((scores.gain == 0).sum()),
        losses=int((scores.gain < 0).sum()),
        n_expected=results.expected(dataset),
        units=len(units),
        resampled=f"{units.kind} and seeds" if gap and gap.of_seeds else units.kind,
    )
    return _Test(comparison, direction)


def _unless_rounding(difference: float) -> float:
    return 0.0 if abs(difference) <= _TIE else difference


class _Verdict(NamedTuple):
    sentence: str
    short: str
    winner: str | None = None


def _verdict(comparison: _Comparison, p_holm: float, rank_sum: float, a: str, b: str, metric: Metric) -> _Verdict:
    if not comparison.n:
        return _Verdict(f"{a} and {b} have no scored image in common.", "No images")
    if comparison.units < FEWEST_UNITS:
        count = f"{comparison.units} {comparison.resampled.split()[0]}"
        return _Verdict(
            f"Caution: {count} are too few to judge; at least {FEWEST_UNITS} are needed.", "Too few to judge"
        )
    better, worse = (a, b) if comparison.difference * metric.sign > 0 else (b, a)
    gap = abs(comparison.difference)
    decimals = metric.decimals + 1 if gap < 0.01 else metric.decimals
    lead = f"{gap:.{decimals}f} in {metric.label}"
    is_significant = p_holm < LEVEL
    with_seeds = f", resampling {comparison.resampled}" if "seeds" in comparison.resampled else ""
    if comparison.low <= 0 <= comparison.high:
        text = f"{a} and {b} cannot be told apart: a gap of {lead} is within chance{with_seeds}"
        if is_significant and comparison.wins != comparison.losses:
            text += f", though {a if comparison.wins > comparison.losses else b} wins on more images"
        return _Verdict(text + ".", "Within chance")
    if is_significant and rank_sum * comparison.difference < 0:
        text = f"{better} leads by {lead} on average, through a few large gains; on most images {worse} is better."
        return _Verdict(text, "Mixed")
    if is_significant:
        text = f"{better} is better than {worse}: its lead of {lead} is beyond chance{with_seeds}."
        return _Verdict(text, f"{better} is better", better)
    test = "corrected test" if with_seeds or metric.is_pooled else "rank test"
    text = f"{better} leads {worse} by {lead} on average{with_seeds}, but the {test} does not confirm it."
    return _Verdict(text, "Not confirmed")


def compare_with_each(results: Results, a: str, others: Sequence[str], key: str) -> pd.DataFrame:
    """As `compare`, for several methods B in turn, with Holm's correction over all the rows.

    It also has `b`, a `short_verdict`, and the `winner`'s label or "".
    """
    metric = results.metric(key, resampled=True)
    if a in others:
        raise InputError("Choose two different methods.")
    results = results.only(methods=[a, *others])
    if quoted := [name for name in results.listed if name not in results.methods]:
        raise InputError(f"{quoted[0]} has only quoted scores, and a test needs its images.")
    contests = [
        (b, *_compare_on(results, dataset, a, b, metric))
        for b in others
        for dataset in results.datasets
        if {a, b} <= set(results.methods_on(dataset))
    ]
    corrected = holm([comparison.p_value for _, comparison, _ in contests])
    rows = []
    for (b, comparison, rank_sum), p_holm in zip(contests, corrected, strict=True):
        verdict = _verdict(comparison, p_holm, rank_sum, results.methods[a].label, results.methods[b].label, metric)
        rows.append(asdict(comparison) | {"p_holm": p_holm, "verdict": verdict.sentence})
        rows[-1] |= {"short_verdict": verdict.short, "winner": verdict.winner or "", "b": b}
    return pd.DataFrame(rows)


def compare(results: Results, a: str, b: str, key: str = "s") -> pd.DataFrame:
    """A row per dataset that both methods have. `difference` is A − B; `wins` are images where A is better."""
    table = compare_with_each(results, a, [b], key)
    if table.empty:
        raise InputError(f"{a} and {b} have no dataset in common.")
    return table.drop(columns=["short_verdict", "winner", "b"])


def caveats(results: Results, key: str) -> list[str]:
    """What a reader of a comparison must know about how it was made."""
    notes = []
    if results.metric(key).mode == "best":
        notes.append("Each method's best threshold is held fixed while resampling.")
    seeds = {results.methods[method].label: len(results.picks(dataset, method)) for dataset, method in results.cells}
    if max(seeds.values(), default=1) > 1:
        notes.append("Seeds are resampled too (Multi-Bootstrap), and p comes from that. Few seeds widen the interval.")
        if single := [label for label, count in seeds.items() if count == 1]:
            notes.append(f"The spread over seeds of {some_of(single)} is unknown, and counts as none.")
    elif results.metric(key).is_pooled:
        notes.append(
            "The counts are summed in each resample, and p comes from that; wins go by each image's own score."
        )
    if results.view.unit:
        notes.append(f"The images of one {results.view.unit} are resampled together, and the test is on their means.")
    elif any(map(results.has_groups, results.datasets)):
        notes.append("Where a dataset has groups, whole groups are resampled and the test is on their means.")
    return notes


def _rank_tests(results: Results, dataset: str, metric: Metric) -> list[tuple[str, str, int, float, float, float]]:
    """For each pair of methods: both, n, the difference, p, and the direction that the test speaks for."""
    matrix = images_by_methods(results, dataset, metric.key)
    scores = dict(zip(matrix.columns, matrix.to_numpy().T, strict=True))
    rows = []
    samples = []
    for a, b in combinations(scores, 2):
        differences = scores[a] - scores[b]
        in_both = ~np.isnan(differences)
        values = np.where(np.abs(differences) > _TIE, differences, 0.0)[in_both, None]
        units = Units.in_view(results, dataset, matrix.index.to_numpy()[in_both], values)
        rows.append((a, b, len(values), units.means[0] if len(units) else np.nan))
        samples.append(units.unit_means[:, 0])
    tests = zip(rows, wilcoxon_p(samples), map(signed_rank_sum, samples), strict=True)
    return [(*row, p_value, direction) for row, p_value, direction in tests]


def _bootstrap_tests(results: Results, dataset: str, metric: Metric) -> list[tuple[str, str, int, float, float, float]]:
    """As `_rank_tests`. The methods that have every image share one resampling."""
    methods = results.methods_on(dataset)
    whole = [method for method in methods if results.is_whole(dataset, method)]
    shared = resample(results, dataset, whole, [metric]).get(metric, {}) if whole else {}
    rows = []
    for a, b in combinations(methods, 2):
        both = shared if a in shared and b in shared else resample(results, dataset, [a, b], [metric]).get(metric)
        images = len(np.intersect1d(results.rows(dataset, a), results.rows(dataset, b)))
        gap = both[a] - both[b] if both else None
        rows.append((a, b, images, *((gap.value, gap.p_value(), gap.value) if gap else (np.nan, np.nan, np.nan))))
    return rows


def pairwise_tests(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """A row per pair of methods: a, b, n, difference, p_value, p_holm over all pairs, and the winner or None.

    A winner has the better mean, and the corrected test speaks for it.
    """
    metric = results.metric(key, resampled=True)
    test = _rank_tests if is_by_ranks(results, dataset, results.methods_on(dataset), metric) else _bootstrap_tests
    table = pd.DataFrame(test(results, dataset, metric), columns=["a", "b", "n", "difference", "p_value", "direction"])
    table["p_holm"] = holm(table.p_value)
    winners = []
    for pair in table.itertuples():
        leader = pair.a if metric.sign * pair.difference > 0 else pair.b
        is_confirmed = pair.p_holm < LEVEL and pair.direction * pair.difference > 0
        winners.append(leader if is_confirmed else None)
    return table.drop(columns="direction").assign(winner=pd.Series(winners, dtype=object))
