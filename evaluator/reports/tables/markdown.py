"""Tables as Markdown."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from evaluator.analysis.digits import print_number
from evaluator.analysis.leaderboard import Entry, Leaderboard
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.provenance import protocol_sentence, provenance_line

_LEFT, _RIGHT = "---", "---:"
_EMPHASIS = {"best": "**", "second": "*", None: ""}


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~&#!:])", r"\\\1", " ".join(text.splitlines()))


def _table(headings: Iterable[str], alignments: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [list(map(escape, headings)), alignments, *rows])


def _score(entry: Entry) -> str:
    return _EMPHASIS[entry.mark] + entry.text + _EMPHASIS[entry.mark]


def leaderboard_table(board: Leaderboard) -> str:
    numbers = ["Images", *(column.metric.heading for column in board.columns)]
    rows = (
        [escape(row.dataset), escape(row.method.label), str(row.coverage), *map(_score, row.entries.values())]
        for row in board.rows.values()
    )
    return _table(["Dataset", "Method", *numbers], [_LEFT, _LEFT, *(_RIGHT for _ in numbers)], rows)


def _frame_table(frame: pd.DataFrame, decimals: int) -> str:
    def cell(value: object) -> str:
        return print_number(value, decimals) if isinstance(value, float) else escape(str(value))

    alignments = [_RIGHT if pd.api.types.is_numeric_dtype(kind) else _LEFT for kind in frame.dtypes]
    return _table(frame.columns, alignments, (list(map(cell, row)) for row in frame.itertuples(index=False)))


def markdown_file(contents: Contents) -> str:
    if contents.options.table == "summary":
        board = contents.leaderboard()
        table = leaderboard_table(board)
        notes = [
            "Best in bold, second best in italics.",
            *board.footnotes,
            *(f"Guess: {text}" for text in board.guesses),
        ]
    else:
        table = _frame_table(contents.frame(contents.options.table), contents.options.decimals)
        notes = []
    caption = escape(" ".join([*notes, protocol_sentence(contents.results)]))
    return f"{table}\n{caption}\n\n<!-- {provenance_line(contents.results)} -->\n"
