"""A metric against the step of training, for print."""

import math

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evaluator.analysis.training import training
from evaluator.reports.matplotlib.legends import add_shared_legend
from evaluator.reports.models.contents import Contents
from evaluator.reports.options import COLUMN_INCHES


def training_figure(contents: Contents) -> Figure:
    """The first metric, with a panel for each dataset. Bands are the seeds' range, and a star is the best step."""
    results, options = contents.results, contents.options
    metric = contents.metric(contents.keys[0])
    by_dataset = training(results, metric)
    columns = options.ncols or min(len(by_dataset), 3 if options.width == "two" else 1)
    rows = math.ceil(len(by_dataset) / columns)
    width = COLUMN_INCHES[options.width]
    figure = Figure((width, rows * min(0.75 * width / columns, 2.7)), layout="constrained")
    handles = {}
    for index, (dataset, (histories, baselines)) in enumerate(by_dataset.items()):
        axes = figure.add_subplot(rows, columns, index + 1, title=dataset, xlabel="Step", ylabel=metric.heading)
        axes.grid(color="0.9", linewidth=0.4)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        for name, history in histories.items():
            look = results.methods[name].look
            axes.fill_between(history.steps, history.low, history.high, color=look.colour, alpha=0.17, linewidth=0)
            (handles[name],) = axes.plot(history.steps, history.mean, c=look.colour, ls=(0, look.print_dashes), lw=1)
            axes.plot(history.steps[history.best], history.mean[history.best], "*", color=look.colour, markersize=7)
        for name, value in baselines.items():
            handles[name] = axes.axhline(value, color=results.methods[name].look.colour, linestyle=":", linewidth=0.8)
    add_shared_legend(figure, [(handle, results.methods[name].label) for name, handle in handles.items()])
    return figure
