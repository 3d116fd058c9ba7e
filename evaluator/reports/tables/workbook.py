"""All tables as an Excel workbook."""

import io
import json
from itertools import count
from typing import Any

import pandas as pd

from evaluator.analysis.entries import Column
from evaluator.errors import InputError
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.paper import COLOURS, RGB, PaperTable, Score
from evaluator.reports.models.provenance import protocol_sentence, provenance

_SHEET_ROWS = 1_048_575


def _about(contents: Contents) -> pd.DataFrame:
    rows = [("protocol", protocol_sentence(contents.results, contents.keys))]
    for name, value in provenance(contents.results).items():
        rows.append((name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
    return pd.DataFrame(rows, columns=["what", "value"])


def _score_looks(score: Score, column: Column, is_coloured: bool) -> dict[str, object]:
    """The cell stays a number. Its signs and its spread are only part of its format."""
    digits = f"{0:.{column.digits.decimals}f}"
    suffix = f"{score.signs} {score.spread}".strip()
    shown = f"+{digits};-{digits};{digits}" if score.text.startswith("+") else digits
    looks: dict[str, object] = {"num_format": f'{shown}"{suffix}"' if suffix else shown}
    if is_coloured and score.place in COLOURS:
        return looks | {"bold": True, "font_color": f"#{RGB[COLOURS[score.place]]}"}
    return looks if is_coloured else looks | {"bold": score.place == 1, "underline": int(score.place == 2)}


def _add_paper_table(book: Any, table: PaperTable, caption: str | None) -> None:
    sheet = book.add_worksheet("table")
    bold, ruled = book.add_format({"bold": True}), book.add_format({"italic": True, "top": 1})
    before = 1 + len(table.facts)
    sheet.freeze_panes(2, 1)
    sheet.set_column(0, 0, 24)
    sheet.set_column(
        1, before + len(table.slots), 20 if any(s.spread for line in table.lines for s in line.scores.values()) else 12
    )
    headings = [
        [*[""] * before, *(table.dataset_labels[dataset] for dataset, _ in table.slots)],
        ["Method", *table.facts, *(column.metric.heading for _, column in table.slots)],
    ]
    rows = count()
    for texts in headings:
        sheet.write_row(next(rows), 0, texts, bold)
    for name, lines in table.groups:
        if len(table.groups) > 1:
            sheet.write_row(next(rows), 0, [name, *[""] * (before + len(table.slots) - 1)], ruled)
        for line in lines:
            row = next(rows)
            citation = f" [{line.cite}]" if line.cite else ""
            sheet.write_row(row, 0, [line.label + line.signs + citation, *line.facts], bold if line.is_ours else None)
            for at, (slot, score) in enumerate(line.scores.items(), before):
                if score.text:
                    sheet.write_number(
                        row, at, score.value, book.add_format(_score_looks(score, slot[1], table.is_coloured))
                    )
    for note in ["", *filter(None, [caption]), *table.notes, *table.board.disagreements]:
        sheet.write_string(next(rows), 0, note)


def workbook_file(contents: Contents) -> bytes:
    """A sheet for each table. Names are written as text and scores as unrounded numbers."""
    import xlsxwriter

    frames = {table: contents.frame(table) for table in contents.tables} | {"about": _about(contents)}
    stream = io.BytesIO()
    with xlsxwriter.Workbook(
        stream, {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        bold = book.add_format({"bold": True})
        text = book.add_format({"num_format": "@"})
        score = book.add_format({"num_format": f"{0:.{contents.options.decimals}f}"})
        if contents.is_for_a_paper:
            _add_paper_table(book, contents.paper_table, contents.options.caption)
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
                    elif not pd.isna(value):
                        sheet.write_number(row, column, value, score if isinstance(value, float) else None)
    return stream.getvalue()
