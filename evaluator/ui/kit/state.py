"""The selection. It lives in the session and is mirrored in the URL, so a pasted link opens the same view.

The URL holds just what the current page reads; the session remembers the rest between pages.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import streamlit as st

from evaluator.options import Settings

Value = str | int | float | bool | Iterable[str] | None
# The Evaluate page's draft, which belongs to no run.
DRAFT = (
    "draft",
    "source",
    "fix",
    "checked",
    "join_clips",
    "base",
    "adds",
    "replaces",
    "run_name",
    "encoding",
    "extras",
    "region",
    *Settings.declared(),
)


@dataclass
class _State:
    values: dict[str, list[str]] = field(default_factory=dict)
    by_run: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    published: dict[str, list[str]] | None = None
    read: set[str] = field(default_factory=set)
    changed: bool = False


def _state() -> _State:
    return st.session_state.setdefault("selection", _State())


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _draft() -> dict[str, list[str]]:
    return {name: values for name, values in _state().values.items() if name in DRAFT}


def adopt_url() -> None:
    """Follow a pasted link or the Back button. The navigation bar clears the URL, which changes nothing."""
    state = _state()
    url = _url()
    if url and url != state.published and not state.changed:
        is_of_a_run = "run" in url and "source" not in url
        state.values = (_draft() if is_of_a_run else {}) | url
    state.read = set()


def publish_url() -> None:
    state = _state()
    names = sorted(state.read & set(state.values), key=lambda name: (name != "run", name))
    state.published = {name: state.values[name] for name in names}
    state.changed = False
    if state.published != _url():
        st.query_params.from_dict(state.published)


def get_all(name: str) -> list[str]:
    _state().read.add(name)
    return _state().values.get(name, [])


def peek(name: str) -> list[str]:
    """Without making it part of this page's URL."""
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
    """Another run has other names, so each run has a selection of its own, unless this one is to be kept."""
    state = _state()
    if not keep:
        state.by_run[get("run")] = {name: values for name, values in state.values.items() if name not in DRAFT}
        state.values = _draft() | (state.by_run.get(run_id, {}) if run_id else {})
    update(run=run_id)


def as_query() -> dict[str, list[str]]:
    """The whole selection, for the URL of a page that is about to open."""
    return dict(_state().values)
