"""What a curve chart shows, whichever library draws it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from evaluator.advice import Use
from evaluator.analysis.thresholds import seed_curves
from evaluator.errors import InputError
from evaluator.reports.options import OTHER_FIGURES
from evaluator.results.methods import Method
from evaluator.results.parallel import for_cells
from evaluator.results.results import Results
from evaluator.tasks.binary.definitions import METRICS
from evaluator.tasks.registry import CURVES

Range = tuple[float, float]
THRESHOLDS = np.arange(256) / 255
_AXES = {"pr": ("recall", "precision"), "roc": ("fpr", "recall")}
_LEADERS = 3
_MOST_BANDS = 5


class Window(NamedTuple):
    x: Range
    y: Range


class Band(NamedTuple):
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Line:
    """Its arrays go by threshold, 0..255."""

    method: Method
    label: str  # with n / n_expected if the method is incomplete
    x: np.ndarray
    y: np.ndarray
    values: np.ndarray  # what it is judged by at a threshold: F on a precision-recall or ROC chart
    best: int
    score: float  # what the legend shows
    bands: tuple[Band, ...] = ()
    is_sure: np.ndarray | None = None  # for a difference, where its band excludes 0
    remark: str | None = None
    is_whole: bool = True  # Its method has every image. Others are not ranked with those.
    subset: str | None = None  # the slice that it is of, if the chart splits one method


@dataclass(frozen=True)
class Panel:
    dataset: str
    lines: list[Line]  # the best score first


@dataclass(frozen=True)
class CurveChart:
    kind: str
    x_label: str
    y_label: str
    value_label: str
    score_label: str
    panels: list[Panel]
    sign: Literal[1, -1] = 1  # Multiplying by it makes higher values better.
    iso_beta2: float | None = None  # for the lines of equal F on a precision-recall chart
    is_difference: bool = False
    caption: str | None = None  # what its bands mean

    @property
    def is_by_threshold(self) -> bool:
        return self.kind not in _AXES

    def whole(self, panel: Panel) -> Window:
        ys = [
            ends
            for line in panel.lines
            for ends in (line.y, *(end for band in self.bands(panel, line) for end in band))
        ]
        zero = [np.zeros(1)] if self.is_difference else []
        return Window(_fitted([line.x for line in panel.lines]), _fitted([*ys, *zero]))

    def bands(self, panel: Panel, line: Line) -> tuple[Band, ...]:
        """Those that are drawn without being asked for. More than a few would hide each other."""
        return line.bands if len(panel.lines) <= _MOST_BANDS or line.method.is_ours else ()

    def on_leaders(self, panel: Panel) -> Window:
        """Where the best few lines, and ours, are at their best."""
        whole = self.whole(panel)
        count = _LEADERS - self.is_difference  # The baseline has no line.
        if len(panel.lines) <= count:
            return whole
        leaders = [line for place, line in enumerate(panel.lines) if place < count or line.method.is_ours]
        if self.is_difference:
            ends = [end for line in leaders for band in line.bands for end in band]
            return Window(whole.x, _fitted([np.zeros(1), *ends, *(line.y for line in leaders)]))
        xs = np.array([line.x[line.best] for line in leaders])
        ys = np.array([line.y[line.best] for line in leaders])
        room = max(0.1, float(np.ptp(ys)))
        if self.kind == "pr":
            x = (xs.min() - 0.25, xs.max() + 0.25)
        else:
            x = (0, 3 * xs.max() + 0.03) if self.kind == "roc" else whole.x
        in_sight = np.concatenate([line.y[(line.x >= x[0]) & (line.x <= x[1])] for line in leaders])
        if self.sign > 0:
            y = (ys.min() - room, in_sight.max() + 0.1 * room)
        else:
            y = (in_sight.min() - 0.1 * room, ys.max() + room)
        return Window(_within(x, whole.x), _within(y, whole.y))

    def iso_lines(self) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
        """(F, recall, precision)."""
        if (beta2 := self.iso_beta2) is None:
            return
        for f in np.arange(1, 10) / 10:
            at_full_precision = f * beta2 / (1 + beta2 - f)
            recall = np.geomspace(at_full_precision, 1, 60)
            yield float(f), recall, f * recall / ((1 + beta2) * recall - f * beta2)


def _fitted(values: Sequence[np.ndarray]) -> Range:
    joined = np.concatenate(values)
    low, high = np.nanmin(joined), np.nanmax(joined)
    margin = 0.03 * (high - low) or 0.02
    return float(low - margin), float(high + margin)


def _within(wanted: Range, limits: Range) -> Range:
    return float(max(wanted[0], limits[0])), float(min(wanted[1], limits[1]))


def curve_title(kind: str) -> str:
    fixed = {"pr": "Precision–recall", "roc": "ROC", "f": "F-measure", "e": "E-measure"}
    title = fixed.get(kind) or CURVES[kind].family
    return title[0].upper() + title[1:]


def judged_by(kind: str) -> str:
    """The curve against the threshold that stands for a kind of chart where one value an image is needed."""
    return "f" if kind in _AXES else kind


def score_key(kind: str) -> str:
    """Return the key of the metric that a chart's legend prints."""
    name = judged_by(kind)
    return "auc" if kind == "roc" else f"{name}_{'max' if CURVES[name].higher_is_better else 'min'}"


