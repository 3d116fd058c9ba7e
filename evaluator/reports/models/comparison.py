"""A comparison of two methods, worded for a reader."""

import pandas as pd

from evaluator.analysis.digits import print_number
from evaluator.analysis.entries import Coverage
from evaluator.analysis.significance import LEVEL
from evaluator.metrics.metric import Metric


def print_p(value: float) -> str:
    """A value just under the level must not round up to it."""
    if value < 0.001:
        return "< 0.001"
    return f"< {LEVEL}" if LEVEL - 0.0005 <= value < LEVEL else print_number(value, 3)


def comparison_table(comparison: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """The rows of `analysis.paired.compare` as text."""

    def signed(value: float) -> str:
        return print_number(value, metric.decimals + 1, signed=True)

    return pd.DataFrame(
        {
            "Dataset": row.dataset,
            "Images": str(Coverage(row.n, row.n_expected)),
            "A − B": signed(row.difference),
            "95% interval": f"{signed(row.low)} to {signed(row.high)}" if signed(row.low) else "",
            "p": print_p(row.p_value),
            **({"p (Holm)": print_p(row.p_holm)} if len(comparison) > 1 else {}),
            "Wins / ties / losses": f"{row.wins} / {row.ties} / {row.losses}",
            "Verdict": row.verdict,
        }
        for row in comparison.itertuples()
    )
