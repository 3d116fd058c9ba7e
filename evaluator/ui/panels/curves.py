"""The panel of the Curves page."""

import streamlit as st

from evaluator.reports.models.curves import curve_chart, curve_title
from evaluator.reports.plotly.curves import curves_figure
from evaluator.results.results import Results
from evaluator.ui.kit import widgets
from evaluator.ui.kit.components import chart

_KINDS = {"pr": "Precision–recall", "f": "F-measure", "roc": "ROC", "other": "Another metric"}


def choose_curve(results: Results) -> str:
    with widgets.toolbar():
        kind = widgets.segments("Curve", "curve", list(_KINDS), "pr", _KINDS.__getitem__, label_visibility="collapsed")
        if kind != "other":
            return kind
        return widgets.select(
            "Metric",
            "curve_metric",
            results.curve_names,
            "e",
            curve_title,
            width=220,
            label_visibility="collapsed",
        )


def show_curves(results: Results, kind: str) -> None:
    curves = curve_chart(results, kind)
    chart(curves_figure(curves), "curves")
    iso = f" Dotted lines have equal F at β² = {curves.iso_beta2:g}." if curves.iso_beta2 else ""
    st.caption(f"Markers show {curves.best_meaning}.{iso} Drag to zoom; click a name to hide it.")
