"""What surrounds every page: the logo, the URL, and messages instead of tracebacks."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NoReturn

import streamlit as st

from evaluator import workspace
from evaluator.errors import MaskboardError
from evaluator.internals import streamlit_chart_scripts
from evaluator.ui.kit import state
from evaluator.ui.kit.text import literal

ASSETS = Path(__file__).with_name("assets")
ICON = ASSETS / "icon.svg"


class _PageEnd(Exception):
    """Unlike `st.stop`, it still lets the URL be updated."""


def page_path(name: str) -> Path:
    return workspace.APP_FOLDER / "pages" / f"{name}.py"


def end_page() -> NoReturn:
    raise _PageEnd


def go(page: str, /, **selection: state.Value) -> NoReturn:
    state.update(**selection)
    st.switch_page(page_path(page), query_params=state.as_query())


@cache
def _chart_preloader() -> str:
    """A script that loads Streamlit's 5 MB of chart code while the user reads, and not at the first chart."""
    # If the server is gone meanwhile, Streamlit says so itself.
    loads = "".join(f'import(new URL("{url}", location)).catch(() => {{}});' for url in streamlit_chart_scripts())
    return f"<script>setTimeout(() => {{ {loads} }}, 300)</script>"


def show(page: Callable[[], None]) -> None:
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "page.css")
    state.adopt_url()
    try:
        page()
    except _PageEnd:
        pass
    except MaskboardError as error:
        st.error(literal(str(error)))
    state.publish_url()
    st.html(_chart_preloader(), unsafe_allow_javascript=True)


def show_fault(error: Exception) -> bool:
    if isinstance(error, MaskboardError):  # from a callback or a dialog
        st.error(literal(str(error)))
    else:
        logging.getLogger(__name__).error("A page failed", exc_info=error)
        st.error("Maskboard ran into a fault of its own. Your runs are safe; the server's log has the details.")
    return True
