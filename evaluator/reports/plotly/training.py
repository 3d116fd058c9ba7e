"""A metric against the step of training."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from evaluator.analysis.training import History, Training
from evaluator.internals import unvalidated_figure
from evaluator.metrics.metric import Metric
from evaluator.reports.plotly.style import Column, finished, numbers, text
from evaluator.results.methods import Method

_MOST_BANDS = 6
_MOST_MARKERS = 60


def _band(method: Method, history: History) -> dict[str, Any]:
    outline = {
        "x": numbers([*history.steps, *history.steps[::-1]]),
        "y": numbers([*history.low, *history.high[::-1]]),
    }
    looks = {"mode": "none", "fill": "toself", "fillcolor": method.look.colour, "opacity": 0.16}
    return outline | looks | {"hoverinfo": "skip", "showlegend": False}


def _line(method: Method, history: History, metric: Metric) -> dict[str, Any]:
    """The best step is a star, and one that lacks seeds or images is hollow."""
    is_best = np.arange(len(history.steps)) == history.best
    remarks = np.select([is_best, ~history.is_whole], [" · best", " · lacks seeds or images"], "")
    score = f"%{{y:.{metric.decimals}f}}"
    size = 7 if len(history.steps) <= _MOST_MARKERS else 3
    return {
        "x": numbers(history.steps),
        "y": numbers(history.mean),
        "mode": "lines+markers",
        "name": text(method.label),
        "customdata": Column([method.name, step] for step in history.steps.tolist()),
        "text": Column(remarks.tolist()),
        "line": {"color": method.look.colour, "dash": method.look.dash, "width": 3 if method.is_ours else 1.8},
        "marker": {
            "symbol": Column(np.select([is_best, ~history.is_whole], ["star", "circle-open"], "circle").tolist()),
            "size": Column(np.where(is_best, 17, size).tolist()),
            "opacity": 1,
        },
        "hovertemplate": f"<b>{text(method.label)}</b><br>step %{{x}}: {score}%{{text}}<extra></extra>",
    }


def _traces(methods: Mapping[str, Method], training: Training, metric: Metric) -> Iterator[dict[str, Any]]:
    for name, history in training.histories.items():
        group = {"type": "scatter", "legendgroup": name}
        if history.seeds.max() > 1 and (len(training.histories) <= _MOST_BANDS or methods[name].is_ours):
            yield group | _band(methods[name], history)
        yield group | _line(methods[name], history, metric)
    for name, value in training.baselines.items():
        stroke = {"color": methods[name].look.colour, "dash": "dot", "width": 1.4}
        level = {"x": numbers(training.span), "y": numbers([value, value])}
        yield level | {"type": "scatter", "mode": "lines", "name": text(methods[name].label), "line": stroke}


def training_figure(methods: Mapping[str, Method], training: Training, metric: Metric, height: int) -> go.Figure:
    first, last = training.span
    steps = {"title": {"text": "Step"}, "automargin": True} | ({"dtick": 1} if last - first < 10 else {})
    layout = {"xaxis": steps, "yaxis": {"title": {"text": metric.heading}, "automargin": True}}
    figure = finished(unvalidated_figure(list(_traces(methods, training, metric)), layout), height)
    return figure.update_layout(legend={"tracegroupgap": 0}, margin={"t": 6})
