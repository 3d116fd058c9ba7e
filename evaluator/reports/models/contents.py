"""What goes into an export."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from evaluator.analysis import objects, paper
from evaluator.analysis.classes import confusion_table, per_class
from evaluator.analysis.entries import Leaderboard
from evaluator.analysis.errors import error_shares
from evaluator.analysis.instances import error_counts
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.analysis.reliability import reliability
from evaluator.analysis.structures import per_structure
from evaluator.analysis.tracks import per_object
from evaluator.analysis.training import progress
from evaluator.metrics import error_kinds
from evaluator.metrics.metric import Metric
from evaluator.reports.models.frames import paper_frame, problems_frame
from evaluator.reports.models.paper import PaperTable, paper_table
from evaluator.reports.options import TABLES, ExportOptions
from evaluator.results import frames
from evaluator.results.caveats import selected_problems
from evaluator.results.results import Results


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
        if options.with_average or paper.is_usually_averaged(results):
            board = paper.with_average(board)
        board = paper.ranked(board, options.rank_in_groups)
        return paper.with_gains(board) if options.gains else board

    @cached_property
    def paper_table(self) -> PaperTable:
        return paper_table(self.paper_board, self.results, self.options)

    @property
    def is_for_a_paper(self) -> bool:
        """Then Markdown and the workbook too have a row for each method, across the datasets."""
        return bool(self.results.sheet.rows) or self.options.shapes_the_table or paper.is_usually_averaged(self.results)

    @property
    def tables(self) -> list[str]:
        """Those that this run has."""
        lacks = {
            "progress": not self.results.steps,
            "curves": not self.results.task.has("thresholds"),
            "calibration": not self.results.task.has("thresholds"),
            "classes": not self.results.task.has("names"),
            "confusion": not self.results.task.has("classes"),
            "structures": not self.results.task.has("volumes"),
            "per-object": not self.results.task.has("tracks"),
            "errors": error_kinds.KEYS[0] not in self.results.keys and not self.results.task.has("instances"),
            "objects": "objects" not in self.results.source.measures,
        }
        return [table for table in TABLES if not lacks.get(table)]

    def frame(self, table: str) -> pd.DataFrame:
        """One of `options.TABLES`."""
        if table == "summary":
            return paper_frame(self.paper_board, self.results.sheet, self.options)
        if table == "problems":
            return problems_frame(selected_problems(self.results))
        by_table: dict[str, Callable[[Results], pd.DataFrame]] = {
            "per-image": partial(frames.per_image, keys=self.keys),
            "curves": frames.curves,
            "progress": partial(progress, keys=self.keys),
            "errors": error_counts if self.results.task.has("instances") else error_shares,
            "objects": objects.object_counts,
            "calibration": reliability,
            "classes": per_class,
            "confusion": confusion_table,
            "structures": per_structure,
            "per-object": per_object,
        }
        frame = by_table[table](self.results)
        labels = {name: method.name_in_data for name, method in self.results.methods.items()}
        return frame.assign(method=frame.method.map(labels))
