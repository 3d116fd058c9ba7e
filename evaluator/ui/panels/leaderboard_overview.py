"""The glance beneath the leaderboard: one dataset's main chart and its hardest images."""

import streamlit as st

from evaluator.ui.kit import clicks, frame, widgets
from evaluator.ui.kit.components import chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import file_stem
from evaluator.ui.kit.text import literal
from evaluator.ui.panels.by_task import panels_of
from evaluator.ui.panels.compare_all import show_hardest

_HARDEST = 6
_HEIGHT = 330
_MARGIN = {"l": 90, "r": 40, "t": 40, "b": 44, "autoexpand": False}


def show_overview(context: Context) -> None:
    if not context.keys:
        return
    with widgets.toolbar():
        st.subheader("At a glance", anchor=False, width="content")
        dataset = choose_dataset(context.results)
    results = context.results.only([dataset])
    draw = panels_of(results.task).overview
    left, right = st.columns(2, gap="medium") if draw else (None, st.container())
    if draw and left:
        with left:
            if clicks.button("Open the curves", type="tertiary", icon=":material/arrow_forward:"):
                frame.go("curves")
            # The table above is its legend. With fixed margins it is drawn once, even if the user leaves meanwhile.
            figure = draw(context, results).update_layout(height=_HEIGHT, showlegend=False, margin=_MARGIN)
            chart(figure, "overview", file_stem(context.run, dataset))
    with right:
        metric = results.metric(results.metric(context.keys[0]).per_image_key)
        if clicks.button(
            literal(f"Hardest images by {metric.label}"), "hardest", type="tertiary", icon=":material/arrow_forward:"
        ):
            frame.go("compare", question="Hard images", metric=metric.key, dataset=dataset)
        show_hardest(results, dataset, metric, "all fail", _HARDEST)
