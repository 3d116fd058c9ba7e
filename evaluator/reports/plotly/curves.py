"""Interactive curves."""

import math
from typing import Any

import plotly.graph_objects as go

from evaluator.internals import unvalidated_figure
from evaluator.reports.models.curves import CurveChart, Line, Panel, Range
from evaluator.reports.plotly.style import GUIDE, Column, finished, numbers, text

_MOST_POINT_TRACES = 40
_THRESHOLDS = numbers(range(256))


def _iso_trace(chart: CurveChart, panel: Panel) -> list[dict[str, Any]]:
    """All lines of equal F as one trace and their labels as another: each trace costs the browser time."""
    lines = list(chart.iso_lines(panel))
    if not lines:
        return []
    x, y = (Column(value for line in lines for value in (*numbers(line[axis]), None)) for axis in (1, 2))
    ends = {"x": [line[1][-1] for line in lines], "y": [line[2][-1] for line in lines]}
    labels = {"text": [f"F={line[0]:g}" for line in lines], "textfont": {"size": 10, "color": "gray"}}
    quiet = {"hoverinfo": "skip", "showlegend": False}
    return [
        {"x": x, "y": y, "mode": "lines", "line": {"color": GUIDE, "width": 1, "dash": "dot"}} | quiet,
        ends | labels | {"mode": "text", "textposition": "top left"} | quiet,
    ]


def _hover(chart: CurveChart, name: str, extra: str = "") -> str:
    threshold = "%{x}" if chart.is_by_threshold else "%{customdata}"
    values = [f"<b>{name}</b>", f"threshold {threshold}{extra}", f"{chart.y_label} %{{y:.3f}}"]
    if not chart.is_by_threshold:
        values.append(f"{chart.x_label} %{{x:.3f}}")
    return "<br>".join(values) + "<extra></extra>"


def _line_trace(chart: CurveChart, line: Line, in_legend: bool) -> dict[str, Any]:
    # Without x, Plotly counts from 0.
    across = {} if chart.is_by_threshold else {"x": numbers(line.x), "customdata": _THRESHOLDS}
    return across | {
        "y": numbers(line.y),
        "mode": "lines",
        "line": {"color": line.method.look.colour, "dash": line.method.look.dash, "width": 2},
        "hovertemplate": _hover(chart, text(line.label)),
        "name": text(line.label),
        "legendgroup": line.method.name,
        "showlegend": in_legend,
    }


def _best_points(chart: CurveChart, lines: list[Line]) -> dict[str, Any]:
    looks = {
        "color": [line.method.look.colour for line in lines],
        "symbol": [line.method.look.symbol for line in lines],
    }
    return {
        "x": [line.x[line.best] for line in lines],
        "y": [line.y[line.best] for line in lines],
        "customdata": [line.best for line in lines],
        "text": [text(line.label) for line in lines],
        "mode": "markers",
        "marker": looks | {"size": 11, "line": {"color": "white", "width": 1}},
        "hovertemplate": _hover(chart, "%{text}", ", the best"),
        "legendgroup": lines[0].method.name if len(lines) == 1 else "",
        "showlegend": False,
    }


def _panel_traces(chart: CurveChart, panel: Panel, in_legend: set[str], panels: int) -> list[dict[str, Any]]:
    traces = _iso_trace(chart, panel)
    traces += [_line_trace(chart, line, line.method.name not in in_legend) for line in panel.lines]
    # A trace for each point lets it hide with its curve, but is too slow for a crowd.
    is_crowded = panels * len(panel.lines) > _MOST_POINT_TRACES
    batches = [panel.lines] if is_crowded else [[line] for line in panel.lines]
    return traces + [_best_points(chart, lines) for lines in batches]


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
    return position | anchors | {"text": text(panel.dataset), "showarrow": False, "font": {"size": 15}}


def curves_figure(*charts: CurveChart, panel_height: int = 480) -> go.Figure:
    """The panels of one chart or several, with one legend."""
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
        placed = {"type": "scatter", "xaxis": f"x{number}", "yaxis": f"y{number}"}
        traces += [trace | placed for trace in _panel_traces(chart, panel, in_legend, count)]
        in_legend |= {line.method.name for line in panel.lines}

        row, column = divmod(index, columns)
        across = _span(column, columns, gap=0.05 if share_y_title else 0.08)
        down = _span(rows - 1 - row, rows, gap=0.26 / rows)
        y_title = "" if column and share_y_title else chart.y_label
        layout[f"xaxis{number}"] = _axis(chart.x_label, across, panel.x_range, anchor=f"y{number}")
        layout[f"yaxis{number}"] = _axis(y_title, down, panel.y_range, anchor=f"x{number}")
        layout["annotations"].append(_title(panel, across, down))
    figure = finished(unvalidated_figure(traces, layout), panel_height if rows == 1 else 380 * rows)
    return figure.update_layout(margin={"l": 60, "b": 50}, legend={"tracegroupgap": 0})


def _span(index: int, count: int, gap: float) -> tuple[float, float]:
    size = (1 - gap * (count - 1)) / count
    return index * (size + gap), min(index * (size + gap) + size, 1)
