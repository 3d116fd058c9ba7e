"""What goes into an export."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import pandas as pd

from evaluator.analysis import objects, paper
from evaluator.analysis.classes import class_keys, confusion_table, per_class
from evaluator.analysis.derived_boards import counts_board, slices_board, tests_board, tests_frame
from evaluator.analysis.entries import Leaderboard
from evaluator.analysis.errors import error_shares
from evaluator.analysis.failures import by_slice
from evaluator.analysis.instances import error_counts
from evaluator.analysis.leaderboard import build_leaderboard, with_differences
from evaluator.analysis.reliability import reliability
from evaluator.analysis.structures import per_structure
from evaluator.analysis.tracks import per_object
from evaluator.analysis.training import progress
from evaluator.inputs.names import split_renames
from evaluator.metrics import error_kinds
from evaluator.metrics.metric import Metric
from evaluator.reports.models.frames import paper_frame, problems_frame
from evaluator.reports.models.lines import curves_frame, line_charts
from evaluator.reports.models.paper import PaperTable, paper_table, tested_method
from evaluator.reports.options import TABLES, ExportOptions
from evaluator.results import frames
from evaluator.results.caveats import selected_problems
from evaluator.results.results import Results
from evaluator.tasks.instances.matches import ERRORS


@dataclass(frozen=True)
class Contents:
    results: Results
    keys: tuple[str, ...]
    options: ExportOptions

    def metric(self, key: str) -> Metric:
        """Under the name that the options give it."""
        metric = self.results.metric(key)
        name = split_renames(self.options.rename_column, [*self.keys, *self.results.keys], "rename_column").get(key)
        return replace(metric, label=name, latex="", short=None) if name else metric

    @property
    def first_per_image_metric(self) -> Metric:
        """The metric by which images are chosen and captioned."""
        return next(metric for metric in map(self.metric, (*self.keys, self.results.usual_key)) if metric.has_per_image)

    def as_board(self) -> "Contents":
        """Return these contents with the columns that their table has in print."""
        results = self.results
        if self.options.table == "classes":
            return replace(self, keys=class_keys(results, self.options.class_score))
        if self.options.table != "errors":
            return self
        if results.task.has("instances"):
            return replace(self, keys=tuple(f"obj_{kind}" for kind in ERRORS))
        # As the kinds are, the IoU beside them is taken at 0.5.
        return replace(self, results=results.at_half(), keys=("iou_pooled", *error_kinds.KEYS))

    def leaderboard(self, with_spread: bool = False) -> Leaderboard:
        options = self.options
        board = build_leaderboard(
            self.results,
            self.keys,
            decimals=options.decimals,
            leading_zero=options.leading_zero,
            percent=options.percent,
            with_spread=with_spread,
        )
        columns = tuple(replace(column, metric=self.metric(column.metric.key)) for column in board.columns)
        return replace(board, columns=columns)

    @property
    def _tested(self) -> str:
        return str(tested_method(self.results, replace(self.options, table="tests")))

    def _tests(self) -> pd.DataFrame:
        return tests_frame(self.results, self._tested, self.keys)

    def _slices(self) -> pd.DataFrame:
        parts = [
            by_slice(self.results, dataset, key, [self.options.by]).assign(metric=key)
            for dataset in self.results.datasets
            for key in self.keys
        ]
        return pd.concat(parts, ignore_index=True).drop(columns="label")

    @cached_property
    def paper_board(self) -> Leaderboard:
        """The leaderboard with what the options add for a paper."""
        results, options = self.results, self.options
        if options.table == "slices":
            of_a_slice = replace(options, table="summary")
            return slices_board(results, options.by, lambda sliced: Contents(sliced, self.keys, of_a_slice).paper_board)
        if options.table == "tests":
            return tests_board(paper.in_groups(self.leaderboard(), ours_last=False), self._tests(), self._tested)
        if options.table == "errors" and results.task.has("instances"):
            return counts_board(self.leaderboard())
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
        if options.difference_from:
            board = with_differences(board, options.difference_from)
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
            "curves": not (self.results.curve_names or line_charts(self.results)),
            "calibration": not self.results.task.has("thresholds"),
            "classes": not self.results.task.has("names"),
            "confusion": not self.results.task.has("classes"),
            "structures": not self.results.task.has("volumes"),
            "per-object": not self.results.task.has("tracks"),
            "errors": error_kinds.KEYS[0] not in self.results.keys and not self.results.task.has("instances"),
            "tests": len(self.results.methods) < 2 or not (self.results.ours or self.options.against),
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
            "curves": curves_frame,
            "progress": partial(progress, keys=self.keys),
            "errors": error_counts if self.results.task.has("instances") else error_shares,
            "objects": objects.object_counts,
            "calibration": reliability,
            "classes": per_class,
            "confusion": confusion_table,
            "structures": per_structure,
            "per-object": per_object,
            "slices": lambda _: self._slices(),
            "tests": lambda _: self._tests(),
        }
        frame = by_table[table](self.results)
        labels = {name: method.name_in_data for name, method in self.results.methods.items()}
        return frame.assign(method=frame.method.map(labels))
