"""A run seen through view options: summaries, per-image scores and curves."""

import copy
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.problems import Problem, ProblemGroup, flags_by_cell, group_problems
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.inputs.submissions import Submission
from evaluator.memo import Memo
from evaluator.metrics.binary.measures import counts
from evaluator.metrics.histograms import scale_table
from evaluator.metrics.metric import Metric
from evaluator.metrics.registry import BY_TASK, CURVES, find_metric, standard_keys
from evaluator.metrics.scores import Scores
from evaluator.options import View
from evaluator.results.choices import Choices, Pick, check_choices
from evaluator.results.classes import Classes
from evaluator.results.methods import Method, describe_methods
from evaluator.results.seeds import MeanOfSeeds
from evaluator.results.selection import Selection
from evaluator.results.slices import Slices, check_unit
from evaluator.results.source import RecordSource
from evaluator.threads import map_on_threads

Item = TypeVar("Item")
Result = TypeVar("Result")
_WORTH_THREADS = 50_000  # pairs
_VIEWS_KEPT = 6  # The last few selections of images remember their curves.


def _check_names(names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"This run has no {kind} {name!r}. It has {', '.join(known)}.")


def _within_trim(masks: pd.DataFrame, trim: tuple[int, int]) -> np.ndarray:
    frames = masks.groupby("group_code")
    is_after_start = frames.cumcount() >= trim[0]
    is_before_end = frames.cumcount(ascending=False) >= trim[1]
    return (is_after_start & is_before_end).to_numpy()


