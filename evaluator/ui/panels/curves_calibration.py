"""The Curves page's reliability diagram."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis.reliability import reliability
from evaluator.reports.plotly.charts import calibration_chart
from evaluator.ui.kit.components import chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import csv_button, file_stem
from evaluator.ui.kit.progress import offer_to_score


def show_calibration(context: Context, bar: DeltaGenerator) -> None:
    with bar:
        dataset = choose_dataset(context.results)
    results = context.results.only([dataset])
    table = reliability(results)
    stem = file_stem(context.run, dataset, "calibration")
    with bar:
        st.space("stretch")
        csv_button(results, lambda: table, stem)
    stretched = "Each map was stretched from its minimum to its maximum, so these are not the model's probabilities."
    if results.source.has_stretched_maps:
        offer_to_score(context.run, [], stretch=False, why=stretched)
    chart(calibration_chart(results), "reliability", stem)
    st.caption("On the diagonal, values are probabilities. Below it, a method claims more object than there is.")
