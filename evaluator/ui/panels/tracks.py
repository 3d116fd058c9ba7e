"""The panel of a run with numbered objects: their table, and one object's timeline."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis.tracks import object_frames, per_object
from evaluator.reports.html.labels import tracks_html
from evaluator.reports.plotly.comparison import timeline_figure
from evaluator.ui.kit import choices, state
from evaluator.ui.kit.components import clickable, clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset, choose_metric
from evaluator.ui.kit.downloads import csv_button, file_stem
from evaluator.ui.kit.gallery import open_samples
from evaluator.ui.kit.text import literal


def show_tracks(context: Context, bar: DeltaGenerator) -> None:
    with bar:
        dataset = choose_dataset(context.results)
        metric = choose_metric(context)
        results = context.results.only([dataset])
        scores = per_object(results)
        st.space("stretch")
        csv_button(results, lambda: scores, file_stem(context.run, dataset, "objects"))
    if scores.empty:
        st.info("The first masks of these clips have no object.")
        return
    table = scores.pivot_table(metric.key, ["clip", "object"], "method", sort=False)
    linked = state.of(choices.Selection).sequence, state.of(choices.Curves).track or 1
    clip, number = linked if linked in table.index else table.index[0]
    if clicked := clickable(tracks_html(results, table, (clip, number)), "tracks"):
        state.update(sequence=clicked["clip"], track=clicked["object"])
        st.rerun()
    st.caption(
        literal(f"The mean {metric.heading} of each object. Click a row for its timeline, and a frame to open it.")
    )

    timeline = {}
    for method in table:
        frames = object_frames(results, dataset, method)
        timeline[method] = frames[(frames["clip"] == clip) & (frames.object == number)].set_index("row")[metric.key]
    frames = pd.DataFrame(timeline).sort_index()
    names = results.source.masks(dataset).image
    st.markdown(f"**{literal(f'{clip or dataset}, object {number}')}**")
    if point := clickable_chart(
        timeline_figure(results.methods, frames, names[frames.index].tolist(), metric), "track"
    ):
        open_samples(dataset, image=names[int(point[0])], label=number, view="errors")