def _in_all(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Counting is many times faster than `np.intersect1d`, which sorts."""
    return np.flatnonzero(np.bincount(np.concatenate(rows)) == len(rows))


class Results:
    """Results never change, and threads may share them. Those made from one another share what they have computed.

    `datasets` and `listed` choose and order what is shown; they never change a number. `methods` are those
    of the listed that have maps, so whatever needs images never sees a quoted score.
    """

    def __init__(self, source: RecordSource) -> None:
        self.source = source
        self.view = View()
        self.datasets = source.datasets
        self.sheet = Sheet()
        self.listed = describe_methods(source.methods, source.datasets, self.sheet, None)
        self.methods = self.listed
        self.task = source.settings.task
        self.registry = BY_TASK[self.task]
        self.keys = tuple(key for key, metric in self.registry.items() if metric.measure in source.measures)
        self.usual_key = self.keys[0]
        self.classes = Classes(source)
        self._all_methods = self.methods
        self._of_the_run = Memo()
        self._of_this_view = Memo()
        self._one_seed: str | None = None
        self.choices = Choices(source, self.view, self.scores_of)

    def _changed(self, **attributes: Any) -> "Results":
        changed = copy.copy(self)
        vars(changed).update(attributes)
        changed.methods = {name: method for name, method in changed.listed.items() if not method.is_quoted}
        return changed

    def in_view(self, view: View) -> "Results":
        view.check_task(self.task)
        view = replace(view, exclude_class=self.classes.resolved(view.exclude_class))
        changed = self._changed(view=view, _of_this_view=Memo())
        if view.subset:
            changed.slices.parse(view.subset)
        if view.unit:
            check_unit(view.unit, self.source.notes.attributes)
        for criterion in check_choices(view, self.source.datasets, self._every_submission):
            self.metric(criterion.metric.key)
        unsliced = self._changed(view=replace(view, subset=(), missing="own"), _of_this_view=Memo())
        changed.choices = Choices(self.source, view, unsliced.scores_of)
        return changed

    def with_view(self, **options: Any) -> "Results":
        return self.in_view(self.view.changed(**options))

    def in_slice(self, subset: str) -> "Results":
        """`subset` takes the place of the view's slices of its facet, with which it would otherwise add up."""
        facet = subset.partition(":")[0]
        others = [text for text in self.view.subset if text.partition(":")[0] != facet]
        return self.with_view(subset=[*others, subset])

    def at_half(self) -> "Results":
        """With the fixed threshold at 0.5, where the kinds of error and the objects are cut."""
        return self.in_view(replace(self.view, threshold=View.threshold, threshold_from=None))

    def one_seed(self, seed: str | None = None) -> "Results":
        """For pictures, which cannot be averaged: this seed of each method that has it, and else the first."""
        return self._changed(_one_seed=seed or self._one_seed or "")

    def only(self, datasets: Sequence[str] | None = None, methods: Sequence[str] | None = None) -> "Results":
        _check_names(datasets or (), self.source.datasets, "dataset")
        _check_names(methods or (), self._all_methods, "method")
        return self._changed(
            datasets=tuple(dict.fromkeys(datasets or self.datasets)),
            listed={name: self._all_methods[name] for name in methods or self.listed},
        )

    def described(self, sheet: Sheet, ours: str | None) -> "Results":
        """All of the run's methods, with those that the sheet quotes."""
        _check_names(filter(None, [ours]), self.source.methods, "method")
        methods = describe_methods(self.source.methods, self.source.datasets, sheet, ours)
        return self._changed(sheet=sheet, _all_methods=methods, listed=methods)

    def labelled(self, labels: Mapping[str, str], ours: str | None = None) -> "Results":
        """Without `ours`, whichever method is ours stays so."""
        _check_names(labels, self._all_methods, "method")
        if ours and ours not in self.methods:
            raise InputError(f"{ours!r} is not among the exported methods: {', '.join(self.methods)}.")
        marked = self.described(self.sheet, ours) if ours else self
        relabelled = {
            name: replace(method, label=labels[name], alias=labels[name]) if labels.get(name) else method
            for name, method in marked._all_methods.items()
        }
        if len({relabelled[name].name_in_data for name in self.listed}) < len(self.listed):
            raise InputError("Two methods have the same display name.")
        return self._changed(_all_methods=relabelled).only(methods=list(self.listed))

    def quoted(self, dataset: str, method: str) -> Mapping[str, str]:
        """The sheet's scores by key. They are of the whole dataset, so a part of it has none."""
        row = next((row for row in self.sheet.rows if row.method == method), None)
        if row is None or self.view.subset or self._loses_images_to_common(dataset):
            return {}
        return row.quoted.get(dataset, {})

    def _loses_images_to_common(self, dataset: str) -> bool:
        def find() -> bool:
            wanted = self.with_view(missing="own").scorable(dataset)
            return bool((wanted & ~self.kept(dataset)).any())

        return self.view.missing == "common" and self._of_this_view.get(("loses images", dataset), find)

    def at_image(self, dataset: str, row: int) -> "Results":
        """The results on one image alone, for its own curves."""
        single = self.only([dataset]).in_view(replace(self.view, subset=()))
        single.choices = self.choices
        single._of_the_run = Memo()  # or browsing would push the whole views out
        single._of_this_view.get(("kept", dataset), lambda: np.arange(len(self.source.masks(dataset))) == row)
        return single

    @property
    def ours(self) -> Method | None:
        return next((method for method in self.methods.values() if method.is_ours), None)

    @property
    def cells(self) -> list[tuple[str, str]]:
        """Each dataset with each method that has results on it."""
        return [(dataset, method) for dataset in self.datasets for method in self.methods_on(dataset)]

    @property
    def reported_keys(self) -> tuple[str, ...]:
        """Every standard metric, and each extra one that was asked for."""
        return (*standard_keys(self.task), *(key for key in self.source.extra_keys if key in self.keys))

    @property
    def curve_names(self) -> list[str]:
        return [name for name, metric in CURVES.items() if metric.key in self.keys]

    @property
    def slices(self) -> Slices:
        return self._of_this_view.get("slices", lambda: Slices(self.source, self._of_the_run))

    @property
    def has_images(self) -> bool:
        return any(len(self.rows(*cell)) for cell in self.cells)

    def methods_on(self, dataset: str) -> list[str]:
        return [method for method in self.methods if self.picks(dataset, method)]

    @property
    def _every_submission(self) -> set[Submission]:
        datasets = self.source.datasets
        return self._of_the_run.get("submissions", lambda: set().union(*map(self.source.submissions, datasets)))

    @property
    def steps(self) -> list[int]:
        """Those of the methods and datasets that are shown."""
        shown = (one for dataset in self.datasets for one in self.source.submissions(dataset))
        return sorted({step for method, _, step in shown if step is not None and method in self.methods})

    def submissions(self, dataset: str, method: str) -> list[Submission]:
        """Every step of the seeds that the view asks for."""
        own = (submission for submission in self.source.submissions(dataset) if submission.method == method)
        return [submission for submission in own if self.view.seed is None or submission.seed in (None, self.view.seed)]

    def picks(self, dataset: str, method: str) -> tuple[Pick, ...]:
        """What a cell's scores are the mean of."""
        picks = self.choices.picks(dataset, method)
        if self._one_seed is None:
            return picks
        return tuple(pick for pick in picks if pick.submission.seed == self._one_seed) or picks[:1]

    def pictured(self, dataset: str, method: str) -> Submission:
        """The submission whose maps stand for a method."""
        return self.picks(dataset, method)[0].submission

    def pictured_label(self, dataset: str, method: str) -> str:
        return self.pictured(dataset, method)._replace(method=self.methods[method].label).name

    def rows_with_maps(self, dataset: str, methods: Iterable[str]) -> np.ndarray:
        """The images of which any of these methods has a picture."""
        names = (self.pictured(dataset, method).name for method in methods)
        rows = np.concatenate([self.source.rows_with_maps(dataset, name) for name in names])
        return np.flatnonzero(np.bincount(rows))

    def lacking_seeds(self, dataset: str, method: str) -> list[str]:
        present = {pick.submission.seed for pick in self.choices.picks(dataset, method)}
        return [] if None in present else sorted(self.choices.seeds(method) - present)

    def has_groups(self, dataset: str) -> bool:
        return bool(self.source.masks(dataset).group_code.any())

    def _find_unit_codes(self, dataset: str) -> np.ndarray | None:
        values = self.slices.values(dataset, self.view.unit) if self.view.unit else None
        if values is None or not values.any():
            return self.source.masks(dataset).group_code.to_numpy() if self.has_groups(dataset) else None
        return pd.factorize(np.where(values == "", np.arange(len(values)), values))[0]

    def unit_codes(self, dataset: str) -> np.ndarray | None:
        """For each mask, the clip or the value of the view's attribute that it is resampled with; None without any."""
        return self._of_this_view.get(("units", dataset), lambda: self._find_unit_codes(dataset))

    @property
    def weighs_units_alike(self) -> bool:
        return self.view.average == "groups" or bool(self.view.unit)

    def metric(self, key: str, per_image: bool = False, resampled: bool = False) -> Metric:
        metric = (self.classes.metric(key) if self.task == "classes" else None) or find_metric(key, self.task)
        if metric.measure not in self.source.measures:
            raise InputError(
                f"Run {self.source.id} was scored without {key}. Score it again with ", Use("metrics", key), "."
            )
        if (per_image and not metric.has_per_image) or (resampled and not metric.can_be_resampled):
            raise InputError(f"{key} has no per-image value. Use a mode such as _max, _mean or _bin.")
        return metric

    def _in_common(self, dataset: str) -> np.ndarray:
        """The masks that every method of the run has, shown or not. A method without any score has no say."""
        images = np.arange(len(self.source.masks(dataset)))
        is_common = np.ones(len(images), np.bool_)
        for pick in (pick for method in self.source.methods for pick in self.choices.picks(dataset, method)):
            if len(rows := self.source.rows(dataset, pick.submission.name)):
                is_common &= np.isin(images, rows)
        return is_common

    def _find_kept(self, dataset: str) -> np.ndarray:
        masks = self.source.masks(dataset)
        kept = np.ones(len(masks), np.bool_)
        if any(self.view.trim):
            kept &= _within_trim(masks, self.view.trim)
        if self.view.empty == "skip":
            kept &= ((masks.area > 0) | ~masks.readable).to_numpy()
        if self.view.subset:
            kept &= self.slices.keeps(dataset, self.view.subset)
        if self.view.missing == "common":
            kept &= self._in_common(dataset)
        return kept

    def kept(self, dataset: str) -> np.ndarray:
        """Which of the dataset's masks the view keeps."""
        return self._of_this_view.get(("kept", dataset), lambda: self._find_kept(dataset))

    def expected(self, dataset: str) -> int:
        return int(self.kept(dataset).sum())

    def scorable(self, dataset: str) -> np.ndarray:
        """Which masks are kept and could be read."""
        return self._of_this_view.get(
            ("scorable", dataset), lambda: self.kept(dataset) & self.source.masks(dataset).readable.to_numpy()
        )

    def _scores_on(self, dataset: str, submission: Submission, level: int | None, kept: np.ndarray) -> Scores:
        source, name = self.source, submission.name
        codes = self.unit_codes(dataset) if self.weighs_units_alike else None
        if codes is None and self.view.average == "groups":
            codes = np.zeros(len(kept), np.int64)

        def build() -> Scores:
            rows = source.rows(dataset, name)
            pairs = np.flatnonzero(kept[rows])
            groups = None if codes is None else codes[rows[pairs]]
            return Scores(partial(source.records, dataset, name), pairs, groups, source.overview(dataset, name), level)

        recent = self._of_the_run.get(("scores", dataset, name), lambda: Memo(_VIEWS_KEPT))
        return recent.get((np.packbits(kept).tobytes(), None if codes is None else codes.tobytes(), level), build)

    def scores_of(self, dataset: str, submission: Submission, level: int | None = None) -> Scores:
        return self._scores_on(dataset, submission, level, self.kept(dataset))

    def _find_seed_scores(self, dataset: str, method: str) -> list[Scores]:
        picks, kept = self.picks(dataset, method), self.kept(dataset)
        if not picks:
            raise InputError(f"{method} has no results on {dataset}.")
        if len(picks) > 1:
            shared = _in_all([self.source.rows(dataset, pick.submission.name) for pick in picks])
            kept = kept & np.isin(np.arange(len(kept)), shared)
        return [self._scores_on(dataset, pick.submission, pick.level, kept) for pick in picks]

    def seed_scores(self, dataset: str, method: str) -> Sequence[Scores]:
        """Each seed's, on the images that all of them have, so that they differ in nothing else."""
        key = "seed scores", dataset, method, self._one_seed
        return self._of_this_view.get(key, lambda: self._find_seed_scores(dataset, method))

    def scores(self, dataset: str, method: str) -> Scores | MeanOfSeeds:
        seeds = self.seed_scores(dataset, method)
        return seeds[0] if len(seeds) == 1 else MeanOfSeeds(seeds)

    def rows(self, dataset: str, method: str) -> np.ndarray:
        """The rows of the dataset's masks that the method's scores cover."""
        pairs = self.scores(dataset, method).rows
        return self.source.rows(dataset, self.pictured(dataset, method).name)[pairs]

    def common_rows(self, dataset: str, methods: Sequence[str]) -> np.ndarray:
        """Those that all of the methods cover."""
        return _in_all([self.rows(dataset, method) for method in methods])

    def is_whole(self, dataset: str, method: str) -> bool:
        """Whether the method has every kept image that any method could have."""
        return len(self.scores(dataset, method).rows) == int(self.scorable(dataset).sum()) > 0

    def undefined(self, dataset: str, method: str, metric: Metric) -> int:
        """How many images are left out of a mean because their mask leaves the score undefined."""
        if metric.mode != "stored":
            return 0
        return int(np.isnan(self.scores(dataset, method).per_image(metric, self.view)).sum())

    def scale_table(self, dataset: str, method: str, row: int) -> np.ndarray:
        """x for each 8-bit value of a method's map, from its record alone; empty if it has no map."""
        name = self.pictured(dataset, method).name
        pairs = np.flatnonzero(self.source.rows(dataset, name) == row)
        if not pairs.size:
            return np.empty(0)
        columns = self.source.records(dataset, name, counts.name).columns
        return scale_table(int(columns["low"][pairs[0]]), int(columns["high"][pairs[0]]))

    def _find_problems(self) -> tuple[Problem, ...]:
        dropped = set()
        if any(self.view.trim) or self.view.subset or self.view.empty == "skip":
            # Not so for --missing common, which drops images because of their errors.
            wanted = self.with_view(missing="own")
            for dataset in self.source.datasets:
                dropped |= {(dataset, image) for image in self.source.masks(dataset).image[~wanted.kept(dataset)]}

        def matters(problem: Problem) -> bool:
            if problem.kind == "many_empty":
                return self.view.empty == "keep"
            return not (problem.fails_strict and (problem.dataset, problem.image) in dropped)

        return tuple(filter(matters, self.source.problems))

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The run's problems, less the errors about images that the view drops anyway."""
        return self._of_this_view.get("problems", self._find_problems)

    @property
    def problem_groups(self) -> list[ProblemGroup]:
        return self._of_this_view.get("problem groups", lambda: group_problems(self.problems))

    @property
    def guesses(self) -> list[Problem]:
        """The doubts about the layout that bear on what is shown."""
        doubts = (problem for group in self.problem_groups if group.kind == "guess" for problem in group.problems)
        return self.selection.problems(doubts) if self._has_guesses else []

    @property
    def _has_guesses(self) -> bool:
        return any(group.kind == "guess" for group in self.problem_groups)

    @property
    def selected_problems(self) -> list[Problem]:
        """The problems as an export may have them."""
        return self.selection.problems(self.problems)

    @property
    def selection(self) -> Selection:
        present = {one.method for dataset in self.datasets for one in self.source.submissions(dataset)}
        shown = {name for name, method in self.listed.items() if method.is_quoted or name in present}
        hidden = self._all_methods.keys() - shown
        hidden_submissions = {one.name for one in self._every_submission if one.method in hidden}
        images = {dataset: self._images_in_slice(dataset) for dataset in self.datasets} if self.view.subset else None
        hidden_datasets = frozenset(self.source.datasets).difference(self.datasets)
        return Selection(self.datasets, hidden_datasets, frozenset(hidden | hidden_submissions), images)

    def _images_in_slice(self, dataset: str) -> set[str]:
        def find() -> set[str]:
            return set(self.source.masks(dataset).image[self.slices.keeps(dataset, self.view.subset)])

        return self._of_this_view.get(("images in slice", dataset), find)

    def flags(self, dataset: str, method: str) -> tuple[str, ...]:
        """The errors and warnings that bear on a cell's scores."""
        by_cell = self._of_this_view.get("flags", lambda: flags_by_cell(self.problems, self.source.methods))
        names = dict.fromkeys([method, *(pick.submission.name for pick in self.picks(dataset, method))])
        flags = [flag for name in names for flag in by_cell.get((dataset, name), ())]
        flags += [f"seed {seed} is lacking" for seed in self.lacking_seeds(dataset, method)]
        return tuple(dict.fromkeys(flags))

    def for_each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """On threads, if the view is large and they help."""
        is_large = sum(map(self.expected, self.datasets)) * len(self.methods) >= _WORTH_THREADS
        return map_on_threads(work, items) if is_large else list(map(work, items))

    def for_cells(self, work: Callable[[str, str], Result]) -> list[Result]:
        return self.for_each(lambda cell: work(*cell), self.cells)

    def for_datasets(self, work: Callable[[str], Result]) -> dict[str, Result]:
        return dict(zip(self.datasets, self.for_each(work, self.datasets), strict=True))
