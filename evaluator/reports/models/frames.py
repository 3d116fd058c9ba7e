"""The leaderboard and the problems as data frames, for the files that hold data."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evaluator.advice import worded
from evaluator.analysis.entries import Column, Leaderboard, Row, Sort
from evaluator.inputs.problems import Problem
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.reports.models.paper import chosen_facts, dataset_labels, fact_cells
from evaluator.reports.options import ExportOptions
from evaluator.results.choices import pick_fields


def _entry_columns(board: Leaderboard, column: Column) -> dict[str, list[object]]:
    """What there is to say beside one metric's scores."""
    key, scale = column.metric.key, column.digits.scale
    entries = [row.entries[key] for row in board.rows.values()]
    columns: dict[str, list[object]] = {}
    if any(entry.undefined for entry in entries):
        columns[f"{key}_undefined"] = [entry.undefined for entry in entries]
    if any(entry.sd is not None for entry in entries):
        columns[f"{key}_sd"] = [math.nan if entry.sd is None else scale * entry.sd for entry in entries]
    if any(entry.differs_beyond_chance is not None for entry in entries):
        words = {True: "yes", False: "no", None: ""}
        columns[f"{key}_significant"] = [words[entry.differs_beyond_chance] for entry in entries]
    if any(entry.difference is not None for entry in entries):
        columns[f"{key}_difference"] = [scale * entry.unrounded_difference for entry in entries]
    if any(entry.published for entry in entries):
        columns[f"{key}_quoted"] = [scale * float(entry.published or "nan") for entry in entries]
    return columns


def _pick_columns(rows: Sequence[Row]) -> dict[str, Any]:
    """Steps and levels in which a method's seeds differ are written as seed=value."""
    fields = [pick_fields(row.picks) for row in rows]
    columns: dict[str, Any] = {}
    for name in ("seeds", "step", "steps", "level", "levels"):
        values = [of_row.get(name) for of_row in fields]
        if any(isinstance(value, dict) for value in values):
            columns[name] = [
                " ".join(f"{seed}={of_seed}" for seed, of_seed in (value or {}).items()) for value in values
            ]
        elif any(value is not None for value in values):
            columns[name] = pd.array(values, "Int64")
    return columns


def summary_frame(board: Leaderboard) -> pd.DataFrame:
    """Unrounded. A further column appears only where it has something to say."""
    rows = list(board.rows.values())
    columns: dict[str, Any] = {
        "dataset": [row.dataset for row in rows],
        "method": [row.method.name_in_data for row in rows],
        "n": pd.array([row.coverage.n for row in rows], "Int64"),
        "n_expected": [row.coverage.expected for row in rows],
    }
    for column in board.columns:
        columns[column.metric.key] = [column.digits.scale * row.entries[column.metric.key].value for row in rows]
    for column in board.columns:
        columns |= _entry_columns(board, column)
    columns |= _pick_columns(rows)
    about = {
        "tuned": [" ".join(key for key, entry in row.entries.items() if entry.is_tuned) for row in rows],
        "quoted": ["yes" if row.is_quoted else "" for row in rows],
        "label": [row.method.label if row.method.label != row.method.name_in_data else "" for row in rows],
        "cite": [row.method.cite for row in rows],
        "group": [row.method.group for row in rows],
        "guess": [" ".join(map(worded, row.guesses)) for row in rows],
    }
    return pd.DataFrame(columns | {name: texts for name, texts in about.items() if any(texts)})


def paper_frame(board: Leaderboard, sheet: Sheet, options: ExportOptions) -> pd.DataFrame:
    """The summary with all that the options add to a paper's table. Gains are rows of the method "Gain"."""
    frame = summary_frame(board)
    rows = list(board.rows.values())
    ends = ("q1", "q3") if options.spread == "quartiles" else ("low", "high")
    for column in board.columns:
        key = column.metric.key
        entries = [row.entries[key] for row in rows]
        if any(entry.spread for entry in entries):
            spreads = np.array([entry.spread or (math.nan, math.nan) for entry in entries])
            frame[[f"{key}_{end}" for end in ends]] = column.digits.scale * spreads
        if options.colours or options.rank_in_groups:
            frame[f"{key}_place"] = pd.array([entry.place for entry in entries], "Int64")
    for fact in chosen_facts(sheet, options):
        cells = fact_cells(sheet, fact)
        frame[f"{fact} (fact)" if fact in frame else fact] = [cells.get(row.method.name, "") for row in rows]
    if board.gains:
        gains = [
            {"dataset": dataset, "method": "Gain"}
            | {
                column.metric.key: column.digits.scale * board.gains[dataset, column.metric.key]
                for column in board.columns
            }
            for dataset in board.datasets
        ]
        texts = dict.fromkeys(frame.select_dtypes(exclude="number"), "")
        frame = pd.concat([frame.astype({"n_expected": "Int64"}), pd.DataFrame(gains)], ignore_index=True).fillna(texts)
    keys = [column.metric.key for column in board.columns]
    renamed = {text.partition("=")[0] for text in options.rename_column}
    headings = {key: column.metric.label for key, column in zip(keys, board.columns, strict=True) if key in renamed}
    return frame.assign(dataset=frame.dataset.map(dataset_labels(board, options))).rename(columns=headings)


def board_frame(board: Leaderboard, sort: Sort, with_spread: bool) -> pd.DataFrame:
    """The summary as the screen has it: in its order, with its ranks, intervals and differences."""
    methods = board.in_order(sort)
    cells = [(dataset, method.name) for dataset in board.datasets for method in methods]
    rows = {cell: board.rows[cell] for cell in cells if cell in board.rows}
    frame = summary_frame(replace(board, rows=rows))
    if board.mean_ranks:
        frame.insert(2, "mean_rank", [board.mean_ranks.get(method, math.nan) for _, method in rows])
    for key in (column.metric.key for column in board.columns):
        entries = [row.entries[key] for row in rows.values()]
        if with_spread and any(entry.spread for entry in entries):
            frame[[f"{key}_low", f"{key}_high"]] = [entry.spread or (math.nan, math.nan) for entry in entries]
    return frame


def problems_frame(problems: Iterable[Problem], word: Callable[[str], str] = worded) -> pd.DataFrame:
    rows = [
        (problem.kind, problem.path, word(problem.message), problem.dataset, problem.method) for problem in problems
    ]
    return pd.DataFrame(rows, columns=["kind", "path", "message", "dataset", "method"])
