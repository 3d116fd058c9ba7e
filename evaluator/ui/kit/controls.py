"""A control for any declared option. Its URL parameter has the option's name."""

import math
import sys
from collections.abc import Collection, Iterable
from typing import Any, TypeVar, cast

import streamlit as st

from evaluator.declaring import Choice, Lengths, Limits, Number, Option, Options, Rows, Switch, WholeNumbers, several
from evaluator.options import View
from evaluator.results.results import Results
from evaluator.tasks.task import Task
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.choices import parameters_of
from evaluator.ui.kit.text import literal

Group = TypeVar("Group", bound=Options)
OBJECT_OPTIONS = [name for name, option in View.declared().items() if option.measures]
_MOST_SEGMENTS = 3
_MOST_FRAMES = 10_000
_ABOVE_ZERO = 0.001


def as_parameters(options: Options) -> dict[str, state.Value]:
    """The URL parameters that give these values; None for those at their defaults."""
    parameters: dict[str, state.Value] = {
        name: None for option in options.declared().values() for name in parameters_of(option)
    }
    for name, option in options.declared().items():
        value = getattr(options, name)
        if value == option.default or isinstance(option.kind, Rows):
            continue
        if isinstance(option.kind, WholeNumbers) and option.kind.parts:
            parameters |= dict(zip(parameters_of(option), value, strict=True))
        else:
            is_list = isinstance(option.kind, WholeNumbers | Lengths)
            parameters[name] = ",".join(map(str, several(value))) if is_list else value
    return parameters


def _number(option: Option, kind: Number, default: Any, about: dict[str, Any]) -> Any:
    (name,) = parameters_of(option)
    convert = kind.keyword_type
    low = convert(kind.low + _ABOVE_ZERO if kind.excludes_low else kind.low)
    high = convert(kind.high) if math.isfinite(kind.high) else None
    if not kind.is_whole and high is not None:
        return widgets.slider(option.label, name, low, high, default, **about)
    looks = {} if kind.is_whole else {"step": 0.1, "format": "%g"}
    return widgets.number(option.label, name, low, high, default, **looks, **about)


def control(option: Option, default: Any = None) -> Any:
    """Draw the control and return its value. `default`, if given, stands in for the declared one."""
    default = option.default if default is None else default
    about: dict[str, Any] = {"help": literal(option.help)}
    name = parameters_of(option)[0]
    match option.kind:
        case Switch():
            return widgets.toggle(option.label, name, default, **about)
        case Choice(values):
            choose = widgets.segments if len(values) <= _MOST_SEGMENTS else widgets.select
            return choose(option.label, name, values, default, str.capitalize, **about)
        case Number() as kind:
            return _number(option, kind, default, about)
        case WholeNumbers(parts=parts) if parts:
            with widgets.toolbar():
                return [
                    widgets.number(f"Drop {part}", of_part, 0, _MOST_FRAMES, count, width=100, **about)
                    for part, of_part, count in zip(parts, parameters_of(option), default, strict=True)
                ]
        case Limits():
            return widgets.text(option.label, name, placeholder="as on Curves", **about) or default
        case _:
            return widgets.text(option.label, name, **about) or default


def controls_for(defaults: Group, columns: int, task: Task, without: Collection[str] = ()) -> Group:
    """Draw a control for each plain option that the task takes, dealt into columns. Return the chosen values."""
    options = [
        option
        for name, option in defaults.declared().items()
        if option.applies_to(task.traits) and not (option.has_own_control or name in without)
    ]
    places = st.columns(columns, gap="medium")
    per_column = math.ceil(len(options) / columns)
    values = {}
    for index, option in enumerate(options):
        with places[index // per_column]:
            values[option.name] = control(option, getattr(defaults, option.name))
    return defaults.changed(**values)


def _range_of(option: Option) -> tuple[Any, Any]:
    kind = cast(Number, option.kind)
    low = max(kind.low, -sys.float_info.max)
    return kind.keyword_type(low), kind.keyword_type(kind.high) if math.isfinite(kind.high) else None


def object_options(view: View, task: Task) -> View:
    """The view with the options for objects, whose controls stand beside the scores that they change."""
    options = (option for name in OBJECT_OPTIONS if (option := View.declared()[name]).applies_to(task.traits))
    return view.changed(
        **{one.name: widgets.number_in(one.name, *_range_of(one), getattr(view, one.name)) for one in options}
    )


def show_view_numbers(defaults: View, names: Iterable[str]) -> None:
    for option in map(View.declared().__getitem__, names):
        step = 10 if isinstance(option.default, int) else 0.05
        default = getattr(defaults, option.name)
        widgets.number(option.label, option.name, *_range_of(option), default, help=option.help, step=step, width=170)


def show_score_threshold() -> None:
    option = View.declared()["score_threshold"]
    looks = {"placeholder": "Threshold of best F1", "label_visibility": "collapsed", "format": "%g", "width": 200}
    widgets.number(option.label, option.name, *_range_of(option), None, step=0.01, **looks)


def show_object_options(defaults: View, results: Results) -> None:
    show_view_numbers(defaults, ["min_object", "match_iou", *["min_confidence"] * results.source.has_confidences])
