"""What a curve chart shows, whichever library draws it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evaluator.errors import InputError
from evaluator.metrics.formulas import f_score
from evaluator.metrics.registry import CURVES
from evaluator.results import frames
from evaluator.results.methods import Method
from evaluator.results.results import Results

Range = tuple[float, float]
_AXES = {"pr": ("recall", "precision"), "roc": ("fpr", "recall")}


@dataclass(frozen=True)
class Line:
    method: Method
    label: str  # with n / n_expected if the method is incomplete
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
    title = fixed.get(kind) or CURVES[kind].family
    return title[0].upper() + title[1:]


def _fitted(values: list[np.ndarray]) -> Range:
    low, high = min(map(np.min, values)), max(map(np.max, values))
    margin = 0.03 * (high - low) or 0.02
    return float(low - margin), float(high + margin)


def _legend_label(results: Results, method: Method) -> str:
    datasets = [dataset for dataset in results.datasets if method.name in results.methods_on(dataset)]
    n = sum(len(results.rows(dataset, method.name)) for dataset in datasets)
    expected = sum(map(results.expected, datasets))
    return method.label if n in (0, expected) else f"{method.label} ({n}/{expected})"


def _best_threshold(kind: str, x: np.ndarray, y: np.ndarray, beta2: float) -> int:
    if kind == "pr":
        points = zip(y.tolist(), x.tolist(), strict=True)
        return int(np.argmax([f_score(precision, recall, beta2) for precision, recall in points]))
    return int(np.argmax(y - x if kind == "roc" else CURVES[kind].sign * y))


def _panel(dataset: str, lines: list[Line]) -> Panel:
    return Panel(dataset, lines, _fitted([line.x for line in lines]), _fitted([line.y for line in lines]))


def curve_chart(results: Results, kind: str) -> CurveChart:
    """`kind` is "pr", "roc", or the name of a curve to draw against the threshold."""
    if kind not in _AXES and kind not in results.curve_names:
        kinds = ", ".join([*_AXES, "qualitative", *results.curve_names])
        raise InputError(f"There is no figure {kind!r}. Choose from {kinds}.")
    x_name, y_name = _AXES.get(kind, ("threshold", kind))
    table = frames.curves(results, _AXES.get(kind, [kind]))
    beta2 = results.view.beta2
    labels = {name: _legend_label(results, method) for name, method in results.methods.items()}
    lines: dict[str, list[Line]] = {}
    for (dataset, name), curve in table.dropna().groupby(["dataset", "method"], sort=False):
        x, y = curve[x_name].to_numpy(), curve[y_name].to_numpy()
        line = Line(results.methods[name], labels[name], x, y, _best_threshold(kind, x, y, beta2))
        lines.setdefault(dataset, []).append(line)
    panels = [_panel(dataset, dataset_lines) for dataset, dataset_lines in lines.items()]
    if kind == "pr":
        return CurveChart("Recall", "Precision", "the best F of mean precision and recall", panels, beta2)
    if kind == "roc":
        return CurveChart("False positive rate", "True positive rate", "the largest TPR − FPR", panels, None)
    return CurveChart("Threshold", curve_title(kind), "the best threshold", panels, None)
