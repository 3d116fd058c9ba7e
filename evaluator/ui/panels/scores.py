"""All that the guests of a board with hidden masks see. It takes no option that could single out an image."""

from typing import Any

import streamlit as st

from evaluator import api
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.reports.html.board import board_html
from evaluator.reports.models.lines import line_charts
from evaluator.storage.board_files import Board
from evaluator.ui.kit import widgets
from evaluator.ui.kit.components import chart, clickable
from evaluator.ui.kit.downloads import file_stem


def show_table(board: Board, run: api.OpenRun, keys: list[str]) -> None:
    leaderboard = build_leaderboard(run.results(), keys, with_spread=True)
    clickable(board_html(leaderboard, guesses=[], bylines=board.bylines), "board")


def show_curves(run: api.OpenRun, dataset: str) -> None:
    results = run.results(dataset=dataset)
    kinds = [*line_charts(results)][:1] or (["pr", "f"] if results.curve_names else [])
    for kind, column in zip(kinds, st.columns(2), strict=False):
        with column:
            chart(api.Run(run).plot(kind, dataset=dataset), f"curves-{kind}", file_stem(run, dataset, kind))


def show_tests(run: api.OpenRun, dataset: str, keys: list[str]) -> None:
    results = run.results(dataset=dataset)
    if len(results.methods_on(dataset)) < 2:
        return
    st.subheader("Is a gain real?", anchor=False)
    key = widgets.select("Metric", "metric", keys, show=lambda key: results.metric(key).heading, width=240)
    tests = api.Run(run).pairwise(key, dataset=dataset)
    number = st.column_config.NumberColumn
    columns: dict[str, Any] = {
        "a": "A",
        "b": "B",
        "difference": number("A − B", format="%+.4f"),
        "p_holm": number("Holm's p", format="%.2g"),
        "winner": "Better",
    }
    st.dataframe(tests[list(columns)], hide_index=True, column_config=columns, placeholder="")
