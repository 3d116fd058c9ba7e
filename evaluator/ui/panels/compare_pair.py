"""The Compare page's panel for two methods: is the gain real, and where does it come from?"""

import pandas as pd
import streamlit as st

from evaluator.analysis import paired
from evaluator.analysis.digits import print_number
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.metrics.metric import Metric
from evaluator.reports.html.comparison import verdicts_html
from evaluator.reports.plotly.comparison import differences_figure, scatter_figure
from evaluator.results.results import Results
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import clickable, clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.gallery import open_samples, show_gallery
from evaluator.ui.kit.text import literal

_EXTREMES = 4


def _verdicts(comparison: pd.DataFrame, metric: Metric, dataset: str) -> None:
    if clicked := clickable(verdicts_html(comparison, metric, dataset), "verdicts"):
        state.update(dataset=clicked["dataset"])
        st.rerun()


def _extremes(results: Results, dataset: str, scores: pd.DataFrame, pair: list[str], metric: Metric) -> int | None:
    a, b = pair
    clicked = None
    for column, verb, sign in zip(st.columns(2, gap="medium"), ("wins", "loses"), (1, -1), strict=True):
        largest = scores.loc[(sign * scores.gain)[sign * scores.gain > 0].nlargest(_EXTREMES).index]
        cards = [(row, print_number(value, metric.decimals, signed=True)) for row, value in largest.difference.items()]
        with column:
            st.markdown(f"**{literal(f'Where {a} {verb} most')}**")
            row = show_gallery(results, dataset, cards, pair, f"largest-{verb}")
            clicked = clicked if row is None else row
            st.caption(
                literal(f"Errors of {a}, then of {b}: orange is extra, blue is missed." if cards else "On no image.")
            )
    return clicked


def show_pair(context: Context, metric: Metric) -> None:
    results = context.results
    if len(results.methods) < 2:
        st.info("It takes two methods to compare. Add one to this run on the Runs page.")
        return
    ranks = build_leaderboard(results, [metric.key]).mean_ranks
    ranked = sorted(results.methods, key=lambda method: ranks.get(method, float("inf")))
    with widgets.toolbar():
        a = widgets.segments("A", "a", list(results.methods), ranked[0])
        others = [method for method in results.methods if method != a]
        b = widgets.segments("B", "b", others, next(method for method in ranked if method != a))
        dataset = choose_dataset(results, [a, b])
    _verdicts(paired.compare(results, a, b, metric.key), metric, dataset)
    method = "The interval is a seeded paired bootstrap of the mean; p is Wilcoxon's signed-rank test."
    st.caption(" ".join([method, *paired.caveats(results, metric.key)]))
    scores = paired.paired_scores(results, dataset, a, b, metric.key)
    if scores.empty:
        return
    row = _extremes(results, dataset, scores, [a, b], metric)
    for column, draw in zip(st.columns(2, gap="medium"), (scatter_figure, differences_figure), strict=True):
        with column:
            point = clickable_chart(draw(scores, a, b, metric), draw.__name__)
            row = int(point[0]) if point else row
    st.caption(literal(f"Blue: {a} is better. Click a point to open its image, or a bar to open its most extreme one."))
    if row is not None:
        open_samples(dataset, image=scores.image[row], shown=[a, b], metric=metric.key, view="errors")
