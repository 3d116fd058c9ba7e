"""Each class's score by method."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evaluator.internals import unvalidated_figure
from evaluator.reports.plotly.style import Column, finished, names_axis, numbers, text
from evaluator.results.methods import Method


def classes_figure(
    methods: Mapping[str, Method],
    by_method: Mapping[str, pd.DataFrame],
    names: Mapping[int, str],
    score: str,
    title: str,
) -> go.Figure:
    """Of `analysis.classes.class_scores`, for the classes in `names`. A point's custom data is its method and label."""
    labels: Sequence[int] = list(names)
    traces = []
    for method, table in by_method.items():
        table = table[table.label.isin(labels)].dropna(subset=score)
        look = methods[method].look
        traces.append(
            {
                "type": "scatter",
                "x": numbers(table[score]),
                "y": numbers(np.searchsorted(labels, table.label)),
                "mode": "markers",
                "name": text(methods[method].label),
                "text": Column(map(text, table.name)),
                "customdata": Column([method, label] for label in table.label.tolist()),
                "marker": {"color": look.colour, "symbol": look.symbol, "size": 11},
                "hovertemplate": f"%{{text}}<br>{text(methods[method].label)}: %{{x:.3f}}<extra></extra>",
            }
        )
    layout = {
        "xaxis": {"title": {"text": title}, "automargin": True, "side": "top"},
        "yaxis": names_axis(list(names.values())),
    }
    return finished(unvalidated_figure(traces, layout), max(110 + 30 * len(labels), 70 + 21 * len(traces)))
