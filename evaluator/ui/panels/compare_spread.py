"""The Compare page's panels for what means hide, and for what a score costs."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis.spread import boxes
from evaluator.metrics.metric import Metric
from evaluator.reports.models.tradeoff import tradeoff
from evaluator.reports.plotly.spread import box_figure, fact_figure
from evaluator.ui.kit import widgets
from evaluator.ui.kit.components import chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import file_stem


def show_boxes(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(results)
    figure = box_figure(results.methods, boxes(results, dataset, metric), metric)
    chart(figure, "boxes", file_stem(context.run, dataset, metric.key, "boxes"))
    units = "groups' means" if results.images.weighs_units_alike else "images"
    st.caption(
        f"A box holds the middle half of the {units}. Its solid line is the median, and the dashed one the mean. "
        "Whiskers reach up to 1.5 box lengths."
    )


def show_tradeoff(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(results)
        fact = widgets.select("Against", "fact", results.sheet.numeric_facts, width=180, label_visibility="collapsed")
    points = tradeoff(results.only([dataset]), metric, fact)[dataset]
    chart(fact_figure(points, fact, metric), "tradeoff", file_stem(context.run, dataset, metric.key, fact))
    if any(point.is_quoted for point in points):
        st.caption("‡ Quoted from the literature, not measured here.")
