"""All tables as an Excel workbook."""

import io
import json
import math

import pandas as pd

from evaluator.errors import InputError
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.provenance import protocol_sentence, provenance
from evaluator.reports.options import TABLES
from evaluator.results.results import Results

_SHEET_ROWS = 1_048_575


def _about(results: Results) -> pd.DataFrame:
    rows = [("protocol", protocol_sentence(results))]
    for name, value in provenance(results).items():
        rows.append((name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
    return pd.DataFrame(rows, columns=["what", "value"])


def workbook_file(contents: Contents) -> bytes:
    """A sheet for each table. Names are written as text and scores as unrounded numbers."""
    import xlsxwriter

    frames = {table: contents.frame(table) for table in TABLES} | {"about": _about(contents.results)}
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as book:
        bold = book.add_format({"bold": True})
        text = book.add_format({"num_format": "@"})
        score = book.add_format({"num_format": f"{0:.{contents.options.decimals}f}"})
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
