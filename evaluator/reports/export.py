"""Every export of results, by file extension. What only one format needs is loaded on use, to keep starts quick."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evaluator.errors import InputError
from evaluator.reports.models.contents import Contents
from evaluator.reports.options import PAGE_INCHES, ExportOptions
from evaluator.reports.tables import csv, json, markdown
from evaluator.results.results import Results

FIGURES = ("pdf", "svg", "png")


class Export(NamedTuple):
    data: bytes
    warnings: list[str]  # such as that it will not fit a page


def figure_export(contents: Contents, extension: str, dpi: int = 300) -> Export:
    from evaluator.reports.matplotlib.figures import paper_figure
    from evaluator.reports.matplotlib.style import saved

    figure = paper_figure(contents)
    data, inches = saved(figure, contents.results, extension, dpi), figure.get_figheight()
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
    if extension in ("tex", "md"):
        contents = contents.as_board()
    if extension in FIGURES:
        return figure_export(contents, extension)
    written = _WRITERS[extension](contents)
    data = written.encode() if isinstance(written, str) else written
    return Export(data, table_warnings(contents) if extension == "tex" else [])
