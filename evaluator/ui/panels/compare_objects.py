"""The Compare page's panel on whole objects: found, missed and invented."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis import objects
from evaluator.metrics.metric import Metric
from evaluator.reports.html.errors import objects_html
from evaluator.reports.models.overlays import zoom_on
from evaluator.results.pictured import pictured_label
from evaluator.results.results import Results
from evaluator.ui.kit import controls, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import csv_button, file_stem
from evaluator.ui.kit.gallery import Card, open_samples, show_cards
from evaluator.ui.kit.text import literal

_PAGE = 24


def _open(results: Results, dataset: str, card: Card, fate: str) -> None:
    """In the viewer, zoomed in on it. The next images are those of this list."""
    assert card.box is not None
    sample = results.source.sample(dataset, card.row)
    zoom = ",".join(map(str, zoom_on(card.box, sample.shape)))
    open_samples(
        dataset, image=sample.image, method=card.methods[0], metric="obj_f1", order=fate, view="errors", zoom=zoom
    )


def _show_regions(results: Results, dataset: str, method: str, fate: str) -> None:
    regions = objects.regions_of(results, dataset, method, fate)
    whose = "" if fate == "all" else f" of {pictured_label(results, dataset, method)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        about = f"{objects.FATES[fate]}{whose}: {len(regions):,}, the largest first. Orange is extra, blue is missed."
        st.caption(literal(about), width="stretch")
        page = widgets.page_of(len(regions), _PAGE, "regions_page")
    cards = [
        Card(int(one.row), f"{one.pixels:,} px", [method], (one.top, one.bottom, one.left, one.right))
        for one in regions.iloc[page].itertuples()
    ]
    if card := show_cards(results.at_half(), dataset, cards, "regions"):
        _open(results, dataset, card, fate)


def show_objects(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(results)
    with widgets.toolbar():
        controls.show_object_options(context.preset.view, results)
        counts = objects.object_counts(results.only([dataset]))
        st.space("stretch")
        csv_button(results, lambda: counts, file_stem(context.run, dataset, "objects"))
    methods = list(counts.method)
    fates = list(objects.FATES) if len(methods) > 1 else ["missed", "invented"]
    method = widgets.chosen("of_method", methods, results.ours.name if results.ours else None)
    fate = widgets.chosen("fate", fates)
    if clicked := clickable(objects_html(results.methods, counts, (method, fate)), "objects"):
        state.update(of_method=clicked["method"], fate=clicked["fate"])
        st.rerun()
    st.caption("An object is found if one predicted region matches it. A region that matches none counts as invented.")
    with widgets.toolbar():
        widgets.segments("Show", "fate", fates, show=objects.FATES.__getitem__, label_visibility="collapsed")
        widgets.one_method(results, dataset)
    _show_regions(results, dataset, method, fate)
