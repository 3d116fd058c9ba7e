"""Every export of results, by file extension. What only one format needs is loaded on use, to keep starts quick."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluator.analysis.classes import class_keys
from evaluator.errors import InputError
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.lines import line_charts
from evaluator.reports.options import OTHER_FIGURES, PAGE_INCHES, ExportOptions, OtherFigure
from evaluator.reports.tables import csv, json, markdown
from evaluator.results.results import Results

FIGURES = ("pdf", "svg", "png")


class Export(NamedTuple):
    data: bytes
    warnings: list[str]  # such as that it will not fit a page


def _drawn(contents: Contents, extension: str, dpi: int) -> tuple[bytes, float]:
    """The file, and its height in inches."""
    from matplotlib.figure import Figure

    from evaluator.reports.matplotlib import classes, curves, errors, lines, qualitative, spread, style, training

    kind = contents.options.figure
    draw: Callable[[Contents], Figure] = curves.curves_figure
    if (charts := line_charts(contents.results)) and kind not in OTHER_FIGURES:
        if kind not in charts:
            raise InputError(f"This run has no curve {kind!r}. It has {', '.join(charts)}.")
        of_class = [contents.results.classes.find(contents.options.of_class)] if contents.options.of_class else []
        draw = lambda _: lines.lines_figure(charts[kind](contents.results, *of_class), contents.options)  # noqa: E731
    if kind in OTHER_FIGURES:
        # The type checker refuses a kind here that the options do not list.
        by_kind: dict[OtherFigure, Callable[[Contents], Figure]] = {
            "qualitative": qualitative.qualitative_figure,
            "box": spread.box_figure,
            "fact": spread.fact_figure,
            "progress": training.training_figure,
            "errors": errors.errors_figure,
            "classes": classes.classes_figure,
        }
        draw = by_kind[kind]
    return style.render(lambda: draw(contents), contents.results, extension, dpi)


def figure_export(contents: Contents, extension: str, dpi: int = 300) -> Export:
    data, inches = _drawn(contents, extension, dpi)
    warning = f"The figure is {inches:.1f} inches high, and a page has room for {PAGE_INCHES:g}. Show less in it."
    return Export(data, [warning] if inches > PAGE_INCHES else [])


def table_warnings(contents: Contents) -> list[str]:
    from evaluator.reports.models.page_fit import fit_table

    return [*fit_table(contents.paper_table, contents.options).warnings, *contents.paper_board.disagreements]


def _latex(contents: Contents) -> str:
    from evaluator.reports.tables.latex import latex_file

    return latex_file(contents)


def _toolkit_curves(contents: Contents) -> bytes:
    from evaluator.reports.tables.toolkit import curves_file

    return curves_file(contents)


def _workbook(contents: Contents) -> bytes:
    from evaluator.reports.tables.workbook import workbook_file

    return workbook_file(contents)


def _report(contents: Contents) -> str:
    from evaluator.reports.html.report import html_report

    return html_report(contents)


_WRITERS: dict[str, Callable[[Contents], str | bytes]] = {
    "tex": _latex,
    "md": markdown.markdown_file,
    "csv": csv.csv_file,
    "json": json.json_file,
    "xlsx": _workbook,
    "html": _report,
    "npy": _toolkit_curves,
}
EXTENSIONS = (*_WRITERS, *FIGURES)


def export(results: Results, keys: Sequence[str], extension: str, options: ExportOptions) -> Export:
    if not results.cells:
        raise InputError("None of the chosen methods has results on the chosen datasets.")
    contents = Contents(results, tuple(keys), options)
    if options.table == "classes" and extension in ("tex", "md"):
        contents = Contents(results, class_keys(results, options.class_score), replace(options, table="summary"))
    if extension in FIGURES:
        return figure_export(contents, extension)
    written = _WRITERS[extension](contents)
    data = written.encode() if isinstance(written, str) else written
    return Export(data, table_warnings(contents) if extension == "tex" else [])
