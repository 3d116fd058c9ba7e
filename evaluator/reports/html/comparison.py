"""Comparisons of methods as HTML tables."""

from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

from evaluator.metrics.metric import Metric
from evaluator.reports.html.rendering import render
from evaluator.reports.models.comparison import comparison_table


def verdicts_html(comparison: pd.DataFrame, metric: Metric, current_dataset: str | None = None) -> Markup:
    """Of `analysis.paired.compare`."""
    return render("verdicts", table=comparison_table(comparison, metric), current=current_dataset)


def ranks_html(frequencies: pd.DataFrame) -> Markup:
    """Of `analysis.ranks.rank_frequencies`."""
    return render("ranks", frequencies=frequencies)


def pairwise_html(tests: pd.DataFrame, methods: Sequence[str]) -> Markup:
    """Of `analysis.paired.pairwise_tests`. A click on a cell reports its two methods."""
    by_pair = {(test.a, test.b): test for test in tests.dropna(subset="p_holm").itertuples()}
    return render("pairwise", tests=by_pair, methods=methods)
