"""The panels of a run with instances: their curves, their kinds of error, and their scores by class."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis.classes import class_keys, labels_on, per_class
from evaluator.analysis.instances import error_counts
from evaluator.metrics.metric import Metric
from evaluator.reports.html.rendering import render
from evaluator.reports.models.lines import LINE_TITLES, line_charts
from evaluator.reports.options import ExportOptions
from evaluator.reports.plotly.lines import lines_figure
from evaluator.results.results import Results
from evaluator.tasks.instances.matches import ERRORS
from evaluator.ui.kit import controls, widgets
from evaluator.ui.kit.components import clickable, clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import csv_button, file_stem, pdf_button
from evaluator.ui.kit.gallery import open_samples
from evaluator.ui.panels.classes import show_classes


def _choose_class(results: Results) -> int | None:
    labels = {label for dataset in results.datasets for label in labels_on(results, dataset)}
    names = {"": "All classes"} | {str(label): results.classes.name(label) for label in sorted(labels)}
    if len(labels) < 2:
        return None
    chosen = widgets.select(
        "Class", "of_class", list(names), "", names.__getitem__, width=180, label_visibility="collapsed"
    )
    return int(chosen) if chosen else None


def show_instance_curves(context: Context, bar: DeltaGenerator) -> None:
    results = context.results
    charts = line_charts(results)
    with bar:
        kind = next(iter(charts))
        if len(charts) > 1:
            kind = widgets.segments(
                "Curve", "line", list(charts), show=LINE_TITLES.__getitem__, label_visibility="collapsed"
            )
        label = _choose_class(results)
        controls.show_view_numbers(
            context.preset.view, ["min_confidence"] * results.source.has_confidences if kind == "iou" else ["match_iou"]
        )
        options = ExportOptions(figure=kind, of_class=None if label is None else str(label), scores=True)
        pdf_button(context.run, results, options, kind)
    if point := clickable_chart(lines_figure(charts[kind](results, label)), f"instances-{kind}"):
        dataset, method, cut = point
        metric = "obj_errors" if label is None else f"obj_errors:{label}"
        at_the_point = {"match_iou" if kind == "iou" else "min_confidence": cut}
        open_samples(dataset, method=method, metric=metric, order="worst", label=label, **at_the_point)
    st.caption("Click a point for the images with the most false and missed instances there.")


def show_instance_errors(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    with bar:
        dataset = choose_dataset(context.results)
        results = context.results.only([dataset])
        controls.show_object_options(context.preset.view, results)
        counts = error_counts(results)
        st.space("stretch")
        csv_button(results, lambda: counts, file_stem(context.run, dataset, "errors"))
    html = render("instance_errors", counts=counts.set_index("method"), methods=results.methods, kinds=ERRORS)
    if clicked := clickable(html, "instance-errors"):
        open_samples(dataset, method=clicked["method"], metric=f"obj_{clicked['kind']}", order="worst")
    st.caption(" ".join(f"**{label}** are {meaning}." for label, meaning in ERRORS.values()))


def show_instances_by_class(context: Context) -> None:
    if len({label for dataset in context.results.datasets for label in labels_on(context.results, dataset)}) < 2:
        return
    bar = widgets.toolbar()
    with bar:
        st.subheader("By class", anchor=False, width="content")
        results = context.results.only([choose_dataset(context.results)])
    show_classes(context, bar, results, class_keys(results), lambda: per_class(results))
