"""The Curves page: its row of controls, its charts and their download."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis.cuts import level_above
from evaluator.reports.export import FIGURES
from evaluator.reports.models.closer_curves import MOST_SLICES, chart_for
from evaluator.reports.models.curves import CurveChart, curve_chart, curve_title, judged_by
from evaluator.reports.options import ExportOptions
from evaluator.reports.plotly.curves import curves_figure
from evaluator.results.results import Results
from evaluator.ui.kit import choices, state, widgets
from evaluator.ui.kit.axes import as_export_options, chosen_axes
from evaluator.ui.kit.context import Context
from evaluator.ui.kit.controls import control
from evaluator.ui.kit.downloads import download_button, file_stem
from evaluator.ui.kit.text import literal
from evaluator.ui.panels.curves_component import panel_id, show_charts
from evaluator.ui.panels.curves_pin import show_pin, stored_pin

_KINDS = {"pr": "PR", "f": "F", "roc": "ROC", "other": "Other"}
_COLLAPSED: dict[str, Any] = {"label_visibility": "collapsed"}


def usual_curve(context: Context) -> str:
    """Return the curve of the first column that has one, such as Dice for polyps."""
    curves = (context.results.metric(key).curve for key in context.keys)
    return next((name for name in curves if name in context.results.curve_names and name != "e"), "f")


def _choose_kinds(context: Context) -> list[str]:
    """With one dataset there is room for two kinds."""
    results, usual = context.results, usual_curve(context)
    default = ["pr", "f" if usual == "f" else "other"]
    if len(results.datasets) > 1:
        default = ["pr"] if usual == "f" else ["other"]
    kinds = widgets.several_segments("Curves", "curve", list(_KINDS), default, _KINDS.__getitem__, **_COLLAPSED)
    if "other" in kinds:
        first = "e" if usual == "f" else usual
        other = widgets.select(
            "Metric", "curve_metric", results.curve_names, first, curve_title, width=150, **_COLLAPSED
        )
        kinds[kinds.index("other")] = other
    return list(dict.fromkeys(kinds))


def _choose_detail(results: Results) -> ExportOptions:
    """A difference and a look into one method exclude each other."""
    baseline = widgets.choose_method("Difference from", "difference", results) if len(results.methods) > 1 else None
    method = widgets.choose_method("Look into", "into", results)
    if baseline or not method:
        return ExportOptions(difference_from=baseline)
    slices = results.images.slices
    facets = [facet for facet in slices.facets if 1 < len(slices.present(facet, results.datasets)) <= MOST_SLICES]
    details = {"band": "95% band", "spread": "Spread of images"} | {
        facet: f"By {slices.facets[facet].label.lower()}" for facet in facets
    }
    detail = widgets.select("Detail", "detail", list(details), "band", details.__getitem__, width=165, **_COLLAPSED)
    return ExportOptions(look_into=method, look_at=detail)


def _offer_downloads(context: Context, charts: Sequence[CurveChart], options: ExportOptions) -> None:
    """Of what is in sight, with the same axes."""
    results = context.results
    enlarged = [
        (chart, panel)
        for chart in charts
        for panel in chart.panels
        if panel_id(chart, panel) == state.of(choices.Curves).panel
    ]
    if enlarged:
        charts = [enlarged[0][0]]
        results = results.only([enlarged[0][1].dataset])
    with st.popover("Export", icon=":material/download:"):
        options = replace(options, scores=control(ExportOptions.declared()["scores"]))
        for chart in charts:
            axes = as_export_options(chosen_axes(chart.kind, chart.is_difference), chart.is_by_threshold)
            figure = options.changed(figure=chart.kind, **axes)
            stem = file_stem(
                context.run,
                chart.kind,
                *results.view.subset,
                options.look_into and f"{options.look_into} {options.look_at}",
                options.difference_from and f"minus {options.difference_from}",
            )
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(curve_title(chart.kind), width=130)
                for extension in FIGURES:
                    download_button(
                        extension.upper(), context.run, results, context.keys, figure, f"{stem}.{extension}"
                    )
        st.caption("For a paper, with these axes. The Export page also sets the width and the grid.")


def show_curves(context: Context, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        kinds = _choose_kinds(context)
        options = _choose_detail(results)
    if options.difference_from or (options.look_into and options.look_at == "spread"):
        kinds = list(dict.fromkeys(map(judged_by, kinds)))
    charts = [chart for kind in kinds if (chart := chart_for(results, replace(options, figure=kind))).panels]
    if not charts:
        st.info("These methods have no scored image in common.")
        return
    with bar:
        st.space("stretch")
        _offer_downloads(context, charts, options)
    pin = stored_pin(results, kinds)
    show_charts(charts, level_above(results.view.threshold), pin)
    markers = "A filled marker is a method's best threshold, and a ring is where the cursor stands."
    st.caption(literal(" ".join(dict.fromkeys(chart.caption or markers for chart in charts))))
    if pin:
        show_pin(results, pin)


def small_curves(context: Context, results: Results) -> go.Figure:
    usual = usual_curve(context)
    chart = curve_chart(results, "pr" if usual == "f" else usual)
    untitled = [replace(panel, dataset="") for panel in chart.panels]
    return curves_figure(replace(chart, panels=untitled), most_point_traces=0)
