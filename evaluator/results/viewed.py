"""What one view of a run computes and remembers. It is the same whichever datasets and methods are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from evaluator.inputs.problems import Problem, ProblemGroup, flags_by_cell, group_problems
from evaluator.inputs.submissions import Submission
from evaluator.memo import Memo
from evaluator.metrics.scores import Scores
from evaluator.options import View
from evaluator.results.choices import Choices, Pick
from evaluator.results.images import Images
from evaluator.results.slices import Slices
from evaluator.results.source import RecordSource

_VIEWS_KEPT = 6  # The last few selections of images remember their curves.


def in_all(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Return the rows that every array has. Counting is many times faster than `np.intersect1d`, which sorts."""
    return np.flatnonzero(np.bincount(np.concatenate(rows)) == len(rows))


def _scores(of_the_run: Memo, images: Images, dataset: str, pick: Pick, among: np.ndarray | None = None) -> Scores:
    """Views that keep the same images get the same object, with the curves that it has computed."""
    source, name = images.source, pick.submission.name
    kept = images.kept(dataset)
    if among is not None:
        kept = kept & np.isin(np.arange(len(kept)), among)
    codes = images.averaging_codes(dataset)

    def build() -> Scores:
        rows = source.rows(dataset, name)
        pairs = np.flatnonzero(kept[rows])
        groups = None if codes is None else codes[rows[pairs]]
        return Scores(partial(source.records, dataset, name), pairs, groups, source.overview(dataset, name), pick.level)

    recent = of_the_run.get(("scores", dataset, name), lambda: Memo(_VIEWS_KEPT))
    return recent.get((np.packbits(kept).tobytes(), None if codes is None else codes.tobytes(), pick.level), build)


@dataclass(frozen=True)
class Viewed:
    images: Images
    choices: Choices
    of_the_run: Memo  # shared with the run's other views
    _memo: Memo = field(default_factory=Memo, init=False)

    @classmethod
    def of(cls, source: RecordSource, view: View, of_the_run: Memo) -> Self:
        slices = Slices(source, of_the_run)
        # A checkpoint or a threshold is chosen on the whole dataset, so that no slice changes it.
        whole = Images(source, replace(view, subset=()), slices)
        choices = Choices(
            source, view, lambda dataset, submission: _scores(of_the_run, whole, dataset, Pick(submission))
        )
        images = Images(source, view, slices, common_to=choices if view.missing == "common" else None)
        return cls(images, choices, of_the_run)

    def at_row(self, row: int) -> "Viewed":
        """It gets a memory of its own, or browsing through images would push the whole views out."""
        source, view = self.images.source, replace(self.images.view, subset=())
        return Viewed(Images(source, view, self.images.slices, only_row=row), self.choices, Memo())

    def scores(self, dataset: str, pick: Pick) -> Scores:
        return _scores(self.of_the_run, self.images, dataset, pick)

    def seed_scores(self, dataset: str, picks: tuple[Pick, ...]) -> Sequence[Scores]:
        """Return each seed's scores on the images that all of them have, so that they differ in nothing else."""

        def find() -> list[Scores]:
            rows = [self.images.source.rows(dataset, pick.submission.name) for pick in picks]
            shared = in_all(rows) if len(picks) > 1 else None
            return [_scores(self.of_the_run, self.images, dataset, pick, shared) for pick in picks]

        return self._memo.get((dataset, picks), find)

    @property
    def submissions(self) -> set[Submission]:
        """All of the run's."""
        source = self.images.source
        return self.of_the_run.get("submissions", lambda: set().union(*map(source.submissions, source.datasets)))

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """The run's problems, less the errors about images that the view does not want anyway."""
        source = self.images.source
        with_errors = {problem.dataset for problem in source.problems if problem.fails_strict and problem.image}
        unwanted = {
            (dataset, image)
            for dataset in with_errors.intersection(source.datasets)
            for image in source.masks(dataset).image[~self.images.wanted(dataset)]
        }

        def matters(problem: Problem) -> bool:
            if problem.kind == "many_empty":
                return self.images.view.empty == "keep"
            return not (problem.fails_strict and (problem.dataset, problem.image) in unwanted)

        return tuple(filter(matters, source.problems))

    @cached_property
    def problem_groups(self) -> list[ProblemGroup]:
        return group_problems(self.problems)

    @cached_property
    def flags(self) -> Mapping[tuple[str, str], Sequence[str]]:
        return flags_by_cell(self.problems, self.images.source.methods)
