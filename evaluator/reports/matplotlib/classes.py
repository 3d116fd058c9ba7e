"""Each class's score by method, for print."""

import numpy as np
from matplotlib.figure import Figure

from evaluator.analysis.classes import class_scores, class_scores_in, labels_with
from evaluator.reports.matplotlib.legends import add_shared_legend
from evaluator.reports.models.contents import Contents
from evaluator.reports.options import COLUMN_INCHES


def classes_figure(contents: Contents) -> Figure:
    """A panel for each dataset, with a row for each class."""
    results = contents.results
    titles = class_scores_in(results)
    score = contents.options.class_score or next(iter(titles))
    is_distance = results.metric(f"class_{score}:1").is_distance
    datasets = filter(results.methods_on, results.datasets)
    labels = {dataset: labels_with(results, dataset, score) for dataset in datasets}
    height = 0.7 + 0.14 * max(map(len, labels.values()))
    figure = Figure((COLUMN_INCHES[contents.options.width], height), layout="constrained")
    handles = {}
    for index, (dataset, own) in enumerate(labels.items()):
        axes = figure.add_subplot(1, len(labels), index + 1, title=dataset, xlabel=titles[score])
        if not is_distance:
            axes.set_xlim(-0.03, 1.03)
        axes.grid(color="0.9", linewidth=0.4)
        axes.set_yticks(range(len(own)), list(map(results.classes.name, own)))
        axes.set_ylim(len(own) - 0.5, -0.5)
        for name in results.methods_on(dataset):
            scores = class_scores(results, dataset, name)
            scores = scores[scores.label.isin(own)]
            look = results.methods[name].look
            positions = np.searchsorted(own, scores.label)
            (handles[name],) = axes.plot(
                scores[score], positions, ls="", marker=look.print_marker, ms=4, color=look.colour
            )
    add_shared_legend(figure, [(handle, results.methods[name].label) for name, handle in handles.items()])
    return figure
