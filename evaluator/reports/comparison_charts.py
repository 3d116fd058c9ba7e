"""Interactive charts that compare methods."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evaluator.analysis.paired import LEVEL
from evaluator.metrics.registry import Metric
from evaluator.reports.charts import GUIDE, finished, text
from evaluator.reports.comparison import print_p
from evaluator.reports.palette import COLOURS, style_of
from evaluator.runs.stored import StoredRun

_BETTER, _WORSE, _EVEN = COLOURS[0], COLOURS[5], COLOURS[6]
# Mid-tones, on which black text is readable in either theme.
_BETTER_FILL, _WORSE_FILL, _NEUTRAL = "#56B4E9", "#F0A35E", "#B9BFC7"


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
    figure.add_shape(type="line", x0=ends[0], y0=ends[0], x1=ends[1], y1=ends[1], line={"color": GUIDE}, layer="below")
    figure.update_layout(xaxis_title=text(f"{b}: {metric.heading}"), yaxis_title=text(f"{a}: {metric.heading}"))
    return finished(figure, 380, legend=False)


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
    return finished(figure, 380, legend=False)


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
    return finished(figure, max(120 + 34 * len(labels), 60 + 21 * len(figure.data)))


def timeline_figure(run: StoredRun, frames: pd.DataFrame, names: list[str], metric: Metric) -> go.Figure:
    figure = go.Figure()
    for method in frames:
        style = style_of(run, method)
        figure.add_scatter(
            x=np.arange(len(frames)),
            y=frames[method],
            mode="lines+markers",
            name=text(method),
            customdata=[[row] for row in frames.index],
            text=list(map(text, names)),
            line={"color": style.colour, "dash": style.dash},
            marker={"symbol": style.symbol, "size": 7},
            hovertemplate=f"%{{text}}<br>{text(method)} %{{y:.3f}}<extra></extra>",
        )
    ticks = list(range(0, len(names), len(names) // 10 + 1))
    axis = {"title": "Frame", "tickvals": ticks, "ticktext": [text(names[at].rpartition("/")[2]) for at in ticks]}
    return finished(figure.update_layout(xaxis=axis, yaxis_title=metric.heading), 340)


def _grid(
    values: np.ndarray, labels: np.ndarray, rows: list[str], columns: list[str], scale: list[str], low: float
) -> go.Figure:
    figure = go.Figure(
        go.Heatmap(
            z=np.where(labels == "", np.nan, values),
            textfont={"color": "black", "size": 13},
            hoverongaps=False,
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
    return finished(figure, 90 + 38 * len(rows), legend=False)


def ranks_figure(frequencies: pd.DataFrame) -> go.Figure:
    labels = frequencies.map(lambda share: f"{share:.0%}" if share >= 0.005 else "").to_numpy()
    ranks = [f"#{rank}" for rank in frequencies.columns]
    return _grid(frequencies.to_numpy(), labels, list(frequencies.index), ranks, [_NEUTRAL, _BETTER_FILL], 0)


def pairwise_figure(tests: pd.DataFrame, methods: list[str], metric: Metric) -> go.Figure:
    """Holm's p for each pair, blue where the row's method is better and orange where it is worse."""
    values, labels = np.zeros((len(methods),) * 2), np.full((len(methods),) * 2, "", object)
    for test in tests.dropna().itertuples():
        row, column = methods.index(test.a), methods.index(test.b)
        values[row, column] = metric.sign * np.sign(test.difference) * (test.p_holm < LEVEL)
        values[column, row] = -values[row, column]
        labels[row, column] = labels[column, row] = text(print_p(test.p_holm))
    return _grid(values, labels, methods, methods, [_WORSE_FILL, _NEUTRAL, _BETTER_FILL], -1)
