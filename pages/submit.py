"""Sending results to a board."""

import streamlit as st

from evaluator.ui.kit.text import literal
from evaluator.ui.panels import submit

board = submit.choose_board()
st.header(literal(f"Submit to {board.name}"), anchor=False)
submit.show_form(board)
with st.container(horizontal=True, vertical_alignment="center"):
    submit.link_to_scores(board)
    submit.show_guest_link(board)
submit.show_entries(board.name)
