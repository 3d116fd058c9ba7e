"""The Evaluate page's earlier run: the one that is being added to, or the offer of one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from evaluator import api
from evaluator.errors import MaskboardError
from evaluator.inputs.layout.corrections import Correction, renamed, wanted_for
from evaluator.inputs.layout.file_sets import Layout
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.layout.sources import Source
from evaluator.storage import store
from evaluator.storage.notes import Notes
from evaluator.ui.kit import choices, controls, state, widgets
from evaluator.ui.kit.text import literal
from evaluator.ui.panels import evaluate_draft as draft
from evaluator.ui.server import access


def show_base() -> Notes:
    """Returns the notes that the new run starts with."""
    if not state.of(choices.Draft).base:
        return Notes()
    with st.container(horizontal=True, vertical_alignment="center"):
        try:
            info = store.describe(state.of(choices.Draft).base)
            st.info(literal(f"Adding to {info.name}. Only new or changed files are scored, and that run is kept."))
            notes = info.notes
        except MaskboardError:
            st.warning(
                "The run that you were adding to has been deleted. The trash on the Runs page may still have it."
            )
            draft.look_again()
            notes = Notes()
        st.button("Start afresh", on_click=draft.clear)
    return notes


def on_the_base(recipe: Recipe) -> Recipe:
    """A draft that started from the run's own sources looks at them again. Any other only adds."""
    with suppress(MaskboardError):  # `show_base` says that it is gone.
        if state.of(choices.Draft).base:
            return replace(
                recipe,
                base=str(store.folder_of(state.of(choices.Draft).base)),
                refreshes=not state.of(choices.Draft).adds,
            )
    return recipe


def _add_to(info: store.RunInfo) -> None:
    assert info.manifest is not None
    recipe = info.manifest.recipe
    state.update(base=info.id, adds=True, extras=recipe.metrics, join_clips=recipe.joins_clips or None)
    state.update(region=recipe.region or None)
    state.update(**controls.as_parameters(recipe.settings))


def offer_a_base(recipe: Recipe, layout: Layout) -> None:
    if state.of(choices.Draft).base:
        return
    runs = draft.remembered("bases", recipe, "Looking at your runs", lambda: api.runs_to_add_to(layout, access.roots()))
    if not runs:
        return
    with st.container(border=True), widgets.toolbar():
        info = st.selectbox(
            "These images are those of an earlier run, so the new methods can join its table",
            runs,
            format_func=lambda info: f"{info.name} · {info.contents} · {info.created}",
        )
        st.button("Add to this run", on_click=_add_to, args=(info,), icon=":material/add:")
        masks = [Source(path, "mask") for path in info.manifest.mask_sources] if info.manifest else []
        if masks and not any(file_set.role == "mask" for file_set in layout.sets):
            st.button("Use only its masks", on_click=draft.set_sources, args=([*draft.sources(), *masks],))


def _rename(method: str, key: str, layout: Layout, rows: Sequence[Correction]) -> None:
    if new_name := st.session_state[key].strip():
        row = next(row for row in rows if row.role == "prediction" and row.method == method)
        draft.add_corrections(renamed(layout, rows, row, "method", new_name))


def ask_about_names(taken: Sequence[str], layout: Layout, corrections: Sequence[Correction]) -> bool:
    """Ask whether each method whose name the run has is to be renamed or to replace it. Return True once all are."""
    rows = list(wanted_for(layout, corrections).values())
    replaced = state.of(choices.Draft).replaces
    for method in taken:
        key = draft.short_key(method)
        others = [name for name in replaced if name != method]
        with st.container(border=True):
            st.markdown(literal(f"The run already has other maps under the name {method}."))
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.text_input(
                    "Give the new ones another name",
                    key=f"rename-{key}",
                    on_change=_rename,
                    args=(method, f"rename-{key}", layout, rows),
                    disabled=method in replaced,
                    width=360,
                )
                st.checkbox(
                    "Or replace the run's row with them",
                    method in replaced,
                    key=f"replace-{key}-{method in replaced}",
                    on_change=state.update,
                    kwargs={"replaces": others if method in replaced else [*others, method]},
                )
    return set(taken) <= set(replaced)
