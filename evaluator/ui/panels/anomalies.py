"""The panels of a run with anomaly maps: their curves, what a threshold gets wrong, and the images' scores."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis import failures
from evaluator.analysis.anomalies import alarm_threshold
from evaluator.inputs.names import counted
from evaluator.reports.models.lines import LINE_TITLES, line_charts
from evaluator.reports.options import ExportOptions
from evaluator.reports.plotly.anomalies import image_scores_figure
from evaluator.reports.plotly.lines import lines_figure
from evaluator.results.results import Results
from evaluator.ui.kit import choices, controls, state, widgets
from evaluator.ui.kit.components import clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.downloads import pdf_button
from evaluator.ui.kit.gallery import Card, colour_key, open_samples, show_gallery
from evaluator.ui.kit.text import literal

_WORST = 4  # images of each kind
_MISTAKES = {"false_alarms": "Most false alarms", "missed_defects": "Most missed defects"}


def _show_mistakes(results: Results, dataset: str, method: str) -> None:
    threshold = alarm_threshold(results, dataset, results.pictured(dataset, method))
    whose = "" if results.view.score_threshold is not None else ", which gives its best F1"
    st.markdown(literal(f"{results.methods[method].label} on {dataset} from the score {threshold:.5g}{whose}"))
    for column, (key, title) in zip(st.columns(2, gap="medium"), _MISTAKES.items(), strict=True):
        metric = results.metric(key)
        shares = failures.image_table(results, dataset, key, "worst", method)[method]
        cards = [Card(row, f"{share:.2%}", [method]) for row, share in shares[shares > 0].head(_WORST).items()]
        with column:
            st.caption(f"{title}: {counted(int((shares > 0).sum()), 'image')} with any. {colour_key(results)}")
            if (row := show_gallery(results, dataset, cards, key, metric)) is not None:
                image = results.source.masks(dataset).image[row]
                open_samples(dataset, method=method, metric=key, order="worst", image=image, view="errors")


def show_score_curves(context: Context, bar: DeltaGenerator) -> None:
    charts = line_charts(context.results)
    with bar:
        kind = widgets.segments(
            "Curve", "line", list(charts), show=LINE_TITLES.__getitem__, label_visibility="collapsed"
        )
        dataset = choose_dataset(context.results)
        results = context.results.only([dataset])
        controls.show_score_threshold()
        pdf_button(context.run, results, ExportOptions(figure=kind, scores=True), dataset, kind)
    pinned = state.of(choices.Curves).pin
    methods = [name for name in results.methods_on(dataset) if len(results.rows(dataset, name))]
    figure = lines_figure(charts[kind](results)).update_layout(height=420)
    # With another key after each click, the same point can be clicked again.
    if point := clickable_chart(figure, f"scores-{kind}-{pinned}-{results.view.score_threshold}"):
        state.update(pin=point[1], score_threshold=point[2])
        st.rerun()
    st.caption("Click a point for the false alarms and the missed defects at its threshold.")
    _show_mistakes(results, dataset, pinned if pinned in methods else methods[0])


def show_image_scores(context: Context, bar: DeltaGenerator) -> None:
    with bar:
        dataset = choose_dataset(context.results)
        controls.show_score_threshold()
    if point := clickable_chart(image_scores_figure(context.results, dataset), "image-scores"):
        method, row = point
        open_samples(dataset, method=method, metric="image_auc", image=context.results.source.masks(dataset).image[row])
    st.caption("Each point is an image, and a click opens it. The line is the threshold.")
