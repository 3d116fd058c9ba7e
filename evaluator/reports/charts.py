"""Interactive charts. Plotly reads tags in text, so every name is escaped."""

import html
import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evaluator.analysis.paired import LEVEL
from evaluator.metrics.registry import Metric
from evaluator.reports.curves import CurveChart, Line, Panel
from evaluator.reports.palette import COLOURS, style_of
from evaluator.runs.stored import StoredRun

_THRESHOLDS = np.arange(256, dtype=np.uint8)
_GUIDE = "rgba(128,128,128,0.45)"
_BETTER, _WORSE, _EVEN = COLOURS[0], COLOURS[5], COLOURS[6]


def text(name: str) -> str:
    return html.escape(name, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def _finished(figure: go.Figure, height: int, legend: bool = True) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
        showlegend=legend,
        hovermode="closest",
        legend={"font": {"size": 13}},
    )


def _names_axis(names: list[str]) -> dict[str, object]:
    """Names at the positions 0, 1, ...; as categories, 0001 would turn into a number."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": list(map(text, names)),
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }


def _iso_trace(chart: CurveChart, panel: Panel) -> list[dict[str, Any]]:
    """All lines of equal F as one trace and their labels as another: each trace costs the browser time."""
    lines = list(chart.iso_lines(panel))
    if not lines:
        return []
    x, y = (np.concatenate([np.append(line[axis], np.nan) for line in lines]) for axis in (1, 2))
    ends = {"x": [line[1][-1] for line in lines], "y": [line[2][-1] for line in lines]}
    labels = {"text": [f"F={line[0]:g}" for line in lines], "textfont": {"size": 10, "color": "gray"}}
    quiet = {"hoverinfo": "skip", "showlegend": False}
    return [
        {"x": x, "y": y, "mode": "lines", "line": {"color": _GUIDE, "width": 1, "dash": "dot"}} | quiet,
        ends | labels | {"mode": "text", "textposition": "top left"} | quiet,
    ]


def _hover(chart: CurveChart, name: str, extra: str = "") -> str:
    values = [f"<b>{name}</b>", f"threshold %{{customdata}}{extra}", f"{chart.y_label} %{{y:.3f}}"]
    values += [f"{chart.x_label} %{{x:.3f}}"] * (chart.x_label != "Threshold")
    return "<br>".join(values) + "<extra></extra>"


def _line_trace(chart: CurveChart, line: Line, in_legend: bool) -> dict[str, Any]:
    return {
        "x": line.x,
        "y": line.y,
        "customdata": _THRESHOLDS,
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


def curves_figure(chart: CurveChart, panel_height: int = 480) -> go.Figure:
    count = max(len(chart.panels), 1)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    traces, titles, in_legend = [], [], set()
    axes: dict[str, dict[str, Any]] = {}
    for index, panel in enumerate(chart.panels):
        number, (row, column) = str(index + 1) if index else "", divmod(index, columns)
        own = _iso_trace(chart, panel)
        for line in panel.lines:
            own.append(_line_trace(chart, line, line.method not in in_legend))
            in_legend.add(line.method)
        # A trace for each point lets it hide with its curve, but is too slow for a crowd.
        batches = [panel.lines] if count * len(panel.lines) > 40 else [[line] for line in panel.lines]
        own += [_best_points(chart, lines) for lines in batches]
        traces += [trace | {"type": "scatter", "xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in own]
        across, down = _span(column, columns, 0.05), _span(rows - 1 - row, rows, 0.26 / rows)
        # Fixed margins spare the browser a second layout of every curve.
        plain = {"zeroline": False, "automargin": False}
        axes[f"xaxis{number}"] = plain | {"domain": across, "anchor": f"y{number}", "range": panel.x_range}
        axes[f"yaxis{number}"] = plain | {"domain": down, "anchor": f"x{number}", "range": panel.y_range}
        axes[f"xaxis{number}"]["title"] = {"text": chart.x_label, "standoff": 8}
        axes[f"yaxis{number}"]["title"] = {"text": "" if column else chart.y_label, "standoff": 8}
        position = {"x": sum(across) / 2, "y": down[1], "xref": "paper", "yref": "paper", "xanchor": "center"}
        titles.append(
            position | {"text": text(panel.dataset), "yanchor": "bottom", "showarrow": False, "font": {"size": 15}}
        )
    # Validating hundreds of traces takes longer than computing them.
    figure = go.Figure(traces, axes | {"annotations": titles}, _validate=False)
    _finished(figure, panel_height if rows == 1 else 380 * rows)
    return figure.update_layout(margin={"l": 60, "b": 50}, legend={"tracegroupgap": 0})


def _span(index: int, count: int, gap: float) -> tuple[float, float]:
    size = (1 - gap * (count - 1)) / count
    return index * (size + gap), min(index * (size + gap) + size, 1)


def _gain_colours(gain: pd.Series) -> np.ndarray:
    return np.select([gain > 0, gain < 0], [_BETTER, _WORSE], _EVEN)


def scatter_figure(scores: pd.DataFrame, a: str, b: str, metric: Metric) -> go.Figure:
    """A against B per image. A point's custom data is its row."""
    ends = [scores[["a", "b"]].min().min(), scores[["a", "b"]].max().max()]
    figure = go.Figure(
        go.Scatter(
            x=scores.b,
            y=scores.a,
            mode="markers",
            customdata=[[row] for row in scores.index],
            text=list(map(text, scores.image)),
            marker={"color": _gain_colours(scores.gain), "size": 7, "opacity": 0.65},
            hovertemplate=f"%{{text}}<br>{text(a)} %{{y:.3f}}<br>{text(b)} %{{x:.3f}}<extra></extra>",
        )
    )
    figure.add_shape(type="line", x0=ends[0], y0=ends[0], x1=ends[1], y1=ends[1], line={"color": _GUIDE}, layer="below")
    figure.update_layout(xaxis_title=text(f"{b}: {metric.heading}"), yaxis_title=text(f"{a}: {metric.heading}"))
    return _finished(figure, 380, legend=False)


