"""A run seen through view options, with the datasets and methods that are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.inputs.submissions import Submission
from evaluator.memo import Memo
from evaluator.metrics.metric import Metric
from evaluator.metrics.scores import Scores
from evaluator.options import View
from evaluator.results.choices import Choices, Pick, check_choices
from evaluator.results.classes import Classes
from evaluator.results.images import Images
from evaluator.results.methods import Method
from evaluator.results.roster import Roster, check_names
from evaluator.results.seeds import MeanOfSeeds
from evaluator.results.slices import check_unit
from evaluator.results.source import RecordSource
from evaluator.results.viewed import Viewed, in_all
from evaluator.tasks.own_metrics import with_own_metrics
from evaluator.tasks.registry import CURVES, check_options, find_metric, task_of
from evaluator.tasks.task import Task


@dataclass(frozen=True, eq=False)
class Results:
    """Threads may share results, and those made from one another share what they have computed.

    `datasets` and `roster` choose and order what is shown; they never change a number.
    """

    source: RecordSource
    task: Task
    keys: tuple[str, ...]  # of the metrics that the run has; the first is the usual one
    classes: Classes
    viewed: Viewed
    datasets: tuple[str, ...]
    roster: Roster
    shown_seed: str | None = None  # With None the scores are the mean of the seeds.

    @classmethod
    def of(cls, source: RecordSource) -> Self:
        """Return the whole run in the default view."""
        task = with_own_metrics(task_of(source.settings), source.own_metrics)
        keys = tuple(key for key, metric in task.metrics.items() if metric.measure in source.measures)
        viewed = Viewed.of(source, View(), Memo())
        return cls(source, task, keys, Classes(source), viewed, source.datasets, Roster.of(source, Sheet(), None))

    @property
    def view(self) -> View:
        return self.images.view

    @property
    def images(self) -> Images:
        return self.viewed.images

    @property
    def choices(self) -> Choices:
        return self.viewed.choices

    @property
    def sheet(self) -> Sheet:
        return self.roster.sheet

    @property
    def listed(self) -> dict[str, Method]:
        return self.roster.listed

    @property
    def methods(self) -> dict[str, Method]:
        """The listed methods that have maps, so that whatever needs images never sees a quoted score."""
        return self.roster.with_maps

    # Other results of the same run

    def in_view(self, view: View) -> Self:
        check_options(view, self.task)
        view = replace(view, exclude_class=self.classes.resolved(view.exclude_class))
        if view.unit:
            check_unit(view.unit, self.source.notes.attributes)
        for criterion in check_choices(view, self.source.datasets, self.viewed.submissions):
            self.metric(criterion.metric.key)
        viewed = Viewed.of(self.source, view, self.viewed.of_the_run)
        viewed.images.slices.parse(view.subset)
        return replace(self, viewed=viewed)

    def with_view(self, **options: Any) -> Self:
        return self.in_view(self.view.changed(**options))

    def in_slice(self, subset: str) -> Self:
        """`subset` takes the place of the view's slices of its facet, with which it would otherwise add up."""
        facet = subset.partition(":")[0]
        others = [text for text in self.view.subset if text.partition(":")[0] != facet]
        return self.with_view(subset=[*others, subset])

    def at_half(self) -> Self:
        """Fix the threshold at 0.5, where the kinds of error and the objects are cut."""
        return self.in_view(replace(self.view, threshold=View.threshold, threshold_from=None))

    def at_image(self, dataset: str, row: int) -> Self:
        """Return the results on one image alone, for its own curves."""
        return replace(self.only([dataset]), viewed=self.viewed.at_row(row))

    def one_seed(self, seed: str | None = None) -> Self:
        """Show this seed of each method that has it, and else the method's first."""
        return replace(self, shown_seed=seed or self.shown_seed or "")

    def only(self, datasets: Sequence[str] | None = None, methods: Sequence[str] | None = None) -> Self:
        check_names(datasets or (), self.source.datasets, "dataset")
        roster = self.roster.only(methods) if methods else self.roster
        return replace(self, datasets=tuple(dict.fromkeys(datasets or self.datasets)), roster=roster)

    def described(self, sheet: Sheet, ours: str | None) -> Self:
        """List all of the run's methods, with those that the sheet quotes."""
        return replace(self, roster=Roster.of(self.source, sheet, ours))

    def labelled(self, labels: Mapping[str, str], ours: str | None = None) -> Self:
        """Without `ours`, whichever method is ours stays so."""
        if ours and ours not in self.methods:
            raise InputError(f"{ours!r} is not among the exported methods: {', '.join(self.methods)}.")
        roster = Roster.of(self.source, self.sheet, ours).only(self.roster.names) if ours else self.roster
        return replace(self, roster=roster.labelled(labels))

    # What is shown

    @property
    def ours(self) -> Method | None:
        return next((method for method in self.methods.values() if method.is_ours), None)

    def methods_on(self, dataset: str) -> list[str]:
        return [method for method in self.methods if self.picks(dataset, method)]

    @property
    def cells(self) -> list[tuple[str, str]]:
        """Each dataset with each method that has results on it."""
        return [(dataset, method) for dataset in self.datasets for method in self.methods_on(dataset)]

    @property
    def has_images(self) -> bool:
        return any(len(self.rows(*cell)) for cell in self.cells)

    @property
    def steps(self) -> list[int]:
        shown = (submission for dataset in self.datasets for submission in self.source.submissions(dataset))
        return sorted({step for method, _, step in shown if step is not None and method in self.methods})

    # Metrics

    @property
    def usual_key(self) -> str:
        return self.keys[0]

    @property
    def reported_keys(self) -> tuple[str, ...]:
        """Every standard metric, and each extra one that was asked for."""
        asked_for = (*self.source.extra_keys, *(metric.name for metric in self.source.own_metrics))
        return (*self.task.standard_keys, *(key for key in asked_for if key in self.keys))

    @property
    def curve_names(self) -> list[str]:
        return [name for name, metric in CURVES.items() if metric.key in self.keys]

    def metric(self, key: str, per_image: bool = False) -> Metric:
        metric = self.classes.metric(key) or find_metric(key, self.task)
        if metric.measure not in self.source.measures:
            raise InputError(
                f"Run {self.source.id} was scored without {key}. Score it again with ", Use("metrics", key), "."
            )
        if per_image and not metric.has_per_image:
            raise InputError(f"{key} has no per-image value. Use a mode such as _max, _mean or _bin.")
        return metric

    # One method on one dataset

    def submissions(self, dataset: str, method: str) -> list[Submission]:
        """Return every step of the seeds that the view asks for."""
        own = (submission for submission in self.source.submissions(dataset) if submission.method == method)
        return [submission for submission in own if self.view.seed is None or submission.seed in (None, self.view.seed)]

    def picks(self, dataset: str, method: str) -> tuple[Pick, ...]:
        """Return what a cell's scores are the mean of."""
        picks = self.choices.picks(dataset, method)
        if self.shown_seed is None:
            return picks
        return tuple(pick for pick in picks if pick.submission.seed == self.shown_seed) or picks[:1]

    def pictured(self, dataset: str, method: str) -> Submission:
        """Return the submission whose maps stand for a method."""
        return self.picks(dataset, method)[0].submission

    def scores_of(self, dataset: str, submission: Submission, level: int | None = None) -> Scores:
        return self.viewed.scores(dataset, Pick(submission, level))

    def seed_scores(self, dataset: str, method: str) -> Sequence[Scores]:
        picks = self.picks(dataset, method)
        if not picks:
            raise InputError(f"{method} has no results on {dataset}.")
        return self.viewed.seed_scores(dataset, picks)

    def scores(self, dataset: str, method: str) -> Scores | MeanOfSeeds:
        seeds = self.seed_scores(dataset, method)
        return seeds[0] if len(seeds) == 1 else MeanOfSeeds(seeds)

    def quoted(self, dataset: str, method: str) -> Mapping[str, str]:
        """Return the sheet's scores by key. They are of the whole dataset, so a part of it has none."""
        row = next((row for row in self.sheet.rows if row.method == method), None)
        if row is None or self.view.subset or self.images.loses_some_to_common(dataset):
            return {}
        return row.quoted.get(dataset, {})

    def rows(self, dataset: str, method: str) -> np.ndarray:
        """Return the rows of the dataset's masks that the method's scores cover."""
        pairs = self.scores(dataset, method).rows
        return self.source.rows(dataset, self.pictured(dataset, method).name)[pairs]

    def common_rows(self, dataset: str, methods: Sequence[str]) -> np.ndarray:
        return in_all([self.rows(dataset, method) for method in methods])

    def is_whole(self, dataset: str, method: str) -> bool:
        """Return True if the method has every kept image that any method could have."""
        return len(self.scores(dataset, method).rows) == int(self.images.scorable(dataset).sum()) > 0

    def undefined(self, dataset: str, method: str, metric: Metric) -> int:
        """Return how many images are left out of a mean because their mask leaves the score undefined."""
        if metric.mode != "stored":
            return 0
        return int(np.isnan(self.scores(dataset, method).per_image(metric, self.view)).sum())
