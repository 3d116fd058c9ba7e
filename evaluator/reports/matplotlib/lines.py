"""A `LineChart` for print."""

import math
from typing import Any

from matplotlib.figure import Figure

from evaluator.reports.matplotlib.legends import add_legend, add_shared_legend
from evaluator.reports.models.lines import LineChart
from evaluator.reports.options import COLUMN_INCHES, ExportOptions


def lines_figure(chart: LineChart, options: ExportOptions) -> Figure:
    count = len(chart.panels)
    columns = options.ncols or min(count, 3 if options.width == "two" else 1)
    rows = math.ceil(count / columns)
    width = COLUMN_INCHES[options.width]
    figure = Figure((width, rows * min(0.9 * width / columns, 3.2)), layout="constrained")
    handles = {}
    for index, (dataset, curves) in enumerate(chart.panels.items()):
        axes = figure.add_subplot(rows, columns, index + 1, title=dataset, xlabel=chart.x_label, ylabel=chart.y_label)
        axes.grid(color="0.9", linewidth=0.4)
        own = []
        for method, points, score, best in curves:
            looks: dict[str, Any] = {"color": method.look.colour, "dashes": method.look.print_dashes}
            looks |= {"marker": method.look.print_marker, "ms": 3.5, "markevery": [] if best is None else [best]}
            looks |= {"markevery": 1} if chart.marks_every_point else {}
            (line,) = axes.plot(points[chart.x], points[chart.y], lw=1.6 if method.is_ours else 0.9, **looks)
            handles[method.label] = line
            own.append((line, f"{method.label} ({score})"))
        axes.set(xlim=options.xlim or chart.x_limits, ylim=options.ylim or chart.y_limits)
        if options.scores:
            add_legend(axes, own, fontsize=6.5)
    if not options.scores:
        add_shared_legend(figure, [(line, label) for label, line in handles.items()])
    return figure
