"""The Compare page's panels for all methods: ranks, hard images, slices and sequences."""

import streamlit as st

from evaluator.analysis import failures, paired, ranks
from evaluator.analysis.bootstrap import FEWEST_UNITS
from evaluator.analysis.digits import print_number
from evaluator.metrics.metric import Metric
from evaluator.reports.html.comparison import pairwise_html, ranks_html
from evaluator.reports.plotly import comparison as charts
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import clickable, clickable_chart
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.gallery import open_samples, show_gallery
from evaluator.ui.kit.text import literal
from evaluator.ui.panels.compare_attributes import edit_attributes

_HARDEST = 6


def show_ranks(context: Context, metric: Metric) -> None:
    results = context.results
    dataset = choose_dataset(results)
    methods = results.methods_on(dataset)
    frequencies = ranks.rank_frequencies(results, dataset, metric.key)
    if len(methods) < 2:
        st.info("It takes two methods on a dataset to rank them.")
        return
    masks = results.source.masks(dataset)[results.kept(dataset)]
    if (masks.group.nunique() if results.has_groups(dataset) else len(masks)) < FEWEST_UNITS:
        st.warning(f"Caution: fewer than {FEWEST_UNITS} images or groups are too few to judge.")
    left, right = st.columns(2, gap="medium") if len(methods) <= 8 else (st.container(), st.container())
    with left:
        st.markdown("**How often each method takes each rank under resampling**")
        if not frequencies.empty:
            clickable(ranks_html(frequencies), "ranks")
        if len(frequencies) < len(methods):
            st.caption("Methods that miss images are not ranked.")
    with right:
        st.markdown("**Pairwise Wilcoxon tests, with Holm's correction**")
        order = list(dict.fromkeys([*frequencies.index, *methods]))
        if pair := clickable(pairwise_html(paired.pairwise_tests(results, dataset, metric.key), order), "pairwise"):
            state.update(question=None, a=pair["a"], b=pair["b"], dataset=dataset)
            st.rerun()
    key = "Blue: the row's method is better at p < 0.05. Orange: it is worse. Click a cell to compare the two."
    st.caption(" ".join([key, *paired.caveats(results, metric.key)]))


def show_hard_images(context: Context, metric: Metric) -> None:
    results = context.results
    dataset = choose_dataset(results)
    questions: dict[failures.Order, tuple[str, str]] = {
        "all fail": (
            "Hardest for all methods",
            "The number is the best method's score. Where it is poor, check the mask.",
        ),
        "disagreement": (
            "Methods disagree most",
            "The number is the gap between the best and the worst method.",
        ),
    }
    if len(results.methods_on(dataset)) < 2:
        del questions["disagreement"]
    for order, (title, about) in questions.items():
        table = failures.image_table(results, dataset, metric.key, order).dropna(how="all").head(_HARDEST)
        best = table.max(axis=1) if metric.higher_is_better else table.min(axis=1)
        numbers = best if order == "all fail" else table.max(axis=1) - table.min(axis=1)
        cards = [(row, print_number(value, metric.decimals)) for row, value in numbers.items()]
        st.markdown(f"**{title}**")
        method = results.methods_on(dataset)[0]
        if (row := show_gallery(results, dataset, cards, [method], f"hard-{order}")) is not None:
            open_samples(dataset, order=order, image=results.source.masks(dataset).image[row])
        st.caption(literal(f"{about} Shown are the errors of {method}."))


def show_slices(context: Context, metric: Metric) -> None:
    results = context.results
    slices = results.slices
    with widgets.toolbar():
        dataset = choose_dataset(results)
        counts = {facet: len(slices.present(facet, [dataset])) for facet in slices.facets}
        usual = [facet for facet, count in counts.items() if 0 < count <= 12 and (count > 1 or facet != "starred")]
        labels = {facet: slices.facets[facet].label for facet, count in counts.items() if count}
        facets = widgets.several("Slice by", "facets", list(labels), usual, labels.__getitem__)
        edit_attributes(context.run)
    table = failures.by_slice(results, dataset, metric.key, facets)
    if point := clickable_chart(charts.slices_figure(results.methods, table, metric), "slices"):
        others = [text for text in results.view.subset if text.partition(":")[0] != point[0].partition(":")[0]]
        open_samples(dataset, subset=[*others, point[0]], method=point[1], order="worst")
    st.caption("Each row is a slice with its number of images. Click a point to see that method's worst images in it.")


def show_sequences(context: Context, metric: Metric) -> None:
    results = context.results
    grouped = [dataset for dataset in results.datasets if results.has_groups(dataset)]
    with widgets.toolbar():
        dataset = choose_dataset(results.only(grouped))
        means, counts = failures.by_sequence(results, dataset, metric.key)
        group = widgets.select("Sequence", "sequence", list(means.index), width=240)
    frames = failures.timeline(results, dataset, metric.key, group)
    names = results.source.masks(dataset).image
    left, right = st.columns([2, 3], gap="medium")
    with right:
        figure = charts.timeline_figure(results.methods, frames, names[frames.index].tolist(), metric)
        point = clickable_chart(figure, "timeline")
    if point:
        open_samples(dataset, image=names[int(point[0])])
    fewest, most = counts.min(axis=1), counts.max(axis=1)
    table = means.set_axis([f"m{i}" for i in range(means.shape[1])], axis=1)
    table.insert(0, "frames", most.astype(str).where(fewest == most, fewest.astype(str) + " to " + most.astype(str)))
    config = {
        f"m{i}": st.column_config.NumberColumn(name, format=f"%.{metric.decimals}f") for i, name in enumerate(means)
    }
    event = left.dataframe(
        table.reset_index(names="sequence"),
        hide_index=True,
        column_config=config | {"sequence": "Sequence", "frames": "Frames"},
        on_select="rerun",
        selection_mode="single-cell",
        placeholder="–",
    )
    st.caption(f"The mean {metric.heading} of each sequence. Click a row or a frame to open it.")
    for row, _ in event.selection.cells:
        first = failures.timeline(results, dataset, metric.key, means.index[row]).index[0]
        open_samples(dataset, image=names[first])
