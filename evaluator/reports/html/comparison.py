"""Comparisons of methods as HTML tables."""

from collections.abc import Mapping, Sequence

import pandas as pd
from markupsafe import Markup

from evaluator.metrics.metric import Metric
from evaluator.reports.html.rendering import render
from evaluator.reports.models.comparison import comparison_table
from evaluator.results.methods import Method


def verdicts_html(methods: Mapping[str, Method], comparison: pd.DataFrame, metric: Metric) -> Markup:
    """Of `analysis.paired.compare_with_each`."""
    table = comparison_table(comparison, metric)
    table.insert(0, "B", [methods[name].label for name in comparison.b])
    return render("verdicts", table=table)


def forest_html(comparison: pd.DataFrame, a: Method, b: Method, metric: Metric, current_dataset: str) -> Markup:
    """Of `analysis.paired.compare_with_each`, for one method B. A click reports a dataset."""
    rows = list(zip(comparison.itertuples(), comparison_table(comparison, metric).to_dict("records"), strict=True))
    reach = comparison[["difference", "low", "high"]].abs().max().max()
    left, right = (b, a) if metric.higher_is_better else (a, b)
    return render("forest", rows=rows, reach=reach if reach > 0 else 1, left=left, right=right, current=current_dataset)


def slices_html(methods: Mapping[str, Method], table: pd.DataFrame, metric: Metric) -> Markup:
    """Of `analysis.failures.by_slice`. A click reports a slice and a method."""
    return render(
        "slices",
        slices=list(table.drop_duplicates("slice").itertuples()),
        methods=[methods[name] for name in table.method.unique()],
        cells={(cell.slice, cell.method): cell for cell in table.itertuples()},
        decimals=metric.decimals,
    )


def sequences_html(
    methods: Mapping[str, Method], means: pd.DataFrame, counts: pd.DataFrame, metric: Metric, current: str
) -> Markup:
    """Of `analysis.failures.by_sequence`. A click reports a sequence."""
    columns = [methods[name] for name in means]
    return render("sequences", methods=columns, means=means, counts=counts, decimals=metric.decimals, current=current)


def ranks_html(methods: Mapping[str, Method], frequencies: pd.DataFrame) -> Markup:
    """Of `analysis.ranks.rank_frequencies`."""
    return render("ranks", frequencies=frequencies.rename(index=lambda name: methods[name].label))


def pairwise_html(tests: pd.DataFrame, methods: Sequence[Method]) -> Markup:
    """Of `analysis.paired.pairwise_tests`. A click on a cell reports its two methods."""
    by_pair = {(test.a, test.b): test for test in tests.dropna(subset="p_holm").itertuples()}
    return render("pairwise", tests=by_pair, methods=methods)
