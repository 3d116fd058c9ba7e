"""What goes into an export."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from evaluator.analysis import paper
from evaluator.analysis.classes import confusion_table, per_class
from evaluator.analysis.entries import Column, Leaderboard, Row, Sort
from evaluator.analysis.errors import error_shares
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.analysis.objects import object_counts
from evaluator.analysis.reliability import reliability
from evaluator.analysis.tracks import per_object
from evaluator.analysis.training import progress
from evaluator.inputs.problems import Problem
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.metrics.metric import Metric
from evaluator.reports.models.paper import PaperTable, chosen_facts, dataset_labels, fact_cells, paper_table
from evaluator.reports.options import TABLES, ExportOptions
from evaluator.results import frames
from evaluator.results.choices import pick_fields
from evaluator.results.results import Results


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
            columns[name] = [" ".join(f"{seed}={one}" for seed, one in (value or {}).items()) for value in values]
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
        "guess": [" ".join(row.guesses) for row in rows],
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
            | {one.metric.key: one.digits.scale * board.gains[dataset, one.metric.key] for one in board.columns}
            for dataset in board.datasets
        ]
        texts = dict.fromkeys(frame.select_dtypes(exclude="number"), "")
        frame = pd.concat([frame.astype({"n_expected": "Int64"}), pd.DataFrame(gains)], ignore_index=True).fillna(texts)
    return frame.assign(dataset=frame.dataset.map(dataset_labels(board, options)))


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
        if any(entry.difference is not None for entry in entries):
            frame[f"{key}_difference"] = pd.Series([entry.difference for entry in entries], dtype=float)
    return frame


def problems_frame(problems: Iterable[Problem]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, problems), columns=["kind", "path", "message", "dataset", "method"])


@dataclass(frozen=True)
class Contents:
    results: Results
    keys: tuple[str, ...]
    options: ExportOptions

    @property
    def first_per_image_metric(self) -> Metric:
        """The metric by which images are chosen and captioned."""
        return next(
            metric for metric in map(self.results.metric, (*self.keys, self.results.usual_key)) if metric.has_per_image
        )

    def leaderboard(self, with_spread: bool = False) -> Leaderboard:
        options = self.options
        return build_leaderboard(
            self.results,
            self.keys,
            decimals=options.decimals,
            leading_zero=options.leading_zero,
            percent=options.percent,
            with_spread=with_spread,
        )

    @cached_property
    def paper_board(self) -> Leaderboard:
        """The leaderboard with what the options add for a paper."""
        results, options = self.results, self.options
        ours_last = options.order == "ours-last" or (options.order == "auto" and bool(results.sheet.rows))
        board = paper.in_groups(self.leaderboard(with_spread=options.spread == "interval"), ours_last)
        if options.spread != "none":
            board = paper.without_seed_deviations(board, results)
        if options.spread == "sd":
            board = paper.with_deviations(board, results)
        if options.spread == "quartiles":
            board = paper.with_medians(board, results)
        if options.against:
            board = paper.with_tests(board, results, options.against)
        if options.with_average:
            board = paper.with_average(board)
        board = paper.ranked(board, options.rank_in_groups)
        return paper.with_gains(board) if options.gains else board

    @cached_property
    def paper_table(self) -> PaperTable:
        return paper_table(self.paper_board, self.results, self.options)

    @property
    def is_for_a_paper(self) -> bool:
        """Then Markdown and the workbook too have a row for each method, across the datasets."""
        return bool(self.results.sheet.rows) or self.options.shapes_the_table

    @property
    def tables(self) -> list[str]:
        """Those that this run has."""
        lacks = {
            "progress": not self.results.steps,
            "curves": self.results.task != "binary",
            "calibration": self.results.task != "binary",
            "classes": self.results.task != "classes",
            "confusion": self.results.task != "classes",
            "per-object": self.results.task != "objects",
            "errors": "errors" not in self.results.source.measures,
            "objects": "objects" not in self.results.source.measures,
        }
        return [table for table in TABLES if not lacks.get(table)]

    def frame(self, table: str) -> pd.DataFrame:
        """One of `options.TABLES`."""
        if table == "summary":
            return paper_frame(self.paper_board, self.results.sheet, self.options)
        if table == "problems":
            return problems_frame(self.results.problems)
        by_table: dict[str, Callable[[Results], pd.DataFrame]] = {
            "per-image": partial(frames.per_image, keys=self.keys),
            "curves": frames.curves,
            "progress": partial(progress, keys=self.keys),
            "errors": error_shares,
            "objects": object_counts,
            "calibration": reliability,
            "classes": per_class,
            "confusion": confusion_table,
            "per-object": per_object,
        }
        frame = by_table[table](self.results)
        labels = {name: method.name_in_data for name, method in self.results.methods.items()}
        return frame.assign(method=frame.method.map(labels))
