"""The axes that the user chose for a kind of curve. They are kept in the URL, and exports follow them."""

from typing import Any

from evaluator.declaring import Limits
from evaluator.ui.kit import state

Axes = str | list[float]  # "leaders", "all", or x from, x to, y from and y to


def _parameter(kind: str, is_difference: bool) -> str:
    return f"axes_{kind}_difference" if is_difference else f"axes_{kind}"


def chosen_axes(kind: str, is_difference: bool = False) -> Axes:
    text = state.text_of(_parameter(kind, is_difference))
    numbers = text.split(",")
    try:
        return [*Limits().parse(numbers[:2]), *Limits().parse(numbers[2:])]
    except ValueError:
        return "leaders" if text == "leaders" else "all"


def choose_axes(kind: str, axes: Axes, is_difference: bool = False) -> None:
    text = axes if isinstance(axes, str) else ",".join(map(str, axes))
    state.update(**{_parameter(kind, is_difference): None if text == "all" else text})


def as_export_options(axes: Axes, is_by_threshold: bool) -> dict[str, Any]:
    if isinstance(axes, str):
        return {"zoom": axes}
    scale = 255 if is_by_threshold else 1  # The flag counts thresholds 0..255.
    return {"xlim": (scale * axes[0], scale * axes[1]), "ylim": (axes[2], axes[3])}
