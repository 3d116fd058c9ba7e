"""From files to a run."""

import streamlit as st

from evaluator.ui import evaluating
from evaluator.ui.sources import choose_sources

st.header("Evaluate results", anchor=False)
evaluating.show_jobs()
base, notes = evaluating.base_run()
recipe, plan = evaluating.correct_layout(choose_sources(), base)
evaluating.check_and_start(evaluating.choose_settings(recipe, base), plan, notes)
