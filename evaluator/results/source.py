"""What results are read from: a stored run, or in tests a run that was built in memory."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from evaluator.inputs.problems import Problem
from evaluator.inputs.sheets.attribute_values import AttributeValue
from evaluator.inputs.submissions import Submission
from evaluator.metrics.instances import Instances
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.records import Overview, Records
from evaluator.options import Settings
from evaluator.tasks.own_metrics import OwnMetric


class Annotations(Protocol):
    """What users added to a run after scoring, as it was at one moment."""

    @property
    def name(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def stars(self) -> Sequence[tuple[str, str]]:
        """(dataset, image)."""

    @property
    def attributes(self) -> Mapping[str, Mapping[str, Mapping[str, AttributeValue]]]:
        """The values by attribute, dataset and image."""


class Sample(Protocol):
    """One image's pixels, exactly as they were scored. What cannot be shown raises an InputError that says why."""

    @property
    def dataset(self) -> str: ...
    @property
    def row(self) -> int: ...
    @property
    def image(self) -> str: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def has_photo(self) -> bool: ...
    def mask(self) -> np.ndarray: ...
    def ignored(self) -> np.ndarray | None:
        """Where the pixels of a binary mask count for nothing, if any do."""

    def labels(self, submission: str | None = None) -> np.ndarray:
        """For classes and objects: a map's labels, or without a submission the mask's."""

    def instances(self, submission: str | None = None) -> Instances: ...
    def prediction(self, submission: str) -> Prediction: ...
    def scores(self, submission: str) -> np.ndarray:
        """An anomaly map, at the mask's size."""

    def photo(self) -> np.ndarray:
        """RGB, at the mask's size."""


class Volume(Protocol):
    """One case's voxels. If it is oriented, its slices go up, their rows back and their columns to the left."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def spacing(self) -> tuple[float, ...]: ...
    @property
    def is_oriented(self) -> bool: ...
    def voxels(self, submission: str | None = None) -> np.ndarray:
        """A map's labels or levels, or without a submission the mask's labels."""

    def scan(self) -> np.ndarray: ...


class RecordSource(Protocol):
    """A complete run, read-only.

    The contract for threads:

    - Any member may be used from any number of threads at once, without a lock of the caller's.
    - Every member but `notes` gives equal answers for as long as the source lives, so what is derived
      from them may be kept. `notes` gives a fresh snapshot, which itself never changes.
    - Arrays and frames are shared between callers, so nobody may write to them.
    - A member may block while it loads. It raises a StorageError if what it loads is damaged.
    - A `Sample` belongs to the thread that asked for it.
    """

    @property
    def id(self) -> str: ...
    @property
    def version(self) -> str:
        """Of the Maskboard that scored it."""

    @property
    def settings(self) -> Settings: ...
    @property
    def datasets(self) -> tuple[str, ...]: ...
    @property
    def methods(self) -> tuple[str, ...]: ...
    @property
    def measures(self) -> tuple[str, ...]: ...
    @property
    def extra_keys(self) -> tuple[str, ...]:
        """The metrics that were asked for besides the standard ones."""

    @property
    def own_metrics(self) -> tuple[OwnMetric, ...]: ...
    @property
    def has_regions(self) -> bool: ...
    @property
    def has_confidences(self) -> bool: ...
    @property
    def has_floats(self) -> bool: ...
    @property
    def has_stretched_maps(self) -> bool: ...

    @property
    def problems(self) -> tuple[Problem, ...]: ...
    @property
    def notes(self) -> Annotations: ...
    def submissions(self, dataset: str) -> Sequence[Submission]:
        """By method, seed and step. The members below know one by its name."""

    def label_colours(self, dataset: str) -> Mapping[int, int]:
        """The colours that the masks give their classes."""

    def fingerprint(self, dataset: str) -> str:
        """A hash of the masks' names and bytes."""

    def masks(self, dataset: str) -> pd.DataFrame:
        """A row for each mask, in natural order: image, group, group_code, readable and the `MaskFacts`."""

    def rows(self, dataset: str, submission: str) -> np.ndarray:
        """The rows of `masks(dataset)` that it was scored on, ascending. Its records are in this order."""

    def rows_with_maps(self, dataset: str, submission: str) -> np.ndarray:
        """Those of `rows` that have a picture: all, unless a recorder kept only a few."""

    def records(self, dataset: str, submission: str, measure: str) -> Records: ...
    def overview(self, dataset: str, submission: str) -> Overview | None:
        """The usual scores ready-made, if the source has them. They equal those of the records."""

    def sample(self, dataset: str, row: int) -> Sample: ...
    def volume(self, dataset: str, row: int) -> Volume: ...
