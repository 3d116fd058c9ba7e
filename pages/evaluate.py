"""From files to a run."""

import streamlit as st

from evaluator.ui.kit import frame
from evaluator.ui.panels import evaluate, evaluate_base, evaluate_draft
from evaluator.ui.panels.evaluate_adding import offer_ways_to_add
from evaluator.ui.panels.evaluate_sources import choose_sources

st.header("Evaluate results", anchor=False)
evaluate.show_jobs()
if frame.is_arrival():  # The files may have changed meanwhile.
    evaluate_draft.look_again()
evaluate_draft.hold_uploads()
notes = evaluate_base.show_base()
offer_ways_to_add()
evaluate.offer_samples()
recipe = evaluate_base.on_the_base(choose_sources())
top = st.container()
evaluate.check_and_start(evaluate.choose_settings(recipe), notes, top)
