"""Each structure over the cases: the spread of a score, and predicted against true size.

Both take `analysis.structures.structure_scores` by method. A point's custom data is its method, label and row.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evaluator.internals import unvalidated_figure
from evaluator.reports.plotly.style import GUIDE, Column, finished, names_axis, numbers, text
from evaluator.results.methods import Method

_JITTER = 0.5  # of a method's lane


def _points(method: Method, table: pd.DataFrame, detail: str) -> dict[str, Any]:
    places = zip(table.label.tolist(), table.row.tolist(), strict=True)
    return {
        "type": "scatter",
        "mode": "markers",
        "name": text(method.label),
        "text": Column(text(f"{image}, {name}") for image, name in zip(table.image, table.name, strict=True)),
        "customdata": Column([method.name, label, row] for label, row in places),
        "marker": {"color": method.look.colour, "symbol": method.look.symbol, "size": 7, "opacity": 0.75},
        "hovertemplate": f"%{{text}}<br>{text(method.label)}: {detail}<extra></extra>",
    }


def spread_figure(
    methods: Mapping[str, Method], tables: Mapping[str, pd.DataFrame], names: Mapping[int, str], score: str, title: str
) -> go.Figure:
    """Each structure in `names` has a lane for each method, with its cases as points and their mean as a bar."""
    labels = list(names)
    lane = 0.8 / len(tables)
    traces = []
    for index, (name, table) in enumerate(tables.items()):
        table = table[table.label.isin(labels)].dropna(subset=score)
        offset = lane * (index + 0.5) - 0.4
        jitter = np.random.default_rng(0).uniform(-0.5, 0.5, len(table)) * lane * _JITTER
        places = {"x": numbers(table[score]), "y": numbers(np.searchsorted(labels, table.label) + offset + jitter)}
        traces.append(_points(methods[name], table, "%{x:.3f}") | places)
        means = table.groupby("label")[score].mean()
        bar = {"symbol": "line-ns", "size": 18, "line": {"color": methods[name].look.colour, "width": 3}}
        places = {"x": numbers(means), "y": numbers(np.searchsorted(labels, means.index) + offset)}
        traces.append(places | {"mode": "markers", "marker": bar, "hoverinfo": "skip", "showlegend": False})
    layout = {
        "xaxis": {"title": {"text": title}, "automargin": True, "side": "top"},
        "yaxis": names_axis(list(names.values())) | {"showgrid": False},
    }
    return finished(unvalidated_figure(traces, layout), 130 + len(labels) * (36 + 20 * len(tables)))


def sizes_figure(methods: Mapping[str, Method], tables: Mapping[str, pd.DataFrame], size: str, unit: str) -> go.Figure:
    """`size` is the column of the true one."""
    predicted = f"predicted_{size}"
    largest = 1.05 * max(float(table[[size, predicted]].max(axis=None)) for table in tables.values() if len(table))
    equal = {"x": [0, largest], "y": [0, largest], "mode": "lines", "line": {"color": GUIDE, "width": 1}}
    traces = [equal | {"hoverinfo": "skip", "showlegend": False}]
    for name, table in tables.items():
        places = {"x": numbers(table[size]), "y": numbers(table[predicted])}
        traces.append(_points(methods[name], table, f"%{{y:,.4~r}} {unit} for %{{x:,.4~r}}") | places)
    layout = {
        "xaxis": {"title": {"text": f"True volume, {unit}"}, "automargin": True, "constrain": "domain"},
        "yaxis": {"title": {"text": f"Predicted volume, {unit}"}, "automargin": True, "scaleanchor": "x"},
    }
    return finished(unvalidated_figure(traces, layout), 540)
