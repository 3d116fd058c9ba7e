"""Classes and objects as HTML tables."""

from functools import partial

import pandas as pd
from markupsafe import Markup

from evaluator.metrics.labels import usual_colour
from evaluator.reports.html.rendering import render
from evaluator.results.results import Results

MOST_CLASSES = 40


def confusion_html(results: Results, dataset: str, cells: pd.DataFrame) -> Markup:
    """Of `analysis.classes.confusion_cells`. Of very many classes, those with the most wrong pixels."""
    wrong = cells.pixels * (cells.actual != cells.predicted)
    involved = pd.concat([wrong.groupby(cells[side]).sum() for side in ("actual", "predicted")])
    shown = set(involved.groupby(level=0).sum().nlargest(MOST_CLASSES).index)
    return render(
        "confusion",
        rows=sorted(shown.intersection(cells.actual)),
        columns=sorted(shown),
        cells={(cell.actual, cell.predicted): cell for cell in cells.itertuples()},
        name=results.classes.name,
        colour=partial(results.classes.colour, dataset),
    )


def tracks_html(results: Results, table: pd.DataFrame, current: tuple[str, int]) -> Markup:
    """`table` has a row for each clip and object, and a column for each method."""
    methods = [results.methods[name] for name in table]
    return render("tracks", table=table, methods=methods, current=current, colour=usual_colour)
