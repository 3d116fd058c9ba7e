"""Every export, by file extension. Plotly and Matplotlib load only for the formats that need them."""

import io
from pathlib import Path

from evaluator import workspace
from evaluator.analysis.leaderboard import Leaderboard
from evaluator.errors import InputError
from evaluator.reports.options import ExportOptions
from evaluator.reports.tables import tabular
from evaluator.reports.tables.latex import latex_table
from evaluator.results.results import Results
from evaluator.storage import sharing

FIGURES = ("pdf", "svg", "png")
EXTENSIONS = ("tex", "md", "csv", "json", "xlsx", *FIGURES, "html", "npy", sharing.EXTENSION)


def _check_names(results: Results, options: ExportOptions) -> None:
    results.only(methods=list(options.names))
    if options.ours and options.ours not in results.methods:
        raise InputError(f"{options.ours!r} is not among the exported methods: {', '.join(results.methods)}.")
    if len({options.name(method) for method in results.methods}) < len(results.methods):
        raise InputError("Two methods have the same display name.")
    if not results.cells:
        raise InputError("None of the chosen methods has results on the chosen datasets.")


def _figure(results: Results, extension: str, options: ExportOptions, dpi: int) -> bytes:
    from evaluator.reports.matplotlib.curves import curve_figure
    from evaluator.reports.matplotlib.qualitative import qualitative_figure
    from evaluator.reports.matplotlib.style import render

    draw = qualitative_figure if options.figure == "qualitative" else curve_figure
    return render(lambda: draw(results, options), results, extension, dpi)


def export_bytes(results: Results, extension: str, options: ExportOptions, dpi: int = 300) -> bytes:
    _check_names(results, options)
    if extension in FIGURES:
        return _figure(results, extension, options, dpi)
    if extension == "html":
        from evaluator.reports.html.report import html_report

        return html_report(results, options).encode()
    if extension == "tex":
        if options.table != "summary":
            raise InputError(f"LaTeX is for the summary. Export the {options.table} table as CSV, JSON or Excel.")
        return latex_table(Leaderboard(results, options.keys, options.decimals), options).encode()
    if extension == sharing.EXTENSION:
        stream = io.BytesIO()
        sharing.write_shared(results.run, stream, options.with_images, options.roots)
        return stream.getvalue()
    if extension in ("xlsx", "npy"):
        return (tabular.workbook if extension == "xlsx" else tabular.toolkit_curves)(results, options)
    text = {"md": tabular.markdown_text, "csv": tabular.csv_text, "json": tabular.json_text}[extension](
        results, options
    )
    # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
    return text.encode("utf-8-sig" if extension == "csv" and not text.isascii() else "utf-8")


def extension_of(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    if extension not in EXTENSIONS:
        raise InputError(f"{path.name} names no format. End it in one of .{', .'.join(EXTENSIONS)}.")
    return extension


def export_file(results: Results, path: Path, options: ExportOptions, extension: str = "") -> None:
    """An existing file is replaced only once the new one is whole."""
    extension = extension or extension_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            path.write_bytes(export_bytes(results, extension, options))
            return
        with workspace.replacing(path.resolve()) as scratch, scratch.open("wb") as file:
            if extension == sharing.EXTENSION:  # It can be larger than memory.
                sharing.write_shared(results.run, file, options.with_images, options.roots)
            else:
                file.write(export_bytes(results, extension, options))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
