"""Widgets whose values are part of the selection, and so of the URL.

A value in the URL that is not on offer falls back to the default. What the user has not
touched follows its default and stays out of the URL.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from evaluator.errors import MaskboardError
from evaluator.results.results import Results
from evaluator.ui.kit import state
from evaluator.ui.kit.text import literal, message

Label = Callable[[str], str]
_MOST_PILLS = 9


def _bound(name: str, value: Any) -> dict[str, Any]:
    """The keywords that tie a widget to a parameter.

    A widget that is out of sight, as in a closed popover, does not hear of a new value and later resends its
    old one. So whenever anything but the widget itself changes the value, a new widget takes its place.
    """
    known: dict[str, tuple[Any, int]] = st.session_state.setdefault("widget-values", {})
    last_value, generation = known.get(name, (value, 0))
    generation += last_value != value
    known[name] = value, generation
    key = f"widget-{name}-{generation}"
    st.session_state[key] = value

    def changed() -> None:
        chosen = st.session_state[key]
        known[name] = chosen, generation
        state.update(**{name: chosen})

    return {"key": key, "on_change": changed}


def chosen(name: str, options: Sequence[str], default: str | None = None) -> str:
    fallback = options[0] if default not in options else str(default)
    return state.text_of(name) if state.text_of(name) in options else fallback


def select(
    label: str,
    name: str,
    options: Sequence[str],
    default: str | None = None,
    show: Label = str,
    **extra: Any,
) -> str:
    value = chosen(name, options, default)
    st.selectbox(label, options, format_func=show, **_bound(name, value), **extra)
    return value


def choose_method(label: str, name: str, results: Results) -> str | None:
    """One of the shown methods, or none. The label is part of each option, so that it needs no line of its own."""

    def show(method: str) -> str:
        return f"{label} {results.methods[method].label}" if method else f"{label}…"

    return select(label, name, ["", *results.methods], "", show, width=225, label_visibility="collapsed") or None


def one_method(results: Results, dataset: str) -> str:
    """Of those with results on the dataset; ours by default."""
    methods = results.methods_on(dataset)
    if len(methods) < 2:
        return methods[0]
    labels = {name: results.methods[name].label for name in methods}
    ours = results.ours.name if results.ours else None
    return select("Method", "of_method", methods, ours, labels.__getitem__, width=190, label_visibility="collapsed")


def segments(
    label: str,
    name: str,
    options: Sequence[str],
    default: str | None = None,
    show: Label = str,
    **extra: Any,
) -> str:
    """All options in sight, one click each; a list if they are many."""
    if len(options) > _MOST_PILLS:
        return select(label, name, options, default, show, width=240, **extra)
    value = chosen(name, options, default)
    st.segmented_control(
        label,
        options,
        required=True,
        format_func=lambda option: literal(show(option)),
        **_bound(name, value),
        **extra,
    )
    return value


def several(
    label: str,
    name: str,
    options: Sequence[str],
    default: Iterable[str] = (),
    show: Label = str,
    **extra: Any,
) -> list[str]:
    value = [option for option in dict.fromkeys(state.texts_of(name)) if option in options] or list(default)
    st.multiselect(label, options, format_func=show, select_all=False, **_bound(name, value), **extra)
    return value


def several_segments(
    label: str, name: str, options: Sequence[str], default: Sequence[str], show: Label = str, **extra: Any
) -> list[str]:
    """In the order of the options. With none chosen, the default is."""
    value = [option for option in options if option in state.texts_of(name)] or list(default)
    st.segmented_control(label, options, selection_mode="multi", format_func=show, **_bound(name, value), **extra)
    return list(value)


def toggle(label: str, name: str, default: bool = False, **extra: Any) -> bool:
    value = (state.text_of(name) or str(int(default))) == "1"
    st.toggle(label, **_bound(name, value), **extra)
    return value


def number_in(name: str, low: Any, high: Any, default: Any) -> Any:
    """A number of the same type as `low`. `high` may be None."""
    try:
        value = type(low)(state.text_of(name))
    except ValueError:
        return default
    return value if low <= value <= (sys.float_info.max if high is None else high) else default


def number(label: str, name: str, low: Any, high: Any, default: Any, **extra: Any) -> Any:
    value = number_in(name, low, high, default)
    may_be_empty: dict[str, Any] = {"value": None} if default is None else {}
    st.number_input(label, low, high, **may_be_empty, **_bound(name, value), **extra)
    return value


def slider(label: str, name: str, low: Any, high: Any, default: Any, **extra: Any) -> Any:
    value = number_in(name, low, high, default)
    st.slider(label, low, high, **_bound(name, value), **extra)
    return value


def select_slider(
    label: str, name: str, options: Sequence[str], default: str, show: Label, **along: state.Value
) -> str:
    """`along` are parameters that are set whenever it moves."""
    value = chosen(name, options, default)
    bound = _bound(name, value)

    def moved() -> None:
        bound["on_change"]()
        state.update(**along)

    st.select_slider(label, options, format_func=show, key=bound["key"], on_change=moved)
    return value


def text(label: str, name: str, **extra: Any) -> str:
    value = state.text_of(name)
    st.text_input(label, **_bound(name, value), **extra)
    return value


def toolbar() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")


def page_number(pages: int, name: str, default: int = 1) -> int:
    page = number_in(name, 1, pages, default)
    if pages > 1:
        st.pagination(pages, **_bound(name, page))
    return page


def page_of(count: int, size: int, name: str) -> slice:
    """Return which of `count` items to show."""
    page = page_number(math.ceil(count / size), name)
    return slice((page - 1) * size, page * size)


@contextmanager
def popover(label: str, inner_width: int, **looks: Any) -> Iterator[None]:
    """An error stays inside it, and the page goes on."""
    with st.popover(label, **looks), st.container(width=inner_width):
        try:
            yield
        except MaskboardError as error:
            st.error(message(error.message))
