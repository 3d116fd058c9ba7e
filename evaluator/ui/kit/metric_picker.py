"""Choosing a metric in two steps: first the metric, and then its mode if it has several."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from evaluator.metrics.metric import Metric

_LOOKS: dict[str, Any] = {"label_visibility": "collapsed", "filter_mode": "contains"}


def _family(metric: Metric) -> str:
    return metric.family or metric.label


def _mode(metric: Metric) -> str:
    return metric.short_heading[1] or metric.label


def pick_metric(
    offered: Mapping[str, Metric], current: Metric, first: Sequence[str], name: str, on_pick: Callable[[str], None]
) -> None:
    """`first` are the keys to list at the top. `name` tells this picker from others on the page."""
    families: dict[str, list[Metric]] = {}
    for key in dict.fromkeys([*(key for key in first if key in offered), *offered]):
        families.setdefault(_family(offered[key]), []).append(offered[key])
    family_key, mode_key = f"{name}-family-{current.key}", f"{name}-mode-{current.key}"

    def pick_family() -> None:
        members = families[st.session_state[family_key]]
        on_pick(next((metric for metric in members if metric.mode == current.mode), members[0]).key)

    def show(family: str) -> str:
        return f"{family} {families[family][0].arrow}"

    st.session_state[family_key] = _family(current)
    st.selectbox("Metric", list(families), format_func=show, key=family_key, on_change=pick_family, width=160, **_LOOKS)
    modes = {metric.key: _mode(metric) for metric in families[_family(current)]}
    if len(modes) > 1:
        st.session_state[mode_key] = current.key
        in_order = [key for key in offered if key in modes]
        st.selectbox(
            "Mode",
            in_order,
            format_func=modes.__getitem__,
            key=mode_key,
            on_change=lambda: on_pick(st.session_state[mode_key]),
            width=110,
            **_LOOKS,
        )
