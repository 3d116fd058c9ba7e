"""A score against a numeric fact of the methods sheet, such as parameters."""

from typing import NamedTuple

from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.errors import InputError
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.metrics.metric import Metric
from evaluator.reports.models.paper import QUOTED, chosen_facts
from evaluator.reports.options import ExportOptions
from evaluator.results.methods import Method
from evaluator.results.results import Results


class Point(NamedTuple):
    method: Method
    fact: float
    score: float
    is_quoted: bool

    @property
    def label(self) -> str:
        return self.method.label + (QUOTED if self.is_quoted else "")


def numeric_fact(sheet: Sheet, options: ExportOptions) -> str:
    """The first of the chosen facts that holds numbers."""
    for fact in chosen_facts(sheet, options):
        if sheet.numbers(fact):
            return fact
    raise InputError("This figure needs a column of numbers in the methods sheet, all in one unit.")


def tradeoff(results: Results, metric: Metric, fact: str) -> dict[str, list[Point]]:
    """By dataset, the methods that have the fact and a score on all its images."""
    numbers = results.sheet.numbers(fact) or {}
    by_dataset: dict[str, list[Point]] = {}
    for (dataset, name), row in build_leaderboard(results, [metric.key]).rows.items():
        entry = row.entries[metric.key]
        if name in numbers and entry.text and row.coverage.is_whole:
            by_dataset.setdefault(dataset, []).append(Point(row.method, numbers[name], entry.value, row.is_quoted))
    if not by_dataset:
        raise InputError(f"No method in this view has both {fact} and {metric.label}.")
    return by_dataset
