"""Interactive curves: a figure of several panels, for the dashboard and the report."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import plotly.graph_objects as go

from evaluator.internals import unvalidated_figure
from evaluator.reports.models.curves import THRESHOLDS, CurveChart, Line, Panel, Range, Window
from evaluator.reports.plotly.style import GUIDE, Column, finished, numbers, text

Trace = dict[str, Any]
_QUIET = {"hoverinfo": "skip", "showlegend": False}


def _iso_trace(chart: CurveChart) -> list[Trace]:
    """All lines of equal F as one trace: each trace costs the browser time."""
    lines = list(chart.iso_lines())
    x = Column(value for _, recall, _ in lines for value in (*numbers(recall), None))
    y = Column(value for _, _, precision in lines for value in (*numbers(precision), None))
    return [{"x": x, "y": y, "mode": "lines", "line": {"color": GUIDE, "width": 0.7}} | _QUIET] if lines else []


def _across(chart: CurveChart, line: Line) -> Trace:
    return {"x0": 0, "dx": 1 / 255} if chart.is_by_threshold else {"x": numbers(line.x)}


def _band_traces(chart: CurveChart, panel: Panel, line: Line) -> Iterator[Trace]:
    for low, high in chart.bands(panel, line):
        outline = {"x": numbers([*line.x, *line.x[::-1]]), "y": numbers([*low, *high[::-1]])}
        fill = {"mode": "none", "fill": "toself", "fillcolor": line.method.look.colour, "opacity": 0.18}
        yield outline | fill | _QUIET | {"legendgroup": line.method.name}


def _line_traces(chart: CurveChart, line: Line) -> Iterator[Trace]:
    look = line.method.look
    stroke = {"color": look.colour, "dash": look.dash, "width": 3.2 if line.method.is_ours else 1.7}
    trace = _across(chart, line) | {"mode": "lines", "name": text(line.label), "legendgroup": line.method.name}
    if line.is_sure is None:
        yield trace | {"y": numbers(line.y), "line": stroke}
        return
    yield trace | {"y": numbers(line.y), "line": stroke | {"dash": "dot", "width": 1}, "opacity": 0.6} | _QUIET
    sure = Column(value if is_sure else None for value, is_sure in zip(numbers(line.y), line.is_sure, strict=True))
    yield trace | {"y": sure, "line": stroke | {"dash": "solid"}}


def _best_points(lines: list[Line]) -> Trace:
    looks = {
        "color": [line.method.look.colour for line in lines],
        "symbol": [line.method.look.symbol for line in lines],
    }
    return {
        "x": [line.x[line.best] for line in lines],
        "y": [line.y[line.best] for line in lines],
        "customdata": [THRESHOLDS[line.best] for line in lines],
        "text": [text(line.label) for line in lines],
        "mode": "markers",
        "marker": looks | {"size": 9, "line": {"color": "white", "width": 1}},
        "legendgroup": lines[0].method.name if len(lines) == 1 else "",
        "showlegend": False,
    }


def _panel_traces(chart: CurveChart, panel: Panel, points_apart: bool) -> list[Trace]:
    """The best lines are drawn last, and ours on top. With `points_apart`, a point hides with its line."""
    worst_first = panel.lines[::-1]
    lines = sorted(worst_first, key=lambda line: line.method.is_ours)
    traces = _iso_trace(chart)
    traces += [trace for line in lines for trace in _band_traces(chart, panel, line)]
    traces += [trace for line in lines for trace in _line_traces(chart, line)]
    if not chart.is_difference:
        traces += map(_best_points, [[line] for line in lines] if points_apart else [lines])
    return [trace | {"type": "scatter"} for trace in traces]


def _with_hover(trace: Trace, chart: CurveChart) -> Trace:
    if "hoverinfo" in trace:
        return trace
    threshold = "%{x:.3f}" if chart.is_by_threshold else "%{customdata:.3f}"
    parts = [f"<b>{trace.get('name', '%{text}')}</b>", f"threshold {threshold}", f"{chart.y_label} %{{y:.3f}}"]
    if not chart.is_by_threshold:
        parts.append(f"{chart.x_label} %{{x:.3f}}")
        trace = {"customdata": numbers(THRESHOLDS)} | trace
    return trace | {"hovertemplate": "<br>".join(parts) + "<extra></extra>"}


def _axis(title: str, domain: Range, limits: Range, anchor: str) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "domain": domain,
        "range": limits,
        "anchor": anchor,
        "zeroline": False,
        "automargin": False,  # Fixed margins spare the browser a second layout of every curve.
    }


def _title(panel: Panel, across: Range, down: Range) -> dict[str, Any]:
    position = {"x": sum(across) / 2, "y": down[1], "xref": "paper", "yref": "paper"}
    anchors = {"xanchor": "center", "yanchor": "bottom"}
    return position | anchors | {"name": "title", "text": text(panel.dataset), "showarrow": False, "font": {"size": 15}}


def _iso_labels(chart: CurveChart, window: Window, number: str) -> Iterator[dict[str, Any]]:
    """Outside the panel's right edge, where there are neither curves nor ticks."""
    for f, recall, precision in chart.iso_lines():
        y = float(np.interp(window.x[1], recall, precision))
        if window.y[0] < y < window.y[1]:
            place = {"x": 1, "xref": f"x{number} domain", "xanchor": "left", "y": y, "yref": f"y{number}"}
            yield place | {"text": f"F {f:g}", "showarrow": False, "font": {"size": 10}, "opacity": 0.6}


