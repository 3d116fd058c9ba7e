"""Every export of results, by file extension. Plotly and Matplotlib load only for the formats that need them."""

from collections.abc import Callable, Sequence
from functools import partial

from evaluator.errors import InputError
from evaluator.reports.models.contents import Contents
from evaluator.reports.options import ExportOptions
from evaluator.reports.tables import csv, json, latex, markdown, toolkit, workbook
from evaluator.results.results import Results

FIGURES = ("pdf", "svg", "png")


def figure_bytes(contents: Contents, extension: str, dpi: int = 300) -> bytes:
    from evaluator.reports.matplotlib import curves, qualitative, style

    draw = qualitative.qualitative_figure if contents.options.figure == "qualitative" else curves.curves_figure
    return style.render(lambda: draw(contents), contents.results, extension, dpi)


def _report(contents: Contents) -> str:
    from evaluator.reports.html.report import html_report

    return html_report(contents)


_WRITERS: dict[str, Callable[[Contents], str | bytes]] = {
    "tex": latex.latex_file,
    "md": markdown.markdown_file,
    "csv": csv.csv_file,
    "json": json.json_file,
    "xlsx": workbook.workbook_file,
    **{extension: partial(figure_bytes, extension=extension) for extension in FIGURES},
    "html": _report,
    "npy": toolkit.curves_file,
}
EXTENSIONS = tuple(_WRITERS)


def export_bytes(results: Results, keys: Sequence[str], extension: str, options: ExportOptions) -> bytes:
    if not results.cells:
        raise InputError("None of the chosen methods has results on the chosen datasets.")
    written = _WRITERS[extension](Contents(results, tuple(keys), options))
    return written.encode() if isinstance(written, str) else written
