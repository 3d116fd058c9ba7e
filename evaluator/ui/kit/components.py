"""The dashboard's own browser components."""

from collections.abc import Callable, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from evaluator.reports.html.rendering import TEMPLATES
from evaluator.ui.kit import clicks
from evaluator.ui.kit.frame import ASSETS


def _read(*names: str) -> str:
    """A component is one module, so its files are joined. Each exports what the later ones use."""
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)


def _viewer(kind: str, files: Sequence[str] = ()) -> dict[str, str]:
    """`kind` is its class. One that extends the plain viewer has `files` of scripts, styles and controls."""
    own = {ending: _read(*(name for name in files if name.endswith(ending))) for ending in ("js", "css", "html")}
    shared = _read("dom.js", "viewer_files.js", "viewer_paint.js", "viewer_labels.js", "viewer.js", "viewer_main.js")
    return {
        "css": _read("viewer.css") + own["css"],
        "js": f"{shared}\n{own['js']}\nexport default mountViewer({kind});",
        "html": _read("viewer.html").replace('<div class="foot">', own["html"] + '<div class="foot">'),
    }


_BOARD_CSS = (TEMPLATES / "board.css").read_text("utf-8")
_SOURCES: dict[str, dict[str, Any]] = {
    "clickable": {
        "css": _BOARD_CSS + _read("swatch.css", "clickable.css"),
        "js": _read("clickable.js"),
        "html": '<div class="content"></div>\n',
    },
    "viewer": _viewer("Viewer"),
    "volume": _viewer("VolumeViewer", ["volume_files.js", "volume_paint.js", "volume.js", "volume.css", "volume.html"]),
    "instances": _viewer("InstanceViewer", ["instances.js"]),
    "heat": _viewer("ScoreViewer", ["scores.js", "scores.css"]),
    "ticks": {
        "css": _read("swatch.css", "ticks.css"),
        "js": _read("dom.js", "ticks.js"),
        "html": '<div class="ticks"></div>\n',
    },
    "curves": {
        "css": _read("swatch.css", "curves.css"),
        "js": _read("dom.js", "curves_panel.js", "curves.js"),
        "html": _read("curves.html"),
    },
}
_CLEAR, _GRID = "rgba(0,0,0,0)", "rgba(128,128,128,0.16)"
_CHART_STYLE = {
    "paper_bgcolor": "white",  # for a downloaded picture; page.css clears it on the page
    "legend": {"bgcolor": _CLEAR},
    "plot_bgcolor": _CLEAR,
    "font": {"family": '"Source Sans", sans-serif', "size": 12},
    "modebar": {"bgcolor": _CLEAR, "color": "gray", "activecolor": "#2F8FCB"},
}


def mount(name: str, data: Any, key: str, on_event: Callable[[], None]) -> None:
    """Show a component. `on_event` finds what it reported under its key."""
    # Registering the same source again is free, and survives a restart of Streamlit's runtime.
    component = st.components.v2.component(f"maskboard_{name}", **_SOURCES[name])
    component(data=data, key=key, on_event_change=on_event)


def clickable(html: Markup, key: str, current: int | None = None) -> dict[str, Any] | None:
    """Show a rendered template. Returns the `action` of the element that was clicked.

    `current` is the place of a table's row to mark. Unlike a mark in the HTML, it moves without a new table.
    """

    def heard() -> None:
        if action := st.session_state[key].get("event"):
            clicks.note(key, action)

    mount("clickable", {"html": str(html), "current": current}, key, heard)
    return clicks.take(key)


def in_page_colours(figure: go.Figure) -> go.Figure:
    """Return it without a template, in colours that suit both themes. The page's style colours its text."""
    figure.update_layout(template=None, autosize=True, overwrite=True)
    figure.update_layout(_CHART_STYLE)
    for axis in (*figure.select_xaxes(), *figure.select_yaxes()):
        axis.gridcolor, axis.zeroline = _GRID, False
    return figure


def _show_chart(figure: go.Figure, key: str, **options: Any) -> Any:
    """Streamlit hands Plotly a copy of each new chart, which is drawn again unless nothing seems to differ.

    A template always does. Other data makes another element, so the fixed revision never keeps an old picture.
    """
    return st.plotly_chart(in_page_colours(figure).update_layout(datarevision=0), key=key, theme=None, **options)


def chart(figure: go.Figure, key: str, file_stem: str) -> None:
    """`file_stem` names a picture that the user downloads."""
    picture = {"filename": file_stem, "width": 1200, "scale": 2}
    _show_chart(figure, key, config={"toImageButtonOptions": picture, "displaylogo": False})


def clickable_chart(figure: go.Figure, key: str) -> list[Any] | None:
    """Returns the custom data of the point that was clicked."""
    figure.update_layout(clickmode="event+select", dragmode="pan")  # as Streamlit would, after the first drawing
    event = _show_chart(figure, key, on_select="rerun", selection_mode="points", config={"displayModeBar": False})
    data = next((point["customdata"] for point in event.selection.points if "customdata" in point), None)
    return list(data.values()) if isinstance(data, dict) else data
