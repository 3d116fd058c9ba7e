"""From files to a run."""

import streamlit as st

from evaluator.ui import evaluating
from evaluator.ui.sources import choose_sources

st.header("Evaluate results", anchor=False)
evaluating.show_jobs()
base, notes = evaluating.base_run()
recipe = choose_sources()
top = st.container()
recipe, plan = evaluating.correct_layout(recipe, base, top)
evaluating.check_and_start(evaluating.choose_settings(recipe, base), plan, notes, top)
