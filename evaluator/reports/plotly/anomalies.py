"""The highest scores of normal and defective images, side by side. A point's custom data is its method and its row."""

import math

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from evaluator.analysis.anomalies import alarm_threshold, image_scores
from evaluator.reports.plotly.style import GUIDE, Column, finished, numbers, text
from evaluator.results.results import Results

_MOST_COLUMNS = 4
_KINDS = {False: ("Normal", "#0072B2"), True: ("Defective", "#D55E00")}


def image_scores_figure(results: Results, dataset: str) -> go.Figure:
    """Each method has a panel, since each has its own unit. A line marks its threshold."""
    methods = [name for name in results.methods_on(dataset) if len(results.rows(dataset, name))]
    columns = min(len(methods), _MOST_COLUMNS)
    rows = math.ceil(len(methods) / columns)
    titles = [text(results.methods[name].label) for name in methods]
    figure = make_subplots(rows, columns, subplot_titles=titles, vertical_spacing=0.22 / rows)
    for index, method in enumerate(methods):
        place = {"row": index // columns + 1, "col": index % columns + 1}
        table = image_scores(results, dataset, method)
        for has_defect, (_, colour) in _KINDS.items():
            own = table[table.has_defect == has_defect]
            figure.add_scatter(
                x=numbers(has_defect + np.random.default_rng(0).uniform(-0.25, 0.25, len(own))),
                y=Column(own.score.tolist()),
                text=Column(map(text, own.image)),
                customdata=Column([method, row] for row in own.index.tolist()),
                mode="markers",
                marker={"color": colour, "size": 7, "opacity": 0.7},
                hovertemplate="%{text}: %{y:.5g}<extra></extra>",
                **place,
            )
        threshold = alarm_threshold(results, dataset, results.pictured(dataset, method))
        line = {"color": GUIDE, "dash": "dash"}
        figure.add_scatter(x=[-0.5, 1.5], y=[threshold] * 2, mode="lines", line=line, hoverinfo="skip", **place)
    figure.update_xaxes(
        tickvals=[0, 1], ticktext=[name for name, _ in _KINDS.values()], showgrid=False, automargin=True
    )
    figure.update_yaxes(automargin=True)
    figure.update_yaxes(title_text="Highest score", col=1)
    return finished(figure, 460 if rows == 1 else 300 * rows, legend=False)
