"""A `LineChart`, with its panels side by side. A point's custom data is its dataset, its method and its cut."""

import math
from collections.abc import Iterator
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from evaluator.reports.models.lines import Curve, LineChart
from evaluator.reports.plotly.style import Column, finished, numbers, text

_MOST_COLUMNS = 3


def _traces(chart: LineChart, dataset: str, curve: Curve, in_legend: bool) -> Iterator[dict[str, Any]]:
    method, points = curve.method, curve.points
    name = text(method.label) + (f" ({curve.score})" if len(chart.panels) == 1 and curve.score else "")
    shared = {"legendgroup": method.name, "name": name, "showlegend": in_legend}
    detail = (
        f"{text(chart.x_label)} %{{x:.4g}}<br>{text(chart.y_label)} %{{y:.3f}}<br>{chart.cut} %{{customdata[2]:.4g}}"
    )
    yield shared | {
        "x": Column(points[chart.x].tolist()),  # Scores may be too small to round.
        "y": numbers(points[chart.y]),
        "customdata": Column([dataset, method.name, cut] for cut in points[chart.cut].tolist()),
        "mode": "lines+markers",  # Only a marker can be clicked.
        "marker": {"opacity": int(chart.marks_every_point), "color": method.look.colour},
        "line": {"color": method.look.colour, "dash": method.look.dash, "width": 3.2 if method.is_ours else 1.7},
        "hovertemplate": f"<b>{text(method.label)}</b><br>{detail}<extra></extra>",
    }
    if curve.best is not None:
        best = {"x": [points[chart.x][curve.best]], "y": [points[chart.y][curve.best]], "mode": "markers"}
        marker = {"color": method.look.colour, "symbol": method.look.symbol, "size": 10}
        yield shared | best | {"marker": marker, "showlegend": False, "hoverinfo": "skip"}


def lines_figure(chart: LineChart) -> go.Figure:
    count = max(len(chart.panels), 1)
    columns = min(count, _MOST_COLUMNS)
    rows = math.ceil(count / columns)
    titles = list(map(text, chart.panels)) if count > 1 else None
    figure = make_subplots(rows, columns, subplot_titles=titles, vertical_spacing=0.26 / rows)
    in_legend = set()
    for index, (dataset, curves) in enumerate(chart.panels.items()):
        for curve in curves:
            for trace in _traces(chart, dataset, curve, curve.method.name not in in_legend):
                figure.add_scatter(row=index // columns + 1, col=index % columns + 1, **trace)
            in_legend.add(curve.method.name)
    figure.update_xaxes(title_text=text(chart.x_label), range=chart.x_limits, automargin=True)
    figure.update_yaxes(range=chart.y_limits, automargin=True)
    figure.update_yaxes(title_text=text(chart.y_label), col=1)
    return finished(figure, 500 if rows == 1 else 380 * rows)
