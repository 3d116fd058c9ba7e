"""Methods against ranks and against each other, as coloured HTML tables."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd

from evaluator.reports.html.board import action
from evaluator.reports.models.comparison import print_p

_MOST_LEVEL_NAMES = 5  # With more columns, names are turned on their side.


def _grid(headings: Iterable[str], rows: dict[str, list[str]], turned: bool = False) -> str:
    head = "".join(f"<th><span>{escape(heading)}</span></th>" for heading in headings)
    body = "".join(f'<tr><th class="method">{escape(name)}</th>{"".join(cells)}</tr>' for name, cells in rows.items())
    return (
        f'<div class="board grid{" turned" * turned}"><table><thead><tr><th class="method"></th>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def ranks_html(frequencies: pd.DataFrame) -> str:
    """Of `analysis.ranks.rank_frequencies`."""

    def cell(share: float) -> str:
        return f'<td class="share" style="--share:{share:.2f}">{share:.0%}</td>' if share > 0.005 else "<td></td>"

    rows = {method: list(map(cell, shares)) for method, *shares in frequencies.itertuples()}
    return _grid((f"#{rank}" for rank in frequencies.columns), rows)


def pairwise_html(tests: pd.DataFrame, methods: Sequence[str]) -> str:
    """Holm's p of `analysis.paired.pairwise_tests`. A click on a cell reports its two methods."""
    cells = {}
    for test in tests.dropna().itertuples():
        for a, b in ((test.a, test.b), (test.b, test.a)):
            tone = {a: "better", b: "worse"}.get(test.winner, "")
            cells[a, b] = f'<td class="{tone}" {action(a=a, b=b)}>{escape(print_p(test.p_holm))}</td>'
    rows = {a: [cells.get((a, b), "<td></td>") for b in methods] for a in methods}
    return _grid(methods, rows, turned=len(methods) > _MOST_LEVEL_NAMES)
