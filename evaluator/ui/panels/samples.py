"""The panels of the Samples page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import pandas as pd
import streamlit as st

from evaluator import api
from evaluator.analysis import objects
from evaluator.analysis.cuts import Cut, cut_of, level_above
from evaluator.analysis.digits import print_number
from evaluator.analysis.failures import Order, image_table
from evaluator.inputs.names import counted, fold
from evaluator.metrics import error_kinds
from evaluator.metrics.metric import Metric
from evaluator.metrics.prediction import Box
from evaluator.reports.html.rendering import render
from evaluator.reports.models.curves import Panel, curve_chart
from evaluator.reports.plotly.curves import curves_figure
from evaluator.results.pictured import rows_with_maps
from evaluator.results.results import Results
from evaluator.results.source import Sample
from evaluator.ui.kit import choices, frame, state, widgets
from evaluator.ui.kit.components import chart, clickable
from evaluator.ui.kit.context import Context, choose_dataset, choose_metric, require
from evaluator.ui.kit.downloads import csv_button, file_stem
from evaluator.ui.kit.gallery import Card, colour_key, show_gallery
from evaluator.ui.kit.text import literal
from evaluator.ui.panels.samples_training import choose_seed_and_step

_ORDERS = {"name": "By name", "worst": "Worst first", "best": "Best first"}
_ORDERS_OF_SEVERAL = {
    "lead": "Lead over the best other",
    "lag": "Lag behind the best other",
    "all fail": "All methods fail",
    "disagreement": "Methods disagree",
}
_OPEN_BEFORE = "image-open-before"
_GALLERY_PAGE = 48
_TABLE_PAGE = 100
_MOST_PANELS = 6
_MOST_IN_A_CARD = 3
_COLLAPSED: dict[str, Any] = {"label_visibility": "collapsed"}


@dataclass(frozen=True)
class Browse:
    """The images on offer, in order, and the one that is open."""

    run: api.OpenRun
    results: Results
    dataset: str
    metric: Metric
    order: str
    method: str | None  # the one that sorts; None for the mean of all
    shown: list[str]
    table: pd.DataFrame
    position: int
    is_gallery: bool
    level: int | None  # the threshold that was pinned on a curve, at which the scores are then taken
    boxes: Mapping[int, Box]  # by row, where the list is one of objects

    @property
    def sample(self) -> Sample:
        return self.results.source.sample(self.dataset, int(self.table.index[self.position]))

    @property
    def score_label(self) -> str:
        return self.metric.label if self.level is None and self.metric.of_class is None else self.metric.family

    def cut(self, method: str) -> Cut | None:
        return cut_of(self.results, self.dataset, method, self.sample.row, self.metric, self.level)

    def open(self, row: int) -> None:
        state.update(image=self.results.source.sample(self.dataset, row).image, layout=None)


def _choose_order(results: Results, methods: list[str], is_pinned: bool) -> tuple[str, str | None]:
    orders = _ORDERS | (_ORDERS_OF_SEVERAL if len(methods) > 1 else {})
    if is_pinned:
        orders["loss"] = "Lose most at this cut"
    if objects.KEYS[0] in results.keys and results.task.has("thresholds"):
        orders |= objects.FATES
    order = widgets.select("Order", "order", list(orders), "name", orders.__getitem__, width=200, **_COLLAPSED)
    if len(methods) < 2 or order not in ("worst", "best", "lead", "lag", "loss", "missed", "invented"):
        return order, state.of(choices.Samples).method if state.of(choices.Samples).method in methods else None
    needs_a_method = order in ("lead", "lag", "missed", "invented")
    ours = results.ours.name if results.ours else None

    def show(name: str) -> str:
        return f"for {results.methods[name].label}" if name else "for all methods"

    options, default = (methods, ours) if needs_a_method else (["", *methods], "")
    return order, widgets.select("By", "method", options, default, show, width=160, **_COLLAPSED) or None


def _choose_panels(results: Results, methods: list[str], sorting: str | None) -> list[str]:
    """Ours comes first, and then the method that sorts."""
    default = sorted(methods, key=lambda name: (not results.methods[name].is_ours, name != sorting))[:_MOST_PANELS]
    if len(methods) < 3:
        return [name for name in dict.fromkeys(state.of(choices.Samples).shown) if name in methods] or default
    with st.popover("Panels"), st.container(width=420):
        about = "The first two are A and B in the view that compares them."
        return widgets.several(
            "Panels", "shown", methods, default, lambda name: results.methods[name].label, help=about
        )


def choose_images(context: Context) -> Browse:
    results = context.results
    with widgets.toolbar():
        layout = widgets.segments("Layout", "layout", ["viewer", "gallery"], show=str.capitalize, **_COLLAPSED)
        dataset = choose_dataset(results)
        results = choose_seed_and_step(results, dataset)
        metric = choose_metric(context)
        methods = results.methods_on(dataset)
        level = state.of(choices.Samples).level if metric.curve in results.curve_names else None
        order, method = _choose_order(results, methods, level is not None)
        search = widgets.text("Search", "search", placeholder="Image name", width=130, **_COLLAPSED)
        shown = _choose_panels(results, methods, method)
    require(context, metric)
    names = results.source.masks(dataset).image
    table = image_table(
        results, dataset, metric.key, cast(Order, "name" if order in objects.FATES else order), method, level
    )
    boxes = objects.largest_by_image(results, dataset, method or methods[0], order) if order in objects.FATES else {}
    if order in objects.FATES:
        table = table.loc[list(boxes)]
    with_maps = table.index.isin(rows_with_maps(results, dataset, methods))
    if context.run.stored.manifest.is_recorded and with_maps.any() and not with_maps.all():
        is_wanted = names[table.index] == state.of(choices.Samples).image
        if widgets.toggle(f"Only the {with_maps.sum():,} images whose maps were kept", "only_kept", default=True):
            table = table[with_maps | is_wanted]
    if search:
        table = table[[fold(search.strip()) in fold(name) for name in names[table.index]]]
    if table.empty:
        st.info("No image in this view has such a name." if search else "No image in this view has such an object.")
        frame.end_page()
    position = _position(names[table.index].tolist())
    return Browse(
        context.run, results, dataset, metric, order, method, shown, table, position, layout == "gallery", level, boxes
    )


def _position(listed: list[str]) -> int:
    """If the open image leaves the list, as one does that loses its star, the next one takes its place."""
    wanted = state.of(choices.Samples).image
    before, position_before = st.session_state.get(_OPEN_BEFORE, ("", 0))
    if wanted in listed or not wanted:
        position = listed.index(wanted) if wanted else 0
    elif wanted == before:
        position = min(position_before, len(listed) - 1)
    else:
        st.toast(literal(f"The image {wanted} is not in this view, so the first one is open."))
        position = 0
    st.session_state[_OPEN_BEFORE] = wanted, position
    return position


def _page(browse: Browse, size: int) -> tuple[pd.DataFrame, int, int]:
    """Its rows, its number and how many there are. Until the user turns it, it follows the open image."""
    pages = math.ceil(len(browse.table) / size)
    page = widgets.number_in("page", 1, pages, browse.position // size + 1)
    return browse.table.iloc[(page - 1) * size : page * size], page, pages


def _as_csv_table(browse: Browse) -> pd.DataFrame:
    table = browse.table.rename(columns=lambda name: browse.results.methods[name].label)
    table.insert(0, "image", browse.results.source.masks(browse.dataset).image, allow_duplicates=True)
    return table


def _show_foot(browse: Browse, page: int, pages: int, caption: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(caption), width="stretch")
        widgets.page_number(pages, "page", page)
        scores = browse.metric.key if browse.level is None else f"{browse.metric.curve} at {browse.level / 255:.3f}"
        csv_button(browse.results, lambda: _as_csv_table(browse), file_stem(browse.run, browse.dataset, scores))


def _about_scores(browse: Browse) -> str:
    if browse.level is not None:
        return f"{browse.score_label} of {len(browse.table):,} images at the threshold {browse.level / 255:.3f}."
    at_best = ", each at its method's best threshold for the dataset" if browse.metric.mode == "best" else ""
    cases = counted(len(browse.table), "volume" if browse.results.task.has("volumes") else "image")
    return f"{browse.score_label} {browse.metric.arrow} of {cases}{at_best}."


def show_table(browse: Browse) -> None:
    rows, page, pages = _page(browse, _TABLE_PAGE)
    html = render(
        "images",
        rows=rows,
        names=browse.results.source.masks(browse.dataset).image,
        methods=[browse.results.methods[name] for name in rows],
        stars={image for dataset, image in browse.run.notes.stars if dataset == browse.dataset},
        metric=browse.metric,
        sorting=browse.method if browse.order != "name" else None,
    )
    if clicked := clickable(html, "scores", current=browse.position - (page - 1) * _TABLE_PAGE):
        if "row" in clicked:
            browse.open(int(clicked["row"]))
        else:
            is_again = (clicked["method"], browse.order) == (browse.method, "worst")
            order = "name" if not clicked["method"] else "best" if is_again else "worst"
            state.update(method=clicked["method"], order=order)
        st.rerun()
    _show_foot(browse, page, pages, f"{_about_scores(browse)} Click a row to open it, or a heading to sort.")


def _card(browse: Browse, row: int, scores: pd.Series) -> Card:
    """It shows the methods that its place in the order is about."""
    best_first = list((browse.metric.sign * scores).dropna().sort_values(ascending=False, kind="stable").index)
    methods = browse.shown[:_MOST_IN_A_CARD]
    if browse.order in ("lead", "lag") and browse.method:
        methods = [browse.method, *[name for name in best_first if name != browse.method][:1]]
    elif browse.order == "disagreement" and len(best_first) > 1:
        methods = [best_first[0], best_first[-1]]
    caption = " · ".join(print_number(scores[name], browse.metric.decimals) or "–" for name in methods)
    return Card(row, caption, methods, kind="kinds" if browse.metric.key in error_kinds.KEYS else "errors")


def show_thumbnails(browse: Browse) -> None:
    rows, page, pages = _page(browse, _GALLERY_PAGE)
    cards = [_card(browse, row, rows.loc[row]) for row in rows.index]
    current = browse.sample.row if state.of(choices.Samples).image else None
    pictured, every = len(cards[0].methods), len(browse.table.columns)
    some = f" Each card has {pictured} of the {every} methods, which Panels chooses." if pictured < every else ""
    st.caption(f"{colour_key(browse.results)}{some}")
    clicked = show_gallery(browse.results, browse.dataset, cards, "gallery", browse.metric, browse.level, current)
    if clicked is not None:
        browse.open(clicked)
        st.rerun()
    _show_foot(browse, page, pages, _about_scores(browse))


def show_own_curves(browse: Browse) -> None:
    """On request, since a new chart takes longer than all the rest of a step to the next image."""
    if not widgets.toggle("This image's curves", "own_curves"):
        return
    single = browse.results.only(methods=browse.shown).at_image(browse.dataset, browse.sample.row)
    moved_to = state.of(choices.Samples).cut
    levels = {method: cut.level for method in browse.shown if (cut := browse.cut(method))}
    if moved_to is not None:
        levels = dict.fromkeys(levels, level_above(moved_to))
    charts = []
    for curves in (curve_chart(single, kind) for kind in ("pr", "f")):
        lines = [replace(line, best=levels[line.method.name]) for panel in curves.panels for line in panel.lines]
        charts.append(replace(curves, panels=[Panel(browse.sample.image, lines)] if lines else []))
    chart(curves_figure(*charts, panel_height=330), "own-curves", file_stem(browse.run, browse.sample.image, "curves"))
    st.caption("Markers show the viewer's thresholds.")
