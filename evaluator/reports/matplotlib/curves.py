"""Curves for print."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from evaluator.analysis.digits import print_number
from evaluator.errors import InputError
from evaluator.reports.matplotlib.legends import add_legend, add_shared_legend
from evaluator.reports.models.closer_curves import chart_for
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.curves import CurveChart, Line, Panel, score_key
from evaluator.reports.options import COLUMN_INCHES, ExportOptions

_OWN_LEGEND = {
    "fontsize": 5.5,
    "title_fontsize": 5.5,
    "handlelength": 2,
    "columnspacing": 0.6,
    "borderaxespad": 0,
    "borderpad": 0.2,
}


def _draw_line(axes: Axes, line: Line, x: np.ndarray, offset: float) -> Line2D:
    look, is_ours = line.method.look, line.method.is_ours
    y = line.y
    if line.is_sure is not None:
        axes.plot(x, y, color=look.colour, linewidth=0.5, alpha=0.45)
        y = np.where(line.is_sure, y, np.nan)
    (handle,) = axes.plot(
        x,
        y,
        color=look.colour,
        linestyle="-" if line.is_sure is not None else (0, look.print_dashes),
        marker=look.print_marker,
        markevery=(offset, 0.22) if line.is_sure is None else (int(offset * 200), 50),
        markersize=3.4,
        markeredgewidth=0.3,
        markeredgecolor="white",
        linewidth=1.6 if is_ours else 0.9,
        zorder=3 if is_ours else 2,
    )
    return handle


def _draw_panel(axes: Axes, chart: CurveChart, panel: Panel, options: ExportOptions) -> list[Line2D]:
    for _, x, y in chart.iso_lines():
        axes.plot(x, y, color="0.85", linewidth=0.4, zorder=0)
    if chart.iso_beta2 is None:
        axes.grid(color="0.9", linewidth=0.4)
    if chart.is_difference:
        axes.axhline(0, color="0.3", linewidth=0.6)
    handles = []
    for line, offset in zip(panel.lines, np.linspace(0.02, 0.2, len(panel.lines)), strict=True):
        for low, high in chart.bands(panel, line):
            axes.fill_between(line.x, low, high, color=line.method.look.colour, alpha=0.17, linewidth=0)
        handles.append(_draw_line(axes, line, line.x, float(offset)))
    window = chart.on_leaders(panel) if options.zoom == "leaders" else chart.whole(panel)
    scale = 255 if chart.is_by_threshold else 1  # of the option
    xlim = (options.xlim[0] / scale, options.xlim[1] / scale) if options.xlim else window.x
    axes.set(xlim=xlim, ylim=options.ylim or window.y, title=panel.dataset, xlabel=chart.x_label)
    _label_iso_lines(axes, chart)
    return handles


def _label_iso_lines(axes: Axes, chart: CurveChart) -> None:
    """Outside the right edge, where there are neither curves nor ticks."""
    bottom, top = axes.get_ylim()
    for f, recall, precision in chart.iso_lines():
        y = float(np.interp(axes.get_xlim()[1], recall, precision))
        if bottom < y < top:
            looks: dict[str, Any] = {"fontsize": 5, "color": "0.5", "va": "center"}
            axes.annotate(f"F {f:g}", (1, y), (1.5, 0), ("axes fraction", "data"), "offset points", **looks)


def _grid(count: int, options: ExportOptions) -> tuple[int, int]:
    rows, columns = options.nrows, options.ncols
    if rows and columns and rows * columns < count:
        raise InputError(f"{rows} × {columns} panels are too few for {count} datasets.")
    rows = rows or math.ceil(count / (columns or (4 if options.width == "two" else 2)))
    return rows, columns or math.ceil(count / rows)


def _with_score(line: Line, chart: CurveChart, options: ExportOptions) -> str:
    return f"[{print_number(line.score, options.decimals, options.leading_zero, chart.is_difference)}] {line.label}"


def _draw(chart: CurveChart, order: Sequence[str], options: ExportOptions) -> Figure:
    """`order` is that of the methods in a legend without scores."""
    rows, columns = _grid(len(chart.panels), options)
    width = COLUMN_INCHES[options.width]
    # Scores differ from panel to panel, so then each has its own legend, below it.
    has_own_legends = options.scores and len(chart.panels) > 1
    own_rows = math.ceil(max(len(panel.lines) for panel in chart.panels) / _own_columns(width / columns))
    own_height = 0.105 * (own_rows + 2) if has_own_legends else 0
    title = f"In brackets: {chart.score_label}" if options.scores else None
    height = rows * (min(0.8 * width / columns, 2.7) + 0.3 + own_height)
    figure = Figure((width, height), layout="constrained")
    if chart.caption and any(line.subset for panel in chart.panels for line in panel.lines):
        figure.suptitle(chart.caption.removesuffix("."), fontsize=9)
    entries: dict[tuple[str, str | None], tuple[Line2D, str]] = {}
    for index, panel in enumerate(chart.panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        axes.set_ylabel("" if index % columns else chart.y_label)
        handles = _draw_panel(axes, chart, panel, options)
        labels = [_with_score(line, chart, options) if options.scores else line.label for line in panel.lines]
        labelled = list(zip(handles, labels, strict=True))
        entries |= {(line.method.name, line.subset): entry for line, entry in zip(panel.lines, labelled, strict=True)}
        if has_own_legends:
            under_the_label = axes.transAxes + ScaledTranslation(0, -0.36, figure.dpi_scale_trans)
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under_the_label}
            add_legend(axes, labelled, ncols=_own_columns(width / columns), title=title, **_OWN_LEGEND | place)
    if not has_own_legends:
        keys = list(entries) if options.scores else sorted(entries, key=lambda key: order.index(key[0]))
        add_shared_legend(figure, [entries[key] for key in keys], title)
    return figure


def _own_columns(panel_inches: float) -> int:
    return max(int(panel_inches / 1.1), 1)


def curves_figure(contents: Contents) -> Figure:
    chart = chart_for(contents.results, contents.options)
    if not chart.panels:
        raise InputError("This view has no images, so there are no curves.")
    if not chart.is_difference:
        key = score_key(chart.kind)
        chart = replace(chart, score_label=contents.metric(key).label) if key in contents.results.keys else chart
    return _draw(chart, [*contents.results.methods, *contents.results.source.methods], contents.options)
