"""Each method's lost IoU by kind of error, for print."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from pandas import DataFrame

from evaluator.analysis.errors import LABELS, error_shares
from evaluator.reports.matplotlib.legends import add_shared_legend
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.palette import COLOURS_OF_KINDS, as_hex
from evaluator.reports.options import COLUMN_INCHES

# Hatching tells the extra pixels from the missed ones without colour.
_LOOKS = {
    key: {"facecolor": as_hex(colour), "edgecolor": "white", "linewidth": 0.3, "hatch": "////" if "_fp_" in key else ""}
    for key, colour in zip(LABELS, COLOURS_OF_KINDS, strict=True)
}


def _draw_bars(axes: Axes, shares: DataFrame) -> None:
    positions = np.arange(len(shares))
    axes.barh(positions, shares.iou, 0.72, color="0.9")
    left = shares.iou.to_numpy()
    for key, looks in _LOOKS.items():
        axes.barh(positions, shares[key], 0.72, left, **looks)  # type: ignore[arg-type]
        left = left + shares[key].to_numpy()
    axes.set(xlim=(max(np.nan_to_num(shares.iou.min()) - 0.05, 0), 1), ylim=(len(shares) - 0.4, -0.6))


def errors_figure(contents: Contents) -> Figure:
    results, options = contents.results, contents.options
    table = error_shares(results)
    columns = options.ncols or min(table.dataset.nunique(), 3 if options.width == "two" else 1)
    rows = math.ceil(table.dataset.nunique() / columns)
    figure = Figure((COLUMN_INCHES[options.width], rows * (0.7 + 0.16 * len(results.methods))), layout="constrained")
    labels = [method.label for method in results.methods.values()]
    for index, (dataset, shares) in enumerate(table.groupby("dataset", sort=False)):
        axes = figure.add_subplot(rows, columns, index + 1, title=dataset, xlabel="Pooled IoU, and what it loses")
        _draw_bars(axes, shares.set_index("method").reindex(results.methods))
        axes.set_yticks(range(len(labels)), [""] * len(labels) if index % columns else labels)
    add_shared_legend(figure, [(Patch(**looks), LABELS[key]) for key, looks in _LOOKS.items()])  # type: ignore[arg-type]
    return figure
