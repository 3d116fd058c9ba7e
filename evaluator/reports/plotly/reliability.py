"""A reliability diagram over the number of pixels in each bin."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from evaluator.internals import unvalidated_figure
from evaluator.metrics.histograms import BINS
from evaluator.reports.plotly.style import GUIDE, finished, numbers, text
from evaluator.results.methods import Method


def reliability_figure(methods: Mapping[str, Method], table: pd.DataFrame, errors: Mapping[str, float]) -> go.Figure:
    """Of one dataset's rows of `analysis.reliability.reliability`. `errors` has each method's pooled ECE."""
    diagonal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": {"color": GUIDE, "dash": "dash"}}
    traces = [diagonal | {"type": "scatter", "hoverinfo": "skip", "showlegend": False}]
    for name, bins in table.groupby("method", sort=False):
        look, label = methods[name].look, text(methods[name].label)
        shared = {
            "type": "scatter",
            "mode": "lines+markers",
            "legendgroup": name,
            "line": {"color": look.colour, "dash": look.dash, "width": 1.6},
            "marker": {"symbol": look.symbol, "size": 7},
        }
        hover = f"<b>{label}</b><br>mean value %{{x:.3f}}<br>%{{y:.1%}} object<br>%{{customdata:,.0f}} pixels"
        shares = {"x": numbers(bins.confidence), "y": numbers(bins.object_share), "customdata": numbers(bins.pixels)}
        traces.append(
            shared | shares | {"name": f"{label} · ECE {errors[name]:.3f}", "hovertemplate": f"{hover}<extra></extra>"}
        )
        counts = {"x": numbers((bins.bin + 0.5) / BINS), "y": numbers(bins.pixels), "yaxis": "y2", "showlegend": False}
        traces.append(shared | counts | {"hovertemplate": f"{label}: %{{y:,.0f}} pixels<extra></extra>"})
    layout = {
        "xaxis": {"title": {"text": "The map's value"}, "range": [-0.02, 1.02], "anchor": "y2", "automargin": True},
        "yaxis": {
            "title": {"text": "Share that is object"},
            "range": [-0.02, 1.02],
            "domain": [0.3, 1],
            "automargin": True,
        },
        "yaxis2": {"title": {"text": "Pixels"}, "type": "log", "dtick": 1, "domain": [0, 0.24], "automargin": True},
    }
    figure = finished(unvalidated_figure(traces, layout), max(600, 70 + 20 * len(errors)))
    return figure.update_layout(legend={"tracegroupgap": 0}, margin={"t": 6})
