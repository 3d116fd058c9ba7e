"""Interactive charts that compare methods."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evaluator.internals import unvalidated_figure
from evaluator.metrics.metric import Metric
from evaluator.reports.plotly.style import GUIDE, Column, finished, names_axis, numbers, text
from evaluator.results.methods import COLOURS, Method

_BY_GAIN = {1: COLOURS[0], 0: COLOURS[6], -1: COLOURS[5]}  # better, even, worse


def _with_axes(figure: go.Figure, x_title: str, y_title: str) -> go.Figure:
    """With fixed margins, which spare the browser a second drawing of every point."""
    axes = {
        name: {"title": {"text": text(title), "standoff": 8}, "automargin": False}
        for name, title in (("xaxis", x_title), ("yaxis", y_title))
    }
    return finished(figure, 380, legend=False).update_layout(axes, margin={"l": 60, "b": 50})


def scatter_figure(scores: pd.DataFrame, a: str, b: str, metric: Metric) -> go.Figure:
    """A against B per image. A point's custom data is its row."""
    ends = [scores[["a", "b"]].min().min(), scores[["a", "b"]].max().max()]
    # A trace for each colour: a colour for each point takes the browser twice as long.
    traces = [
        {
            "type": "scatter",
            "x": numbers(points.b),
            "y": numbers(points.a),
            "mode": "markers",
            "customdata": Column([row] for row in points.index),
            "text": Column(map(text, points.image)),
            "marker": {"color": _BY_GAIN[gain], "size": 7, "opacity": 0.65},
            "hovertemplate": f"%{{text}}<br>{text(a)} %{{y:.3f}}<br>{text(b)} %{{x:.3f}}<extra></extra>",
        }
        for gain, points in scores.groupby(np.sign(scores.gain))
    ]
    figure = unvalidated_figure(traces)
    figure.add_shape(type="line", x0=ends[0], y0=ends[0], x1=ends[1], y1=ends[1], line={"color": GUIDE}, layer="below")
    return _with_axes(figure, f"{b}: {metric.heading}", f"{a}: {metric.heading}")


def differences_figure(scores: pd.DataFrame, a: str, b: str, metric: Metric) -> go.Figure:
    """A histogram of A − B. A bar's custom data is the row of its most extreme image."""
    width = (scores.difference.abs().max() or 1) / 20
    bins = scores.assign(size=scores.difference.abs()).groupby(
        np.sign(scores.difference) * np.ceil(scores.difference.abs() / width)
    )
    counts = bins.size()
    index = counts.index.to_series()
    figure = go.Figure(
        go.Bar(
            x=numbers((index - np.sign(index) / 2) * width),
            y=counts.tolist(),
            width=numbers(np.where(index == 0, 0.3, 0.92) * width),
            customdata=[[row] for row in bins["size"].idxmax()],
            marker_color=np.sign(metric.sign * index).map(_BY_GAIN).tolist(),
            hovertemplate="%{y} images near %{x:+.3f}<extra></extra>",
        )
    )
    return _with_axes(figure.update_layout(barmode="overlay"), f"{a} − {b}", "Images")


def slices_figure(methods: Mapping[str, Method], table: pd.DataFrame, metric: Metric) -> go.Figure:
    """Every method on every slice. A point's custom data is its slice and method."""
    slices = table.drop_duplicates("slice")
    positions = {name: index for index, name in enumerate(slices["slice"])}
    table = table.assign(position=table["slice"].map(positions))
    traces = []
    for method, points in table.groupby("method", sort=False):
        look = methods[method].look
        hover = (
            f"{text(methods[method].label)}: %{{x:.3f}}<br>%{{customdata[2]}}/%{{customdata[3]}} images<extra></extra>"
        )
        traces.append(
            {
                "type": "scatter",
                "x": numbers(points.value),
                "y": numbers(points.position),
                "mode": "markers",
                "name": text(methods[method].label),
                "customdata": Column(points[["slice", "method", "n", "n_expected"]].to_numpy().tolist()),
                "marker": {"color": look.colour, "symbol": look.symbol, "size": 11},
                "hovertemplate": hover,
            }
        )
    figure = unvalidated_figure(traces)
    labels = [f"{row.label} ({row.n_expected:,})" for row in slices.itertuples()]
    figure.update_layout(
        xaxis={"title": {"text": metric.heading}, "automargin": True},
        yaxis=names_axis(labels),
    )
    return finished(figure, max(120 + 34 * len(labels), 60 + 21 * len(figure.data)))


def timeline_figure(methods: Mapping[str, Method], frames: pd.DataFrame, names: list[str], metric: Metric) -> go.Figure:
    figure = go.Figure()
    for method in frames:
        look = methods[method].look
        figure.add_scatter(
            x=np.arange(len(frames)),
            y=frames[method],
            mode="lines+markers",
            name=text(methods[method].label),
            customdata=[[row] for row in frames.index],
            text=list(map(text, names)),
            line={"color": look.colour, "dash": look.dash},
            marker={"symbol": look.symbol, "size": 7},
            hovertemplate=f"%{{text}}<br>{text(methods[method].label)} %{{y:.3f}}<extra></extra>",
        )
    ticks = list(range(0, len(names), len(names) // 10 + 1))
    axis = {"title": "Frame", "tickvals": ticks, "ticktext": [text(names[at].rpartition("/")[2]) for at in ticks]}
    figure.update_layout(xaxis=axis | {"automargin": True}, yaxis={"title": metric.heading, "automargin": True})
    return finished(figure, 340)
