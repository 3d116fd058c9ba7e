"""Why does the paper say something else? Every variant of a metric, nearest to its number first."""

import math
import re
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import Units
from evaluator.analysis.significance import TIE
from evaluator.errors import InputError
from evaluator.metrics.metric import Metric
from evaluator.options import View
from evaluator.results.results import Results
from evaluator.tasks.binary.definitions import METRICS

_FORMS_OF_HD95 = ("hd95", "hd95_max")


class Explanation(NamedTuple):
    variants: pd.DataFrame  # key, label, options, n, value, gap, matches
    conclusion: str


def _parse(text: str, metric: Metric, measured: float) -> tuple[float, float]:
    """The value, and half a unit of its last digit. 84.4 is a percentage where scores end at 1."""
    match = re.fullmatch(r"\s*(-?\d*[.,]?(\d*))\s*(%?)\s*", text)
    if not (match and re.search(r"\d", text)):
        raise InputError(f"{text!r} is not a number. Type it as the paper prints it, such as .844 or 84.4.")
    number, decimals, percent_sign = match.groups()
    value = float(number.replace(",", "."))
    half = 0.5 * 10.0 ** -len(decimals)
    # Below 1 it may be a share or millionths. The reading that is nearer to the measured score by ratio is meant.
    if metric.is_in_millionths and not percent_sign and (value > 1 or value > 1000 * measured):
        return value / 1e6, half / 1e6
    is_percentage = percent_sign or (value > 1.01 and not math.isinf(metric.bounds[1]))
    return (value / 100, half / 100) if is_percentage else (value, half)


def _views(results: Results, dataset: str, metric: Metric) -> list[View]:
    """The views that could change the number, the plainest first."""
    current, source = results.view, results.source
    has_groups = results.images.has_groups(dataset)
    masks = source.masks(dataset)
    has_empty_masks = (masks.area[masks.readable] == 0).any()
    is_uneven = len({source.rows(dataset, submission.name).tobytes() for submission in source.submissions(dataset)}) > 1
    usual_trims = [(0, 0), (1, 1), (1, 0), (0, 1)] if has_groups else [(0, 0)]
    choices: dict[str, list[Any]] = {
        # 0.09 is what code gives that squares a β of 0.3.
        "beta2": [0.3, 1.0, 0.09, current.beta2] if metric.reads_beta2 else [0.3],
        "threshold": [0.5, current.threshold] if metric.is_at_fixed_threshold else [0.5],
        "threshold_from": [None, current.threshold_from] if metric.is_at_fixed_threshold else [None],
        "match_iou": [0.5, current.match_iou] if metric.derives_from("match_iou") else [0.5],
        "min_object": [0, current.min_object] if metric.derives_from("min_object") else [0],
        "exclude_class": [(), current.exclude_class] if current.exclude_class else [()],
        "unit": [None] if metric.is_pooled else [None, current.unit],
        "average": ["images", "groups"] if has_groups and not metric.is_pooled else ["images"],
        "trim": [*usual_trims, current.trim],
        "empty": ["keep", "skip", "perfect"] if has_empty_masks else ["keep"],
        "missing": ["own", "common"] if is_uneven else ["own"],
    }
    combinations = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
    # An option without choices, such as the slice or the step, stays as the view has it.
    return list(dict.fromkeys(replace(current, **options) for options in combinations))


def _family(chosen: Metric) -> list[Metric]:
    """The metric, then the others that papers print under the same name."""
    modes = [metric for metric in METRICS.values() if metric.family and metric.family == chosen.family]
    if chosen.family == "Kappa":
        modes += [metric for metric in METRICS.values() if metric.family == "legacy Kappa"]
    if chosen.key in _FORMS_OF_HD95:
        modes += [METRICS[key] for key in _FORMS_OF_HD95]
    return list(dict.fromkeys([chosen, *modes]))


def _e_over_n(results: Results, dataset: str, method: str, metric: Metric) -> float:
    """The E-measure as its paper defines it. Its published code divides by N − 1."""
    rows = results.rows(dataset, method)
    masks = results.source.masks(dataset)
    pixels = (masks.height * masks.width).to_numpy()[rows, None]
    values = []
    for seed in results.seed_scores(dataset, method) if len(rows) else ():
        is_best = metric.mode == "best"
        own = seed.image_curves(metric, results.view) if is_best else seed.per_image(metric, results.view)[:, None]
        values.append(Units.in_view(results, dataset, rows, own * np.maximum(pixels - 1, 1) / pixels).means.max())
    return float(np.mean(values)) if values else np.nan


def explain(results: Results, dataset: str, method: str, key: str, published: str) -> Explanation:
    chosen = results.metric(key)
    if not results.only([dataset], [method]).cells:
        raise InputError(f"{method} has no results on {dataset}.")
    measured = results.scores(dataset, method).value(chosen, results.view)
    target, tolerance = _parse(published, chosen, measured)
    rows = []
    for metric in (metric for metric in _family(chosen) if metric.key in results.keys):
        for view in _views(results, dataset, metric):
            scores = results.in_view(view).scores(dataset, method)
            options = "; ".join(view.differences()) or "defaults"
            rows.append((metric.key, metric.label, options, len(scores.rows), scores.value(metric, view)))
            if metric.source == "e":
                value = _e_over_n(results.in_view(view), dataset, method, metric)
                rows.append((metric.key, metric.label, f"{options}; divided by N", len(scores.rows), value))
    table = pd.DataFrame(rows, columns=["key", "label", "options", "n", "value"]).dropna()
    if table.empty:
        raise InputError(f"{method} has no {chosen.label} on {dataset} in this view.")
    table["gap"] = table.value - target
    table["matches"] = table.gap.abs() <= tolerance + TIE
    table = table.sort_values("gap", key=abs, kind="stable", ignore_index=True)
    lacking = [metric.key for metric in _family(chosen) if metric.key not in results.keys]
    untried = f" This run was scored without {lacking[0]}, which papers call the same." if lacking else ""
    return Explanation(table, _conclusion(table, published.strip(), chosen) + untried)


def _conclusion(variants: pd.DataFrame, published: str, metric: Metric) -> str:
    best = variants.iloc[0]
    nearest = f"{best.label} ({best.key}, {best.options}) = {best.value:.{max(metric.decimals + 1, 4)}f}"
    matches = int(variants.matches.sum())
    if matches == 0:
        return (
            f"No variant matches {published}; the nearest is {nearest}. The paper may have used other "
            "maps or masks, another resize rule, or no min-max stretch."
        )
    if matches == 1:
        return f"{published} matches {nearest}."
    return (
        f"{published} matches {nearest}. "
        f"{matches - 1} more also round to it, so the digits alone do not prove which was used."
    )
