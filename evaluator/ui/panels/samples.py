"""The panels of the Samples page."""

import math
from dataclasses import dataclass, replace
from typing import Any, cast

import pandas as pd
import streamlit as st

from evaluator import api
from evaluator.analysis.digits import print_number
from evaluator.analysis.failures import Order, image_table
from evaluator.inputs.names import fold
from evaluator.metrics.metric import Metric
from evaluator.reports.models.curves import curve_chart
from evaluator.reports.plotly.curves import curves_figure
from evaluator.results.results import Results
from evaluator.results.source import Sample
from evaluator.ui.kit import frame, state, widgets
from evaluator.ui.kit.components import chart
from evaluator.ui.kit.context import Context, choose_dataset, choose_metric, require
from evaluator.ui.kit.gallery import show_gallery

_ORDERS = {
    "name": "Name",
    "worst": "Worst first",
    "best": "Best first",
    "all fail": "All methods fail",
    "disagreement": "Methods disagree",
}
_PAGE = 9  # thumbnails
_MOST_PANELS = 6
_MOST_ROWS = 100_000  # Streamlit gives up row selection on much larger tables.


@dataclass(frozen=True)
class Browse:
    """The images on offer, in order, and the one that is open."""

    run: api.OpenRun
    results: Results
    dataset: str
    metric: Metric
    method: str  # the one that sorts; "" for the mean of all
    shown: list[str]
    table: pd.DataFrame
    position: int

    @property
    def sample(self) -> Sample:
        return self.results.source.sample(self.dataset, int(self.table.index[self.position]))

    def open(self, row: int) -> None:
        state.update(image=self.results.source.sample(self.dataset, row).image, zoom=None, page=None)


def choose_images(context: Context) -> Browse:
    results = context.results
    afresh = ["image", "zoom", "page"]
    with widgets.toolbar():
        dataset = choose_dataset(results)
        metric = choose_metric(context)
        methods = results.methods_on(dataset)
        order = widgets.select("Order", "order", list(_ORDERS), "name", _ORDERS.__getitem__, afresh, width=175)
        method = widgets.select(
            "By", "method", ["", *methods], "", lambda name: name or "All methods", afresh, width=170
        )
        search = widgets.text("Search", "search", afresh, placeholder="Image name", width=170)
        about = "The first two are A and B in the view that compares them."
        shown = widgets.several(
            "Panels",
            "shown",
            methods,
            placeholder="All" if len(methods) <= _MOST_PANELS else "First six",
            help=about,
        )
    require(context, metric)
    names = results.source.masks(dataset).image
    table = image_table(results, dataset, metric.key, cast(Order, order), method)
    if search:
        table = table[[fold(search.strip()) in fold(name) for name in names[table.index]]]
    if table.empty:
        st.info("No image in this view has such a name.")
        frame.end_page()
    listed = names[table.index].tolist()
    position = listed.index(state.get("image")) if state.get("image") in listed else 0
    shown = shown or sorted(methods, key=lambda name: name != method)[:_MOST_PANELS]
    return Browse(context.run, results, dataset, metric, method, shown, table, position)


def show_table(browse: Browse) -> None:
    table = browse.table.head(_MOST_ROWS)
    names = browse.results.source.masks(browse.dataset).image[table.index]
    starred = names.isin([image for dataset, image in browse.run.notes.stars if dataset == browse.dataset])
    # Columns are numbered, because a method may have any name.
    shown = pd.DataFrame(
        {"star": starred.map({True: "★", False: ""}), "image": names} | {f"m{i}": table[m] for i, m in enumerate(table)}
    )
    config: dict[str, Any] = {
        "star": st.column_config.TextColumn("★", width=30, pinned=True),
        "image": st.column_config.TextColumn("Image", pinned=True),
    }
    config |= {
        f"m{i}": st.column_config.NumberColumn(m, format=f"%.{browse.metric.decimals}f") for i, m in enumerate(table)
    }

    def clicked() -> None:
        for row, _ in st.session_state["scores"].selection.cells:
            browse.open(int(table.index[row]))

    st.dataframe(
        shown,
        hide_index=True,
        column_config=config,
        height=345,
        key="scores",
        on_select=clicked,
        selection_mode="single-cell",
        placeholder="–",
    )
    cut = f" The table lists the first {_MOST_ROWS:,}." if len(browse.table) > _MOST_ROWS else ""
    at_best = ", each at its method's best threshold for the dataset" if browse.metric.mode == "best" else ""
    st.caption(f"{browse.metric.heading} of {len(browse.table):,} images{at_best}. Click a row to open it.{cut}")


def show_thumbnails(browse: Browse) -> None:
    pages = math.ceil(len(browse.table) / _PAGE)
    method = browse.method or browse.shown[0]
    page = widgets.number_in("page", 1, pages, browse.position // _PAGE + 1)
    scores = browse.table[method].iloc[(page - 1) * _PAGE : page * _PAGE]
    cards = [(row, print_number(value, browse.metric.decimals)) for row, value in scores.items()]
    if (row := show_gallery(browse.results, browse.dataset, cards, [method], "gallery", browse.sample.row)) is not None:
        browse.open(row)
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        turned_to = st.pagination(pages, default=page, width="stretch", key=f"gallery-{page}-of-{pages}")
        st.text(f"Errors of {method}")
    if turned_to != page:
        state.update(page=turned_to)
        st.rerun()


def show_own_curves(browse: Browse) -> None:
    single = browse.results.only(methods=browse.shown).at_image(browse.dataset, browse.sample.row)
    st.subheader("This image's curves", anchor=False)
    named = []
    for kind in ("pr", "f"):
        curves = curve_chart(single, kind)
        named.append(replace(curves, panels=[replace(panel, dataset=browse.sample.image) for panel in curves.panels]))
    chart(curves_figure(*named, panel_height=330), "own-curves")
