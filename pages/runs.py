"""The stored runs."""

import streamlit as st

from evaluator.ui import run_list

st.header("Runs", anchor=False)
run_list.show_disk_use()
run_list.show_runs()