def check_kind(results: Results, kind: str) -> None:
    if not results.curve_names:
        raise InputError(
            "Labels have no threshold, so this run has no curves. Try ",
            Use("figure", "classes"),
            ", box or qualitative.",
        )
    if kind not in _AXES and kind not in results.curve_names:
        kinds = ", ".join([*_AXES, *OTHER_FIGURES, *results.curve_names])
        raise InputError(f"There is no figure {kind!r}. Choose from {kinds}.")


def line_of(results: Results, dataset: str, method: Method, kind: str) -> Line:
    scores = results.scores(dataset, method.name)
    x_name, y_name = _AXES.get(kind, (None, kind))
    x = scores.curve(CURVES[x_name], results.view) if x_name else THRESHOLDS
    y = scores.curve(CURVES[y_name], results.view)
    values = scores.curve(CURVES[judged_by(kind)], results.view)
    best = int(np.argmax(CURVES[judged_by(kind)].sign * values))
    judged = CURVES[judged_by(kind)]
    # As in the tables, each seed has its own best threshold.
    peaks = judged.sign * (judged.sign * seed_curves(results, dataset, method.name, judged_by(kind))).max(axis=1)
    score = scores.value(METRICS["auc"], results.view) if kind == "roc" else float(peaks.mean())
    seeds = seed_curves(results, dataset, method.name, y_name)
    bands = (Band(seeds.min(axis=0), seeds.max(axis=0)),) if len(seeds) > 1 else ()
    images, expected = len(results.rows(dataset, method.name)), results.images.expected(dataset)
    label = method.label if images == expected else f"{method.label} ({images:,}/{expected:,})"
    return Line(method, label, x, y, values, best, score, bands, is_whole=images == expected)


def ranked(dataset: str, lines: Sequence[Line], sign: int) -> Panel:
    return Panel(dataset, sorted(lines, key=lambda line: (not line.is_whole, -sign * np.nan_to_num(line.score))))


def empty_chart(results: Results, kind: str) -> CurveChart:
    """The axes and their words."""
    check_kind(results, kind)
    if kind == "pr":
        return CurveChart(kind, "Recall", "Precision", "F", "max F", [], iso_beta2=results.view.beta2)
    if kind == "roc":
        return CurveChart(kind, "False positive rate", "True positive rate", "F", "AUC", [])
    metric = CURVES[kind]
    score_label = f"{'max' if metric.higher_is_better else 'min'} {metric.family}"
    return CurveChart(
        kind, "Threshold", curve_title(kind), metric.family, score_label, [], 1 if metric.sign > 0 else -1
    )


def curve_chart(results: Results, kind: str) -> CurveChart:
    """`kind` is "pr", "roc", or the name of a curve to draw against the threshold."""
    chart = empty_chart(results, kind)

    def line(dataset: str, name: str) -> Line | None:
        has_images = len(results.rows(dataset, name)) > 0
        return line_of(results, dataset, results.methods[name], kind) if has_images else None

    by_dataset: dict[str, list[Line]] = {}
    for (dataset, _), drawn in zip(results.cells, for_cells(results, line), strict=True):
        if drawn:
            by_dataset.setdefault(dataset, []).append(drawn)
    has_seeds = any(line.bands for lines in by_dataset.values() for line in lines)
    caption = (
        "A line is the mean of a method's seeds, and its band their range at each threshold." if has_seeds else None
    )
    panels = [ranked(dataset, lines, chart.sign) for dataset, lines in by_dataset.items()]
    return replace(chart, panels=panels, caption=caption)
