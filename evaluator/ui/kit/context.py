"""What every results page starts from: the run as the sidebar selects it."""

import math
from dataclasses import dataclass

import streamlit as st

from evaluator import api
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.metrics.metric import Metric
from evaluator.results.results import Results
from evaluator.results.wording import view_in_words
from evaluator.storage import store
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import OF_ANY_TASK
from evaluator.ui.kit import choices, frame, sidebar, state, widgets
from evaluator.ui.kit.metric_picker import pick_metric
from evaluator.ui.kit.progress import follow_board, follow_recording, offer_to_score, show_unfinished
from evaluator.ui.kit.text import literal, message
from evaluator.ui.server import guests, open_runs, scoring


@dataclass(frozen=True)
class Context:
    run: api.OpenRun
    results: Results
    presets: dict[str, Preset]
    preset_name: str
    preset: Preset

    @property
    def columns(self) -> list[str]:
        """The chosen metrics, whether or not the run has them."""
        return [
            key for key in dict.fromkeys(state.of(choices.Selection).metrics) if key in self.results.task.metrics
        ] or list(self.preset.columns)

    @property
    def keys(self) -> list[str]:
        return [key for key in self.columns if key in self.results.keys]


def metric_label(key: str) -> str:
    """A user's own metric is called by its key."""
    return f"{OF_ANY_TASK[key].heading}  ({key})" if key in OF_ANY_TASK else key


def _show_view(results: Results) -> None:
    """Whatever narrows or reweighs the numbers stays in sight."""
    slices = [results.images.slices.label(text) for text in results.view.subset]
    options = [*slices, *view_in_words(results.with_view(subset=()))]
    if not options:
        return
    kept = sum(results.images.expected(dataset) for dataset in results.datasets)
    total = sum(len(results.source.masks(dataset)) for dataset in results.datasets)
    selection = state.of(choices.Selection)
    beyond_the_preset = [*selection.options, *selection.checkpoints, *(["subset"] if selection.subset else [])]
    with st.container(horizontal=True, vertical_alignment="center", key="view"):
        st.markdown(":material/filter_alt: " + literal(f"{kept:,} of {total:,} images · {' · '.join(options)}"))
        if beyond_the_preset:
            st.button("Reset", on_click=state.update, kwargs=dict.fromkeys(beyond_the_preset), type="tertiary")


def open_context() -> Context:
    """Draw the sidebar and return what it selects. The page ends here if there is nothing to show."""
    guest = guests.current()
    if guest:
        state.update(run=guest.board.id)
    with st.sidebar:
        info = sidebar.choose_run([store.describe(guest.board.id)] if guest else scoring.list_runs_or_sample())
    if info is None:
        job = scoring.jobs.get(state.of(choices.Selection).run)
        cause = job.error if job and job.error else f"There is no run {state.text_of('run')} here. Choose another."
        st.error(message(cause))
        st.page_link(frame.page_path("evaluate"), label="Evaluate results", icon=":material/arrow_forward:")
        frame.end_page()
    if info.state != "complete":
        show_unfinished(info)
        frame.end_page()
    run = open_runs.open_run(info.id, is_read_only=bool(guest))
    with st.sidebar:
        selection = sidebar.choose_view(run)
    results = selection.results
    # The notices share one place, so that the elements below keep theirs and are not built again.
    with st.container(key="notices"):
        for complaint in selection.complaints:
            st.warning(message(complaint))
        _show_view(results)
    if info.is_recording:
        with st.sidebar:
            follow_recording(run)
    if store.is_board(run.id):
        with st.sidebar:
            follow_board(run)
    if not results.has_images:
        st.warning("No scored image is left in this view. Remove a slice, or change the options.")
        frame.end_page()
    return Context(run, results, selection.presets, selection.preset_name, selection.preset)


def choose_metric(context: Context, any_metric: bool = False) -> Metric:
    """One with per-image values; with `any_metric`, pooled ones too."""
    results = context.results
    offered = {key: one for key, one in results.task.metrics.items() if any_metric or one.has_per_image}
    wanted = state.of(choices.Selection).metric
    if of_one_class := results.classes.metric(wanted):
        offered[wanted] = of_one_class
    linked = results.task.metrics.get(wanted)
    usual = next((key for key in (linked and linked.per_image_key, *context.keys) if key in offered), results.usual_key)
    metric = offered.get(wanted) or offered[usual]
    pick_metric(offered, metric, [*context.keys, *results.keys], "metric", lambda key: state.update(metric=key))
    return metric


def require(context: Context, metric: Metric) -> None:
    if offer_to_score(context.run, [metric.key]):
        frame.end_page()


def choose_dataset(results: Results) -> str:
    """Of those with images in the view."""
    covered = {dataset for dataset, method in results.cells if len(results.rows(dataset, method))}
    options = [name for name in results.datasets if name in covered]
    if not options:
        st.warning("No dataset has a scored image in this view.")
        frame.end_page()
    if len(options) == 1:
        return options[0]
    return widgets.select("Dataset", "dataset", options, width=140, label_visibility="collapsed")


def choose_pair(results: Results, metric: Metric) -> tuple[str, str]:
    """Ours, else the leader, against the best other method."""
    ranks = build_leaderboard(results, [metric.key]).mean_ranks
    ranked = sorted(results.methods, key=lambda name: (not results.methods[name].is_ours, ranks.get(name, math.inf)))

    def choose(letter: str, options: list[str]) -> str:
        def show(name: str) -> str:
            return f"{letter}: {results.methods[name].label}"

        default = next(name for name in ranked if name in options)
        return widgets.select(
            f"Method {letter}", letter.lower(), options, default, show, width=190, label_visibility="collapsed"
        )

    a = choose("A", list(results.methods))
    return a, choose("B", [name for name in results.methods if name != a])
