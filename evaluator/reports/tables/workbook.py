"""All tables as an Excel workbook."""

import io
import json
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Border, Font, Side
from openpyxl.utils import get_column_letter

from evaluator.analysis.entries import Column
from evaluator.errors import InputError
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.paper import COLOURS, RGB, PaperTable, Score
from evaluator.reports.models.provenance import protocol_sentence, provenance

_SHEET_ROWS = 1_048_575
_BOLD = Font(bold=True)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _about(contents: Contents) -> pd.DataFrame:
    rows = [("protocol", protocol_sentence(contents.results, contents.keys))]
    for name, value in provenance(contents.results).items():
        rows.append((name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
    return pd.DataFrame(rows, columns=["what", "value"])


def _new_sheet(book: Workbook, title: str, widths: Iterable[int], frozen_before: str) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = frozen_before
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    return sheet


def _cell(sheet: Any, value: object, **style: object) -> Any:
    """Text stays text, even if it starts with = or looks like a number."""
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        cell.data_type = "s"
        cell.number_format = "@"
    else:
        cell = WriteOnlyCell(sheet, None if pd.isna(value) else value)
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


def _score_cell(sheet: Any, score: Score, column: Column, is_coloured: bool) -> Any:
    """The cell stays a number. Its signs and its spread are only part of its format."""
    if not score.text:
        return None
    digits = f"{0:.{column.digits.decimals}f}"
    suffix = f"{score.signs} {score.spread}".strip()
    shown = f"+{digits};-{digits};{digits}" if score.text.startswith("+") else digits
    if is_coloured:
        font = Font(bold=True, color=f"FF{RGB[COLOURS[score.place]]}") if score.place in COLOURS else Font()
    else:
        font = Font(bold=score.place == 1, underline="single" if score.place == 2 else None)
    return _cell(sheet, score.value, number_format=f'{shown}"{suffix}"' if suffix else shown, font=font)


def _add_paper_table(book: Workbook, table: PaperTable, caption: str | None) -> None:
    has_spreads = any(score.spread for line in table.lines for score in line.scores.values())
    further_columns = len(table.facts) + len(table.slots)
    sheet = _new_sheet(book, "table", [24, *[20 if has_spreads else 12] * further_columns], "B3")
    datasets = ["", *[""] * len(table.facts), *(table.dataset_labels[dataset] for dataset, _ in table.slots)]
    headings = ["Method", *table.facts, *(column.metric.heading for _, column in table.slots)]
    for texts in (datasets, headings):
        sheet.append([_cell(sheet, text, font=_BOLD) for text in texts])
    for name, lines in table.groups:
        if len(table.groups) > 1:
            ruled = {"font": Font(italic=True), "border": Border(top=Side("thin"))}
            sheet.append([_cell(sheet, text, **ruled) for text in [name, *[""] * further_columns]])
        for line in lines:
            citation = f" [{line.cite}]" if line.cite else ""
            names = [line.label + line.signs + citation, *line.facts]
            scores = [_score_cell(sheet, score, slot[1], table.is_coloured) for slot, score in line.scores.items()]
            sheet.append([*(_cell(sheet, text, font=Font(bold=line.is_ours)) for text in names), *scores])
    for note in ["", *filter(None, [caption]), *table.notes, *table.board.disagreements]:
        sheet.append([_cell(sheet, note)])


def _add_frame(book: Workbook, title: str, frame: pd.DataFrame, decimals: int) -> None:
    sheet = _new_sheet(book, title, [16] * len(frame.columns), "A2")
    sheet.append([_cell(sheet, heading, font=_BOLD) for heading in frame.columns])
    of_scores = {"number_format": f"{0:.{decimals}f}"}
    for values in frame.itertuples(index=False):
        sheet.append([_cell(sheet, value, **(of_scores if isinstance(value, float) else {})) for value in values])


def workbook_file(contents: Contents) -> bytes:
    """Return a workbook with a sheet for each table. Names are written as text and scores as unrounded numbers."""
    quick = (table for table in contents.tables if table not in ("slices", "tests"))  # Those are resampled.
    frames = {table: contents.frame(table) for table in quick} | {"about": _about(contents)}
    if too_long := [title for title, frame in frames.items() if len(frame) > _SHEET_ROWS]:
        raise InputError(f"The {too_long[0]} table has more rows than an Excel sheet holds. Export it as CSV.")
    book = Workbook(write_only=True)
    if contents.is_for_a_paper:
        _add_paper_table(book, contents.paper_table, contents.options.caption)
    for title, frame in frames.items():
        _add_frame(book, title, frame, contents.options.decimals)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
