"""The sidebar's choice of checkpoints and tuned thresholds, for runs that have use for it."""

from dataclasses import replace

from evaluator.advice import Message
from evaluator.errors import InputError
from evaluator.options import View, split_criterion
from evaluator.results.results import Results
from evaluator.tasks.registry import CURVES, OF_ANY_TASK
from evaluator.ui.kit import state, widgets

_NONE = "none"  # in a link, overrules a preset's choice
_USUAL_CURVES = ("dice", "iou", "f")


def _usable(results: Results, name: str, default: str | None, complaints: list[str]) -> str | None:
    """What the link or the preset asks for, if this run can give it."""
    asked = state.text_of(name) or default
    if asked in (None, _NONE):
        return None
    try:
        results.with_view(**{name: asked})
    except InputError as error:
        complaints.append(Message(f"{asked} is passed over. ", error.message))
        return None
    return asked


def _choose(name: str, offered: list[str], current: str | None, unchosen: str) -> str | None:
    def show(text: str) -> str:
        dataset, key = split_criterion(text)
        label = OF_ANY_TASK[key].label if key in OF_ANY_TASK else CURVES[key].family if key in CURVES else key
        return unchosen if text == _NONE else f"Best {label} on {dataset}"

    option = View.declared()[name]
    options = list(dict.fromkeys([_NONE, *offered, *filter(None, [current])]))
    chosen = widgets.select(option.label, name, options, current, show, help=option.help)
    return None if chosen == _NONE else chosen


def choose_step(results: Results, view: View, columns: list[str], complaints: list[str]) -> View:
    select = _usable(results, "select", view.select, complaints)
    if len(results.steps) > 1:
        keys = [key for key in dict.fromkeys([*columns, "dice_bin", "iou_bin"]) if key in results.keys]
        offered = [f"{dataset}:{key}" for dataset in results.source.datasets for key in keys]
        select = _choose("select", offered, select, "Last step")
    return replace(view, select=select, step=None, seed=None)


def choose_threshold(results: Results, view: View, complaints: list[str]) -> View:
    """It takes a second dataset to report on."""
    source = _usable(results, "threshold_from", view.threshold_from, complaints)
    if source or (results.curve_names and len(results.source.datasets) > 1):
        curves = [name for name in _USUAL_CURVES if name in results.curve_names]
        offered = [f"{dataset}:{name}" for dataset in results.source.datasets for name in curves]
        source = _choose("threshold_from", offered, source, "The fixed one")
    return replace(view, threshold_from=source)
