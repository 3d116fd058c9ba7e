"""From files to a run."""

import streamlit as st

from evaluator.ui.panels import evaluate
from evaluator.ui.panels.evaluate_sources import choose_sources

st.header("Evaluate results", anchor=False)
evaluate.show_jobs()
base, notes = evaluate.base_run()
recipe = choose_sources()
top = st.container()
recipe, plan = evaluate.correct_layout(evaluate.choose_settings(recipe), base, top)
evaluate.check_and_start(recipe, plan, notes, top)
