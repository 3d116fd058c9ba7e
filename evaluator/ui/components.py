"""The dashboard's own browser components."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from evaluator.reports.board_html import BOARD_CSS
from evaluator.ui.frame import ASSETS


def _read(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)


_SOURCES = {
    "clickable": {
        "css": BOARD_CSS + _read("clickable.css"),
        "js": _read("clickable.js"),
        "html": '<div class="content"></div>\n',
    },
    "viewer": {
        "css": _read("viewer.css"),
        "js": _read("viewer_paint.js", "viewer.js"),
        "html": _read("viewer.html"),
    },
}


def mount(name: str, data: Any, key: str, on_event: Callable[[], None] = lambda: None) -> dict[str, Any] | None:
    """Show a component. Returns what it reported, on the one rerun that follows."""
    # Registering the same source again is free, and survives a restart of Streamlit's runtime.
    component = st.components.v2.component(f"maskboard_{name}", **_SOURCES[name])  # type: ignore[arg-type]
    return component(data=data, key=key, on_event_change=on_event).event


def clickable(html: str, key: str) -> dict[str, Any] | None:
    """Show HTML in which all users' text is escaped. Returns the `action` of the element that was clicked."""
    return mount("clickable", {"html": html}, key)


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displaylogo": False})


def clickable_chart(figure: go.Figure, key: str) -> list[Any] | None:
    """Returns the custom data of the point that was clicked."""
    event = st.plotly_chart(
        figure, key=key, on_select="rerun", selection_mode="points", config={"displayModeBar": False}
    )
    data = next((point["customdata"] for point in event.selection.points if "customdata" in point), None)
    return list(data.values()) if isinstance(data, dict) else data