def differences_figure(scores: pd.DataFrame, a: str, b: str, metric: Metric) -> go.Figure:
    """A histogram of A − B. A bar's custom data is the row of its most extreme image."""
    width = (scores.difference.abs().max() or 1) / 20
    bins = scores.assign(size=scores.difference.abs()).groupby(
        np.sign(scores.difference) * np.ceil(scores.difference.abs() / width)
    )
    counts, index = bins.size(), bins.size().index.to_series()
    figure = go.Figure(
        go.Bar(
            x=(index - np.sign(index) / 2) * width,
            y=counts,
            width=np.where(index == 0, 0.3, 0.92) * width,
            customdata=[[row] for row in bins["size"].idxmax()],
            marker_color=_gain_colours(metric.sign * index),
            hovertemplate="%{y} images near %{x:+.3f}<extra></extra>",
        )
    )
    figure.update_layout(xaxis_title=text(f"{a} − {b}"), yaxis_title="Images", barmode="overlay")
    return _finished(figure, 380, legend=False)


def slices_figure(run: StoredRun, table: pd.DataFrame, metric: Metric) -> go.Figure:
    """Every method on every slice. A point's custom data is its slice and method."""
    slices = table.drop_duplicates("slice")
    positions = {name: index for index, name in enumerate(slices["slice"])}
    figure = go.Figure()
    for method, own in table.groupby("method", sort=False):
        style = style_of(run, method)
        figure.add_scatter(
            x=own.value,
            y=own["slice"].map(positions),
            mode="markers",
            name=text(method),
            customdata=own[["slice", "method", "n", "n_expected"]].to_numpy().tolist(),
            marker={"color": style.colour, "symbol": style.symbol, "size": 11},
            hovertemplate=f"{text(method)}: %{{x:.3f}}<br>%{{customdata[2]}}/%{{customdata[3]}} images<extra></extra>",
        )
    labels = [f"{row.label} ({row.n_expected:,})" for row in slices.itertuples()]
    figure.update_layout(
        xaxis={"title": metric.heading, "showgrid": True},
        yaxis=_names_axis(labels) | {"autorange": "reversed", "showgrid": True},
    )
    return _finished(figure, max(120 + 34 * len(labels), 60 + 21 * len(figure.data)))


def timeline_figure(run: StoredRun, frames: pd.DataFrame, names: list[str], metric: Metric) -> go.Figure:
    figure = go.Figure()
    for method in frames:
        style = style_of(run, method)
        figure.add_scatter(
            x=np.arange(1, len(frames) + 1),
            y=frames[method],
            mode="lines+markers",
            name=text(method),
            customdata=[[row] for row in frames.index],
            text=list(map(text, names)),
            line={"color": style.colour, "dash": style.dash},
            marker={"symbol": style.symbol, "size": 7},
            hovertemplate=f"%{{text}}<br>{text(method)} %{{y:.3f}}<extra></extra>",
        )
    return _finished(figure.update_layout(xaxis_title="Frame", yaxis_title=metric.heading), 340)


def _grid(
    values: np.ndarray, labels: np.ndarray, rows: list[str], columns: list[str], scale: list[str], low: float
) -> go.Figure:
    figure = go.Figure(
        go.Heatmap(
            z=values,
            text=labels,
            texttemplate="%{text}",
            colorscale=scale,
            zmin=low,
            zmax=1,
            showscale=False,
            xgap=2,
            ygap=2,
            hoverinfo="text",
        )
    )
    figure.update_layout(
        xaxis=_names_axis(columns) | {"side": "top"}, yaxis=_names_axis(rows) | {"autorange": "reversed"}
    )
    return _finished(figure, 90 + 38 * len(rows), legend=False)


def ranks_figure(frequencies: pd.DataFrame) -> go.Figure:
    labels = frequencies.map(lambda share: f"{share:.0%}" if share >= 0.005 else "").to_numpy()
    ranks = [f"#{rank}" for rank in frequencies.columns]
    return _grid(frequencies.to_numpy(), labels, list(frequencies.index), ranks, ["#eef2f6", _BETTER], 0)


def pairwise_figure(tests: pd.DataFrame, methods: list[str], metric: Metric) -> go.Figure:
    """Holm's p for each pair, blue where the row's method is better and orange where it is worse."""
    values, labels = np.zeros((len(methods),) * 2), np.full((len(methods),) * 2, "", object)
    for test in tests.dropna().itertuples():
        row, column = methods.index(test.a), methods.index(test.b)
        values[row, column] = metric.sign * np.sign(test.difference) * (test.p_holm < LEVEL)
        values[column, row] = -values[row, column]
        labels[row, column] = labels[column, row] = "&lt;.001" if test.p_holm < 0.001 else f"{test.p_holm:.3f}"
    return _grid(values, labels, methods, methods, ["#f2b27f", "#eef2f6", "#8cc4e8"], -1)
