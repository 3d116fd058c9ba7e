"""The curves component's side in Python: what it is sent, and what it reports."""

import base64
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from evaluator.internals import streamlit_chart_script
from evaluator.reports.models.curves import CurveChart, Line, Panel, Window, curve_title
from evaluator.reports.plotly.curves import curves_figure
from evaluator.ui.kit import choices, state
from evaluator.ui.kit.axes import choose_axes, chosen_axes
from evaluator.ui.kit.components import in_page_colours, mount
from evaluator.ui.panels.curves_pin import Pin

_MOST_POINT_TRACES = 8  # of one panel, as the page may have many


def _line(chart: CurveChart, line: Line) -> dict[str, Any]:
    """Return what the cursor and the legend need of a line."""
    return {
        "id": line.subset or line.method.name,
        "method": line.method.name,
        "subset": line.subset,
        "label": line.label,
        "colour": line.method.look.colour,
        "dash": "solid" if chart.is_difference else line.method.look.dash,
        "isOurs": line.method.is_ours,
        "isWhole": line.is_whole,
        "x": None if chart.is_by_threshold else _packed(line.x),
        "y": _packed(line.y),
        "values": None if chart.is_by_threshold else _packed(line.values),
        "bands": [[_packed(band.low), _packed(band.high)] for band in line.bands],
        "best": line.best,
        "score": None if math.isnan(line.score) else line.score,
        "remark": line.remark,
    }


def _packed(values: np.ndarray) -> str:
    """JSON has no NaN, and would round."""
    return base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()


def _figure(chart: CurveChart, panel: Panel) -> str:
    """Return the report's figure of one panel, as JSON."""
    axes = chosen_axes(chart.kind, chart.is_difference)
    if isinstance(axes, str):
        window = chart.on_leaders(panel) if axes == "leaders" else chart.whole(panel)
    else:
        window = Window((axes[0], axes[1]), (axes[2], axes[3]))
    figure = curves_figure(replace(chart, panels=[panel]), window=window, most_point_traces=_MOST_POINT_TRACES)
    return in_page_colours(figure).to_json(validate=False, engine="json")


def panel_id(chart: CurveChart, panel: Panel) -> str:
    return f"{chart.kind}:{panel.dataset}"


def _panel(chart: CurveChart, panel: Panel, names_the_kind: bool) -> dict[str, Any]:
    return {
        "id": panel_id(chart, panel),
        "kind": chart.kind,
        "dataset": panel.dataset,
        "title": f"{panel.dataset} · {curve_title(chart.kind)}" if names_the_kind else panel.dataset,
        "xLabel": chart.x_label,
        "yLabel": chart.y_label,
        "isByThreshold": chart.is_by_threshold,
        "valueLabel": chart.value_label,
        "scoreLabel": chart.score_label,
        "sign": chart.sign,
        "isDifference": chart.is_difference,
        "all": [end for axis in chart.whole(panel) for end in axis],
        "leaders": [end for axis in chart.on_leaders(panel) for end in axis],
        "figure": _figure(chart, panel),
        "lines": [_line(chart, line) for line in panel.lines],
    }


def _heard(charts: Sequence[CurveChart]) -> None:
    if not (event := st.session_state["curves"].get("event")):
        return
    for chart in charts:
        choose_axes(chart.kind, event["look"]["axes"].get(chart.kind, "all"), chart.is_difference)
    state.update(panel=event["look"]["enlarged"])
    if "pin" in event:
        Pin(**event["pin"]).store()


def show_charts(charts: Sequence[CurveChart], level: int, pin: Pin | None) -> None:
    """`level` is where the cursor starts."""
    placed = [(chart, panel) for chart in charts for panel in chart.panels]
    datasets = list(dict.fromkeys(panel.dataset for _, panel in placed))
    placed.sort(key=lambda pair: datasets.index(pair[1].dataset))
    panels = [_panel(chart, panel, len(charts) > 1) for chart, panel in placed]
    look = {
        "axes": {chart.kind: chosen_axes(chart.kind, chart.is_difference) for chart in charts},
        "enlarged": state.of(choices.Curves).panel or None,
    }
    data = {
        "chartScript": streamlit_chart_script(),
        "panels": panels,
        "look": look,
        "level": level,
        "pin": vars(pin) if pin else None,
    }
    mount("curves", data, "curves", lambda: _heard(charts))
