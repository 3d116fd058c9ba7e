"""From files to a run."""

import streamlit as st

from evaluator.ui.panels import evaluate
from evaluator.ui.panels.evaluate_adding import offer_ways_to_add
from evaluator.ui.panels.evaluate_sources import choose_sources

st.header("Evaluate results", anchor=False)
evaluate.show_jobs()
notes = evaluate.base_notes()
offer_ways_to_add()
recipe = choose_sources()
top = st.container()
evaluate.check_and_start(evaluate.choose_settings(recipe), notes, top)
