"""Scores against the step of training."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from evaluator.analysis.cuts import Cutoff, cutoff_of
from evaluator.errors import InputError
from evaluator.inputs.submissions import Submission
from evaluator.metrics.metric import Metric
from evaluator.results.results import Results


def progress(results: Results, keys: Iterable[str] | None = None) -> pd.DataFrame:
    """A row per dataset, method, seed and step: those four, n, n_expected, then the keys."""
    if not results.steps:
        raise InputError("This run has no checkpoints. Put {step} into the pattern of its predictions.")
    metrics = [results.metric(key) for key in keys or results.reported_keys]
    rows = []
    for dataset in results.datasets:
        for method in results.methods:
            for submission in results.submissions(dataset, method):
                scores = results.scores_of(dataset, submission, results.choices.level(submission))
                values = [scores.value(metric, results.view) for metric in metrics]
                rows.append([dataset, *submission, len(scores.rows), results.images.expected(dataset), *values])
    columns = ["dataset", "method", "seed", "step", "n", "n_expected", *(metric.key for metric in metrics)]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(seed=table.seed.fillna(""), step=table.step.astype("Int64"))


class History(NamedTuple):
    """One method on one dataset. The arrays go by step."""

    steps: np.ndarray
    mean: np.ndarray  # of the seeds that have the step
    low: np.ndarray
    high: np.ndarray
    seeds: np.ndarray
    is_whole: np.ndarray  # It has as many seeds and images as any step.
    best: int  # the index of the best whole step, the earliest of equals


def _history(rows: pd.DataFrame, metric: Metric) -> History:
    by_step = rows.groupby("step")
    values = by_step[metric.key].agg(["mean", "min", "max", "count"])
    pairs = by_step.n.sum().to_numpy()
    is_whole = pairs == pairs.max()
    best = int(np.argmax(np.where(is_whole, metric.sign * values["mean"], -np.inf)))
    mean, low, high, seeds = (values[column].to_numpy() for column in values)
    return History(values.index.to_numpy(np.int64), mean, low, high, seeds, is_whole, best)


class Training(NamedTuple):
    """One dataset's chart, by method."""

    histories: dict[str, History]
    baselines: dict[str, float]  # the scores of the methods without steps

    @property
    def span(self) -> tuple[int, int]:
        steps = np.concatenate([history.steps for history in self.histories.values()])
        return int(steps.min()), int(steps.max())


def training(results: Results, metric: Metric) -> dict[str, Training]:
    """By dataset, for those with checkpoints."""
    table = progress(results, [metric.key]).dropna(subset=metric.key)
    by_dataset = {}
    for dataset, rows in table.groupby("dataset", sort=False):
        has_step = rows.step.notna()
        histories = {method: _history(own, metric) for method, own in rows[has_step].groupby("method", sort=False)}
        baselines = rows[~has_step].groupby("method", sort=False)[metric.key].mean().to_dict()
        if histories:
            by_dataset[dataset] = Training(histories, baselines)
    if not by_dataset:
        raise InputError(f"No checkpoint in this view has a {metric.label}.")
    return by_dataset


class Checkpoint(NamedTuple):
    """One image at one step."""

    submission: Submission
    value: float
    cutoff: Cutoff


def image_history(results: Results, dataset: str, method: str, row: int, metric: Metric) -> list[Checkpoint]:
    """For the pictured seed, the steps that have a picture of this image."""
    seed = results.pictured(dataset, method).seed
    history = []
    for submission in results.submissions(dataset, method):
        if submission.seed != seed or submission.step is None:
            continue
        if row in results.source.rows_with_maps(dataset, submission.name):
            level = results.choices.level(submission)
            scores = results.scores_of(dataset, submission, level)
            rows = results.source.rows(dataset, submission.name)[scores.rows]
            value = float(scores.per_image(metric, results.view)[rows == row][0])
            cutoff = cutoff_of(results, dataset, submission, row, metric)
            history.append(Checkpoint(submission, value, cutoff))
    return history
