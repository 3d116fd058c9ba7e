"""Per-image scores and the viewer."""

import streamlit as st

from evaluator.ui.kit.context import open_context
from evaluator.ui.panels import samples
from evaluator.ui.panels.samples_viewer import show_viewer

browse = samples.choose_images(open_context())
show_viewer(browse)
table, gallery = st.columns([6, 5], gap="medium")
with table:
    samples.show_table(browse)
with gallery:
    samples.show_thumbnails(browse)
samples.show_own_curves(browse)
