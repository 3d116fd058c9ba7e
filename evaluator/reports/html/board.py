"""The leaderboard as an HTML table, for the dashboard and the report."""

from itertools import product

from markupsafe import Markup

from evaluator.analysis.leaderboard import Leaderboard
from evaluator.reports.html.rendering import render


def board_html(
    board: Leaderboard, *, shows_spread: bool = False, sort: tuple[str, ...] = (), interactive: bool = False
) -> Markup:
    """`sort` is a dataset and a key; without it, the order is by mean rank."""
    methods = board.by_mean_rank()
    for dataset, column in product(board.datasets, board.columns):
        if sort == (dataset, column.metric.key):
            methods = board.by_score(dataset, column)
    # A column of counts that would only repeat the dataset's is left out.
    counted = {row.dataset for row in board.rows.values() if row.coverage.lacks_images or row.flags}
    return render(
        "board",
        board=board,
        methods=methods,
        counted=counted,
        shows_spread=shows_spread,
        sort=sort,
        interactive=interactive,
    )


def paper_table_html(board: Leaderboard, transpose: bool) -> Markup:
    """How the LaTeX table will look."""
    return render("paper_table", board=board, transpose=transpose)
