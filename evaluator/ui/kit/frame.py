"""What surrounds every page: the logo, the URL, and messages instead of tracebacks."""

import logging
from functools import cache
from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage
from streamlit.runtime.state import SafeSessionState

from evaluator import internals, workspace
from evaluator.errors import MaskboardError
from evaluator.ui.kit import clicks, state
from evaluator.ui.kit.text import message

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
def _scripts() -> str:
    """One mends the history. One loads Streamlit's 5 MB of chart code while the user reads, not at the first chart."""
    # If the server is gone meanwhile, Streamlit says so itself.
    loads = f'import(new URL("{internals.streamlit_chart_script()}", location)).catch(() => {{}});'
    history = (ASSETS / "history.js").read_text("utf-8")
    return f"<script>{history} setTimeout(() => {{ {loads} }}, 1500)</script>"


def is_arrival() -> bool:
    """Return True if the user has just come from another page."""
    return bool(st.session_state["is-arrival"])


def show(page: StreamlitPage) -> None:
    internals.let_callbacks_finish(SafeSessionState)
    state.adopt_url()
    st.session_state["is-arrival"] = st.session_state.get("last-page") != page.title
    st.session_state["last-page"] = page.title
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "page.css")
    st.html(_scripts(), unsafe_allow_javascript=True)
    try:
        page.run()
    except _PageEnd:
        pass
    except MaskboardError as error:
        st.error(message(error.message))
    clicks.forget_all()
    state.publish_url()


def show_fault(error: Exception) -> bool:
    if isinstance(error, MaskboardError):  # from a callback or a dialog
        st.error(message(error.message))
    else:
        logging.getLogger(__name__).error("A page failed", exc_info=error)
        st.error("Maskboard ran into a fault of its own. Your runs are safe; the server's log has the details.")
    return True
