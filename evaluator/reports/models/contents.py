"""What goes into an export."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from evaluator.analysis.leaderboard import Leaderboard, Sort, build_leaderboard
from evaluator.inputs.problems import Problem
from evaluator.metrics.metric import Metric
from evaluator.reports.options import ExportOptions
from evaluator.results import frames
from evaluator.results.results import Results


def summary_frame(board: Leaderboard) -> pd.DataFrame:
    """Unrounded. A metric that leaves images out gets a second column that counts them."""
    rows = list(board.rows.values())
    keys = [column.metric.key for column in board.columns]
    columns: dict[str, list[object]] = {
        "dataset": [row.dataset for row in rows],
        "method": [row.method.label for row in rows],
        "n": [row.coverage.n for row in rows],
        "n_expected": [row.coverage.expected for row in rows],
    }
    for key in keys:
        columns[key] = [row.entries[key].value for row in rows]
    for key in keys:
        if any(row.entries[key].undefined for row in rows):
            columns[f"{key}_undefined"] = [row.entries[key].undefined for row in rows]
    if board.guesses:
        columns["guess"] = [" ".join(row.guesses) for row in rows]
    return pd.DataFrame(columns)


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
        return next(metric for metric in map(self.results.metric, (*self.keys, "s")) if metric.has_per_image)

    def leaderboard(self, with_spread: bool = False) -> Leaderboard:
        return build_leaderboard(
            self.results,
            self.keys,
            decimals=self.options.decimals,
            leading_zero=self.options.leading_zero,
            with_spread=with_spread,
        )

    def frame(self, table: str) -> pd.DataFrame:
        """One of `options.TABLES`, with the methods' labels."""
        if table == "summary":
            return summary_frame(self.leaderboard())
        if table == "problems":
            return problems_frame(self.results.problems)
        frame = frames.curves(self.results) if table == "curves" else frames.per_image(self.results, self.keys)
        labels = {name: method.label for name, method in self.results.methods.items()}
        return frame.assign(method=frame.method.map(labels))
