"""A task owns all that differs between kinds of data. Other code asks what it has, and never for its name."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from evaluator.declaring import Trait
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.readers import decode
from evaluator.inputs.formats.stored import Header, Stored
from evaluator.inputs.pixels.fitting import on_grid
from evaluator.inputs.pixels.ranges import FileRange, SetRange
from evaluator.inputs.pixels.rasters import Form
from evaluator.inputs.problems import Problem
from evaluator.metrics.mask import MaskFacts
from evaluator.metrics.measure import Measure
from evaluator.metrics.metric import Metric
from evaluator.options import Settings
from evaluator.tasks.outcomes import FileResult, Outcomes, SetOutcomes
from evaluator.tasks.presets import Preset
from evaluator.tasks.scored import Finding, ScoredCell, ScoredDataset


def name_of_task(module: str) -> str:
    """Return the name of the task's package in which a module lies."""
    return module.split(".")[-2]


class ReadMask(Protocol):
    """A mask that has been read, and that makes a case of each of its maps."""

    result: FileResult
    facts: MaskFacts

    def attach_photo(self, photo: np.ndarray) -> None: ...
    def case(self, stored: Stored, set_range: SetRange) -> tuple[Any, FileResult]:
        """Return what the task's measures take, and how reading the map went."""


class Task(ABC):
    name: str
    label: str  # on the Evaluate page
    traits: frozenset[Trait]
    measures: Mapping[str, Measure]
    metrics: Mapping[str, Metric]  # the first is the usual one
    presets: Mapping[str, Preset]
    spot_measure: Measure | None = None  # It is taken of a few pairs for `review`, and is not stored.
    in_volumes: "Task | None" = None  # the form that it takes if its cases are volumes
    pixel_weight: float = 1  # what a pixel costs the standard measures in time and memory, against one of a map's

    def has(self, trait: Trait) -> bool:
        return trait in self.traits

    @cached_property
    def standard_measures(self) -> tuple[str, ...]:
        return tuple(name for name, measure in self.measures.items() if measure.is_standard)

    @cached_property
    def standard_keys(self) -> tuple[str, ...]:
        return tuple(key for key, metric in self.metrics.items() if metric.measure in self.standard_measures)

    def measures_for(self, keys: Iterable[str]) -> tuple[Measure, ...]:
        """Return the standard measures, and those that the metrics of these keys need besides."""
        names = [*self.standard_measures, *(self.metrics[key].measure for key in keys)]
        companions = [companion for name in names for companion in self.measures[name].companions]
        return tuple(self.measures[name] for name in dict.fromkeys([*names, *companions]))

    def keys_needing_photos(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if self.measures[self.metrics[key].measure].needs_photo]

    # Settings and presets

    def check_settings(self, settings: Settings) -> None:  # noqa: B027
        """Refuse values that mean nothing to this task."""

    def usual_preset(self, settings: Settings, ranges: Sequence[SetRange] = ()) -> str:
        """Return the name of the preset that a run opens with if it was scored without one. `ranges` are its maps'."""
        return next(iter(self.presets))

    def preset_settings(self, settings: Settings) -> dict[str, Any]:
        """Return what a saved preset must fix, so that it scores another run as one of these settings was scored."""
        return {"task": self.name}

    def can_show(self, preset: Preset, settings: Settings) -> bool:
        """Return True if a run can show the preset, if need be after scoring again with another stretch."""
        has_its_settings = settings.changed(**preset.settings | {"stretch": None}) == settings
        has_its_metrics = all(key in self.metrics for key in preset.columns)
        return has_its_settings and has_its_metrics and not preset.view.inapplicable(self.traits)

    @abstractmethod
    def protocol(self, settings: Settings, has_floats: bool) -> str:
        """Return how the predictions were prepared, in words for a paper."""

    # Reading and scoring

    def decide_range(
        self, files: Iterable[FileRange], masks: SetRange | None, form: Form | None, known: SetRange | None
    ) -> SetRange:
        """Decide how a set is read before it is scored. `files` opens each file only as it is taken."""
        return SetRange()

    def decode(self, header: Header) -> Stored:
        return decode(header)

    def on_grid(self, stored: Stored, grid: Grid | None, settings: Settings) -> Stored:
        """Return a predicted volume as it lies on its mask's grid, and a picture as it is."""
        resize = settings.resize if self.has("thresholds") or settings.resize == "none" else "nearest"
        return on_grid(stored, grid, resize, settings.trust_shapes)

    @abstractmethod
    def read_mask(self, stored: Stored, region: np.ndarray | None, set_range: SetRange, settings: Settings) -> ReadMask:
        """`region` is where pixels count."""

    @abstractmethod
    def finish(self, scored: ScoredDataset) -> None:
        """Complete or refuse the records, with what only the whole dataset tells."""

    # Problems

    def findings_of_set(self, files: SetOutcomes) -> Iterable[Finding]:
        """Return what is said once for the masks or for one submission's maps."""
        return ()

    def findings_of_files(self, outcomes: Outcomes, submission: str, needs_photos: bool) -> Iterable[Finding]:
        """Return what is said of single files, besides that they are unreadable or resized."""
        return ()

    def review(self, scored: ScoredDataset, cells: Mapping[str, ScoredCell]) -> Iterable[Problem]:
        """Return the problems that only whole methods show. A check without scoring has no `cells`."""
        return ()

    # Recording

    @abstractmethod
    def merit(self, records: Mapping[str, bytes], metric: Metric, settings: Settings) -> float:
        """Return how good one pair is, from its records before `finish`. A recorder keeps the worst maps."""

    @abstractmethod
    def map_to_keep(
        self, stored: Stored, mask_shape: tuple[int, ...], set_range: SetRange, settings: Settings
    ) -> bytes:
        """Return a small file that reads as this map does."""
