"""The bar at the top of every results page: the run, the slice and the view options."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from evaluator import api
from evaluator.metrics.metric import Metric
from evaluator.metrics.registry import METRICS
from evaluator.options import View
from evaluator.results.results import Results
from evaluator.results.slices import FACETS
from evaluator.storage import store
from evaluator.storage.presets import BUILT_IN, DEFAULT, Preset, saved_presets
from evaluator.ui.kit import controls, frame, state, widgets
from evaluator.ui.kit.progress import offer_to_score, show_unfinished
from evaluator.ui.kit.text import literal
from evaluator.ui.server import open_runs, scoring

VIEW_OPTIONS = [name for name in controls.parameter_names(View) if name != "subset"]
_PER_IMAGE_KEYS = [key for key, metric in METRICS.items() if metric.has_per_image]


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
        return [key for key in dict.fromkeys(state.get_all("metrics")) if key in METRICS] or list(self.preset.columns)

    @property
    def keys(self) -> list[str]:
        return [key for key in self.columns if key in self.results.keys]


def metric_label(key: str) -> str:
    return f"{METRICS[key].heading}  ({key})"


def _choose_run(runs: list[store.RunInfo]) -> store.RunInfo | None:
    by_id = {info.id: info for info in runs}
    if not state.get("run"):
        usable = [info for info in runs if info.state == "complete"] or [info for info in runs if info.manifest]
        state.update(run=usable[0].id)
    st.session_state["run-choice"] = state.get("run") if state.get("run") in by_id else None

    def label(run_id: str) -> str:
        info = by_id[run_id]
        twins = sum((other.name, other.created) == (info.name, info.created) for other in runs) > 1
        parts = [info.name, run_id if twins else info.created, "" if info.state == "complete" else info.state]
        return " · ".join(filter(None, parts))

    st.selectbox(
        "Run",
        list(by_id),
        0 if state.get("run") in by_id else None,
        label,
        "run-choice",
        on_change=lambda: state.switch_run(st.session_state["run-choice"]),
        width=380,
    )
    return by_id.get(state.get("run"))


def _view_options(run: api.OpenRun, defaults: View, subset: Sequence[str]) -> Results:
    with st.popover("Options", icon=":material/tune:"), st.container(width=620):
        view = controls.controls_for(defaults, columns=2, without=["subset"])
        left, right = st.columns(2, gap="medium")
        with left:
            names = list(run.whole.methods)
            methods = widgets.several("Methods", "methods", names, placeholder="All", help="In the order chosen.")
        with right:
            datasets = widgets.several("Datasets", "datasets", run.whole.datasets, placeholder="All")
    return run.whole.in_view(view.changed(subset=subset)).only(datasets, methods)


def _preset(run: api.OpenRun) -> tuple[dict[str, Preset], str, Preset]:
    presets = BUILT_IN | saved_presets()
    scored_with = run.notes.preset
    opening_name = next((name for name, preset in presets.items() if preset == scored_with), DEFAULT)
    name = widgets.chosen("preset", list(presets), opening_name)
    return presets, name, presets[name] if state.get("preset") == name else run.opening_preset()


def _show_view(results: Results) -> None:
    """Whatever narrows or reweighs the numbers stays in sight."""
    slices = [results.slices.label(text) for text in results.view.subset]
    options = [*slices, *results.with_view(subset=()).view_in_words()]
    if not options:
        return
    kept = sum(results.expected(dataset) for dataset in results.datasets)
    total = sum(len(results.source.masks(dataset)) for dataset in results.datasets)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(literal(f"{kept:,} of {total:,} images · {' · '.join(options)}"), icon=":material/filter_alt:")
        st.button("Reset", on_click=state.update, kwargs=dict.fromkeys([*VIEW_OPTIONS, "subset", "preset"]))


def open_context() -> Context:
    """Draw the bar and return what it selects. The page ends here if there is nothing to show."""
    with widgets.toolbar():
        info = _choose_run(scoring.list_runs_or_sample())
        if info and info.state == "complete":
            run = open_runs.open_run(info.id)
            presets, name, preset = _preset(run)
            slices = run.whole.in_view(View()).slices
            meanings = "\n\n".join(f"**{facet.label}**: {facet.meaning}" for facet in FACETS.values())
            # A slice stays on offer while it is chosen, even if no image is left in it.
            options = list(dict.fromkeys([*slices.options(), *filter(slices.is_known, state.get_all("subset"))]))
            subset = widgets.several(
                "Slice", "subset", options, show=slices.label, placeholder="All images", help=meanings
            )
            results = _view_options(run, preset.view, subset)
    if info is None:
        job = scoring.jobs.get(state.get("run"))
        st.error(
            literal(
                job.error if job and job.error else f"There is no run {state.get('run')} here. Choose another above."
            )
        )
        st.page_link(frame.page_path("evaluate"), label="Evaluate results", icon=":material/arrow_forward:")
        frame.end_page()
    if info.state != "complete":
        show_unfinished(info)
        frame.end_page()
    _show_view(results)
    if not results.has_images:
        st.warning("No scored image is left in this view. Remove a slice, or change the options.")
        frame.end_page()
    return Context(run, results, presets, name, preset)


def choose_metric(context: Context) -> Metric:
    default = next((key for key in context.keys if key in _PER_IMAGE_KEYS), "s")
    about = METRICS[widgets.chosen("metric", _PER_IMAGE_KEYS, default)].definition
    return METRICS[
        widgets.select("Metric", "metric", _PER_IMAGE_KEYS, default, metric_label, help=literal(about), width=230)
    ]


def require(context: Context, metric: Metric) -> None:
    if offer_to_score(context.run, [metric.key]):
        frame.end_page()


def choose_dataset(results: Results, methods: Sequence[str] = ()) -> str:
    """Of those with images in the view, and with all of `methods`."""
    covered = {dataset for dataset, method in results.cells if len(results.rows(dataset, method))}
    options = [name for name in results.datasets if name in covered and set(methods) <= set(results.methods_on(name))]
    if not options:
        st.warning("These methods have no dataset in common in this view.")
        frame.end_page()
    if len(options) == 1:
        return options[0]
    return widgets.select("Dataset", "dataset", options, resets=["image", "zoom", "page"], width=180)
