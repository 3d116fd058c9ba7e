"""The Compare page's panels for parts of a dataset: its slices and its sequences."""

from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis import failures
from evaluator.metrics.metric import Metric
from evaluator.reports.html.comparison import sequences_html, slices_html
from evaluator.reports.plotly import comparison as charts
from evaluator.results.results import Results
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import clickable, clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import csv_button, file_stem
from evaluator.ui.kit.gallery import open_samples
from evaluator.ui.kit.text import literal
from evaluator.ui.panels.compare_attributes import edit_attributes

_MOST_USUAL_VALUES = 12
_FIRST_FACETS = 3  # Each slice is resampled, so the others wait until they are asked for.


def _choose_facets(context: Context, dataset: str) -> list[str]:
    slices = context.results.images.slices
    counts = {facet: len(slices.present(facet, [dataset])) for facet in slices.facets}
    labels = {facet: slices.facets[facet].label for facet, count in counts.items() if count}
    attributes = [facet for facet in context.run.notes.attributes if facet in labels]
    usual = [facet for facet, count in counts.items() if 1 < count <= _MOST_USUAL_VALUES]
    first = list(dict.fromkeys([*attributes[::-1], *usual]))[:_FIRST_FACETS]  # the newest attributes first
    with st.popover(f"Facets ({len(labels)})"), st.container(width=420):
        return widgets.several("Slice by", "facets", list(labels), first, labels.__getitem__)


def _open_slice(results: Results, dataset: str, subset: str, method: str) -> NoReturn:
    open_samples(dataset, subset=results.in_slice(subset).view.subset, method=method, order="worst")


def show_slices(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(results)
        facets = _choose_facets(context, dataset)
        edit_attributes(context.run)
    table = failures.by_slice(results, dataset, metric.key, facets)
    if table.empty:
        st.info("Nothing divides these images. Choose a facet, or add attributes of your own.")
        return
    if point := clickable_chart(charts.slices_figure(results.methods, table, metric), "slices"):
        _open_slice(results, dataset, point[0], point[1])
    if cell := clickable(slices_html(results.methods, table, metric), "slice-table"):
        _open_slice(results, dataset, cell["slice"], cell["method"])
    with st.container(horizontal=True, vertical_alignment="center"):
        about = "with 95% intervals from 10 images on. Click a point or a number for that method's worst images there."
        st.caption(literal(f"{metric.heading} {about}"), width="stretch")
        labelled = table.assign(method=[results.methods[name].label for name in table.method]).drop(columns="label")
        csv_button(results, lambda: labelled, file_stem(context.run, dataset, metric.key, "slices"))


def show_sequences(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(
            results.only([dataset for dataset in results.datasets if results.images.has_groups(dataset)])
        )
    means, counts = failures.by_sequence(results, dataset, metric.key)
    group = widgets.chosen("sequence", list(means.index))
    if clicked := clickable(sequences_html(results.methods, means, counts, metric, group), "sequences"):
        state.update(sequence=clicked["sequence"])
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        about = f"The mean {metric.heading} of each sequence. Click a row for its timeline, and a frame to open it."
        st.caption(literal(about), width="stretch")
        table = means.rename(columns=lambda name: results.methods[name].label)
        stem = file_stem(context.run, dataset, metric.key, "sequences")
        csv_button(results, lambda: table.rename_axis("sequence").reset_index(allow_duplicates=True), stem)
    frames = failures.timeline(results, dataset, metric.key, group)
    names = results.source.masks(dataset).image
    st.markdown(f"**{literal(group)}**")
    figure = charts.timeline_figure(results.methods, frames, names[frames.index].tolist(), metric)
    if point := clickable_chart(figure, "timeline"):
        open_samples(dataset, image=names[int(point[0])])
