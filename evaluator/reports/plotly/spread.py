"""Interactive box plots, and a score against a fact such as parameters."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from evaluator.analysis.spread import Box
from evaluator.internals import unvalidated_figure
from evaluator.metrics.metric import Metric
from evaluator.reports.models.tradeoff import Point
from evaluator.reports.plotly.style import finished, names_axis, numbers, text
from evaluator.results.methods import Method

_MOST_OUTLIERS = 300  # of one method; the farthest on both sides are kept


def box_figure(methods: Mapping[str, Method], boxes: Mapping[str, Box], metric: Metric) -> go.Figure:
    traces = []
    for position, (name, box) in enumerate(boxes.items()):
        method = methods[name]
        ends = {"lowerfence": box.low_whisker, "q1": box.lower_quartile, "median": box.median, "mean": box.mean}
        ends |= {"q3": box.upper_quartile, "upperfence": box.high_whisker}
        looks = {"name": text(method.label), "marker": {"color": method.look.colour, "size": 4}}
        shape = {"type": "box", "orientation": "h", "y": [position], "line": {"width": 1.3}, "width": 0.6}
        traces.append(shape | looks | {end: [float(value)] for end, value in ends.items()})
        outliers = sorted(box.outliers, key=lambda value: -abs(value - box.median))[:_MOST_OUTLIERS]
        points = {"type": "scatter", "mode": "markers", "x": numbers(outliers), "y": [position] * len(outliers)}
        traces.append(points | looks | {"hovertemplate": "%{x:.3f}<extra></extra>"})
    figure = unvalidated_figure(traces)
    figure.update_layout(
        xaxis={"title": {"text": metric.heading}, "automargin": True, "hoverformat": f".{metric.decimals}f"},
        yaxis=names_axis([methods[name].label for name in boxes]),
    )
    return finished(figure, 130 + 32 * len(boxes), legend=False)


def fact_figure(points: Sequence[Point], fact: str, metric: Metric) -> go.Figure:
    """Quoted scores are hollow."""
    symbols = [point.method.look.symbol + ("-open" if point.is_quoted else "") for point in points]
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": numbers([point.fact for point in points]),
        "y": numbers([point.score for point in points]),
        "text": [text(point.label) for point in points],
        "textposition": "top center",
        "textfont": {"color": "gray"},
        "cliponaxis": False,
        "marker": {"color": [point.method.look.colour for point in points], "symbol": symbols, "size": 12},
        "hovertemplate": f"%{{text}}<br>%{{x}}<br>{metric.label} %{{y:.3f}}<extra></extra>",
    }
    figure = unvalidated_figure([trace])
    figure.update_layout(
        xaxis={"title": {"text": text(fact)}, "automargin": True},
        yaxis={"title": {"text": metric.heading}, "automargin": True},
    )
    return finished(figure, 560, legend=False)
