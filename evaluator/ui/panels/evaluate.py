"""The Evaluate page's later steps: correcting the layout, the settings, the check and the start."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator import api
from evaluator.errors import MaskboardError
from evaluator.inputs.layout.corrections import Correction, apply_corrections
from evaluator.inputs.layout.file_sets import Layout
from evaluator.inputs.layout.pairing import Plan, pair_files
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.problems import group_problems
from evaluator.memo import Memo
from evaluator.metrics.registry import METRICS, STANDARD_KEYS
from evaluator.options import Settings
from evaluator.reports.html.previews import previews_html
from evaluator.storage import store
from evaluator.storage.notes import Notes
from evaluator.ui.kit import controls, frame, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import metric_label
from evaluator.ui.kit.encodings import choose_encoding
from evaluator.ui.kit.problems import show_problems, summary_line
from evaluator.ui.kit.progress import show_progress
from evaluator.ui.kit.text import literal
from evaluator.ui.panels.evaluate_sources import encode_sources
from evaluator.ui.server import access, scoring

Result = TypeVar("Result")
_ROLES = {"mask": "masks", "prediction": "predictions", "photo": "photos", "ignored": "leave out"}
_MEMO = "evaluate-memo"
_STEPS = 4


def _remembered(name: str, inputs: Hashable, message: str, compute: Callable[[], Result]) -> Result:
    """The session's last result of a slow step, as long as its inputs are the same."""
    memo: Memo = st.session_state.setdefault(_MEMO, Memo(_STEPS))
    with st.spinner(message):
        return memo.get((name, inputs), compute)


def show_jobs() -> None:
    for job in scoring.jobs.active():
        with st.container(border=True):
            show_progress(job.run_id)


def base_run() -> tuple[Recipe, Notes]:
    """What a method is being added to; else the defaults."""
    try:
        info = store.describe(state.get("base")) if state.get("base") else None
    except MaskboardError:
        info = None
    if not (info and info.manifest):
        return Recipe(), Notes()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(literal(f"Adding to {info.name}. Only new or changed files are scored, and the earlier run is kept."))
        st.button("Start afresh", on_click=state.update, kwargs={"base": None} | draft_parameters(Recipe()))
    return info.manifest.recipe, info.notes


def _edit(layout: Layout, earlier: tuple[Correction, ...]) -> tuple[Correction, ...]:
    key = f"layout-{hash(tuple(found.key for found in layout.sets))}"
    if key not in st.session_state:  # A new table starts from the corrections that were made to the last one.
        st.session_state["corrections-so-far"] = (*earlier, *st.session_state.get("corrections", ()))
    known = {correction.key: correction for correction in st.session_state["corrections-so-far"]}
    rows = [(known.get(found.key, found), found) for found in layout.sets]
    table = pd.DataFrame(
        [(_ROLES[row.role], row.method, row.dataset, found.count, found.where) for row, found in rows],
        columns=["Role", "Method", "Dataset", "Images", "Files"],
    )
    role = st.column_config.SelectboxColumn(options=list(_ROLES.values()), required=True)
    edited = st.data_editor(
        table, hide_index=True, column_config={"Role": role}, disabled=["Images", "Files"], key=key
    ).fillna("")
    st.caption("Double-click a role or a name to correct it. Datasets that you give one name become its groups.")
    roles: dict[str, Any] = {shown: name for name, shown in _ROLES.items()}
    wanted = [
        Correction(found.key, roles[row.Role], row.Dataset.strip(), row.Method.strip())
        for found, row in zip(layout.sets, edited.itertuples(), strict=True)
    ]
    return tuple(
        c
        for c, s in zip(wanted, layout.sets, strict=True)
        if (c.role, c.dataset, c.method) != (s.role, s.dataset, s.method)
    )


def correct_layout(recipe: Recipe, base: Recipe, top: DeltaGenerator) -> tuple[Recipe, Plan]:
    layout = _remembered(
        "layout",
        replace(recipe, settings=Settings(), metrics=()),
        "Looking at the files",
        lambda: api.find_layout(recipe, access.roots()),
    )
    recipe = replace(recipe, corrections=_edit(layout, base.corrections) if layout.sets else ())
    st.session_state["corrections"] = recipe.corrections
    plan = _remembered("plan", recipe, "Pairing", lambda: pair_files(apply_corrections(layout, recipe.corrections)))
    top.subheader(f"Found {plan.headline}", anchor=False)
    clickable(_remembered("previews", recipe, "Reading a few files", lambda: previews_html(plan)), "previews")
    return recipe, plan


def draft_parameters(recipe: Recipe) -> dict[str, state.Value]:
    """The URL parameters that start a draft from a run's recipe."""
    inputs = {"source": encode_sources(recipe), "extras": recipe.metrics, "encoding": recipe.encoding}
    return inputs | controls.as_parameters(recipe.settings)


def choose_settings(recipe: Recipe) -> Recipe:
    with st.expander("Settings and extra metrics", icon=":material/settings:"):
        settings = controls.controls_for(Settings(), columns=3)
        on_request = [key for key in METRICS if key not in STANDARD_KEYS]
        later = "None; they can be added later too"
        extras = widgets.several("Extra metrics", "extras", on_request, show=metric_label, placeholder=later)
        encoding = choose_encoding("encoding")
    return replace(recipe, settings=settings, metrics=tuple(extras), encoding=encoding)


def check_and_start(recipe: Recipe, plan: Plan, notes: Notes, top: DeltaGenerator) -> None:
    """The button goes into `top`, so that it is in sight however long the report is."""
    inputs = replace(recipe, metrics=())
    quick = st.session_state.get("check-all") != inputs
    check = _remembered("check", (inputs, quick), "Checking the files", lambda: api.check(plan, recipe.settings, quick))
    groups = group_problems(check.problems)
    show_problems(groups)
    is_sample = check.is_sample
    if is_sample:
        st.caption(f"{check.opened:,} of {plan.pairs:,} pairs were opened. The others are checked as they are scored.")
    if groups:
        alert = st.info if groups[0].about.severity == "note" else st.warning
        with top:
            alert(literal(f"{summary_line(groups)}. The details are below."))
    elif not is_sample:
        top.success("All files pair and can be read.")
    with top, widgets.toolbar():
        name = st.text_input("Name of the run", notes.name or recipe.default_name, width=360)
        start = st.button(f"Score {plan.pairs:,} pairs", type="primary", disabled=not check.can_score)
        st.button(
            "Look again",
            on_click=st.session_state.pop,
            args=(_MEMO, None),
            help="After you have changed the files.",
        )
        if is_sample:
            st.button("Check all files", on_click=st.session_state.update, args=({"check-all": inputs},))
    if start:
        for draft in (_MEMO, "corrections"):
            st.session_state.pop(draft, None)
        state.switch_run(scoring.start(recipe, replace(notes, name=name.strip())))
        frame.go("leaderboard")
