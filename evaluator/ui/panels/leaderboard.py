"""The panels of the Leaderboard page."""

from dataclasses import dataclass, replace

import streamlit as st

from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.analysis.published import explain
from evaluator.errors import InputError
from evaluator.metrics.registry import METRICS
from evaluator.reports.html.board import board_html
from evaluator.reports.options import ExportOptions
from evaluator.storage.presets import BUILT_IN, Preset, save_preset
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import VIEW_OPTIONS, Context, metric_label
from evaluator.ui.kit.gallery import open_samples
from evaluator.ui.kit.progress import offer_to_score
from evaluator.ui.kit.text import literal


@dataclass(frozen=True)
class BoardChoices:
    baseline: str | None
    shows_spread: bool


def _edit_preset(context: Context) -> None:
    with st.popover("Columns", icon=":material/view_column:"), st.container(width=520):
        widgets.several("Metrics", "metrics", list(METRICS), context.preset.columns, metric_label)
        is_own = context.preset_name not in BUILT_IN
        with widgets.toolbar():
            name = st.text_input(
                "Save these columns and options as",
                context.preset_name if is_own else "",
                placeholder="Name of the preset",
            )
            if st.button("Save"):
                view = replace(context.results.view, subset=())
                save_preset(name.strip(), Preset(tuple(context.columns), view, context.preset.stretch))
                state.update(preset=name.strip(), metrics=None)
                st.rerun()
            if is_own and st.button("Delete"):
                save_preset(context.preset_name, None)
                state.update(preset=None)
                st.rerun()


def show_controls(context: Context) -> BoardChoices:
    results = context.results
    with widgets.toolbar():
        widgets.select(
            "Preset",
            "preset",
            list(context.presets),
            context.preset_name,
            resets=["metrics", "sort", *VIEW_OPTIONS],
            width=150,
        )
        _edit_preset(context)
        baseline = widgets.select(
            "Difference from", "baseline", ["", *results.methods], "", lambda name: name or "—", width=200
        )
        intervals = widgets.toggle("95% intervals", "intervals")
        st.space("stretch")
        st.download_button(
            "CSV",
            lambda: context.run.export_bytes(results, context.keys or ["s"], "csv", ExportOptions()),
            "leaderboard.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    return BoardChoices(baseline or None, intervals)


def show_board(context: Context, choices: BoardChoices) -> None:
    offer_to_score(context.run, context.columns, context.preset.stretch)
    if not context.keys or context.preset.stretch not in (None, context.run.recipe.settings.stretch):
        return
    board = build_leaderboard(context.results, context.keys, with_spread=True, baseline=choices.baseline)
    sort = tuple(state.get_all("sort"))
    clicked = clickable(board_html(board, shows_spread=choices.shows_spread, sort=sort, interactive=True), "board")
    if clicked and "sort" in clicked:
        state.update(sort=clicked["sort"])
        st.rerun()
    elif clicked:
        metric = METRICS[clicked["metric"]]
        stand_in = metric.key.replace("_pooled", "_bin").removesuffix("_pr")  # These have no per-image value.
        open_samples(clicked["dataset"], method=clicked["method"], metric=stand_in, order="worst")


def show_paper_check(context: Context) -> None:
    results = context.results
    with st.expander(
        "Why does the paper say something else?",
        icon=":material/help:",
        expanded=bool(state.get("published")),
    ):
        with widgets.toolbar():
            dataset = widgets.select("Dataset", "dataset", list(dict.fromkeys(dataset for dataset, _ in results.cells)))
            method = widgets.select("Method", "method", results.methods_on(dataset))
            key = widgets.select("Metric", "paper_metric", results.keys, "f_max", metric_label)
            published = widgets.text("Published value", "published", placeholder="such as .844")
        if not published:
            st.caption(
                "Papers give one name to several definitions. Type a published value to find the one that yields it."
            )
            return
        try:
            explanation = explain(results, dataset, method, key, published)
        except InputError as error:
            st.warning(literal(str(error)))
            return
        (st.success if explanation.variants.matches.any() else st.warning)(literal(explanation.conclusion))
        number = st.column_config.NumberColumn
        columns = {
            "label": "Variant",
            "key": "Key",
            "options": "Options",
            "n": "Images",
            "matches": "Matches",
        }
        st.dataframe(
            explanation.variants,
            hide_index=True,
            column_config=columns | {"value": number("Value", format="%.4f"), "gap": number("Gap", format="%+.4f")},
        )
