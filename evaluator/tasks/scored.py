"""A dataset whose units are done, as a task gets it for its finishing step and its review."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.metrics.measure import Measure
from evaluator.metrics.scores import Scores
from evaluator.options import Settings
from evaluator.tasks.outcomes import MASKS, Outcomes


class Finding(NamedTuple):
    """What there is to say about one file."""

    row: int  # of its mask
    kind: ProblemKind
    message: str


class ScoredCell(NamedTuple):
    rows: np.ndarray  # of the dataset's images
    scores: Scores


@dataclass
class ScoredDataset:
    plan: DatasetPlan
    outcomes: Outcomes
    ranges: dict[str, SetRange]  # by submission, and under `MASKS` the masks'
    settings: Settings
    is_sample: bool = False  # Only some of its images were opened.
    is_refused: bool = False  # A problem says why none of it can be scored.
    problems: list[Problem] = field(default_factory=list)

    def shown(self, submission: str, row: int) -> str:
        """Return the path of a submission's map, or with `MASKS` of the mask."""
        file = (self.plan.masks if submission == MASKS else self.plan.predictions[submission])[row]
        assert file is not None
        return file.shown

    def first_counts(self, submission: str, measure: Measure) -> dict[int, np.ndarray]:
        """Return what a measure with `first_fields` counted for each pair, by the mask's row."""
        records = self.outcomes.maps[submission].records[measure.name]
        return {row: np.frombuffer(records[row], measure.first_fields) for row in sorted(records)}

    def report(self, kind: ProblemKind, row: int, submission: str, message: str) -> None:
        """Report a mask or a map, unless that is of an earlier checkpoint, which may predict anything."""
        if submission in (MASKS, *self.plan.finished):
            self.problems.append(Problem(kind, self.shown(submission, row), message, self.plan.name, submission))
