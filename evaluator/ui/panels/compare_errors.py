"""The Compare page's panel on why a method is worse: its wrong pixels by kind."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis import errors
from evaluator.metrics.error_kinds import KEYS
from evaluator.metrics.metric import Metric
from evaluator.reports.html.errors import gaps_html, kinds_html
from evaluator.reports.options import ExportOptions
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import Context, choose_dataset, choose_pair
from evaluator.ui.kit.downloads import download_button, file_stem
from evaluator.ui.kit.gallery import open_samples

_COLUMNS = ("iou_pooled", *KEYS)
_DOWNLOADS = {"Figure as PDF": "pdf", "Figure as PNG": "png", "Table as LaTeX": "tex", "Table as CSV": "csv"}


def _offer_downloads(context: Context, dataset: str) -> None:
    # As the kinds are, the IoU beside them is taken at 0.5.
    results = context.results.only([dataset]).at_half()
    stem = file_stem(context.run, dataset, "errors")
    with st.popover("Export", icon=":material/download:"):
        for label, extension in _DOWNLOADS.items():
            options = ExportOptions(
                table="errors" if extension == "tex" else "summary", figure="errors", percent=extension == "tex"
            )
            download_button(label, context.run, results, _COLUMNS, options, f"{stem}.{extension}")


def show_errors(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    with bar:
        dataset = choose_dataset(context.results)
        results = context.results.only([dataset])
        shares = errors.error_shares(results).dropna(subset="iou")
        pair = (
            choose_pair(results.only(methods=list(shares.method)), results.metric("iou_pooled"))
            if len(shares) > 1
            else ()
        )
        st.space("stretch")
        _offer_downloads(context, dataset)
    if shares.empty:
        st.info("Neither the masks nor the maps in this view have any object.")
        return

    clicked = None
    if pair and not (gaps := errors.error_gaps(results, dataset, *pair)).empty:
        clicked = clickable(gaps_html(gaps, *(results.methods[name] for name in pair)), "gaps")
    clicked = clickable(kinds_html(results.methods, shares, pair), "kinds") or clicked
    if clicked:
        method = clicked["method"]
        shown = [method, *(other for other in pair if other != method)][:2]
        open_samples(dataset, method=method, metric=clicked["key"], order="worst", view="kinds", shown=shown)
