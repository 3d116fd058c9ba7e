"""Curves that are not over the 256 thresholds: those of instances and of anomaly maps, and trends."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from evaluator.analysis.anomalies import score_curves
from evaluator.analysis.instances import f1_by_confidence, f1_by_iou, precision_by_recall
from evaluator.analysis.trends import trend
from evaluator.errors import InputError
from evaluator.metrics.metric import Metric
from evaluator.results import frames
from evaluator.results.methods import Method
from evaluator.results.results import Results
from evaluator.tasks.anomaly.curves import HIGHEST_FPR

LINE_TITLES = {
    "pr": "Precision–recall",
    "confidence": "F1 by confidence",
    "iou": "F1 by IoU",
    "roc": "ROC",
    "pro": "PRO",
    "f1": "F1 by score",
}


class Curve(NamedTuple):
    method: Method
    points: pd.DataFrame  # with the chart's columns, and any others that a point stands for
    score: str  # what it amounts to, for the legend
    best: int | None = None  # a point to mark


@dataclass(frozen=True)
class LineChart:
    x: str  # columns of the points
    y: str
    x_label: str
    y_label: str
    panels: Mapping[str, Sequence[Curve]]  # by dataset
    cut: str  # the column that says where a point cuts the predictions
    x_limits: tuple[float, float] | None = (0, 1)
    y_limits: tuple[float, float] | None = (0, 1.02)
    marks_every_point: bool = False


def _chart(results: Results, curve_of: Callable[[str, Method], Curve], **looks: Any) -> LineChart:
    panels = {
        dataset: [curve_of(dataset, results.methods[name]) for name in names]
        for dataset in results.datasets
        if (names := [name for name in results.methods_on(dataset) if len(results.rows(dataset, name))])
    }
    return LineChart(panels=panels, **looks)


def precision_chart(results: Results, label: int | None = None) -> LineChart:
    def curve_of(dataset: str, method: Method) -> Curve:
        points = precision_by_recall(results, dataset, method.name, label, results.view.match_iou)
        return Curve(method, points.dropna(), f"AP {points.precision.mean():.3f}")

    y_label = f"Precision at IoU {results.view.match_iou:g}"
    return _chart(results, curve_of, x="recall", y="precision", x_label="Recall", y_label=y_label, cut="confidence")


def confidence_chart(results: Results, label: int | None = None) -> LineChart:
    def curve_of(dataset: str, method: Method) -> Curve:
        points = f1_by_confidence(results, dataset, method.name, label)
        best = int(points.f1.idxmax())
        return Curve(method, points, f"F1 {points.f1[best]:.3f} from {points.confidence[best]:.3f}", best)

    looks = {"x_label": "Lowest confidence kept", "y_label": f"Object F1 above IoU {results.view.match_iou:g}"}
    return _chart(results, curve_of, x="confidence", y="f1", cut="confidence", x_limits=None, **looks)


def iou_chart(results: Results, label: int | None = None) -> LineChart:
    def curve_of(dataset: str, method: Method) -> Curve:
        points = f1_by_iou(results, dataset, method.name, label)
        return Curve(method, points, f"F1 {points.f1[points.iou == 0.5].item():.3f} at 0.5")

    return _chart(results, curve_of, x="iou", y="f1", x_label="Matching IoU", y_label="Object F1", cut="iou")


def trend_chart(results: Results, metric: Metric, facet: str) -> LineChart:
    def curve_of(dataset: str, method: Method) -> Curve:
        return Curve(method, trend(results, dataset, method.name, metric.key, facet), "")

    x_label = "Object size, % of the image" if facet == "size" else facet
    looks = {"x_label": x_label, "y_label": metric.heading, "x_limits": None, "y_limits": None}
    chart = _chart(results, curve_of, x="number", y="score", cut="n", marks_every_point=True, **looks)
    if all(curve.points.empty for curves in chart.panels.values() for curve in curves):
        raise InputError(f"No image in this view has a number for {facet}. Choose size, or an attribute of numbers.")
    return chart


def _score_chart(results: Results, key: str, **looks: Any) -> LineChart:
    """Its legend has the metric of this key, and its marks are at the best F1."""
    metric = results.metric(key)

    def curve_of(dataset: str, method: Method) -> Curve:
        points = score_curves(results, dataset, method.name)
        value = results.scores_of(dataset, results.pictured(dataset, method.name)).value(metric, results.view)
        best = int(points.f1.idxmax()) if points.f1.notna().any() else None
        return Curve(method, points, f"{metric.label} {value:.3f}", best)

    return _chart(results, curve_of, cut="threshold", **looks)


_FPR: dict[str, Any] = {"x": "fpr", "x_label": "False positive rate"}
_OF_SCORES: dict[str, Callable[..., LineChart]] = {
    "pr": partial(_score_chart, key="ap_pooled", x="recall", y="precision", x_label="Recall", y_label="Precision"),
    "roc": partial(_score_chart, key="auc_pooled", y="recall", y_label="True positive rate", **_FPR),
    "pro": partial(_score_chart, key="aupro", y="pro", y_label="Per-region overlap", x_limits=(0, HIGHEST_FPR), **_FPR),
    "f1": partial(
        _score_chart, key="dice_pooled_max", x="threshold", y="f1", x_label="Score", y_label="Pixel F1", x_limits=None
    ),
}


def line_charts(results: Results) -> dict[str, Callable[..., LineChart]]:
    """Return those that the run has, by the names of the figures. The first is its main one."""
    if results.task.has("scores"):
        return _OF_SCORES
    if not results.task.has("instances"):
        return {}
    ranked = {"pr": precision_chart, "confidence": confidence_chart} if results.source.has_confidences else {}
    return {**ranked, "iou": iou_chart}


def line_chart(results: Results, kind: str | None, of_class: str | None = None) -> LineChart:
    """Without a kind, the run's main one."""
    charts = line_charts(results)
    kind = kind or next(iter(charts))
    if kind not in charts:
        raise InputError(f"This run has no curve {kind!r}. It has {', '.join(charts)}.")
    if of_class and not results.task.has("names"):
        raise InputError("This run has no classes.")
    return charts[kind](results, results.classes.find(of_class)) if of_class else charts[kind](results)


def curves_frame(results: Results, kind: str | None = None) -> pd.DataFrame:
    """Return the points of a run's curves, with their dataset and method."""
    if not line_charts(results):
        return frames.curves(results)
    panels = line_chart(results, kind).panels
    parts = {(dataset, curve.method.name): curve.points for dataset, curves in panels.items() for curve in curves}
    return pd.concat(parts, names=["dataset", "method", "point"]).reset_index().drop(columns="point")
