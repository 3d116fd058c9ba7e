"""Is one method really better than another? Paired statistics on the images that both have."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS, Units
from evaluator.analysis.resampling import resample
from evaluator.analysis.significance import LEVEL, TIE, holm, signed_rank_sum, wilcoxon_p
from evaluator.errors import InputError
from evaluator.inputs.names import some_of
from evaluator.metrics.metric import Metric
from evaluator.results.frames import images_by_methods
from evaluator.results.results import Results

_Outcome = Literal["too few", "within chance", "not confirmed", "mixed", "better"]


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
    difference = (both[a] - both[b]).where(lambda values: values.abs() > TIE, 0.0)
    return pd.DataFrame(
        {
            "image": results.source.masks(dataset).image[both.index],
            "a": both[a],
            "b": both[b],
            "difference": difference,
            "gain": results.metric(key).sign * difference,
        }
    )


class _Evidence(NamedTuple):
    """What decides between A and B, besides the corrected p."""

    units: int
    difference: float  # A − B
    low: float
    high: float
    direction: float  # Its sign is that of the differences that the test speaks for.

    def outcome(self, p_holm: float) -> _Outcome:
        if self.units < FEWEST_UNITS:
            return "too few"
        if _unless_rounding(self.low) <= 0 <= _unless_rounding(self.high):
            return "within chance"
        if not p_holm < LEVEL:  # which holds for NaN too
            return "not confirmed"
        return "mixed" if self.direction * self.difference < 0 else "better"


class _Test(NamedTuple):
    comparison: _Comparison
    evidence: _Evidence
    kind_of_unit: str
    resamples_seeds: bool


def is_by_ranks(results: Results, dataset: str, methods: Sequence[str], metric: Metric) -> bool:
    """Wilcoxon's test knows neither seeds nor pooled counts. With either, p comes from the bootstrap."""
    return metric.is_mean_of_images and all(len(results.picks(dataset, method)) == 1 for method in methods)


def tests_in_words(results: Results, a: str, metrics: Sequence[Metric]) -> str:
    """How A is tested against each other method that is shown."""
    pairs = [(dataset, b) for dataset, b in results.cells if b != a and results.picks(dataset, a)]
    by_ranks = [is_by_ranks(results, dataset, [a, b], metric) for dataset, b in pairs for metric in metrics]
    if not any(by_ranks):
        return "paired bootstrap"
    if all(by_ranks):
        return "paired bootstrap and Wilcoxon"
    return "paired bootstrap, and Wilcoxon where there are neither seeds nor pooled counts"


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
    resamples_seeds = bool(gap and gap.of_seeds)
    comparison = _Comparison(
        dataset=dataset,
        metric=metric.key,
        n=len(scores) if metric.is_mean_of_images else len(results.common_rows(dataset, [a, b])),
        difference=difference,
        low=low,
        high=high,
        p_value=p_value,
        wins=int((scores.gain > 0).sum()),
        ties=int((scores.gain == 0).sum()),
        losses=int((scores.gain < 0).sum()),
        n_expected=results.images.expected(dataset),
        units=len(units),
        resampled=f"{units.kind} and seeds" if resamples_seeds else units.kind,
    )
    evidence = _Evidence(len(units), difference, low, high, direction)
    return _Test(comparison, evidence, units.kind, resamples_seeds)


def _unless_rounding(difference: float) -> float:
    return 0.0 if abs(difference) <= TIE else difference


class _Verdict(NamedTuple):
    sentence: str
    short: str
    winner: str | None = None


def _verdict(test: _Test, p_holm: float, a: str, b: str, metric: Metric) -> _Verdict:
    comparison = test.comparison
    outcome = test.evidence.outcome(p_holm)
    if not comparison.n:
        return _Verdict(f"{a} and {b} have no scored image in common.", "No images")
    if outcome == "too few":
        count = f"{comparison.units} {test.kind_of_unit}"
        return _Verdict(
            f"Caution: {count} are too few to judge; at least {FEWEST_UNITS} are needed.", "Too few to judge"
        )
    better, worse = (a, b) if comparison.difference * metric.sign > 0 else (b, a)
    gap = abs(comparison.difference)
    decimals = metric.decimals + 1 if gap < 0.01 else metric.decimals
    lead = f"{gap:.{decimals}f} in {metric.label}"
    with_seeds = f", resampling {comparison.resampled}" if test.resamples_seeds else ""
    if outcome == "within chance":
        text = f"{a} and {b} cannot be told apart: a gap of {lead} is within chance{with_seeds}"
        if p_holm < LEVEL and comparison.wins != comparison.losses:
            text += f", though {a if comparison.wins > comparison.losses else b} wins on more images"
        return _Verdict(text + ".", "Within chance")
    if outcome == "mixed":
        text = f"{better} leads by {lead} on average, through a few large gains; on most images {worse} is better."
        return _Verdict(text, "Mixed")
    if outcome == "better":
        text = f"{better} is better than {worse}: its lead of {lead} is beyond chance{with_seeds}."
        return _Verdict(text, f"{better} is better", better)
    name = "corrected test" if with_seeds or not metric.is_mean_of_images else "rank test"
    text = f"{better} leads {worse} by {lead} on average{with_seeds}, but the {name} does not confirm it."
    return _Verdict(text, "Not confirmed")


