"""The Samples page's choice of a seed and a step, and one image through training."""

from dataclasses import replace

import numpy as np
import streamlit as st

from evaluator.analysis.digits import print_number
from evaluator.analysis.training import image_history
from evaluator.inputs.names import natural_key
from evaluator.metrics.metric import Metric
from evaluator.reports.html.rendering import render
from evaluator.results.results import Results
from evaluator.results.source import Sample
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.server.routes import checkpoint_url

_FRAMES = 10


def _steps(results: Results, dataset: str) -> list[str]:
    return list(map(str, results.only([dataset]).steps))


def choose_seed_and_step(results: Results, dataset: str) -> Results:
    """Pictures cannot be averaged, so the page shows one seed of each method."""
    if step := widgets.chosen("at_step", ["", *_steps(results, dataset)]):
        results = results.in_view(replace(results.view, select=None, step=int(step)))
    picks = [pick for method in results.methods for pick in results.picks(dataset, method)]
    seeds = sorted({pick.submission.seed for pick in picks if pick.submission.seed}, key=natural_key)
    if len(seeds) < 2:
        return results
    return results.one_seed(
        widgets.select("Seed", "at_seed", seeds, show="Seed {}".format, width=105, label_visibility="collapsed")
    )


def show_step_slider(results: Results, dataset: str, image: str) -> None:
    """The open image stays, though another step would put the images in another order."""
    if len(steps := _steps(results, dataset)) > 1:
        options = [*steps, ""]
        widgets.select_slider("Step", "at_step", options, "", lambda step: step or "As in the tables", image=image)


def show_history(results: Results, sample: Sample, methods: list[str], metric: Metric) -> None:
    strips = []
    for method in methods:
        history = image_history(results, sample.dataset, method, sample.row, metric)
        evenly = np.unique(np.linspace(0, len(history) - 1, min(len(history), _FRAMES)).round().astype(int))
        frames = [
            {
                "step": point.submission.step,
                "score": print_number(point.value, metric.decimals),
                "address": checkpoint_url(results, sample, point.submission, point.cutoff),
                "is_current": point.submission == results.pictured(sample.dataset, method),
            }
            for point in (history[index] for index in evenly)
        ]
        if len(frames) > 1:
            strips.append((results.methods[method].label, frames))
    if strips and (clicked := clickable(render("history", strips=strips, metric=metric), "history")):
        state.update(at_step=clicked["step"], image=sample.image)
        st.rerun()
