"""Figures of scores against something other than the threshold: box plots, and a fact such as parameters."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation

from evaluator.analysis.spread import boxes
from evaluator.metrics.metric import Metric
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.tradeoff import Point, numeric_fact, tradeoff
from evaluator.reports.options import COLUMN_INCHES
from evaluator.results.results import Results

_THIN = {"linewidth": 0.6}
_SIDES = (
    ((4, 0), "left", "center"),
    ((-4, 0), "right", "center"),
    ((0, 3.5), "center", "bottom"),
    ((0, -3.5), "center", "top"),
)


def _draw_boxes(axes: Axes, results: Results, dataset: str, metric: Metric) -> None:
    by_method = boxes(results, dataset, metric)
    for position, (name, method) in enumerate(results.methods.items()):
        if box := by_method.get(name):
            ends = {
                "whislo": box.low_whisker,
                "q1": box.lower_quartile,
                "q3": box.upper_quartile,
                "whishi": box.high_whisker,
            }
            axes.bxp(
                [ends | {"med": box.median, "mean": box.mean, "fliers": box.outliers}],
                [position],
                widths=0.65,
                orientation="horizontal",
                patch_artist=True,
                showmeans=True,
                manage_ticks=False,
                boxprops={"facecolor": (method.look.colour, 0.55), **_THIN},
                medianprops={"color": "black", "linewidth": 0.9},
                whiskerprops=_THIN,
                capprops=_THIN,
                meanprops={
                    "marker": "D",
                    "markersize": 2,
                    "markerfacecolor": "white",
                    "markeredgecolor": "black",
                    "markeredgewidth": 0.4,
                },
                flierprops={"markersize": 1.2, "markeredgewidth": 0.3},
            )
    axes.set_ylim(len(results.methods) - 0.4, -0.6)
    axes.set_xlabel(metric.heading)


def box_figure(contents: Contents) -> Figure:
    """A row of panels for each metric that has per-image values, and a column for each dataset."""
    results = contents.results
    metrics = [metric for metric in map(contents.metric, contents.keys) if metric.has_per_image]
    metrics = metrics or [contents.first_per_image_metric]
    panels = [(dataset, metric) for metric in metrics for dataset in results.datasets]
    usual_columns = len(results.datasets) if len(results.datasets) > 1 else len(metrics)
    columns = contents.options.ncols or min(usual_columns, 5 if contents.options.width == "two" else 2)
    rows = math.ceil(len(panels) / columns)
    size = (COLUMN_INCHES[contents.options.width], rows * (0.65 + 0.135 * len(results.methods)))
    figure = Figure(size, layout="constrained")
    labels = [method.label for method in results.methods.values()]
    for index, (dataset, metric) in enumerate(panels):
        axes = figure.add_subplot(rows, columns, index + 1, title=dataset)
        _draw_boxes(axes, results, dataset, metric)
        axes.set_yticks(range(len(labels)), [""] * len(labels) if index % columns else labels)
    return figure


def _label_points(axes: Axes, points: Sequence[Point]) -> None:
    """Each on the side where it covers the least."""
    taken = [marker.get_window_extent() for marker in axes.lines]

    def crowding(label: Annotation) -> int:
        box = label.get_window_extent()
        return box.count_overlaps(taken) + 2 * (not all(axes.bbox.contains(x, y) for x, y in box.corners()))

    for point in points:
        looks: dict[str, Any] = {
            "fontsize": 6,
            "fontweight": "bold" if point.method.is_ours else "normal",
            "in_layout": False,
        }
        labels = [
            axes.annotate(
                point.label, (point.fact, point.score), offset, textcoords="offset points", ha=ha, va=va, **looks
            )
            for offset, ha, va in _SIDES
        ]
        best = min(labels, key=crowding)
        for label in labels:
            label.set_visible(label is best)
        taken.append(best.get_window_extent())


def fact_figure(contents: Contents) -> Figure:
    """The first metric against a numeric fact, with a panel for each dataset. Quoted scores are hollow."""
    results, options = contents.results, contents.options
    metric = contents.metric(contents.keys[0])
    fact = numeric_fact(results.sheet, options)
    by_dataset = tradeoff(results, metric, fact)
    columns = options.ncols or min(len(by_dataset), 3 if options.width == "two" else 1)
    rows = math.ceil(len(by_dataset) / columns)
    width = COLUMN_INCHES[options.width]
    figure = Figure((width, rows * min(0.85 * width / columns, 3)), layout="constrained")
    for index, (dataset, points) in enumerate(by_dataset.items()):
        axes = figure.add_subplot(rows, columns, index + 1, title=dataset, xlabel=fact, ylabel=metric.heading)
        for point in points:
            look = point.method.look
            face = "white" if point.is_quoted else look.colour
            axes.plot(point.fact, point.score, marker=look.print_marker, color=look.colour, mfc=face, markersize=4.5)
        axes.margins(0.08)
    if any(point.is_quoted for points in by_dataset.values() for point in points):
        figure.supxlabel("‡ Quoted from the literature", fontsize=6.5)
    figure.draw_without_rendering()
    for axes, points in zip(figure.axes, by_dataset.values(), strict=True):
        _label_points(axes, points)
    return figure
