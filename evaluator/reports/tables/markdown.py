"""Tables as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from evaluator.advice import worded
from evaluator.analysis.digits import print_number
from evaluator.analysis.entries import Column, Leaderboard, Row
from evaluator.inputs.sheets.sheet import is_cite_key
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.paper import PaperTable, Score
from evaluator.reports.models.provenance import protocol_sentence, provenance_line

_LEFT, _RIGHT = "---", "---:"
_PLACES = {1: "¹", 2: "²", 3: "³"}
_EMPHASIS: dict[int | None, str] = {1: "**", 2: "*"}


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~&#!:])", r"\\\1", " ".join(text.splitlines()))


def _emphasised(text: str, place: int | None) -> str:
    emphasis = _EMPHASIS.get(place, "")
    return emphasis + text + emphasis


def _table(headings: Iterable[str], alignments: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [list(map(escape, headings)), alignments, *rows])


def _scores(row: Row, columns: Sequence[Column]) -> Iterator[str]:
    for column, entry in zip(columns, row.entries.values(), strict=True):
        yield _emphasised(entry.text, entry.place) + entry.afterword(column.digits)


def leaderboard_table(board: Leaderboard) -> str:
    numbers = ["Images", *(column.metric.heading for column in board.columns)]
    rows = (
        [escape(row.dataset), escape(row.method.label), str(row.coverage), *_scores(row, board.columns)]
        for row in board.rows.values()
    )
    return _table(["Dataset", "Method", *numbers], [_LEFT, _LEFT, *(_RIGHT for _ in numbers)], rows)


def _paper_score(score: Score, is_coloured: bool) -> str:
    """Markdown has no colours, so the best three get their place."""
    if is_coloured:
        text = f"**{score.text}**{_PLACES[score.place]}" if score.place in _PLACES else score.text
    else:
        text = _emphasised(score.text, score.place)
    return f"{text}{escape(score.signs)} {escape(score.spread)}".strip() or "–"


def _paper_rows(table: PaperTable) -> Iterator[list[str]]:
    for name, lines in table.groups:
        if name:
            yield [f"***{escape(name)}***", *[""] * (len(table.facts) + len(table.slots))]
        for line in lines:
            keys = "; ".join(f"@{key.strip()}" for key in line.cite.split(","))
            citation = f" [{keys}]" if is_cite_key(line.cite) else f" {escape(line.cite)}".rstrip()
            scores = [_paper_score(line.scores[slot], table.is_coloured) for slot in table.slots]
            yield [escape(line.label + line.signs) + citation, *map(escape, line.facts), *scores]


def _paper_table(table: PaperTable) -> str:
    scores = [f"{table.dataset_labels[dataset]} {column.metric.heading}" for dataset, column in table.slots]
    alignments = [_LEFT] * (1 + len(table.facts)) + [_RIGHT] * len(scores)
    return _table(["Method", *table.facts, *scores], alignments, _paper_rows(table))


def _frame_table(frame: pd.DataFrame, decimals: int) -> str:
    def cell(value: object) -> str:
        return print_number(value, decimals) if isinstance(value, float) else escape(str(value))

    alignments = [_RIGHT if pd.api.types.is_numeric_dtype(kind) else _LEFT for kind in frame.dtypes]
    return _table(frame.columns, alignments, (list(map(cell, row)) for row in frame.itertuples(index=False)))


def _marks(board: Leaderboard, is_coloured: bool = False) -> list[str]:
    if not board.has_places:
        return []
    return ["¹, ² and ³ mark the best three." if is_coloured else "Best in bold, second best in italics."]


def markdown_file(contents: Contents) -> str:
    has_own_layout = contents.options.table in ("slices", "tests", "errors")
    is_of_scores = contents.options.table in ("summary", "classes")
    if has_own_layout or (is_of_scores and contents.is_for_a_paper):
        paper = contents.paper_table
        table = _paper_table(paper)
        marks = _marks(paper.board, paper.is_coloured)
        notes = [*filter(None, [contents.options.caption]), *marks, *paper.notes, *paper.board.disagreements]
        notes += [f"Guess: {worded(text)}" for text in paper.board.guesses]
    elif is_of_scores:
        board = contents.leaderboard()
        table = leaderboard_table(board)
        notes = [
            *_marks(board),
            *board.footnotes,
            *board.remarks,
            *(f"Guess: {worded(text)}" for text in board.guesses),
        ]
    else:
        table = _frame_table(contents.frame(contents.options.table), contents.options.decimals)
        notes = []
    caption = escape(" ".join([*notes, protocol_sentence(contents.results, contents.keys)]))
    text = f"{table}\n{caption}"
    if contents.options.maths:
        text = re.sub(r"\\\$[^$|\n]+\\\$", lambda formula: re.sub(r"\\(.)", r"\1", formula[0]), text)
    return f"{text}\n\n<!-- {provenance_line(contents.results)} -->\n"
