"""What a curve chart shows, whichever library draws it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from evaluator.metrics.formulas import f_score
from evaluator.metrics.registry import CURVES
from evaluator.reports.models.palette import Style, style_of
from evaluator.results.results import Results

Range = tuple[float, float]


@dataclass(frozen=True)
class Line:
    method: str
    label: str  # with n / n_expected if the method is incomplete
    style: Style
    x: np.ndarray  # by threshold, 0..255
    y: np.ndarray
    best: int


@dataclass(frozen=True)
class Panel:
    dataset: str
    lines: list[Line]
    x_range: Range
    y_range: Range


@dataclass(frozen=True)
class CurveChart:
    x_label: str
    y_label: str
    best_meaning: str
    panels: list[Panel]
    iso_beta2: float | None  # for the lines of equal F on a precision-recall chart

    @property
    def is_by_threshold(self) -> bool:
        return self.x_label == "Threshold"

    def iso_lines(self, panel: Panel) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
        """(F, recall, precision), cut to the panel."""
        if (beta2 := self.iso_beta2) is None:
            return
        recall = np.geomspace(max(panel.x_range[0], 0.01), min(panel.x_range[1], 1), 150)
        for f in np.arange(1, 10) / 10:
            precision = f * recall / np.maximum((1 + beta2) * recall - f * beta2, 1e-9)
            shown = (precision >= panel.y_range[0]) & (precision <= min(panel.y_range[1], 1))
            if shown.sum() > 1:
                yield float(f), recall[shown], precision[shown]


def curve_title(kind: str) -> str:
    fixed = {"pr": "Precision–recall", "roc": "ROC", "f": "F-measure", "e": "E-measure"}
    return fixed.get(kind) or CURVES[kind].family[0].upper() + CURVES[kind].family[1:]


def _fitted(values: list[np.ndarray]) -> Range:
    low, high = min(map(np.min, values)), max(map(np.max, values))
    margin = 0.03 * (high - low) or 0.02
    return float(low - margin), float(high + margin)


def method_label(results: Results, method: str, name: Callable[[str], str] = str) -> str:
    datasets = [dataset for dataset, own in results.cells if own == method]
    n = sum(len(results.rows(dataset, method)) for dataset in datasets)
    expected = sum(int(results.kept(dataset).sum()) for dataset in datasets)
    return name(method) if n == expected or not n else f"{name(method)} ({n}/{expected})"


def curve_chart(results: Results, kind: str, name: Callable[[str], str] = str) -> CurveChart:
    """`kind` is "pr", "roc", or the name of a curve to draw against the threshold."""
    x_name, y_name = {"pr": ("recall", "precision"), "roc": ("fpr", "recall")}.get(kind, ("threshold", kind))
    table, beta2 = results.curves({x_name, y_name} - {"threshold"}), results.view.beta2
    labels = {method: method_label(results, method, name) for method in results.methods}
    lines: dict[str, list[Line]] = {}
    for (dataset, method), curve in table.dropna().groupby(["dataset", "method"], sort=False):
        x, y = curve[x_name].to_numpy(), curve[y_name].to_numpy()
        if kind == "pr":
            merit = np.array([f_score(p, r, beta2) for p, r in zip(y.tolist(), x.tolist(), strict=True)])
        else:
            merit = y - x if kind == "roc" else CURVES[kind].sign * y
        line = Line(method, labels[method], style_of(results.run, method), x, y, int(np.argmax(merit)))
        lines.setdefault(dataset, []).append(line)
    panels = [
        Panel(d, own, _fitted([line.x for line in own]), _fitted([line.y for line in own])) for d, own in lines.items()
    ]
    if kind == "pr":
        return CurveChart("Recall", "Precision", "the best F of mean precision and recall", panels, beta2)
    if kind == "roc":
        return CurveChart("False positive rate", "True positive rate", "the largest TPR − FPR", panels, None)
    return CurveChart("Threshold", curve_title(kind), "the best threshold", panels, None)
