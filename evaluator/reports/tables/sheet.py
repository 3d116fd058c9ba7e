"""The methods sheet as a table that reads back the same."""

from decimal import Decimal

import pandas as pd

from evaluator.inputs.sheets.sheet import SheetRow
from evaluator.results.results import Results
from evaluator.results.sheet_reading import LEAST_MILLIONTHS
from evaluator.tasks.registry import OF_ANY_TASK


def _score_cell(key: str, quoted: str) -> str:
    """A share that would be read back as millionths is written as millionths."""
    if quoted and key in OF_ANY_TASK and OF_ANY_TASK[key].is_in_millionths and Decimal(quoted) >= LEAST_MILLIONTHS:
        return f"{Decimal(quoted).scaleb(6):f}"
    return quoted


def sheet_frame(results: Results) -> pd.DataFrame:
    """With a row for every method, also those that the sheet lacks."""
    sheet = results.sheet
    rows = {row.method: row for row in sheet.rows}
    rows |= {name: SheetRow(name) for name in results.listed if name not in rows}
    quoted = sheet.quoted_columns

    def cells(row: SheetRow) -> list[str]:
        is_ours = results.listed[row.method].is_ours if row.method in results.listed else row.is_ours
        facts = [row.facts.get(fact, "") for fact in sheet.facts]
        scores = [_score_cell(key, row.quoted.get(dataset, {}).get(key, "")) for dataset, key in quoted]
        return [row.method, row.label, row.cite, row.group, "yes" if is_ours else "", *facts, *scores]

    headings = [
        "method",
        "label",
        "cite",
        "group",
        "ours",
        *sheet.facts,
        *(f"{dataset}/{key}" for dataset, key in quoted),
    ]
    return pd.DataFrame(map(cells, rows.values()), columns=headings)
