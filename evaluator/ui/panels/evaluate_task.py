"""What the Evaluate page asks about labels and ignored pixels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import streamlit as st

from evaluator import api
from evaluator.errors import AmbiguousInput
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.problems import Problem
from evaluator.options import Settings
from evaluator.storage.uploads import store_upload
from evaluator.tasks.recognising import Recognition
from evaluator.tasks.registry import TASKS, fitting_tasks, task_of
from evaluator.ui.kit import choices, state, widgets
from evaluator.ui.kit.text import literal
from evaluator.ui.panels import evaluate_draft as draft
from evaluator.ui.panels.evaluate_sources import located
from evaluator.ui.server import access

# The default task, which would merge the labels, comes last.
_ANSWERS = {name: TASKS[name].label for name in sorted(TASKS, key=lambda name: name == Settings.task)}


def _uploaded(key: str) -> None:
    if file := st.session_state[key]:
        state.update(classes=str(store_upload(file.name, file.getvalue())))


def choose_classes(recipe: Recipe) -> Recipe:
    """A run that is added to keeps its table."""
    if not task_of(recipe.settings).has("names"):
        return recipe
    if not (path := state.text_of("classes")):
        about = "Optional: names and colours of the classes, in a table headed name,r,g,b or label,name"
        st.file_uploader(about, key="classes-file", on_change=_uploaded, args=("classes-file",))
        table = (
            api.open_run(state.of(choices.Draft).base, access.roots()).recipe.settings.classes if recipe.base else ()
        )
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(literal(f"Classes from {Path(path).name}"))
            st.button("Remove", key="remove-classes", on_click=state.update, kwargs={"classes": None})
        table = api.read_class_table(access.roots().check(path), recipe.encoding)
    return replace(recipe, settings=replace(recipe.settings, classes=table))


def choose_region(recipe: Recipe) -> Recipe:
    about = "Masks of the pixels that count, such as a field of view: a folder, a pattern, or one image for all."
    typed = widgets.text("Region", "region", help=about, placeholder="All pixels")
    return replace(recipe, region=located(typed) if typed.strip() else "")


def _recognition(plan: Plan, recipe: Recipe) -> Recognition | AmbiguousInput:
    try:
        return api.recognise(plan, replace(recipe, possible_tasks=fitting_tasks([recipe.settings], ())), access.roots())
    except AmbiguousInput as question:
        return question


def _as_stated(recipe: Recipe, plan: Plan) -> Recipe:
    """Add what the files tell besides the task, such as that they are volumes."""
    found = draft.remembered(
        "kind", recipe, "Looking at the masks", lambda: api.recognise(plan, recipe, access.roots())
    )
    return replace(recipe, settings=found.settings)


def with_recognised_task(recipe: Recipe, of_pairs: Recipe, plan: Plan) -> tuple[Recipe, AmbiguousInput | None]:
    """Choose the task that the files show, unless the user has. Also return the question that they raise, if any."""
    if recipe.base:
        return recipe, None
    found = draft.remembered("task", of_pairs, "Looking at the values", lambda: _recognition(plan, of_pairs))
    if isinstance(found, AmbiguousInput):
        return _as_stated(recipe, plan), found
    if found.saw_labels and not state.text_of("task"):
        state.update(task=found.settings.task)
        st.rerun()  # The settings above are those of the task.
    if found.settings.task == recipe.settings.task and not recipe.settings.classes:
        recipe = replace(recipe, settings=replace(recipe.settings, classes=found.settings.classes))
    return _as_stated(recipe, plan), None


def ask_about_labels(problems: Sequence[Problem]) -> bool:
    """Return True unless the masks have several labels and no task is chosen yet."""
    has_labels = any("task" in problem.options for problem in problems)
    task = state.text_of("task")
    if not has_labels and task in ("", Settings.task):
        return True
    key = f"task-{task}"
    st.radio(
        "These masks have several labels. What are they?" if has_labels else "Score these as",
        list(_ANSWERS),
        list(_ANSWERS).index(task) if task in _ANSWERS else None,
        _ANSWERS.__getitem__,
        key,
        horizontal=True,
        on_change=lambda: state.update(task=st.session_state[key]),
    )
    return task in _ANSWERS
