"""Every figure for print, by its name."""

from collections.abc import Callable

from matplotlib.figure import Figure
from matplotlib.text import Text

from evaluator.inputs.names import split_renames
from evaluator.reports.matplotlib import classes, curves, errors, lines, qualitative, spread, training
from evaluator.reports.matplotlib.style import paper_style
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.lines import line_chart, line_charts, trend_chart
from evaluator.reports.models.maths import check_maths


def _trend_figure(contents: Contents) -> Figure:
    chart = trend_chart(contents.results, contents.first_per_image_metric, contents.options.by)
    return lines.lines_figure(chart, contents.options)


def _curves_figure(contents: Contents) -> Figure:
    results, options = contents.results, contents.options
    if not line_charts(results):
        return curves.curves_figure(contents)
    return lines.lines_figure(line_chart(results, options.figure, options.of_class), options)


_OTHERS: dict[str, Callable[[Contents], Figure]] = {
    "qualitative": qualitative.qualitative_figure,
    "box": spread.box_figure,
    "fact": spread.fact_figure,
    "trend": _trend_figure,
    "progress": training.training_figure,
    "errors": errors.errors_figure,
    "classes": classes.classes_figure,
}


def _name_the_panels(figure: Figure, contents: Contents) -> None:
    """A panel's title is its dataset, which gets the table's name for it and says any slice."""
    results = contents.results
    names = split_renames(contents.options.rename_dataset, results.datasets, "rename_dataset")
    slices = "; ".join(results.images.slices.label(text).lower() for text in results.view.subset)
    for axes in figure.axes:
        if (dataset := axes.get_title()) in results.datasets:
            axes.title.set_text(names.get(dataset, dataset) + (f" ({slices})" if slices else ""))


def paper_figure(contents: Contents) -> Figure:
    options = contents.options
    labels = [method.label for method in contents.results.listed.values()]
    for text in (*labels, *options.rename_dataset, *options.rename_column, *options.row_name) if options.maths else ():
        check_maths(text)
    with paper_style(options.maths):
        figure = _OTHERS.get(options.figure, _curves_figure)(contents)
        _name_the_panels(figure, contents)
        # This makes the ticks' labels, which would otherwise get the style that holds when the figure is saved.
        figure.findobj(Text)
    return figure
