"""Results as Markdown, CSV, JSON, an Excel workbook, or PySODEvalToolkit's curves file."""

import io
import json
import math
import re
from typing import Any, get_args

import numpy as np
import pandas as pd

from evaluator.analysis.leaderboard import Leaderboard, print_number
from evaluator.errors import InputError
from evaluator.reports.models.provenance import protocol_sentence, provenance, provenance_line
from evaluator.reports.options import ExportOptions, Table
from evaluator.results.results import Results

_SHEET_ROWS = 1_048_575
_PROBLEM_FIELDS = ("kind", "path", "message")


def table_frame(results: Results, table: Table, options: ExportOptions) -> pd.DataFrame:
    if table == "problems":
        columns = [*_PROBLEM_FIELDS, "dataset", "method"]
        return pd.DataFrame([vars(problem) for problem in results.run.problems], columns=columns)
    if table == "summary":
        board = Leaderboard(results, options.keys)
        frame = board.summary
        for key in dict.fromkeys(key for _, _, key in board.undefined):
            frame[f"{key}_undefined"] = [board.undefined.get((*cell, key), 0) for cell in results.cells]
    else:
        frame = results.curves() if table == "curves" else results.per_image(options.keys)
    return frame.assign(method=frame.method.map(options.name)) if options.names else frame


def strict_json(value: Any) -> str:
    """Unrounded, with null for NaN."""

    def clean(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: clean(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return list(map(clean, item))
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(clean(value), indent=1, allow_nan=False) + "\n"


def json_text(results: Results, options: ExportOptions) -> str:
    made = provenance(results)
    document = {"run": made.pop("run"), "settings": made.pop("settings")}
    if options.table == "summary":
        board = Leaderboard(results, list(dict.fromkeys([*results.run.reported_keys, *options.keys])))
        document["results"] = [
            {
                "dataset": dataset,
                "method": options.name(method),
                "n": coverage.n,
                "n_expected": coverage.expected,
            }
            | {"metrics": {metric.key: board.value(dataset, method, metric) for metric in board.metrics}}
            | {
                "undefined": {
                    key: count for (*cell, key), count in board.undefined.items() if cell == [dataset, method]
                }
            }
            for (dataset, method), coverage in board.coverage.items()
        ]
    elif options.table != "problems":
        document[options.table.replace("-", "_")] = table_frame(results, options.table, options).to_dict("records")
    document["problems"] = [{name: getattr(p, name) for name in _PROBLEM_FIELDS} for p in results.run.problems]
    return strict_json(document | made)


def safe_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    texts = frame.select_dtypes(exclude=["number", "bool"])
    guarded = {name: texts[name].astype(str).str.replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True) for name in texts}
    return frame.assign(**guarded).to_csv(index=False, lineterminator="\n")


def csv_text(results: Results, options: ExportOptions) -> str:
    """What made the file is in the first row of a last column, so that any CSV reader takes it as it is."""
    frame = table_frame(results, options.table, options).assign(provenance="")
    frame.loc[:0, "provenance"] = provenance_line(results)
    return safe_csv(frame)


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~&#!:])", r"\\\1", " ".join(text.splitlines()))


def _markdown_rows(board: Leaderboard, options: ExportOptions) -> list[list[str]]:
    rows = [["Dataset", "Method", "Images", *(escape_markdown(metric.heading) for metric in board.metrics)]]
    for (dataset, method), coverage in board.coverage.items():
        row = [escape_markdown(dataset), escape_markdown(options.name(method)), str(coverage)]
        for metric in board.metrics:
            mark = {1: "**", 2: "*"}.get(board.place(dataset, method, metric) or 0, "")
            row.append(mark + board.text(dataset, method, metric, options.leading_zero) + mark)
        rows.append(row)
    return rows


def markdown_text(results: Results, options: ExportOptions) -> str:
    notes = [protocol_sentence(results)]
    if options.table == "summary":
        board = Leaderboard(results, options.keys, options.decimals)
        rows, numeric = _markdown_rows(board, options), [False, False, *[True] * (len(board.metrics) + 1)]
        notes = ["Best in bold, second best in italics.", *board.footnotes(options.name), *notes]
    else:
        frame = table_frame(results, options.table, options)
        numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
        rows = [list(map(escape_markdown, frame.columns))] + [
            [print_number(v, options.decimals) if isinstance(v, float) else escape_markdown(str(v)) for v in row]
            for row in frame.itertuples(index=False)
        ]
    rows.insert(1, ["---:" if is_number else "---" for is_number in numeric])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{table}\n{escape_markdown(' '.join(notes))}\n\n<!-- {provenance_line(results)} -->\n"


def workbook(results: Results, options: ExportOptions) -> bytes:
    """A sheet for each table. Names are written as text and scores as unrounded numbers."""
    import xlsxwriter

    about = {"protocol": protocol_sentence(results)} | {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in provenance(results).items()
    }
    frames = {table: table_frame(results, table, options) for table in get_args(Table)}
    frames["about"] = pd.DataFrame(about.items(), columns=["what", "value"])
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as book:
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        score = book.add_format({"num_format": f"{0:.{options.decimals}f}"})
        for title, frame in frames.items():
            if len(frame) > _SHEET_ROWS:
                raise InputError(f"The {title} table has more rows than an Excel sheet holds. Export it as CSV.")
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(frame.columns), 16)
            sheet.write_row(0, 0, frame.columns, bold)
            for row, values in enumerate(frame.itertuples(index=False), 1):
                for column, value in enumerate(values):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value, text)
                    elif not math.isnan(value):
                        sheet.write_number(row, column, value, score if isinstance(value, float) else None)
    return stream.getvalue()


def toolkit_curves(results: Results, options: ExportOptions) -> bytes:
    """The pickled dict that PySODEvalToolkit's plot script loads. `numpy.load` ignores the line after it."""
    names = {"precision": "precision", "recall": "recall", "fmeasure": "f", "em": "e"}
    curves: dict[str, dict[str, dict[str, list[float]]]] = {}
    for dataset, method in results.cells:
        scores = results.scores(dataset, method)
        own = {theirs: scores.curve(ours, results.view.cut).tolist() for theirs, ours in names.items()}
        curves.setdefault(dataset, {})[options.name(method)] = own
    stream = io.BytesIO()
    np.save(stream, np.array(curves, object), allow_pickle=True)
    return stream.getvalue() + f"\n{provenance_line(results)}\n".encode()
