"""The panels of a run with classes: their table, their chart and the confusion matrix."""

from collections.abc import Callable, Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis import classes
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.metrics.metric import Metric
from evaluator.reports.html.board import board_html
from evaluator.reports.html.labels import MOST_CLASSES, confusion_html
from evaluator.reports.options import ExportOptions
from evaluator.reports.plotly.charts import class_chart
from evaluator.results.results import Results
from evaluator.ui.kit import widgets
from evaluator.ui.kit.components import clickable, clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import csv_button, download_button, file_stem, pdf_button
from evaluator.ui.kit.gallery import open_samples

_PAGE = 24  # classes
_CLASSES_AT_A_GLANCE = 12


def _choose_score(results: Results) -> str:
    labels = classes.class_scores_in(results)
    return widgets.segments("Score", "class_score", list(labels), show=labels.__getitem__, label_visibility="collapsed")


def _open_class(results: Results, dataset: str, method: str, key: str) -> None:
    view = None if results.task.has("volumes") else "errors"
    open_samples(dataset, method=method, metric=key, order="worst", view=view, label=results.metric(key).of_class)


def show_classes(
    context: Context,
    bar: DeltaGenerator,
    results: Results,
    keys: Sequence[str],
    table: Callable[[], pd.DataFrame],
    score: str | None = None,
) -> None:
    """Show one dataset's table by class, whether of pixels or of instances."""
    (dataset,) = results.datasets
    with bar:
        shown = keys[widgets.page_of(len(keys), _PAGE, "class_page")]
        st.space("stretch")
        stem = file_stem(context.run, dataset, "classes")
        options = ExportOptions(table="classes", class_score=score, percent=True)
        download_button("LaTeX", context.run, results, [], options, f"{stem}.tex", icon=":material/download:")
        csv_button(results, table, stem)
    if not shown:
        return
    board = build_leaderboard(results, shown)
    if (action := clickable(board_html(board, links_numbers=True), "class-board")) and "method" in action:
        _open_class(results, dataset, action["method"], action["metric"])


def show_class_table(context: Context) -> None:
    bar = widgets.toolbar()
    with bar:
        st.subheader(
            "By structure" if context.results.task.has("volumes") else "By class", anchor=False, width="content"
        )
        dataset = choose_dataset(context.results)
        results = context.results.only([dataset])
        score = _choose_score(results)
    show_classes(context, bar, results, classes.class_keys(results, score), lambda: classes.per_class(results), score)


def show_class_chart(context: Context, bar: DeltaGenerator) -> None:
    with bar:
        dataset = choose_dataset(context.results)
        results = context.results.only([dataset])
        score = _choose_score(results)
        labels = classes.labels_with(results, dataset, score)
        shown = labels[widgets.page_of(len(labels), _PAGE, "chart_page")]
        pdf_button(context.run, results, ExportOptions(figure="classes", class_score=score), dataset, "classes")
    if point := clickable_chart(class_chart(results, dataset, score, shown), "classes"):
        _open_class(results, dataset, point[0], f"class_{score}:{point[1]}")
    st.caption("Labels have no threshold, and so no curve. Click a point for that class's worst images.")


def show_confusion(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(results)
        method = widgets.one_method(results, dataset)
        st.space("stretch")
        stem = file_stem(context.run, dataset, method, "confusion")
        csv_button(results, lambda: classes.confusion_table(results.only([dataset], [method])), stem)
    cells = classes.confusion_cells(results, dataset, method)
    if cell := clickable(confusion_html(results, dataset, cells), "confusion"):
        key = f"confusion:{cell['actual']}:{cell['predicted']}"
        order = "best" if cell["actual"] == cell["predicted"] else "worst"
        open_samples(dataset, method=method, metric=key, order=order, view="errors", label=cell["actual"])
    is_cut = len({*cells.actual, *cells.predicted}) > MOST_CLASSES
    cut = f" These are the {MOST_CLASSES} classes with the most wrong pixels; the CSV has all." if is_cut else ""
    st.caption(
        f"Percent of each class's pixels in the masks. Click a cell for the images that have the most of it.{cut}"
    )


def small_class_chart(context: Context, results: Results) -> go.Figure:
    (dataset,) = results.datasets
    score = next(iter(classes.class_scores_in(results)))
    return class_chart(results, dataset, score, classes.labels_with(results, dataset, score)[:_CLASSES_AT_A_GLANCE])
