"""The stored runs."""

import streamlit as st

from evaluator.ui.panels import runs

st.header("Runs", anchor=False)
runs.show_disk_use()
runs.show_runs()
