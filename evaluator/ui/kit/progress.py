"""A run that is not ready: its progress, or why it stopped and the way on."""

from dataclasses import replace

import streamlit as st

from evaluator import api
from evaluator.storage import store
from evaluator.ui.kit import clicks, state
from evaluator.ui.kit.text import literal, message
from evaluator.ui.server import scoring

_NAMES = {"errors": "the kinds of error", "objects": "the matched objects"}  # by measure


def _time_left(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


@st.fragment(run_every=0.5)
def show_progress(run_id: str) -> None:
    job = scoring.jobs.get(run_id)
    if job is None or job.finished.is_set():
        if not store.is_claimed(run_id):
            st.rerun()
        st.progress(0, "Another Maskboard process is scoring this run.")
        return
    progress = job.monitor.progress
    text = "Cancelling" if job.monitor.is_cancelled else progress.stage
    if progress.total:
        text += f": {progress.done:,} of {progress.total:,} pairs"
    if progress.seconds_left is not None:
        text += f", about {_time_left(progress.seconds_left)} left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.done / max(progress.total, 1), text)
        st.button("Cancel", key=f"cancel-{run_id}", on_click=job.monitor.cancel)


@st.fragment(run_every=2)
def follow_recording(run: api.OpenRun) -> None:
    if run.stored.is_outdated:
        st.rerun()
    st.caption("Recorded in training. New steps appear by themselves.")


@st.fragment(run_every=2)
def follow_board(run: api.OpenRun) -> None:
    if store.folder_of(run.id) != run.stored.folder:
        st.rerun()
    st.caption("New entries appear by themselves.")


def show_unfinished(info: store.RunInfo) -> None:
    if info.state == "running":
        show_progress(info.id)
    elif info.error:
        st.error(message(info.error))
    else:
        job = scoring.jobs.get(info.id)
        cause = job.error if job and info.state == "interrupted" else ""
        st.warning(message(f"This run was {info.state}. Resuming reuses the pairs that it has scored.\n{cause}"))
        if clicks.button("Resume", key=f"resume-{info.id}", type="primary"):
            scoring.resume(info.id)
            st.rerun()


def offer_to_score(run: api.OpenRun, keys: list[str], stretch: bool | None = None, why: str | None = None) -> bool:
    """Offer to compute what the run lacks; returns whether it lacks anything. `why` replaces the usual words."""
    recipe = run.recipe
    lacking = [key for key in keys if key in run.whole.task.metrics and key not in run.whole.keys]
    settings = recipe.settings.changed(stretch=stretch)
    needs_other_stretch = settings != recipe.settings
    metrics = [run.whole.task.metrics[key] for key in lacking]
    labels = ", ".join(dict.fromkeys(_NAMES.get(metric.measure, metric.label) for metric in metrics))
    needs = [labels] if lacking else []
    if needs_other_stretch:
        needs.append(f"maps scored {'with' if stretch else 'without'} the min-max stretch")
    if not needs:
        return False
    st.info(literal(why or f"This needs {' and '.join(needs)}, which this run does not have."))
    if obstacle := run.why_it_cannot_be_scored_again:
        st.caption(literal(obstacle))
    elif clicks.button(
        f"Score again {'with' if stretch else 'without'} the stretch"
        if needs_other_stretch
        else literal(f"Compute {labels}"),
        type="primary",
    ):
        wider = replace(run.with_metrics(lacking), settings=settings)
        state.switch_run(scoring.start(wider, run.notes), keep=True)
        st.rerun()
    return True
