"""Interactive curves."""

import math
from typing import Any

import plotly.graph_objects as go

from evaluator.reports.models.curves import CurveChart, Line, Panel
from evaluator.reports.plotly.style import GUIDE, Column, finished, numbers, text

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
    values += [f"{chart.x_label} %{{x:.3f}}"] * (not chart.is_by_threshold)
    return "<br>".join(values) + "<extra></extra>"


def _line_trace(chart: CurveChart, line: Line, in_legend: bool) -> dict[str, Any]:
    # Without x, Plotly counts from 0.
    across = {} if chart.is_by_threshold else {"x": numbers(line.x), "customdata": _THRESHOLDS}
    return across | {
        "y": numbers(line.y),
        "mode": "lines",
        "line": {"color": line.style.colour, "dash": line.style.dash, "width": 2},
        "hovertemplate": _hover(chart, text(line.label)),
        "name": text(line.label),
        "legendgroup": line.method,
        "showlegend": in_legend,
    }


def _best_points(chart: CurveChart, lines: list[Line]) -> dict[str, Any]:
    looks = {"color": [line.style.colour for line in lines], "symbol": [line.style.symbol for line in lines]}
    return {
        "x": [line.x[line.best] for line in lines],
        "y": [line.y[line.best] for line in lines],
        "customdata": [line.best for line in lines],
        "text": [text(line.label) for line in lines],
        "mode": "markers",
        "marker": looks | {"size": 11, "line": {"color": "white", "width": 1}},
        "hovertemplate": _hover(chart, "%{text}", ", the best"),
        "legendgroup": lines[0].method if len(lines) == 1 else "",
        "showlegend": False,
    }


def curves_figure(*charts: CurveChart, panel_height: int = 480) -> go.Figure:
    """The panels of one chart or several, with one legend."""
    panels = [(chart, panel) for chart in charts for panel in chart.panels]
    count, are_alike = max(len(panels), 1), len(charts) == 1
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    traces, titles, in_legend = [], [], set()
    axes: dict[str, dict[str, Any]] = {}
    for index, (chart, panel) in enumerate(panels):
        number, (row, column) = str(index + 1) if index else "", divmod(index, columns)
        own = _iso_trace(chart, panel)
        for line in panel.lines:
            own.append(_line_trace(chart, line, line.method not in in_legend))
            in_legend.add(line.method)
        # A trace for each point lets it hide with its curve, but is too slow for a crowd.
        batches = [panel.lines] if count * len(panel.lines) > 40 else [[line] for line in panel.lines]
        own += [_best_points(chart, lines) for lines in batches]
        traces += [trace | {"type": "scatter", "xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in own]
        across, down = _span(column, columns, 0.05 if are_alike else 0.08), _span(rows - 1 - row, rows, 0.26 / rows)
        # Fixed margins spare the browser a second layout of every curve.
        plain = {"zeroline": False, "automargin": False}
        axes[f"xaxis{number}"] = plain | {"domain": across, "anchor": f"y{number}", "range": panel.x_range}
        axes[f"yaxis{number}"] = plain | {"domain": down, "anchor": f"x{number}", "range": panel.y_range}
        axes[f"xaxis{number}"]["title"] = {"text": chart.x_label, "standoff": 8}
        axes[f"yaxis{number}"]["title"] = {"text": "" if column and are_alike else chart.y_label, "standoff": 8}
        position = {"x": sum(across) / 2, "y": down[1], "xref": "paper", "yref": "paper", "xanchor": "center"}
        titles.append(
            position | {"text": text(panel.dataset), "yanchor": "bottom", "showarrow": False, "font": {"size": 15}}
        )
    # Validating hundreds of traces takes longer than computing them.
    figure = go.Figure(traces, axes | {"annotations": titles}, _validate=False)
    finished(figure, panel_height if rows == 1 else 380 * rows)
    return figure.update_layout(margin={"l": 60, "b": 50}, legend={"tracegroupgap": 0})


def _span(index: int, count: int, gap: float) -> tuple[float, float]:
    size = (1 - gap * (count - 1)) / count
    return index * (size + gap), min(index * (size + gap) + size, 1)
