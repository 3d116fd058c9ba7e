"""Curves for print."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evaluator.errors import InputError
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.curves import CurveChart, curve_chart
from evaluator.reports.options import COLUMN_INCHES, ExportOptions

_LEGEND_ROW_INCHES = 0.16


def _add_legend(figure: Figure, handles: dict[str, Line2D], labels: dict[str, str]) -> int:
    """Below the panels, in as many columns as fit; returns its number of rows."""
    for columns in range(len(handles), 0, -1):
        # Labels are set afterwards, because Matplotlib hides those that start with an underscore.
        legend = figure.legend(
            list(handles.values()),
            ["x"] * len(handles),
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=8,
            handlelength=2.8,
            columnspacing=1.1,
            handletextpad=0.5,
            labelspacing=0.3,
        )
        for text, method in zip(legend.get_texts(), handles, strict=True):
            text.set_text(labels[method])
        if columns == 1 or legend.get_window_extent().width <= 0.98 * figure.bbox.width:
            break
        legend.remove()
    return math.ceil(len(handles) / columns)


def _draw(chart: CurveChart, options: ExportOptions) -> Figure:
    count = len(chart.panels)
    width = COLUMN_INCHES[options.width]
    rows = math.ceil(count / (4 if options.width == "two" else 2))
    columns = math.ceil(count / rows)
    height = rows * (min(0.8 * width / columns, 2.7) + 0.3)
    figure = Figure((width, height), layout="constrained")
    handles: dict[str, Line2D] = {}
    for index, panel in enumerate(chart.panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        for _, x, y in chart.iso_lines(panel):
            axes.plot(x, y, color="0.85", linewidth=0.4, zorder=0)
        for line, offset in zip(panel.lines, np.linspace(0.02, 0.2, len(panel.lines)), strict=True):
            look, is_ours = line.method.look, line.method.is_ours
            (handles[line.method.name],) = axes.plot(
                line.x,
                line.y,
                color=look.colour,
                linestyle=(0, look.print_dashes),
                marker=look.print_marker,
                markevery=(float(offset), 0.22),
                markersize=3.4,
                markeredgewidth=0.3,
                markeredgecolor="white",
                linewidth=1.6 if is_ours else 0.9,
                zorder=3 if is_ours else 2,
            )
        axes.set(xlim=panel.x_range, ylim=panel.y_range, title=panel.dataset, xlabel=chart.x_label)
        axes.set_ylabel("" if index % columns else chart.y_label)
        if chart.iso_beta2 is None:
            axes.grid(color="0.9", linewidth=0.4)
    labels = {line.method.name: line.label for panel in chart.panels for line in panel.lines}
    figure.set_figheight(height + _LEGEND_ROW_INCHES * _add_legend(figure, handles, labels))
    return figure


def curves_figure(contents: Contents) -> Figure:
    chart = curve_chart(contents.results, contents.options.figure)
    if not chart.panels:
        raise InputError("This view has no images, so there are no curves.")
    return _draw(chart, contents.options)