def compare_with_each(results: Results, a: str, others: Sequence[str], key: str) -> pd.DataFrame:
    """As `compare`, for several methods B in turn, with Holm's correction over all the rows.

    It also has `b`, a `short_verdict`, and the `winner`'s label or "".
    """
    metric = results.metric(key)
    if a in others:
        raise InputError("Choose two different methods.")
    results = results.only(methods=[a, *others])
    if quoted := [name for name in results.listed if name not in results.methods]:
        raise InputError(f"{quoted[0]} has only quoted scores, and a test needs its images.")
    contests = [
        (b, _compare_on(results, dataset, a, b, metric))
        for b in others
        for dataset in results.datasets
        if {a, b} <= set(results.methods_on(dataset))
    ]
    corrected = holm([test.comparison.p_value for _, test in contests])
    rows = []
    for (b, test), p_holm in zip(contests, corrected, strict=True):
        verdict = _verdict(test, p_holm, results.methods[a].label, results.methods[b].label, metric)
        rows.append(asdict(test.comparison) | {"p_holm": p_holm, "verdict": verdict.sentence})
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
    if results.metric(key).mode in ("best", "best_pr"):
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
    elif any(map(results.images.has_groups, results.datasets)):
        notes.append("Where a dataset has groups, whole groups are resampled and the test is on their means.")
    return notes


class _Pair(NamedTuple):
    a: str
    b: str
    n: int
    p_value: float = np.nan
    evidence: _Evidence = _Evidence(0, np.nan, np.nan, np.nan, np.nan)


def _rank_tests(results: Results, dataset: str, metric: Metric) -> list[_Pair]:
    """The pairs of methods that have the same images in common share one resampling."""
    matrix = images_by_methods(results, dataset, metric.key)
    scores = matrix.to_numpy().T
    draws_by_images: dict[bytes, np.ndarray] = {}
    pairs = []
    samples = []
    for a, b in combinations(range(len(scores)), 2):
        differences = scores[a] - scores[b]
        in_both = ~np.isnan(differences)
        rows = matrix.index.to_numpy()[in_both]
        values = np.where(np.abs(differences) > TIE, differences, 0.0)[in_both, None]
        units = Units.in_view(results, dataset, rows, values)
        samples.append(units.unit_means[:, 0])
        pair = _Pair(matrix.columns[a], matrix.columns[b], len(rows))
        if len(rows):
            images = in_both.tobytes()
            if images not in draws_by_images:
                of_all = np.nan_to_num(scores.T[in_both])
                draws_by_images[images] = Units.in_view(results, dataset, rows, of_all).resample()
            draws = draws_by_images[images]
            low, high = units.interval(draws[:, a] - draws[:, b])
            evidence = _Evidence(len(units), units.means[0], low, high, signed_rank_sum(samples[-1]))
            pair = pair._replace(evidence=evidence)
        pairs.append(pair)
    return [pair._replace(p_value=p_value) for pair, p_value in zip(pairs, wilcoxon_p(samples), strict=True)]


def _bootstrap_tests(results: Results, dataset: str, metric: Metric) -> list[_Pair]:
    """The methods that have every image share one resampling."""
    methods = results.methods_on(dataset)
    whole = [method for method in methods if results.is_whole(dataset, method)]
    shared = resample(results, dataset, whole, [metric]).get(metric, {}) if whole else {}
    pairs = []
    for a, b in combinations(methods, 2):
        both = shared if a in shared and b in shared else resample(results, dataset, [a, b], [metric]).get(metric)
        images = len(results.common_rows(dataset, [a, b]))
        if not both:
            pairs.append(_Pair(a, b, images))
            continue
        gap = both[a] - both[b]
        evidence = _Evidence(len(gap.units), gap.value, *gap.interval(), direction=gap.value)
        pairs.append(_Pair(a, b, images, gap.p_value(), evidence))
    return pairs


def pairwise_tests(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """A row per pair of methods: a, b, n, difference, p_value, p_holm over all pairs, and the winner or None.

    It takes as much to win here as in the verdict of `compare`.
    """
    metric = results.metric(key)
    test = _rank_tests if is_by_ranks(results, dataset, results.methods_on(dataset), metric) else _bootstrap_tests
    pairs = test(results, dataset, metric)
    rows = [(pair.a, pair.b, pair.n, pair.evidence.difference, pair.p_value) for pair in pairs]
    table = pd.DataFrame(rows, columns=["a", "b", "n", "difference", "p_value"])
    table["p_holm"] = holm(table.p_value)
    winners = []
    for pair, p_holm in zip(pairs, table.p_holm, strict=True):
        leader = pair.a if metric.sign * pair.evidence.difference > 0 else pair.b
        winners.append(leader if pair.evidence.outcome(p_holm) == "better" else None)
    return table.assign(winner=pd.Series(winners, dtype=object))
