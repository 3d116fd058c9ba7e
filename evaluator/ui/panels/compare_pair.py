"""The Compare page's panel for two methods: is the gain real, and where does it come from?"""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis import paired
from evaluator.analysis.digits import print_number
from evaluator.metrics.metric import Metric
from evaluator.reports.html.comparison import forest_html
from evaluator.reports.plotly.comparison import differences_figure, scatter_figure
from evaluator.results.results import Results
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import clickable, clickable_chart
from evaluator.ui.kit.context import Context, choose_pair
from evaluator.ui.kit.gallery import Card, colour_key, open_samples, show_gallery
from evaluator.ui.kit.text import literal

_EXTREMES = 4


def _extremes(results: Results, dataset: str, scores: pd.DataFrame, pair: list[str], metric: Metric) -> int | None:
    a, b = (results.methods[name].label for name in pair)
    clicked = None
    for column, verb, sign in zip(st.columns(2, gap="medium"), ("wins", "loses"), (1, -1), strict=True):
        largest = scores.loc[(sign * scores.gain)[sign * scores.gain > 0].nlargest(_EXTREMES).index]
        gaps = largest.difference.items()
        cards = [Card(row, print_number(gap, metric.decimals, signed=True), pair) for row, gap in gaps]
        with column:
            st.markdown(f"**{literal(f'Where {a} {verb} most')}**")
            row = show_gallery(results, dataset, cards, f"largest-{verb}", metric)
            clicked = clicked if row is None else row
            st.caption(literal(f"Errors of {a}, then of {b}. {colour_key(results)}" if cards else "On no image."))
    return clicked


def show_pair(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        a, b = choose_pair(results, metric)
    comparison = paired.compare_with_each(results, a, [b], metric.key)
    if comparison.empty:
        st.warning("These methods have no dataset in common.")
        return
    dataset = widgets.chosen("dataset", comparison.dataset.tolist())
    if clicked := clickable(
        forest_html(comparison, results.methods[a], results.methods[b], metric, dataset), "verdicts"
    ):
        state.update(dataset=clicked["dataset"])
        st.rerun()
    tests = paired.tests_in_words(results.only(methods=[a, b]), a, [metric])
    caveats = paired.caveats(results.only(methods=[a, b]), metric.key)
    st.caption(literal(" ".join([f"Tested by a seeded {tests}.", *caveats])))

    metric = results.metric(metric.per_image_key)
    scores = paired.paired_scores(results, dataset, a, b, metric.key)
    if scores.empty:
        return
    labels = results.methods[a].label, results.methods[b].label
    row = _extremes(results, dataset, scores, [a, b], metric)
    for column, draw in zip(st.columns(2, gap="medium"), (scatter_figure, differences_figure), strict=True):
        with column:
            point = clickable_chart(draw(scores, *labels, metric), draw.__name__)
            row = int(point[0]) if point else row
    st.caption(
        literal(f"Blue: {labels[0]} is better. Click a point to open its image, or a bar to open its most extreme one.")
    )
    if row is not None:
        open_samples(dataset, image=scores.image[row], shown=[a, b], metric=metric.key, view="errors")
