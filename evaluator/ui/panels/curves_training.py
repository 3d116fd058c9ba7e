"""The Curves page's charts against the step, for runs with checkpoints."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis.training import progress, training
from evaluator.reports.options import ExportOptions
from evaluator.reports.plotly.training import training_figure
from evaluator.ui.kit.components import clickable_chart
from evaluator.ui.kit.context import Context, choose_metric, require
from evaluator.ui.kit.downloads import csv_button, download_button, file_stem
from evaluator.ui.kit.gallery import open_samples
from evaluator.ui.kit.text import literal

_LEGEND_ROW = 20  # pixels


def show_training(context: Context, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        metric = choose_metric(context, any_metric=True)
    require(context, metric)
    by_dataset = training(results, metric)
    with bar:
        st.space("stretch")
        stem = file_stem(context.run, metric.key, "progress")
        figure = ExportOptions(figure="progress")
        download_button("PDF", context.run, results, [metric.key], figure, f"{stem}.pdf", icon=":material/download:")
        csv_button(results, lambda: progress(results, [metric.key]), stem)

    height = max(480 if len(by_dataset) < 3 else 340, 70 + _LEGEND_ROW * len(results.methods))
    columns = st.columns(min(len(by_dataset), 2), gap="medium")
    for index, (dataset, of_dataset) in enumerate(by_dataset.items()):
        with columns[index % len(columns)]:
            st.markdown(f"**{literal(dataset)}**")
            point = clickable_chart(training_figure(results.methods, of_dataset, metric, height), f"training-{dataset}")
        if point:
            open_samples(dataset, method=point[0], at_step=point[1], metric=metric.per_image_key, order="worst")
    has_seeds = any(
        history.seeds.max() > 1 for progress in by_dataset.values() for history in progress.histories.values()
    )
    seeds = "A line is the mean of the seeds, and its band their range. " if has_seeds else ""
    st.caption(f"{seeds}A star is the best step. Click a point for that step's images.")
