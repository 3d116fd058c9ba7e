"""Legends for paper figures."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

_LEGEND_ROW_INCHES = 0.16
_LEGEND: dict[str, Any] = {
    "frameon": False,
    "handlelength": 2.8,
    "columnspacing": 1.1,
    "handletextpad": 0.5,
    "labelspacing": 0.3,
}


def add_legend(owner: Figure | Axes, entries: Sequence[tuple[Artist, str]], **looks: Any) -> Legend:
    # Labels are set afterwards, because Matplotlib hides those that start with an underscore.
    legend = owner.legend([handle for handle, _ in entries], ["x"] * len(entries), **_LEGEND | looks)
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)
    return legend


def add_shared_legend(figure: Figure, entries: Sequence[tuple[Artist, str]], title: str | None = None) -> None:
    """Below the panels, in as many columns as its widest entry allows. The figure grows by its height."""
    one_column = add_legend(figure, entries, fontsize=8)
    widest = one_column.get_window_extent().width + 8 * figure.dpi / 72
    one_column.remove()
    rows = math.ceil(len(entries) / max(int(figure.bbox.width // widest), 1))
    looks = {"fontsize": 8, "title": title, "title_fontsize": 7, "loc": "outside lower center"}
    add_legend(figure, entries, ncols=math.ceil(len(entries) / rows), **looks)
    figure.set_figheight(figure.get_figheight() + _LEGEND_ROW_INCHES * (rows + bool(title)))
