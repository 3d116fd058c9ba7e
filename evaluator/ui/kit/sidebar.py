"""The sidebar, which holds the whole selection: the run, its methods and datasets, the slice and the options."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import streamlit as st

from evaluator import api
from evaluator.analysis.classes import labels_on
from evaluator.inputs.names import some_of
from evaluator.options import View
from evaluator.results.results import Results
from evaluator.results.slices import FACETS
from evaluator.storage import store
from evaluator.storage.presets import saved_presets
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import BUILT_IN
from evaluator.ui.kit import checkpoints, choices, controls, state, widgets
from evaluator.ui.kit.components import mount
from evaluator.ui.server import guests

_NO_UNIT = "Image or clip"


@dataclass(frozen=True)
class Selected:
    results: Results
    presets: dict[str, Preset]
    preset_name: str
    preset: Preset
    complaints: list[str]  # about what a link asked for and the run lacks


def choose_run(runs: list[store.RunInfo]) -> store.RunInfo | None:
    by_id = {info.id: info for info in runs}
    if not state.of(choices.Selection).run:
        usable = [info for info in runs if info.state == "complete"] or [info for info in runs if info.manifest]
        state.update(run=usable[0].id)
    chosen = state.of(choices.Selection).run

    namesakes = Counter((info.name, info.created) for info in runs)

    def label(run_id: str) -> str:
        """The browser sends a label back, so it has nothing that changes when a run finishes."""
        info = by_id[run_id]
        if store.is_board(run_id):
            return run_id
        end_of_id = re.sub(r"^\d{8}-", "", run_id)  # With its date, the part that differs would be cut off.
        return f"{info.name} · {end_of_id if namesakes[info.name, info.created] > 1 else info.created}"

    def switch() -> None:
        if st.session_state[key] in by_id:  # Else it is the label of a run that was renamed meanwhile.
            state.switch_run(st.session_state[key])

    key = f"run-choice-{chosen}"
    st.session_state[key] = chosen if chosen in by_id else None
    st.selectbox("Run", list(by_id), 0 if chosen in by_id else None, label, key, on_change=switch)
    return by_id.get(chosen)


def _known(name: str, known: Collection[str], noun: str, complaints: list[str]) -> list[str]:
    """A parameter's values that the run has."""
    return _among(state.texts_of(name), known, noun, complaints)


def _among(values: Iterable[str], known: Collection[str], noun: str, complaints: list[str]) -> list[str]:
    asked = list(dict.fromkeys(values))
    if unknown := [value for value in asked if value not in known]:
        complaints.append(f"The link names a {noun} that is not here, which is passed over: {some_of(unknown)}.")
    return [value for value in asked if value in known]


def _report_unknown_methods(known: Collection[str], complaints: list[str]) -> None:
    """Of the parameters by which pages choose methods. Each page would fall back to its default in silence."""
    _among((name for kind in choices.KINDS for name in state.of(kind).named_methods()), known, "method", complaints)


def _ticks(
    run: api.OpenRun, name: str, items: Sequence[dict[str, object]], shown: Sequence[str], ours: str | None
) -> None:
    names = [item["name"] for item in items]
    key = f"ticks-{name}-{run.id}"

    def heard() -> None:
        if not (event := st.session_state[key].get("event")):
            return
        chosen = [name for name in event["shown"] if name in names]
        state.update(**{name: None if chosen == names else chosen})
        if name == "methods" and event["ours"] != ours:
            state.update(ours=event["ours"])
            run.set_ours(event["ours"])

    if len(items) > 1:
        mount("ticks", {"title": name.capitalize(), "items": items, "shown": shown or names, "ours": ours}, key, heard)


def _choose_methods(run: api.OpenRun, complaints: list[str]) -> Results:
    ours = next(iter(_known("ours", run.whole.methods, "method", complaints)), run.ours)
    whole = run.described(ours)
    methods = _known("methods", whole.listed, "method", complaints)
    if ours and not state.of(choices.Selection).ours:
        state.update(ours=ours)
    _report_unknown_methods(whole.listed, complaints)
    items: list[dict[str, object]] = [
        {"name": name, "label": f"{method.label}‡"}
        if method.is_quoted
        else {"name": name, "label": method.label, "look": {"colour": method.look.colour, "dash": method.look.dash}}
        for name, method in whole.listed.items()
    ]
    _ticks(run, "methods", items, methods, ours)
    datasets = _known("datasets", whole.datasets, "dataset", complaints)
    _ticks(run, "datasets", [{"name": name, "label": name} for name in whole.datasets], datasets, None)
    return whole.only(datasets, methods)


