"""The Compare page's panels for volumes: each structure over the cases, and its size on both sides."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis.structures import (
    case_scores_in,
    has_spacing,
    key_of_structure,
    per_structure,
    structure_scores,
    unit_of_length,
)
from evaluator.metrics.metric import Metric
from evaluator.reports.plotly.structures import sizes_figure, spread_figure
from evaluator.results.results import Results
from evaluator.tasks.classes.by_case import CASE_SCORES
from evaluator.ui.kit import frame, widgets
from evaluator.ui.kit.components import clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import csv_button, file_stem
from evaluator.ui.kit.gallery import open_samples

_PAGE = 12  # structures


def _tables(context: Context, bar: DeltaGenerator) -> tuple[str, dict[str, pd.DataFrame], dict[int, str]]:
    """Return the chosen dataset, each method's structures on it, and their names."""
    with bar:
        dataset = choose_dataset(context.results)
    results = context.results.only([dataset])
    tables = {method: structure_scores(results, dataset, method) for method in results.methods_on(dataset)}
    labels = sorted({label for table in tables.values() for label in table.label})
    if not labels:
        st.info("Neither the masks nor the predictions have a structure.")
        frame.end_page()
    return dataset, tables, {label: results.classes.name(label) for label in labels}


def _offer_table(context: Context, dataset: str) -> None:
    results = context.results.only([dataset])
    st.space("stretch")
    csv_button(results, lambda: per_structure(results), file_stem(context.run, dataset, "structures"))


def _open_case(results: Results, dataset: str, point: list[Any] | None, score: str) -> None:
    if point:
        method, label, row = point
        image = results.source.masks(dataset).image[int(row)]
        metric = key_of_structure(results, score, int(label))
        open_samples(dataset, image=image, method=method, metric=metric, order="worst", label=label)


def show_structures(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    dataset, tables, names = _tables(context, bar)
    titles = {name: CASE_SCORES[name].label for name in case_scores_in(results)}
    with bar:
        score = widgets.segments(
            "Score", "structure_score", list(titles), show=titles.__getitem__, label_visibility="collapsed"
        )
        shown = dict(list(names.items())[widgets.page_of(len(names), _PAGE, "structures_page")])
        _offer_table(context, dataset)
    title = titles[score] + (f", {unit_of_length(results)}" if CASE_SCORES[score].is_distance else "")
    point = clickable_chart(spread_figure(results.methods, tables, shown, score, title), "structures")
    _open_case(results, dataset, point, score)
    st.caption("Each point is a case, and each bar a mean. Click a point for the slice where that structure is worst.")


def show_sizes(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    dataset, tables, names = _tables(context, bar)
    options = {str(label): name for label, name in names.items()}
    with bar:
        label = next(iter(options))
        if len(options) > 1:
            label = widgets.segments(
                "Structure", "structure", list(options), show=options.__getitem__, label_visibility="collapsed"
            )
        _offer_table(context, dataset)
    of_structure = {method: table[table.label == int(label)] for method, table in tables.items()}
    size, unit = ("ml", "ml") if has_spacing(results.only([dataset])) else ("voxels", "voxels")
    point = clickable_chart(sizes_figure(results.methods, of_structure, size, unit), "sizes")
    _open_case(results, dataset, point, "dice_case")
    st.caption("Above the line, the structure is predicted too large. Click a point for its worst slice.")
