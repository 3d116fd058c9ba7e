"""The stored runs."""

import streamlit as st

from evaluator.ui.panels import runs, runs_upkeep

st.header("Runs", anchor=False)
runs_upkeep.show_disk_use()
runs.show_runs()
runs_upkeep.show_trash()
