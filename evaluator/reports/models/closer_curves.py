"""Charts that look closer: at differences from one method, or at one method's band, spread or slices."""

from dataclasses import replace

import numpy as np

from evaluator.analysis import thresholds
from evaluator.analysis.bootstrap import FEWEST_UNITS
from evaluator.analysis.significance import TIE
from evaluator.errors import InputError
from evaluator.inputs.names import counted
from evaluator.reports.models.curves import (
    THRESHOLDS,
    Band,
    CurveChart,
    Line,
    Panel,
    check_kind,
    curve_chart,
    empty_chart,
    judged_by,
    line_of,
    ranked,
)
from evaluator.reports.options import ExportOptions
from evaluator.results.methods import Method, MethodStyle
from evaluator.results.results import Results
from evaluator.tasks.registry import CURVES

MOST_SLICES = 20
_MOST_STRETCHES = 3
_POINTWISE = "The band is pointwise: it holds for each threshold alone, not for all at once."


def _datasets_of(results: Results, method: str) -> list[str]:
    own = results.only(methods=[method])
    return [dataset for dataset, _ in own.cells if len(own.rows(dataset, method))]


def _where(word: str, is_true: np.ndarray) -> list[str]:
    spans = [
        f"{THRESHOLDS[first]:.2f}" if first == last else f"{THRESHOLDS[first]:.2f}–{THRESHOLDS[last]:.2f}"
        for first, last in thresholds.stretches(is_true)
    ]
    more = ", …" if len(spans) > _MOST_STRETCHES else ""
    return [f"{word} at {', '.join(spans[:_MOST_STRETCHES])}{more}"] if spans else []


def _difference_line(method: Method, estimate: thresholds.Estimate, sign: int) -> Line:
    can_judge = estimate.units >= FEWEST_UNITS
    is_above = can_judge & (estimate.low > TIE)
    is_below = can_judge & (estimate.high < -TIE)
    is_ahead, is_behind = (is_above, is_below) if sign > 0 else (is_below, is_above)
    findings = [*_where("ahead", is_ahead), *_where("behind", is_behind)]
    remark = "; ".join(findings) or (
        "within chance throughout" if can_judge else f"under {FEWEST_UNITS} images or groups, too few to judge"
    )
    mean = estimate.mean
    best = int(np.argmax(sign * mean))
    bands = (Band(estimate.low, estimate.high),) if estimate.units > 1 else ()
    return Line(
        method, method.label, THRESHOLDS, mean, mean, best, float(mean.mean()), bands, is_above | is_below, remark
    )


def difference_chart(results: Results, kind: str, baseline: str) -> CurveChart:
    name = judged_by(kind)
    chart = empty_chart(results, name)
    with_baseline = results.only(methods=[baseline, *results.methods])

    def panel(dataset: str) -> Panel:
        estimates = thresholds.differences(with_baseline, dataset, baseline, name)
        lines = [
            _difference_line(results.methods[method], estimate, chart.sign)
            for method, estimate in estimates.items()
            if estimate.units
        ]
        return ranked(dataset, lines, chart.sign)

    panels = [drawn for drawn in map(panel, _datasets_of(with_baseline, baseline)) if drawn.lines]
    caption = f"A line is solid where its paired 95% band excludes 0. {_POINTWISE}"
    return replace(
        chart,
        y_label=f"{chart.value_label} − {with_baseline.methods[baseline].label}'s",
        value_label=f"Δ {chart.value_label}",
        score_label="mean Δ",
        panels=panels,
        is_difference=True,
        caption=caption,
    )


def band_chart(results: Results, kind: str, method: str) -> CurveChart:
    name = {"pr": "precision", "roc": "recall"}.get(kind, kind)
    chart = curve_chart(results.only(methods=[method]), kind)
    panels = []
    for panel in chart.panels:
        estimate = thresholds.band(results, panel.dataset, method, name)
        low, high = np.clip([estimate.low, estimate.high], *CURVES[name].bounds)
        bands = (Band(low, high),) if estimate.units > 1 else ()
        panels.append(Panel(panel.dataset, [replace(panel.lines[0], bands=bands)]))
    return replace(chart, panels=panels, caption=f"Shaded is the 95% interval of each mean. {_POINTWISE}")


def spread_chart(results: Results, kind: str, method: str) -> CurveChart:
    name = judged_by(kind)
    chart = curve_chart(results.only(methods=[method]), name)
    panels = []
    for panel in chart.panels:
        lowest, low, _, high, highest = thresholds.spread(results, panel.dataset, method, name)
        panels.append(Panel(panel.dataset, [replace(panel.lines[0], bands=(Band(lowest, highest), Band(low, high)))]))
    caption = "The line is the mean. At each threshold the inner band holds half of the images, and the outer one 80%."
    return replace(chart, panels=panels, caption=caption)


def facet_chart(results: Results, kind: str, method: str, facet: str) -> CurveChart:
    slices = results.images.slices
    if facet not in slices.facets:
        raise InputError(f"There is no facet {facet!r}. Choose from band, spread, {', '.join(slices.facets)}.")
    values = slices.present(facet, results.datasets)
    if len(values) > MOST_SLICES:
        raise InputError(f"{slices.facets[facet].label} has {len(values)} values; a chart shows {MOST_SLICES} at most.")
    chart = empty_chart(results, kind)
    panels = []
    for dataset in _datasets_of(results, method):
        lines = []
        for place, value in enumerate(values):
            subset = f"{facet}:{value}"
            sliced = results.in_slice(subset)
            if images := len(sliced.rows(dataset, method)):
                line = line_of(sliced, dataset, Method(method, value, MethodStyle.at(place)), kind)
                lines.append(replace(line, subset=subset, remark=counted(images, "image")))
        panels.append(ranked(dataset, lines, chart.sign))
    caption = f"{results.only(methods=[method]).methods[method].label}, by {slices.facets[facet].label.lower()}."
    return replace(chart, panels=[panel for panel in panels if panel.lines], caption=caption)


def chart_for(results: Results, options: ExportOptions) -> CurveChart:
    kind = options.figure
    check_kind(results, kind)
    if options.difference_from:
        return difference_chart(results, kind, options.difference_from)
    if not options.look_into:
        return curve_chart(results, kind)
    if options.look_at in ("band", "spread"):
        return (band_chart if options.look_at == "band" else spread_chart)(results, kind, options.look_into)
    return facet_chart(results, kind, options.look_into, options.look_at)
