"""The Evaluate page's later steps: correcting the layout, the settings, the check and the start."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar, get_args

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.engine.checking import check_files, quick_sample_size
from evaluator.engine.requests import extra_keys
from evaluator.engine.scoring import Scoring
from evaluator.errors import MaskboardError
from evaluator.inputs.layout.file_sets import Correction, Layout, apply_corrections
from evaluator.inputs.layout.pairing import Plan, pair_files
from evaluator.inputs.layout.recipe import Recipe, find_layout
from evaluator.inputs.problems import group_problems
from evaluator.inputs.settings import Resize, Settings, parse_numbers
from evaluator.metrics.registry import METRICS, STANDARD_KEYS
from evaluator.reports.html.previews import previews_html
from evaluator.storage import store
from evaluator.storage.notes import Notes
from evaluator.ui.kit import frame, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import metric_label
from evaluator.ui.kit.problems import show_problems, summary_line
from evaluator.ui.kit.progress import show_progress
from evaluator.ui.kit.text import literal
from evaluator.ui.server import shared

Result = TypeVar("Result")
_ROLES = {"mask": "masks", "prediction": "predictions", "photo": "photos", "ignored": "leave out"}
_MEMO = "evaluate-memo"


def _remembered(name: str, inputs: Hashable, message: str, compute: Callable[[], Result]) -> Result:
    """The session's last result of a slow step, as long as its inputs are the same."""
    memo = st.session_state.setdefault(_MEMO, {})
    if name not in memo or memo[name][0] != inputs:
        with st.spinner(message):
            memo[name] = inputs, compute()
    return memo[name][1]


def show_jobs() -> None:
    for job in shared.jobs.active():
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
        st.button("Start afresh", on_click=state.update, kwargs={"base": None, "source": None})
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
    layout = _remembered("layout", recipe, "Looking at the files", lambda: find_layout(recipe, shared.roots()))
    recipe = replace(recipe, corrections=_edit(layout, base.corrections) if layout.sets else ())
    st.session_state["corrections"] = recipe.corrections
    plan = _remembered("plan", recipe, "Pairing", lambda: pair_files(apply_corrections(layout, recipe.corrections)))
    top.subheader(f"Found {plan.headline}", anchor=False)
    clickable(_remembered("previews", recipe, "Reading a few files", lambda: previews_html(plan)), "previews")
    return recipe, plan


def choose_settings(recipe: Recipe, base: Recipe) -> Recipe:
    old = base.settings
    with st.expander("Settings and extra metrics", icon=":material/settings:"):
        first, second, third = st.columns(3, gap="medium")
        stretch = first.toggle("Min-max stretch each map", old.stretch, help="As nearly all saliency papers do.")
        logits = first.toggle("Float maps are logits", old.logits)
        resize = first.selectbox("Resize maps to their masks", get_args(Resize), get_args(Resize).index(old.resize))
        threshold = second.number_input(
            "Mask threshold",
            0,
            254,
            old.mask_threshold,
            placeholder="128",
            help="Values above it are object.",
        )
        labels = second.text_input("Object labels", ",".join(map(str, old.object_labels)), placeholder="such as 1,2")
        void = third.number_input(
            "Void value", 0, 255, old.void_value, placeholder="none", help="Background in both maps."
        )
        tolerance = third.number_input(
            "Surface Dice tolerance, in pixels", 0.0, value=float(old.nsd_tolerance), step=1.0
        )
        extras = st.multiselect(
            "Extra metrics",
            [key for key in METRICS if key not in STANDARD_KEYS],
            base.metrics,
            metric_label,
            placeholder="None; they can be added later too",
        )
    settings = Settings(stretch, resize, threshold, parse_numbers(labels, "Object labels"), void, logits, tolerance)
    return replace(recipe, settings=settings, metrics=extra_keys(extras))


def check_and_start(recipe: Recipe, plan: Plan, notes: Notes, top: DeltaGenerator) -> None:
    """The button goes into `top`, so that it is in sight however long the report is."""
    inputs = replace(recipe, metrics=())
    most = None if st.session_state.get("check-all") == inputs else quick_sample_size(plan)
    check = _remembered("check", (inputs, most), "Checking the files", lambda: check_files(plan, recipe.settings, most))
    groups = group_problems(check.problems)
    show_problems(groups)
    is_sample = most is not None and plan.pairs > most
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
        state.switch_run(shared.start(Scoring.new(recipe, replace(notes, name=name.strip()))))
        frame.go("leaderboard")