def _choose_slices(run: api.OpenRun, complaints: list[str]) -> list[str]:
    slices = run.whole.in_view(View()).images.slices
    # A slice stays on offer while it is chosen, even if no image is left in it.
    chosen = _known("subset", set(filter(slices.is_known, state.of(choices.Selection).subset)), "slice", complaints)
    options = list(dict.fromkeys([*slices.options(), *chosen]))
    meanings = "\n\n".join(f"**{facet.label}**: {facet.meaning}" for facet in FACETS.values())
    return widgets.several("Slice", "subset", options, show=slices.label, placeholder="All images", help=meanings)


def _choose_preset(run: api.OpenRun, presets: dict[str, Preset], complaints: list[str]) -> tuple[str, Preset]:
    notes = run.notes
    usual = run.stored.usual_preset
    # A preset may have gained an option since the run was scored with it.
    alike = [name for name, preset in presets.items() if notes.preset and preset.columns == notes.preset.columns]
    opening_name = next((name for name in alike if presets[name] == notes.preset), alike[0] if alike else usual)
    is_named = bool(_known("preset", presets, "preset", complaints))
    about = "A field's usual columns and options."
    name = widgets.select("Preset", "preset", list(presets), opening_name, help=about)
    if is_named:
        return name, presets[name]
    opening = run.opening_preset()
    return name, replace(opening, columns=notes.columns or opening.columns)


def _choose_unit(run: api.OpenRun, preset: Preset, complaints: list[str]) -> str | None:
    attributes = list(run.notes.attributes)
    _known("unit", [*attributes, _NO_UNIT], "unit", complaints)
    if preset.view.unit and preset.view.unit not in attributes:
        complaints.append(f"The preset averages by {preset.view.unit}, which this run lacks. That is passed over.")
    if not attributes:
        return None
    option = View.declared()["unit"]
    unit = widgets.select(option.label, "unit", [_NO_UNIT, *attributes], preset.view.unit, help=option.help)
    return None if unit == _NO_UNIT else unit


def _choose_excluded(whole: Results, default: View) -> tuple[str, ...]:
    names = {str(label): whole.classes.name(label) for dataset in whole.datasets for label in labels_on(whole, dataset)}
    option = View.declared()["exclude_class"]
    of_preset = [str(label) for label in whole.with_view(exclude_class=default.exclude_class).view.excluded_labels]
    usual = [label for label in of_preset if label in names]
    chosen = widgets.several(
        "Leave out of the means", option.name, list(names), usual, names.__getitem__, placeholder="No class"
    )
    return tuple(f"{label}={names[label]}" for label in chosen)


def _idle_options(run: api.OpenRun, view: View) -> list[str]:
    """Return those that could change nothing in this run, unless they are set."""
    whole = run.whole.in_view(View())
    masks = {dataset: whole.source.masks(dataset) for dataset in whole.datasets}
    has_groups = any(map(whole.images.has_groups, whole.datasets))
    is_of_use = {
        "missing": any(cell.pairs < len(masks[cell.dataset]) for cell in run.stored.manifest.cells),
        "empty": any((table.area == 0).any() for table in masks.values()),
        "average": has_groups,
        "trim": has_groups,
    }
    declared = View.declared()
    return [
        name
        for name, can_matter in is_of_use.items()
        if not can_matter
        and getattr(view, name) == declared[name].default
        and not any(map(state.texts_of, choices.parameters_of(declared[name])))
    ]


def choose_view(run: api.OpenRun) -> Selected:
    complaints: list[str] = []
    results = _choose_methods(run, complaints)
    subset = _choose_slices(run, complaints)
    known = BUILT_IN if guests.current() else BUILT_IN | saved_presets()
    presets = {name: preset for name, preset in known.items() if results.task.can_show(preset, run.recipe.settings)}
    name, preset = _choose_preset(run, presets, complaints)
    columns = state.of(choices.Selection).metrics or preset.columns
    view = checkpoints.choose_step(results, preset.view, list(columns), complaints)
    if results.task.has("classes") or len(run.recipe.settings.classes) > 1:
        view = replace(view, exclude_class=_choose_excluded(run.whole, preset.view))
    with st.expander("Options", icon=":material/tune:"):
        view = controls.controls_for(view, columns=1, task=results.task, without=_idle_options(run, view))
        view = controls.object_options(view, results.task)
        view = checkpoints.choose_threshold(results, view, complaints)
        view = replace(view, unit=_choose_unit(run, preset, complaints))
    _known("metrics", results.task.metrics, "metric", complaints)
    return Selected(results.in_view(view.changed(subset=subset)), presets, name, preset, complaints)
