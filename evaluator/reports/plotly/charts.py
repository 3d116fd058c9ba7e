"""Every chart of the dashboard, by its name."""

from collections.abc import Callable

import plotly.graph_objects as go

from evaluator.advice import Use
from evaluator.analysis import classes, failures, paired
from evaluator.analysis.errors import LABELS, error_shares
from evaluator.analysis.reliability import reliability
from evaluator.analysis.spread import boxes
from evaluator.analysis.structures import case_scores_in, has_spacing, structure_scores
from evaluator.analysis.training import training
from evaluator.declaring import Trait
from evaluator.errors import InputError
from evaluator.reports.models.closer_curves import chart_for
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.lines import line_chart, line_charts, trend_chart
from evaluator.reports.models.palette import COLOURS_OF_KINDS, as_hex
from evaluator.reports.models.tradeoff import numeric_fact, tradeoff
from evaluator.reports.plotly import comparison, spread, structures
from evaluator.reports.plotly.anomalies import image_scores_figure
from evaluator.reports.plotly.classes import classes_figure
from evaluator.reports.plotly.curves import curves_figure
from evaluator.reports.plotly.lines import lines_figure
from evaluator.reports.plotly.reliability import reliability_figure
from evaluator.reports.plotly.style import finished, names_axis, numbers
from evaluator.reports.plotly.training import training_figure
from evaluator.results.frames import summary
from evaluator.results.results import Results
from evaluator.tasks.classes.by_case import CASE_SCORES


def _dataset(contents: Contents) -> str:
    datasets = contents.results.datasets
    if len(datasets) > 1:
        raise InputError(
            f"This chart shows one dataset. Choose one of {', '.join(datasets)} with ", Use("dataset"), "."
        )
    return datasets[0]


def _curves(contents: Contents) -> go.Figure:
    results, options = contents.results, contents.options
    if line_charts(results):
        return lines_figure(line_chart(results, options.figure, options.of_class))
    return curves_figure(chart_for(results, options))


def _boxes(contents: Contents) -> go.Figure:
    metric = contents.first_per_image_metric
    return spread.box_figure(contents.results.methods, boxes(contents.results, _dataset(contents), metric), metric)


def _fact(contents: Contents) -> go.Figure:
    metric, fact = contents.metric(contents.keys[0]), numeric_fact(contents.results.sheet, contents.options)
    return spread.fact_figure(tradeoff(contents.results, metric, fact)[_dataset(contents)], fact, metric)


def _progress(contents: Contents) -> go.Figure:
    metric = contents.metric(contents.keys[0])
    return training_figure(
        contents.results.methods, training(contents.results, metric)[_dataset(contents)], metric, 480
    )


def _errors(contents: Contents) -> go.Figure:
    _dataset(contents)
    shares = error_shares(contents.results)
    bars = [
        go.Bar(x=numbers(shares[key]), name=label, orientation="h", marker_color=as_hex(colour))
        for (key, label), colour in zip(LABELS.items(), COLOURS_OF_KINDS, strict=True)
    ]
    methods = names_axis([contents.results.methods[name].label for name in shares.method])
    figure = go.Figure(bars).update_layout(barmode="stack", xaxis_title="Lost IoU", yaxis=methods)
    return finished(figure, 200 + 32 * len(shares))


def class_chart(results: Results, dataset: str, score: str, labels: list[int]) -> go.Figure:
    names = {label: results.classes.name(label) for label in labels}
    by_method = {method: classes.class_scores(results, dataset, method) for method in results.methods_on(dataset)}
    return classes_figure(results.methods, by_method, names, score, classes.class_scores_in(results)[score])


def _classes(contents: Contents) -> go.Figure:
    results, dataset = contents.results, _dataset(contents)
    score = contents.options.class_score or next(iter(classes.class_scores_in(results)))
    return class_chart(results, dataset, score, classes.labels_with(results, dataset, score))


def calibration_chart(results: Results) -> go.Figure:
    errors = summary(results, ["ece_pooled"]).set_index("method").ece_pooled.to_dict()
    return reliability_figure(results.methods, reliability(results), errors)


def _slices(contents: Contents) -> go.Figure:
    metric = contents.metric(contents.keys[0])
    table = failures.by_slice(contents.results, _dataset(contents), metric.key, [contents.options.by])
    return comparison.slices_figure(contents.results.methods, table, metric)


def _of_a_pair(draw: Callable[..., go.Figure]) -> Callable[[Contents], go.Figure]:
    def chart(contents: Contents) -> go.Figure:
        results, metric = contents.results, contents.first_per_image_metric
        if len(results.methods) != 2:
            raise InputError("This chart compares two methods. Choose them with ", Use("method"), ".")
        a, b = results.methods.values()
        return draw(
            paired.paired_scores(results, _dataset(contents), a.name, b.name, metric.key), a.label, b.label, metric
        )

    return chart


def _timeline(contents: Contents) -> go.Figure:
    """Of the images in view, which a slice such as group:bear makes one clip."""
    results, dataset, metric = contents.results, _dataset(contents), contents.first_per_image_metric
    frames = failures.image_table(results, dataset, metric.key)
    names = results.source.masks(dataset).image[frames.index].tolist()
    return comparison.timeline_figure(results.methods, frames, names, metric)


def _structures(contents: Contents) -> go.Figure:
    results, dataset = contents.results, _dataset(contents)
    tables = {method: structure_scores(results, dataset, method) for method in results.methods_on(dataset)}
    if contents.options.figure == "volumes":
        unit = "ml" if has_spacing(results) else "voxels"
        return structures.sizes_figure(results.methods, tables, unit, unit)
    names = {label: results.classes.name(label) for table in tables.values() for label in table.label}
    score = contents.options.class_score or "dice_case"
    if score not in case_scores_in(results):
        raise InputError(f"The cases of this run have {', '.join(case_scores_in(results))}, and no {score}.")
    return structures.spread_figure(
        results.methods, tables, dict(sorted(names.items())), score, CASE_SCORES[score].label
    )


# Each with the trait that a task needs for it.
_CHARTS: dict[str, tuple[Callable[[Contents], go.Figure], Trait | None]] = {
    "box": (_boxes, None),
    "fact": (_fact, None),
    "trend": (lambda own: lines_figure(trend_chart(own.results, own.first_per_image_metric, own.options.by)), None),
    "progress": (_progress, None),
    "slices": (_slices, None),
    "scatter": (_of_a_pair(comparison.scatter_figure), None),
    "differences": (_of_a_pair(comparison.differences_figure), None),
    "timeline": (_timeline, None),
    "errors": (_errors, "thresholds"),
    "calibration": (lambda own: calibration_chart(own.results.only([_dataset(own)])), "thresholds"),
    "classes": (_classes, "classes"),
    "structures": (_structures, "volumes"),
    "volumes": (_structures, "volumes"),
    "scores": (lambda own: image_scores_figure(own.results, _dataset(own)), "scores"),
}


def chart_of(contents: Contents) -> go.Figure:
    kind, task = contents.options.figure, contents.results.task
    if kind == "qualitative":
        raise InputError("That is no chart. Call show or figure for pictures.")
    draw, needs = _CHARTS.get(kind, (_curves, None))
    if needs and not task.has(needs):
        own = [name for name, (_, trait) in _CHARTS.items() if trait is None or task.has(trait)]
        raise InputError(f"This run has no chart {kind}. Besides any curves, it has {', '.join(own)}.")
    return draw(contents)
