"""How the LaTeX table will look, in HTML."""

from html import escape

from evaluator.analysis.leaderboard import Leaderboard
from evaluator.metrics.registry import Metric
from evaluator.reports.options import ExportOptions


def printed_html(board: Leaderboard, options: ExportOptions) -> str:
    def cell(dataset: str, method: str, metric: Metric) -> str:
        text, coverage = (
            board.text(dataset, method, metric, options.leading_zero),
            board.coverage.get((dataset, method)),
        )
        tag = {1: "b", 2: "u"}.get(board.place(dataset, method, metric) or 0, "span")
        dagger = "†" * bool(text and coverage and coverage.n < coverage.expected)
        return f'<td class="{"ours" * (method == options.ours)}"><{tag}>{text or "–"}</{tag}>{dagger}</td>'

    def headings(texts: list[str], span: int = 1) -> str:
        return "".join(f'<th colspan="{span}">{escape(text)}</th>' for text in texts)

    columns = [(dataset, metric) for dataset in board.datasets for metric in board.metrics]
    if options.transpose:
        head = [headings(["Dataset", "Metric", *map(options.name, board.methods)])]
        body = [
            headings([dataset if metric is board.metrics[0] else "", metric.heading])
            + "".join(cell(dataset, method, metric) for method in board.methods)
            for dataset, metric in columns
        ]
    else:
        head = [
            headings([""]) + headings(board.datasets, len(board.metrics)),
            headings(["Method", *(m.heading for _, m in columns)]),
        ]
        body = [
            headings([options.name(method)]) + "".join(cell(dataset, method, metric) for dataset, metric in columns)
            for method in board.methods
        ]
    top, rest = ("".join(f"<tr>{row}</tr>" for row in rows) for rows in (head, body))
    return f'<div class="board"><table><thead>{top}</thead><tbody>{rest}</tbody></table></div>'
