"""The layout on the Evaluate page: as a table to correct, as questions, and as patterns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from evaluator import api
from evaluator.advice import joined
from evaluator.errors import MOST_READINGS
from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.corrections import Correction, renamed, wanted_for
from evaluator.inputs.layout.file_sets import Choice, FileSet, Layout, Question
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.patterns import is_pattern
from evaluator.inputs.layout.recipe import Recipe, plan_of
from evaluator.inputs.layout.sources import as_flags
from evaluator.inputs.problems import Problem, flags_by_cell
from evaluator.reports.html.previews import previews_html
from evaluator.ui.kit import choices, clicks, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.text import literal, message
from evaluator.ui.panels import evaluate_draft as draft
from evaluator.ui.server import access

_ROLES: dict[str, Role] = {"masks": "mask", "predictions": "prediction", "photos": "photo", "leave out": "ignored"}
_MOST_GUESSES = 6
_ROLE_LABELS = {role: label for label, role in _ROLES.items()}


def _apply_edits(key: str, layout: Layout, rows: Sequence[Correction]) -> None:
    edits: Mapping[int, Mapping[str, Any]] = st.session_state[key]["edited_rows"]
    for index, cells in edits.items():
        row = rows[index]
        added = [replace(row, role=_ROLES[cells["Role"]])] if "Role" in cells else []
        for field in ("dataset", "method"):
            if field.capitalize() in cells:
                added += renamed(layout, rows, row, field, (cells[field.capitalize()] or "").strip())
        draft.add_corrections(added)


def _notes(problems: Sequence[Problem]) -> dict[tuple[str, str], str]:
    """By dataset and method, where the masks' method is ""."""
    return {cell: "; ".join(flags) for cell, flags in flags_by_cell(problems, [""]).items()}


def show_table(layout: Layout, corrections: Sequence[Correction], problems: Sequence[Problem]) -> None:
    if not layout.sets:
        return
    rows = list(wanted_for(layout, corrections).values())
    notes = _notes(problems)

    def note(row: Correction, file_set: FileSet) -> str:
        name = file_set.submission._replace(method=row.method).name
        is_scored = row.role in ("mask", "prediction")
        return notes.get((row.dataset, name if row.role == "prediction" else ""), "") if is_scored else ""

    table = pd.DataFrame(
        [
            (_ROLE_LABELS[row.role], row.method, row.dataset, len(file_set.files), file_set.where, note(row, file_set))
            for row, file_set in zip(rows, layout.sets, strict=True)
        ],
        columns=["Role", "Method", "Dataset", "Images", "Files", "Notes"],
    )
    if any(details := [file_set.submission.detail for file_set in layout.sets]):
        table.insert(2, "Seed and step", details)
    key = f"layout-{draft.short_key(repr(rows))}"
    st.data_editor(
        table if table.Notes.any() else table.drop(columns="Notes"),
        hide_index=True,
        column_config={"Role": st.column_config.SelectboxColumn(options=list(_ROLES), required=True)},
        disabled=["Seed and step", "Images", "Files", "Notes"],
        key=key,
        on_change=_apply_edits,
        args=(key, layout, rows),
    )
    st.caption(
        "Double-click a role or a name to correct it. A new name holds for the whole method or dataset, "
        "and datasets that you give one name become its groups."
    )


def _previews_of(recipe: Recipe, choice: Choice) -> Markup:
    answered = replace(recipe, sources=choice.patterns, corrections=())
    layout = api.find_layout(answered, access.roots())
    return previews_html(plan_of(answered, layout, access.roots()), most_rows=1)


def ask_about_layout(recipe: Recipe, question: Question) -> None:
    """Show each reading with a row of its files. An answer puts its patterns in the place of the sources."""
    with st.container(border=True):
        st.markdown(message(question.text))
        for number, choice in enumerate(question.choices[:MOST_READINGS]):
            st.button(literal(choice.line), f"reading-{number}", on_click=_answer, args=(choice,))
            previews = draft.remembered("reading", choice, "Reading a few files", partial(_previews_of, recipe, choice))
            clickable(previews, f"reading-{number}-previews")


def _answer(choice: Choice) -> None:
    draft.set_sources(choice.patterns)
    state.update(fix=None)


def ask_about_guesses(problems: Sequence[Problem]) -> bool:
    """Return True unless some maps failed the check on the pixels and the user has yet to confirm them."""
    guesses = [problem for problem in problems if problem.kind == "guess"]
    if not guesses:
        return True
    doubts = draft.short_key(repr(guesses))
    with st.container(border=True):
        st.warning(message(joined("\n", (guess.text for guess in guesses[:_MOST_GUESSES]))), icon=":material/help:")
        st.checkbox(
            "I have looked at the table and the pictures below, and the layout is right",
            state.of(choices.Draft).checked == doubts,
            f"checked-{doubts}",
            on_change=lambda: state.update(checked=doubts if st.session_state[f"checked-{doubts}"] else None),
        )
    return state.of(choices.Draft).checked == doubts


def offer_to_join_clips(problems: Sequence[Problem]) -> None:
    if bool(state.of(choices.Draft).join_clips) or any(problem.kind == "clips" for problem in problems):
        about = "For the frames of videos. Test sets that merely have numbered images should stay apart."
        widgets.toggle("Join the clips as one dataset", "join_clips", help=about)


def offer_to_join_seeds(recipe: Recipe, layout: Layout, plan: Plan) -> None:
    patterns = draft.remembered(
        "joining", recipe, "Trying patterns", lambda: api.find_joining_patterns(recipe, layout, plan, access.roots())
    )
    about = "Some methods look like seeds or checkpoints of one. Joined, they get a mean ± SD and a chart by step."
    if patterns and clicks.button("Join seeds and checkpoints", help=about, icon=":material/merge:"):
        draft.set_sources(patterns)
        state.update(fix=None)
        st.rerun()


def offer_patterns(recipe: Recipe, layout: Layout) -> None:
    if all(is_pattern(path) for path in recipe.paths):
        return
    with st.expander("This layout as patterns", icon=":material/data_object:"):
        if not layout.patterns:
            st.caption("Patterns cannot say this layout as a whole. Add them one by one under Pattern.")
            return
        st.code(" \\\n".join(as_flags(layout.patterns)), "bash", wrap_lines=True)
        st.button("Edit these patterns", on_click=_answer, args=(Choice("", layout.patterns),))
