"""A board's scores, curves and tests, for guests who may not see its masks."""

import streamlit as st

from evaluator.ui.kit import widgets
from evaluator.ui.kit.progress import follow_board
from evaluator.ui.kit.text import literal
from evaluator.ui.panels import scores, submit
from evaluator.ui.server import open_runs

board = submit.choose_board()
run = open_runs.open_run(board.id, is_read_only=True)
keys = [key for key in run.notes.columns or run.opening_preset().columns if key in run.whole.keys]

st.header(literal(board.name), anchor=False)
scores.show_table(board, run, keys)
dataset = widgets.select("Dataset", "dataset", list(run.whole.datasets), width=240)
scores.show_curves(run, dataset)
scores.show_tests(run, dataset, keys)
follow_board(run)
