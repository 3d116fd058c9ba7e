"""The leaderboard as an HTML table, for the dashboard and the report."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files

from evaluator.analysis.leaderboard import Leaderboard, print_number
from evaluator.analysis.ranks import standings
from evaluator.metrics.registry import Metric
from evaluator.reports.models.palette import style_of

BOARD_CSS = files(__package__).joinpath("templates/board.css").read_text("utf-8")


def action(**values: object) -> str:
    """Attributes that make an element a button which reports these values."""
    return f'role="button" tabindex="0" data-action="{escape(json.dumps(values))}"'


@dataclass(frozen=True)
class BoardStyle:
    intervals: bool = False
    baseline: str = ""
    sort: tuple[str, str] | None = None  # (dataset, key); else by mean rank
    interactive: bool = False
    names: Mapping[str, str] = field(default_factory=dict)


class _Table:
    def __init__(self, board: Leaderboard, style: BoardStyle) -> None:
        self.board, self.style = board, style
        keys = [metric.key for metric in board.metrics]
        self.standings = board.results.for_datasets(lambda dataset: standings(board.results, dataset, keys))
        # A column of counts that only repeats the dataset's is left out.
        self.counted = {dataset for (dataset, _), coverage in board.coverage.items() if coverage.n < coverage.expected}
        self.counted |= {cell[0] for cell in board.results.run.flags if cell in board.coverage}

    def _action(self, **values: object) -> str:
        return action(**values) if self.style.interactive else ""

    def ordered_methods(self) -> list[str]:
        board, sort = self.board, self.style.sort
        metric = next((metric for metric in board.metrics if sort and metric.key == sort[1]), None)
        if not (sort and metric and sort[0] in board.datasets):
            return sorted(board.methods, key=lambda method: board.mean_ranks.get(method, float("inf")))
        ranked = [method for method in board.methods if board.place(sort[0], method, metric)]
        ranked.sort(key=lambda method: -metric.sign * board.value(sort[0], method, metric))
        return list(dict.fromkeys([*ranked, *board.methods]))

    def head(self) -> str:
        board, top, bottom = self.board, [], []
        for dataset in board.datasets:
            images = board.results.kept(dataset).sum()
            span = len(board.metrics) + (dataset in self.counted)
            top.append(f'<th colspan="{span}" class="dataset">{escape(dataset)} <small>{images:,} images</small></th>')
            cells = ['<th class="first">Images</th>'] * (dataset in self.counted)
            for metric in board.metrics:
                classes = "first " * (not cells) + "sorted" * (self.style.sort == (dataset, metric.key))
                cells.append(
                    f'<th class="{classes}" title="{escape(f"{metric.key}: {metric.definition}")}" '
                    f"{self._action(sort=[dataset, metric.key])}>{escape(metric.label)}&nbsp;{metric.arrow}</th>"
                )
            bottom += cells
        meaning = "Over the shown datasets and metrics, among the methods that have every image."
        rank = f'<th rowspan="2" title="{meaning}" {self._action(sort=None)}>Mean<br>rank&nbsp;↓</th>'
        return (
            f'<tr><th rowspan="2" class="method">Method</th>{rank * bool(board.mean_ranks)}{"".join(top)}</tr>'
            f"<tr>{''.join(bottom)}</tr>"
        )

    def _count(self, dataset: str, method: str) -> str:
        coverage = self.board.coverage.get((dataset, method))
        flags = self.board.results.run.flags.get((dataset, method), []) if coverage else []
        flags = [*flags, "incomplete, so not ranked"] if coverage and not coverage.whole else flags
        sign = '<span class="flag">⚠</span> ' if flags else ""
        return f'<td class="first count" title="{escape("; ".join(flags))}">{sign}{coverage or ""}</td>'

    def _score(self, dataset: str, method: str, metric: Metric, first: bool) -> str:
        board, classes = self.board, "first " * first
        if not (text := board.text(dataset, method, metric)):
            return f'<td class="{classes}count">–</td>'
        decimals, standing = board.decimals(metric), self.standings[dataset].get((method, metric.key))
        place = board.place(dataset, method, metric)
        classes += {1: "best", 2: "second"}.get(place or 0, "" if board.coverage[dataset, method].whole else "partial")
        content = f"<span>{text}</span>" + '<i class="close">≈</i>' * bool(
            standing and standing.like_the_best and place != 1
        )
        if standing and self.style.intervals:
            low, high = (print_number(end, decimals) for end in (standing.low, standing.high))
            content += f"<small>{low} – {high}</small>"
        baseline = self.style.baseline
        if baseline != method and board.text(dataset, baseline, metric):
            # Means over different images have no meaningful difference.
            comparable = board.coverage[dataset, method].whole and board.coverage[dataset, baseline].whole
            delta = board.value(dataset, method, metric) - board.value(dataset, baseline, metric)
            tone = "gain" if delta * metric.sign > 0 else "loss"
            content += f'<small class="{tone}">{print_number(delta, decimals, signed=True)}</small>' * comparable
        if left_out := board.undefined.get((dataset, method, metric.key)):
            content += f"<small>{left_out} undefined</small>"
        return f'<td class="{classes}" {self._action(dataset=dataset, method=method, metric=metric.key)}>{content}</td>'

    def row(self, method: str) -> str:
        board = self.board
        swatch = f'<i class="swatch" style="background:{style_of(board.results.run, method).colour}"></i>'
        cells = [f'<th class="method">{swatch}{escape(self.style.names.get(method) or method)}</th>']
        if board.mean_ranks:
            cells.append(f'<td class="count">{print_number(board.mean_ranks.get(method, float("nan")), 1) or "–"}</td>')
        for dataset in board.datasets:
            counted = dataset in self.counted
            cells += [self._count(dataset, method)] * counted
            cells += [self._score(dataset, method, m, not (i or counted)) for i, m in enumerate(board.metrics)]
        return f"<tr>{''.join(cells)}</tr>"


def board_html(board: Leaderboard, style: BoardStyle) -> str:
    table = _Table(board, style)
    rows = "".join(map(table.row, table.ordered_methods()))
    legend = "<b>Best</b> · <u>second best</u> · ≈ cannot be told apart from the best (95% paired bootstrap)"
    if style.interactive:
        legend += " · Click a number for its images, or a heading to sort"
    if table.counted:
        legend += " · ⚠ has notes on its files"
    if not all(coverage.whole for coverage in board.coverage.values()):
        legend += " · <i>incomplete rows</i> are not ranked"
    return (
        f'<div class="board"><table><thead>{table.head()}</thead><tbody>{rows}</tbody></table></div>'
        f'<p class="legend">{legend}</p>'
    )
