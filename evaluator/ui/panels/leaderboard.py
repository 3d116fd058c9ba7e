"""The panels of the Leaderboard page."""

from dataclasses import replace
from typing import NoReturn

import streamlit as st

from evaluator.analysis.entries import Leaderboard, Sort
from evaluator.analysis.leaderboard import build_leaderboard, with_differences
from evaluator.analysis.paper import with_usual_average
from evaluator.analysis.published import explain
from evaluator.errors import InputError
from evaluator.reports.html.board import board_html
from evaluator.reports.models.frames import board_frame
from evaluator.storage import board_files, store
from evaluator.storage.presets import save_preset, saved_presets
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import BUILT_IN
from evaluator.ui.kit import choices, clicks, controls, frame, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import Context, metric_label
from evaluator.ui.kit.downloads import csv_button, file_stem
from evaluator.ui.kit.gallery import open_samples
from evaluator.ui.kit.metric_picker import pick_metric
from evaluator.ui.kit.progress import offer_to_score
from evaluator.ui.kit.text import literal, message, with_controls
from evaluator.ui.panels.by_task import panels_of
from evaluator.ui.server import guests

_TO_CONFIRM = "preset-to-confirm"
_TO_ADD = "column-to-add"


def _preset_of(context: Context) -> Preset:
    view = replace(context.results.view, subset=())
    preset = Preset(tuple(context.columns), view, context.preset.stretch)
    return replace(preset, **context.results.task.preset_settings(context.run.recipe.settings))


def _save_preset(name: str, preset: Preset | None) -> None:
    save_preset(name, preset)
    st.session_state.pop(_TO_CONFIRM, None)
    state.update(preset=name if preset else None, metrics=None)
    st.rerun()


def _confirms(warning: str, answer: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(literal(warning))
        return clicks.button(answer)


def _choose_columns(context: Context) -> None:
    results = context.results
    columns = widgets.several("Metrics", "metrics", context.columns, context.preset.columns, metric_label)
    others = {key: metric for key, metric in results.task.metrics.items() if key not in columns}
    if not others:
        return
    first = [key for key in results.keys if key in others]
    metric = others.get(st.session_state.get(_TO_ADD, "")) or others[next(iter(first or others))]
    with widgets.toolbar():
        pick_metric(others, metric, first, "column", lambda key: st.session_state.update({_TO_ADD: key}))
        st.button("Add", icon=":material/add:", on_click=state.update, kwargs={"metrics": [*columns, metric.key]})


def _edit_preset(context: Context) -> None:
    with widgets.popover("Columns", 520, icon=":material/view_column:"):
        _choose_columns(context)
        if guests.current():
            return
        own_name = "" if context.preset_name in BUILT_IN else context.preset_name
        preset = _preset_of(context)
        with widgets.toolbar():
            label = "Save these columns and options as"
            name = st.text_input(label, own_name, placeholder="Name of the preset").strip()
            if clicks.button("Save"):
                st.session_state[_TO_CONFIRM] = "replace", name
                if saved_presets().get(name) in (None, preset):
                    _save_preset(name, preset)
        # On a line of its own, since beside Save it would appear under the pointer.
        if own_name and clicks.button("Delete this preset", type="tertiary", icon=":material/delete:"):
            st.session_state[_TO_CONFIRM] = "delete", own_name
        asked = st.session_state.get(_TO_CONFIRM)
        in_use = "which colleagues may use too"
        if asked == ("replace", name) and name in saved_presets():
            if _confirms(f"There is a preset {name}, {in_use}.", "Replace it"):
                _save_preset(name, preset)
        elif asked == ("delete", own_name) and _confirms(f"This deletes {own_name}, {in_use}.", "Delete it"):
            _save_preset(own_name, None)


def _sort() -> Sort:
    dataset, key, direction, *_ = [*state.of(choices.Leaderboard).sort, "", "", ""]
    return Sort(dataset, key, direction == "reversed")


def _explain(board: Leaderboard, method: str) -> NoReturn:
    """Against the leader, or if it leads itself against the next."""
    others = (other.name for other in board.by_mean_rank() if other.name != method and not other.is_quoted)
    frame.go("compare", question="Errors", a=method, b=next(others, None))


def _clicked(action: dict[str, str], board: Leaderboard, sort: Sort) -> None:
    if "why" in action:
        _explain(board, action["why"])
    if "published" in action:
        place = {f"paper_{name}": action[name] for name in ("dataset", "method", "metric")}
        state.update(published=action["published"], **place)
        st.rerun()
    if "method" in action:
        open_samples(action["dataset"], method=action["method"], metric=action["metric"], order="worst")
    column = [action["dataset"], action["key"]]
    is_again = Sort(action["dataset"], action["key"]) == sort
    state.update(sort=[*column, "reversed"] if is_again else column if any(column) else None)
    st.rerun()


def show_board(context: Context) -> None:
    results = context.results
    bar = widgets.toolbar()
    with bar:
        _edit_preset(context)
        baseline = (len(results.methods) > 1 and widgets.choose_method("Difference from", "baseline", results)) or ""
        shows_spread = widgets.toggle("95% intervals", "intervals")
        if any(metric.derives_from("match_iou") and not metric.pooling for metric in map(results.metric, context.keys)):
            controls.show_object_options(context.preset.view, results)
    offer_to_score(context.run, context.columns, context.preset.stretch)
    if not context.keys or context.preset.stretch not in (None, context.run.recipe.settings.stretch):
        return
    board = with_usual_average(build_leaderboard(results, context.keys, with_spread=True), results)
    board = with_differences(board, baseline) if baseline in {method.name for method in board.methods} else board
    sort = _sort()
    with bar:
        st.space("stretch")
        csv_button(results, lambda: board_frame(board, sort, shows_spread), file_stem(context.run, "leaderboard"))
    html = board_html(
        board,
        shows_spread=shows_spread,
        sort=sort,
        guesses=list(map(with_controls, board.guesses)),
        bylines=board_files.read(context.run.id).bylines if store.is_board(context.run.id) else {},
        explains="Errors" in panels_of(results.task).compare,
    )
    if action := clickable(html, "board"):
        _clicked(action, board, sort)


def show_paper_check(context: Context) -> None:
    results = context.results
    with st.expander(
        "Why does the paper say something else?",
        icon=":material/help:",
        expanded=bool(state.of(choices.Leaderboard).published),
    ):
        with widgets.toolbar():
            datasets = list(dict.fromkeys(dataset for dataset, _ in results.cells))
            dataset = widgets.select("Dataset", "paper_dataset", datasets)
            method = widgets.select(
                "Method", "paper_method", results.methods_on(dataset), show=lambda name: results.methods[name].label
            )
            key = widgets.chosen("paper_metric", results.keys, "f_max")
            offered = {own: results.metric(own) for own in results.keys}
            pick_metric(offered, offered[key], context.keys, "paper", lambda own: state.update(paper_metric=own))
            published = widgets.text("Published value", "published", placeholder="such as .844")
        if not published:
            st.caption(
                "Papers give one name to several definitions. Type a published value to find the one that yields it."
            )
            return
        try:
            explanation = explain(results, dataset, method, key, published)
        except InputError as error:
            st.warning(message(error.message))
            return
        (st.success if explanation.variants.matches.any() else st.warning)(literal(explanation.conclusion))
        decimals = max(results.metric(key).decimals + 1, 4)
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
            column_config=columns
            | {"value": number("Value", format=f"%.{decimals}f"), "gap": number("Gap", format=f"%+.{decimals}f")},
        )
