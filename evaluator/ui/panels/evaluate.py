"""The Evaluate page's steps from the sources on: the settings, the check and the start."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator import api
from evaluator.errors import IncompleteInput, InputError
from evaluator.inputs.layout.corrections import apply_corrections
from evaluator.inputs.layout.recipe import Recipe, plan_of
from evaluator.inputs.names import counted
from evaluator.inputs.problems import ProblemGroup, group_problems
from evaluator.options import Settings
from evaluator.reports.html.previews import previews_html
from evaluator.storage.notes import Notes
from evaluator.tasks.doubts import question_about_values
from evaluator.tasks.registry import TASKS, check_settings, fitting_tasks
from evaluator.ui.kit import choices, clicks, controls, frame, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import metric_label
from evaluator.ui.kit.encodings import choose_encoding
from evaluator.ui.kit.problems import show_problems, summary_line
from evaluator.ui.kit.progress import show_progress
from evaluator.ui.kit.questions import ask
from evaluator.ui.kit.text import literal
from evaluator.ui.panels import evaluate_base, evaluate_layout, evaluate_task
from evaluator.ui.panels import evaluate_draft as draft
from evaluator.ui.server import access, scoring

_NEEDS_PREDICTIONS = "These are masks. Now add the predictions, in any of the ways above."
_NEEDS_MASKS = "These files have no masks yet. Add them in any of the ways above, or give a folder that role below."


def show_jobs() -> None:
    for job in scoring.jobs.active():
        with st.container(border=True):
            show_progress(job.run_id)


def choose_settings(recipe: Recipe) -> Recipe:
    task = TASKS[widgets.chosen("task", list(TASKS), Settings.task)]
    with st.expander("Settings and extra metrics", icon=":material/settings:"):
        of_soft_maps = () if task.has("thresholds") else Settings().reaching("maps").keys() - {"resize"}
        settings = controls.controls_for(Settings(task=task.name), columns=3, task=task, without=of_soft_maps)
        on_request = [key for key in task.metrics if key not in task.standard_keys]
        later = "None; they can be added later too"
        extras = (
            widgets.several("Extra metrics", "extras", on_request, show=metric_label, placeholder=later)
            if on_request
            else []
        )
        if inverted := state.texts_of("invert"):
            settings = settings.changed(invert=widgets.several("Methods to invert", "invert", inverted))
        recipe = evaluate_task.choose_region(recipe)
        encoding = choose_encoding("encoding")
    check_settings(settings)
    joins_clips = recipe.joins_clips or settings.stack or task.has("tracks")
    recipe = replace(recipe, settings=settings, metrics=tuple(extras), encoding=encoding, joins_clips=joins_clips)
    return evaluate_task.choose_classes(recipe)


def _show_verdict(groups: Sequence[ProblemGroup], opened: int | None, pairs: int) -> None:
    """`opened` counts the pairs of a sample."""
    sample = "" if opened is None else f"Only {opened:,} of the {pairs:,} pairs were opened; scoring checks the rest."
    if groups:
        alert = st.info if groups[0].about.severity == "note" else st.warning
        alert(literal(f"{summary_line(groups)}. The details are below. {sample}"))
    elif sample:
        st.info(f"All files pair. {sample}")
    else:
        st.success("All files pair and can be read.")


def _start(recipe: Recipe, notes: Notes) -> None:
    run_id = scoring.start(recipe, notes)
    draft.clear()
    state.switch_run(run_id)
    frame.go("leaderboard")


def offer_samples() -> None:
    if draft.sources() or state.of(choices.Draft).base:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.caption("Or try a synthetic sample:", width="content")
        clicked = [kind for kind in api.SAMPLES if clicks.button(kind, f"sample-{kind}", type="tertiary")]
    if clicked:
        _start(*api.sample_job(clicked[0]))


def check_and_start(recipe: Recipe, notes: Notes, top: DeltaGenerator) -> None:
    """The verdict and the button go into `top`, so that they are in sight however long the report is."""
    of_files = recipe
    if not recipe.base:
        possible = (recipe.settings.task,) if state.text_of("task") else fitting_tasks([], ())
        of_files = replace(recipe, settings=Settings(stack=recipe.settings.stack), metrics=(), possible_tasks=possible)
    layout = draft.remembered(
        "layout", of_files, "Looking at the files", lambda: api.find_layout(of_files, access.roots())
    )
    with top:
        evaluate_base.offer_a_base(of_files, layout)
    corrections = draft.corrections(layout)
    recipe = replace(recipe, corrections=corrections)
    of_pairs = replace(of_files, corrections=corrections)
    try:
        corrected = apply_corrections(layout, corrections)
        plan = draft.remembered("plan", of_pairs, "Pairing", lambda: plan_of(of_pairs, corrected, access.roots()))
    except IncompleteInput:
        has_masks = any(file_set.role == "mask" for file_set in corrected.sets)
        top.info(_NEEDS_PREDICTIONS if has_masks else _NEEDS_MASKS, icon=":material/add:")
        evaluate_layout.show_table(layout, corrections, ())
        st.button("Look again", on_click=draft.look_again)
        return
    except InputError:
        evaluate_layout.show_table(layout, corrections, ())
        st.button("Look again", on_click=draft.look_again)
        raise
    if corrected.question:
        with top:
            evaluate_layout.ask_about_layout(of_files, corrected.question)
        evaluate_layout.show_table(layout, corrections, ())
        return
    recipe, question = evaluate_task.with_recognised_task(recipe, of_pairs, plan)
    of_reading = replace(recipe, metrics=())
    quick = st.session_state.get("check-all") != of_reading
    check = draft.remembered(
        "check", (of_reading, quick), "Checking the files", lambda: api.check(plan, recipe.settings, quick)
    )
    groups = group_problems(check.problems)

    with top:
        st.subheader(f"Found {plan.headline}", anchor=False)
        _show_verdict(groups, check.opened if check.is_sample else None, plan.pairs)
        is_answered = evaluate_layout.ask_about_guesses(check.problems)
        if question:
            is_answered &= ask(question)
        elif doubt := question_about_values(check.problems, recipe.settings):
            ask(doubt)  # It is gone once it has its answer, which the settings show.
            is_answered = False
        else:
            is_answered &= evaluate_task.ask_about_labels(check.problems)
        taken = draft.remembered(
            "taken", of_pairs, "Comparing", lambda: api.taken_names(recipe, corrected, plan, access.roots())
        )
        is_answered &= evaluate_base.ask_about_names(taken, layout, corrections)
        with widgets.toolbar():
            default_name = notes.name or recipe.default_name
            name = widgets.text("Name of the run", "run_name", placeholder=default_name, width=360)
            is_ready = check.can_score and is_answered
            waiting = None if is_answered else "Answer the question above first."
            start = clicks.button(
                f"Score {counted(plan.pairs, 'pair')}", type="primary", disabled=not is_ready, help=waiting
            )
            st.button("Look again", on_click=draft.look_again, help="After you have changed the files.")
            if check.is_sample:
                st.button("Check all files", on_click=st.session_state.update, args=({"check-all": of_reading},))
            evaluate_layout.offer_to_join_clips(plan.problems)
            evaluate_layout.offer_to_join_seeds(of_pairs, corrected, plan)
    if start:
        _start(replace(recipe, replaces=bool(taken)), replace(notes, name=name.strip() or default_name))
    evaluate_layout.show_table(layout, corrections, check.problems)
    evaluate_layout.offer_patterns(of_pairs, corrected)
    clickable(draft.remembered("previews", of_pairs, "Reading a few files", lambda: previews_html(plan)), "previews")
    show_problems(groups)
