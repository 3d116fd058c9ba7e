"""Clicks that wait for the script. Streamlit drops one if the next action comes before the script has reached it."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def _waiting() -> dict[str, Any]:
    return st.session_state.setdefault("waiting-clicks", {})


def note(key: str, click: Any) -> None:
    """Call it from a callback, which runs before the script does."""
    _waiting()[key] = click


def take(key: str) -> Any:
    return _waiting().pop(key, None)


def forget_all() -> None:
    """Those that a whole run of the script did not take were for something that is gone."""
    _waiting().clear()


def button(label: str, key: str = "", within: DeltaGenerator | None = None, **looks: Any) -> bool:
    key = key or f"button-{label}"
    (within or st).button(label, key, on_click=note, args=(key, True), **looks)
    return bool(take(key))
