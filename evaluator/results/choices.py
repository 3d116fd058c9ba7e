"""Which checkpoint of each seed a view shows, and at which threshold."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.names import folder_key
from evaluator.inputs.submissions import Submission
from evaluator.memo import Memo
from evaluator.metrics.metric import Metric
from evaluator.metrics.scores import Scores
from evaluator.options import View, split_criterion
from evaluator.results.source import RecordSource
from evaluator.tasks.registry import CURVES, OF_ANY_TASK, find_metric, task_of
from evaluator.tasks.task import Task


class Criterion(NamedTuple):
    """What a choice is made by."""

    dataset: str
    metric: Metric


class Pick(NamedTuple):
    """One seed of a method, as a view shows it."""

    submission: Submission
    level: int | None = None  # Fixed metrics keep the levels from this one up; None for the view's threshold.
    is_selected: bool = False  # Its step was chosen by a score.


def pick_fields(picks: Sequence[Pick]) -> dict[str, Any]:
    """What applies of seeds, step and level. Where the seeds differ, there are steps or levels by seed."""
    fields: dict[str, Any] = {"seeds": len(picks)} if len(picks) > 1 else {}
    steps = {pick.submission.seed or "": pick.submission.step for pick in picks}
    levels = {pick.submission.seed or "": pick.level for pick in picks}
    for name, by_seed in (("step", steps), ("level", levels)):
        values = set(by_seed.values())
        if len(values) > 1:
            fields[f"{name}s"] = by_seed
        elif values - {None}:
            fields[name] = values.pop()
    return fields


def _criterion(text: str, option: Use, example: str, datasets: Collection[str]) -> tuple[str, str]:
    dataset, key = split_criterion(text)
    if ":" not in text:
        raise InputError(option, f" needs a dataset and a metric, such as {example}, not {text!r}.")
    alike = [name for name in datasets if name == dataset] or [
        n for n in datasets if folder_key(n) == folder_key(dataset)
    ]
    if not alike:
        raise InputError(option, f": this run has no dataset {dataset!r}. It has {', '.join(datasets)}.")
    return alike[0], key


def _curve_of(name: str) -> str:
    """A curve may be named by any of its modes."""
    return OF_ANY_TASK[name].curve if name in OF_ANY_TASK else name


def keys_to_choose_by(view: View) -> list[str]:
    """What a run must be scored with for this view. Unknown names are left for `check_choices` to refuse."""
    _, key = split_criterion(view.select or "")
    _, name = split_criterion(view.threshold_from or "")
    keys = [key] if key in OF_ANY_TASK else []
    if curve := CURVES.get(_curve_of(name)):
        keys.append(curve.key)
    return keys


def step_criterion(view: View, datasets: Collection[str], task: Task | None = None) -> Criterion | None:
    if not view.select:
        return None
    dataset, key = _criterion(view.select, Use("select"), "val:dice_bin", datasets)
    return Criterion(dataset, find_metric(key, task))


def threshold_criterion(view: View, datasets: Collection[str]) -> Criterion | None:
    if not view.threshold_from:
        return None
    dataset, name = _criterion(view.threshold_from, Use("threshold_from"), "val:dice", datasets)
    curve = _curve_of(name)
    if curve not in CURVES:
        raise InputError(Use("threshold_from"), f": {name!r} has no curve over the thresholds. Try dice, iou, f or e.")
    return Criterion(dataset, CURVES[curve])


def check_choices(view: View, datasets: Collection[str], submissions: Collection[Submission]) -> list[Criterion]:
    """Refuse what a run of these datasets and submissions cannot give. Returns the view's criteria."""
    steps = sorted({submission.step for submission in submissions if submission.step is not None})
    seeds = sorted({submission.seed for submission in submissions if submission.seed is not None})
    if (view.select or view.step is not None) and not steps:
        raise InputError("This run has no checkpoints to choose from. Put {step} into the pattern of its predictions.")
    if view.step is not None and view.step not in steps:
        raise InputError(f"This run has no step {view.step}. Its steps go from {steps[0]} to {steps[-1]}.")
    if view.seed is not None and view.seed not in seeds:
        raise InputError(f"This run has no seed {view.seed!r}. It has {', '.join(seeds) or 'none'}.")
    return list(filter(None, [step_criterion(view, datasets), threshold_criterion(view, datasets)]))


