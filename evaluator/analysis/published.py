"""Why does the paper say something else? Every variant of a metric, nearest to its number first."""

import math
import re
from dataclasses import dataclass, replace
from itertools import product

import pandas as pd

from evaluator.errors import InputError
from evaluator.metrics.registry import METRICS, Metric
from evaluator.results.results import Results
from evaluator.storage.view import View


@dataclass(frozen=True)
class Explanation:
    variants: pd.DataFrame  # key, label, options, n, value, gap, matches
    conclusion: str


def _parse(text: str, metric: Metric) -> tuple[float, float]:
    """The value, and half a unit of its last digit. 84.4 is a percentage where scores end at 1."""
    found = re.fullmatch(r"\s*(-?\d*[.,]?(\d*))\s*(%?)\s*", text)
    if not (found and re.search(r"\d", text)):
        raise InputError(f"{text!r} is not a number. Type it as the paper prints it, such as .844 or 84.4.")
    value, half = float(found[1].replace(",", ".")), 0.5 * 10.0 ** -len(found[2])
    is_percentage = found[3] or (value > 1.01 and not math.isinf(metric.bounds[1]))
    return (value / 100, half / 100) if is_percentage else (value, half)


def _views(results: Results, dataset: str, metric: Metric) -> list[View]:
    """The views that could change the number, the plainest first."""
    run, now = results.run, results.view
    grouped, masks = run.has_groups(dataset), run.masks(dataset)
    is_uneven = len({run.rows(dataset, method).tobytes() for method in run.methods_on(dataset)}) > 1
    choices: dict[str, list[object]] = {
        # 0.09 is what code gives that squares a β of 0.3.
        "beta2": [0.3, 1.0, 0.09, now.beta2] if metric.source == "f" else [0.3],
        "threshold": [0.5, now.threshold] if metric.mode in ("bin", "pooled") else [0.5],
        "average": ["images", "groups"] if grouped and metric.mode != "pooled" else ["images"],
        "trim": [(0, 0), *([(1, 1), (1, 0), (0, 1)] if grouped else []), now.trim],
        "empty": ["keep", "skip"] if (masks.area[masks.readable] == 0).any() else ["keep"],
        "missing": ["own", "common"] if is_uneven else ["own"],
    }
    base = replace(View(), subset=now.subset)
    return list(
        dict.fromkeys(base.changed(**dict(zip(choices, values, strict=True))) for values in product(*choices.values()))
    )


def explain(results: Results, dataset: str, method: str, key: str, published: str) -> Explanation:
    chosen, run = results.metric(key), results.run
    if not results.only([dataset], [method]).cells:
        raise InputError(f"{method} has no results on {dataset}.")
    target, tolerance = _parse(published, chosen)
    family = [
        chosen,
        *(m for m in METRICS.values() if m.family and m.family == chosen.family and m is not chosen),
    ]
    if chosen.source == "kappa" and chosen.measure == "standard":
        family += [metric for metric in METRICS.values() if metric.key.startswith("kappa_legacy")]
    rows = []
    for metric in family:
        for view in _views(results, dataset, metric):
            scores = Results(run, view).scores(dataset, method)
            options = "; ".join(view.differences()) or "defaults"
            rows.append((metric.key, metric.label, options, len(scores.rows), scores.value(metric, view.cut)))
    table = pd.DataFrame(rows, columns=["key", "label", "options", "n", "value"]).dropna()
    if table.empty:
        raise InputError(f"{method} has no {chosen.label} on {dataset} in this view.")
    table["gap"] = table.value - target
    table["matches"] = table.gap.abs() <= tolerance + 1e-12
    table = table.sort_values("gap", key=abs, kind="stable", ignore_index=True)
    best, matches = table.iloc[0], int(table.matches.sum())
    nearest = f"{best.label} ({best.key}, {best.options}) = {best.value:.4f}"
    if matches:
        others = (
            f" {matches - 1} more also round to it, so the digits alone do not prove which was used."
            if matches > 1
            else ""
        )
        return Explanation(table, f"{published.strip()} matches {nearest}.{others}")
    return Explanation(
        table,
        f"No variant matches {published.strip()}; the nearest is {nearest}. The paper may have used other "
        "maps or masks, another resize rule, or no min-max stretch.",
    )
