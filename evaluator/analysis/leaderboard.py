"""The leaderboard as data, for every table that shows it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from evaluator.metrics.registry import Metric
from evaluator.results.results import Results


@dataclass(frozen=True)
class Coverage:
    n: int
    expected: int
    whole: bool

    def __str__(self) -> str:
        return f"{self.n}" if self.n == self.expected else f"{self.n}/{self.expected}"


def print_number(value: float, decimals: int, leading_zero: bool = True, signed: bool = False) -> str:
    if math.isnan(value):
        return ""
    text = f"{value:{'+' if signed else ''}z.{decimals}f}"
    # 0.000 and 1.000 keep their first digit, so that they stand out from .999.
    drops_zero = not leading_zero and 0 < abs(float(text)) < 1
    return text.replace("0.", ".", 1) if drops_zero else text


class Leaderboard:
    def __init__(self, results: Results, keys: Sequence[str], decimals: int = 3) -> None:
        self.results, self._decimals = results, decimals
        self.metrics = [results.metric(key) for key in keys]
        self.summary = results.summary(keys)
        self._values = dict(zip(results.cells, self.summary.to_dict("records"), strict=True))
        self.methods = [method for method in results.methods if any(m == method for _, m in results.cells)]
        self.datasets = [dataset for dataset in results.datasets if results.methods_on(dataset)]
        self.coverage = {
            cell: Coverage(row["n"], row["n_expected"], results.is_whole(*cell)) for cell, row in self._values.items()
        }

    def decimals(self, metric: Metric) -> int:
        """Distances and click counts get fewer than scores in 0..1."""
        return max(self._decimals - (3 - metric.decimals), 0)

    def value(self, dataset: str, method: str, metric: Metric) -> float:
        return self._values[dataset, method][metric.key] if (dataset, method) in self._values else math.nan

    def text(self, dataset: str, method: str, metric: Metric, leading_zero: bool = True) -> str:
        return print_number(self.value(dataset, method, metric), self.decimals(metric), leading_zero)

    @cached_property
    def _printed(self) -> dict[tuple[str, str], dict[str, float]]:
        """By dataset and key, the whole methods' printed values, with higher better."""
        return {
            (dataset, metric.key): {
                method: metric.sign * float(text)
                for method in self.results.methods_on(dataset)
                if self.coverage[dataset, method].whole and (text := self.text(dataset, method, metric))
            }
            for dataset in self.datasets
            for metric in self.metrics
        }

    def place(self, dataset: str, method: str, metric: Metric) -> int | None:
        """1 for the best, 2 for the second best, judged on the printed digits; None if not ranked."""
        rivals = self._printed[dataset, metric.key]
        if method not in rivals or len(rivals) < 2:
            return None
        return 1 + len({value for value in rivals.values() if value > rivals[method]})

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Over all shown datasets and metrics, among the methods that are whole on all of those datasets."""
        columns = [rivals for rivals in self._printed.values() if rivals]
        table = pd.DataFrame(columns, columns=self.methods, dtype=float).dropna(axis=1)
        return table.rank(axis=1, ascending=False).mean().to_dict() if columns and table.shape[1] > 1 else {}

    @cached_property
    def undefined(self) -> dict[tuple[str, str, str], int]:
        """By dataset, method and key: the images that a mean leaves out, where there are any."""
        return {
            (*cell, metric.key): count
            for cell in self.results.cells
            for metric in self.metrics
            if (count := self.results.undefined(*cell, metric.key))
        }

    def footnotes(self, name: Callable[[str], str] = str) -> list[str]:
        """What a table without counts must say about its incomplete rows and undefined scores."""
        notes = [
            f"{name(method)} on {dataset}: {coverage} images{'' if coverage.whole else ', not ranked'}."
            for (dataset, method), coverage in self.coverage.items()
            if coverage.n < coverage.expected
        ]
        return notes + self.undefined_notes()

    def undefined_notes(self) -> list[str]:
        most: dict[tuple[str, str], int] = {}
        for (dataset, _, key), count in self.undefined.items():
            most[dataset, key] = max(most.get((dataset, key), 0), count)
        return [
            f"{self.results.metric(key).label} on {dataset} leaves out {count} "
            f"image{'s' * (count > 1)} where it is undefined."
            for (dataset, key), count in most.items()
        ]
