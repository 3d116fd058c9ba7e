"""The Compare page's panels for all methods: their ranks, and the hard images."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.analysis import failures, paired, ranks
from evaluator.analysis.bootstrap import FEWEST_UNITS
from evaluator.analysis.digits import print_number
from evaluator.metrics.metric import Metric
from evaluator.reports.html.comparison import pairwise_html, ranks_html
from evaluator.results.results import Results
from evaluator.ui.kit import state
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import Context, choose_dataset
from evaluator.ui.kit.gallery import Card, open_samples, show_gallery
from evaluator.ui.kit.text import literal

_HARDEST = 12


def show_ranks(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(results)
    methods = results.methods_on(dataset)
    frequencies = ranks.rank_frequencies(results, dataset, metric.key)
    if len(methods) < 2:
        st.info("It takes two methods on a dataset to rank them.")
        return
    codes = results.images.unit_codes(dataset)
    if (
        results.images.expected(dataset) if codes is None else len(set(codes[results.images.kept(dataset)]))
    ) < FEWEST_UNITS:
        st.warning(f"Caution: fewer than {FEWEST_UNITS} images or groups are too few to judge.")
    left, right = st.columns(2, gap="medium") if len(methods) <= 7 else (st.container(), st.container())
    with left:
        st.markdown("**How often each method takes each rank under resampling**")
        if not frequencies.empty:
            clickable(ranks_html(results.methods, frequencies), "ranks")
        if len(frequencies) < len(methods):
            st.caption("Methods that miss images are not ranked.")
    with right:
        test = "Wilcoxon" if paired.is_by_ranks(results, dataset, methods, metric) else "bootstrap"
        st.markdown(f"**Pairwise {test} tests, with Holm's correction**")
        order = [results.methods[name] for name in dict.fromkeys([*frequencies.index, *methods])]
        if pair := clickable(pairwise_html(paired.pairwise_tests(results, dataset, metric.key), order), "pairwise"):
            state.update(question=None, a=pair["a"], b=pair["b"], dataset=dataset)
            st.rerun()
    key = "Blue: the row's method is better beyond chance. Orange: it is worse. Click a cell to compare the two."
    st.caption(literal(" ".join([key, *paired.caveats(results, metric.key)])))


def show_hard_images(context: Context, metric: Metric, bar: DeltaGenerator) -> None:
    results = context.results
    with bar:
        dataset = choose_dataset(results)
    questions: dict[failures.Order, tuple[str, str]] = {
        "all fail": (
            "Hardest for all methods",
            "The best method's errors and score. Where even it is poor, check the mask.",
        ),
        "disagreement": ("Methods disagree most", "The errors and scores of the best and of the worst method."),
    }
    if len(results.methods_on(dataset)) < 2:
        questions = {"all fail": ("Hardest images", "The errors and the score. Check these images' masks too.")}
    for order, (title, about) in questions.items():
        st.markdown(f"**{title}**")
        show_hardest(results, dataset, metric, order, _HARDEST)
        st.caption(about)


def show_hardest(results: Results, dataset: str, metric: Metric, order: failures.Order, count: int) -> None:
    table = failures.image_table(results, dataset, metric.key, order).dropna(how="all").head(count)
    cards = {}
    for row, scores in table.iterrows():
        merits = metric.sign * scores
        methods = [merits.idxmax()] if order == "all fail" else list(dict.fromkeys([merits.idxmax(), merits.idxmin()]))
        caption = " · ".join(print_number(scores[method], metric.decimals) for method in methods)
        cards[row] = Card(row, caption, methods)
    if (row := show_gallery(results, dataset, cards.values(), f"hard-{order}", metric)) is not None:
        image = results.source.masks(dataset).image[row]
        shown = cards[row].methods if order != "all fail" else None
        open_samples(
            dataset, order=order if len(table.columns) > 1 else "worst", image=image, metric=metric.key, shown=shown
        )