def curves_figure(
    *charts: CurveChart, panel_height: int = 480, window: Window | None = None, most_point_traces: int = 40
) -> go.Figure:
    """The panels of one chart or several, with one legend. Without a `window`, each shows its whole curves.

    Up to `most_point_traces` curves in all, each one's best point is a trace of its own, and hides with its curve.
    With more, a panel's points share one trace, which the browser draws faster.
    """
    panels = [(chart, panel) for chart in charts for panel in chart.panels]
    count = max(len(panels), 1)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    share_y_title = len(charts) == 1
    traces = []
    layout: dict[str, Any] = {"annotations": []}
    in_legend: set[str] = set()
    for index, (chart, panel) in enumerate(panels):
        number = str(index + 1) if index else ""  # Plotly calls its axes x, x2, x3.
        ranks = {line.method.name: rank for rank, line in enumerate(panel.lines)}
        for trace in _panel_traces(chart, panel, count * len(panel.lines) <= most_point_traces):
            group = trace.get("legendgroup")
            legend = {"showlegend": group not in in_legend, "legendrank": ranks.get(group or "", 0)}
            traces.append(legend | _with_hover(trace, chart) | {"xaxis": f"x{number}", "yaxis": f"y{number}"})
        in_legend |= set(ranks)

        row, column = divmod(index, columns)
        across = _span(column, columns, gap=0.07 if share_y_title else 0.11)
        down = _span(rows - 1 - row, rows, gap=0.26 / rows)
        shown = window or chart.whole(panel)
        y_title = "" if column and share_y_title else chart.y_label
        layout[f"xaxis{number}"] = _axis(chart.x_label, across, shown.x, anchor=f"y{number}")
        layout[f"yaxis{number}"] = _axis(y_title, down, shown.y, anchor=f"x{number}")
        layout["annotations"] += [_title(panel, across, down), *_iso_labels(chart, shown, number)]
    figure = finished(unvalidated_figure(traces, layout), panel_height if rows == 1 else 380 * rows)
    return figure.update_layout(margin={"l": 60, "b": 50}, legend={"tracegroupgap": 0, "x": 1.04})


def _span(index: int, count: int, gap: float) -> tuple[float, float]:
    size = (1 - gap * (count - 1)) / count
    return index * (size + gap), min(index * (size + gap) + size, 1)