class Choices:
    """`scores_of` gives a submission's scores on a whole dataset, so that no slice changes a choice.

    The step is chosen first, at the view's threshold. The threshold is then that step's own.
    """

    def __init__(self, source: RecordSource, view: View, scores_of: Callable[[str, Submission], Scores]) -> None:
        self._source = source
        self._view = view
        self._scores_of = scores_of
        self._memo = Memo()
        self.step_by = step_criterion(view, source.datasets, task_of(source.settings))
        self.threshold_by = threshold_criterion(view, source.datasets)

    def _histories(self, dataset: str) -> dict[str, dict[str | None, list[Submission]]]:
        """The checkpoints in order, by method and seed."""

        def group() -> dict[str, dict[str | None, list[Submission]]]:
            histories: dict[str, dict[str | None, list[Submission]]] = {}
            for submission in self._source.submissions(dataset):
                histories.setdefault(submission.method, {}).setdefault(submission.seed, []).append(submission)
            return histories

        return self._memo.get(("histories", dataset), group)

    def _history_to_choose_by(self, dataset: str, submission: Submission) -> Sequence[Submission]:
        """Folds that were joined on that dataset choose for all of them."""
        by_seed = self._histories(dataset).get(submission.method, {})
        return by_seed.get(submission.seed) or by_seed.get(None, [])

    def _best_step(self, submission: Submission) -> int | None:
        """The earliest of the best, among the checkpoints that have the most images."""
        if self.step_by is None:
            return None
        dataset, metric = self.step_by
        history = [
            checkpoint for checkpoint in self._history_to_choose_by(dataset, submission) if checkpoint.step is not None
        ]
        scores = {checkpoint.step: self._scores_of(dataset, checkpoint) for checkpoint in history}
        most_images = max((len(of_step.rows) for of_step in scores.values()), default=0)
        whole = {step: of_step for step, of_step in scores.items() if len(of_step.rows) == most_images}
        merits = {step: metric.sign * of_step.value(metric, self._view) for step, of_step in whole.items()}
        defined = [step for step, merit in merits.items() if not np.isnan(merit)]
        return max(defined, key=merits.__getitem__, default=None)

    def level(self, submission: Submission) -> int | None:
        """The lowest of its best thresholds; None if none is asked for, or it has no scores to choose by."""
        if self.threshold_by is None:
            return None
        dataset, metric = self.threshold_by
        for twin in self._history_to_choose_by(dataset, submission):
            if twin.step == submission.step and len((scores := self._scores_of(dataset, twin)).rows):
                return scores.best_level(metric, self._view)
        return None

    def _pick(self, history: Sequence[Submission]) -> Pick | None:
        last = history[-1]
        if self._view.seed is not None and last.seed not in (None, self._view.seed):
            return None
        if history[0].step is None:
            return Pick(last, self.level(last))
        best_step = self._memo.get(("best", last.method, last.seed), lambda: self._best_step(last))
        step = self._view.step if best_step is None else best_step
        chosen = last if step is None else next((checkpoint for checkpoint in history if checkpoint.step == step), None)
        return chosen and Pick(chosen, self.level(chosen), is_selected=best_step is not None)

    def picks(self, dataset: str, method: str) -> tuple[Pick, ...]:
        """One for each seed that has the chosen step. Among several, one without a readable map is left out."""

        def find() -> tuple[Pick, ...]:
            picks = tuple(filter(None, map(self._pick, self._histories(dataset).get(method, {}).values())))
            if len(picks) < 2:
                return picks
            return tuple(pick for pick in picks if len(self._source.rows(dataset, pick.submission.name))) or picks[:1]

        return self._memo.get(("picks", dataset, method), find)

    def seeds(self, method: str) -> set[str]:
        """Those that the view asks for, on any dataset."""
        seeds = {seed for dataset in self._source.datasets for seed in self._histories(dataset).get(method, {}) if seed}
        return seeds if self._view.seed is None else seeds & {self._view.seed}
