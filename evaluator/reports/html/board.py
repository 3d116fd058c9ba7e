"""The leaderboard as an HTML table, for the dashboard and the report."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from evaluator.advice import worded
from evaluator.analysis.entries import Leaderboard, Sort
from evaluator.reports.html.rendering import TEMPLATES, render
from evaluator.reports.models.page_fit import PageFit
from evaluator.reports.models.paper import COLOURS, PaperTable

_MOST_ROOMY_COLUMNS = 12


def board_html(
    board: Leaderboard,
    *,
    shows_spread: bool = False,
    sort: Sort | None = None,
    guesses: Sequence[str] | None = None,
    explains: bool = False,
    links_numbers: bool = False,
    bylines: Mapping[str, str] | None = None,
) -> Markup:
    """With `sort` it reports clicks, and with `links_numbers` only those on numbers.

    `guesses` replaces the wording of the board's. `explains` adds links to the kinds of error. `bylines` stand
    under the methods' names.
    """
    # A column of counts that would only repeat the dataset's is left out.
    counted = {row.dataset for row in board.rows.values() if row.coverage.lacks_images}
    flagged = {row.dataset for row in board.rows.values() if row.flags}
    return render(
        "board",
        board=board,
        methods=board.in_order(sort or Sort()),
        counted=counted,
        noted=counted | flagged,
        is_dense=len(board.columns) * len(board.datasets) > _MOST_ROOMY_COLUMNS,
        guesses=list(map(worded, board.guesses)) if guesses is None else guesses,
        shows_spread=shows_spread,
        explains=explains,
        bylines=bylines or {},
        links_numbers=links_numbers or sort is not None,
        sort=sort or Sort(),
        interactive=sort is not None,
    )


def notebook_html(board: Leaderboard) -> str:
    """With its style, which holds for nothing else in the notebook."""
    style = (TEMPLATES / "board.css").read_text("utf-8")
    scoped = f"<style>.maskboard {{ color: #262730; background: white; {style} }}</style>"
    return f'{scoped}<div class="maskboard">{board_html(board)}</div>'


def paper_table_html(table: PaperTable, fit: PageFit, transpose: bool) -> Markup:
    """How the LaTeX table will look."""
    return render("paper_table", table=table, fit=fit, transpose=transpose, colours=COLOURS)
