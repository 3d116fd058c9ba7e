"""The selection. It lives in the session and is mirrored in the URL, so a pasted link opens the same view.

The URL holds just what the current page reads; the session remembers the rest between pages.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import streamlit as st

Value = str | int | float | bool | Iterable[str] | None


@dataclass
class _State:
    values: dict[str, list[str]] = field(default_factory=dict)
    published: dict[str, list[str]] | None = None
    read: set[str] = field(default_factory=set)
    changed: bool = False


def _state() -> _State:
    return st.session_state.setdefault("selection", _State())


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def adopt_url() -> None:
    """Follow a pasted link or the Back button. The navigation bar clears the URL, which changes nothing."""
    state, url = _state(), _url()
    if url and url != state.published and not state.changed:
        state.values = url
    state.read = set()


def publish_url() -> None:
    state = _state()
    wanted = {
        name: state.values[name] for name in sorted(state.read & set(state.values), key=lambda n: (n != "run", n))
    }
    state.published, state.changed = wanted, False
    if wanted != _url():
        st.query_params.from_dict(wanted)


def get_all(name: str) -> list[str]:
    _state().read.add(name)
    return _state().values.get(name, [])


def get(name: str, default: str = "") -> str:
    return next(iter(get_all(name)), default)


def update(**values: Value) -> None:
    """None, or an empty list, returns a parameter to its default."""
    state = _state()
    state.changed = True
    for name, value in values.items():
        items = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
        state.values[name] = [str(int(item) if isinstance(item, bool) else item) for item in items]
        if not items:
            del state.values[name]


def switch_run(run_id: str | None, keep: bool = False) -> None:
    """Another run has other names, so the selection starts afresh unless it is to be kept."""
    if not keep:
        _state().values = {}
    update(run=run_id)
