"""What all interactive charts share. Plotly reads tags in text, so every name is escaped."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

GUIDE = "rgba(128,128,128,0.45)"


def text(name: str) -> str:
    return html.escape(name, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


class Column(tuple[Any, ...]):
    """A trace's values. They go as a plain list, since the browser takes a typed array for changed and redraws."""

    def __deepcopy__(self, memo: object) -> "Column":
        return self  # Plotly would copy it twice, value by value.


def numbers(values: ArrayLike) -> Column:
    return Column(np.round(np.asarray(values), 6).tolist())


def names_axis(names: list[str]) -> dict[str, object]:
    """Names at the positions 0, 1, ... from the top; as categories, 0001 would turn into a number."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": list(map(text, names)),
        "autorange": "reversed",
        "automargin": True,
    }


def finished(figure: go.Figure, height: int, legend: bool = True) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
        showlegend=legend,
        hovermode="closest",
        legend={"font": {"size": 13}},
    )
