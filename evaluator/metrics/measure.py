"""Measures: the units in which a pair's pixels are reduced to a record, cached and stored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from importlib import import_module
from typing import Any, TypeVar

import numpy as np

from evaluator.metrics.labels import LabelCase
from evaluator.metrics.mask import Mask
from evaluator.metrics.prediction import Prediction
from evaluator.options import Settings

Fields = Mapping[str, Any]  # one row of a record, by the names of its fields
Computed = Fields | Sequence[Fields] | np.ndarray  # one row, several, or the record itself
Shared = TypeVar("Shared")


@dataclass(frozen=True)
class Case:
    """One map with its mask. The mask carries the photo, if a measure needs it."""

    prediction: Prediction
    mask: Mask
    settings: Settings = field(default_factory=Settings)
    spacing: tuple[float, ...] = ()  # the mask's, in millimetres along each axis; empty if it has none
    depth: int = 1  # the slices of a volume, which lie below each other
    shared: dict[Any, Any] = field(default_factory=dict)  # work on this pair that several measures use


def per_case(function: Callable[[Case], Shared]) -> Callable[[Case], Shared]:
    """Compute `function(case)` once, however many measures use it."""

    @wraps(function)
    def shared(case: Case) -> Shared:
        if function not in case.shared:
            case.shared[function] = function(case)
        return case.shared[function]

    return shared


@dataclass(frozen=True)
class Measure:
    """A function from a case to a record, with everything besides the two maps that the record depends on."""

    name: str
    compute: Callable[[Any], Computed]  # of a `Case`, or for labels of a `LabelCase`
    fields: np.dtype
    version: int = 1  # Raise it when the numbers change, so that cached records are not reused.
    settings: tuple[str, ...] = ()  # the names of the settings that it reads
    libraries: tuple[str, ...] = ()  # the modules whose version can change its numbers
    needs_photo: bool = False
    companions: tuple[str, ...] = ()  # measures that come with it, since they share nearly all of its work
    is_standard: bool = False  # It is computed for every run.
    per_object: bool = False  # Its record has a row for each object, not one for the pair.
    is_sound: Callable[[Mapping[str, np.ndarray]], bool] | None = None  # a check of stored columns that kernels trust

    # For labels, a pair gives counts of these fields, from which the task makes records once it has them all.
    first_fields: np.dtype | None = None

    def record(self, case: Case | LabelCase) -> np.ndarray:
        """A structured array with the measure's fields."""
        computed = self.compute(case)
        if isinstance(computed, np.ndarray):
            return computed
        rows = [computed] if isinstance(computed, Mapping) else computed
        names = self.fields.names or ()
        return np.array([tuple(row[name] for name in names) for row in rows], self.fields)

    def identity(self, settings: Settings) -> tuple[Any, ...]:
        """Two records of the same maps and photo are equal if their measures' identities are."""
        own_settings = [getattr(settings, name) for name in self.settings]
        versions = [import_module(library).__version__ for library in self.libraries]
        return self.name, self.version, own_settings, versions


def floats(*names: str) -> list[tuple[str, str]]:
    """Fields that hold one score each."""
    return [(name, "<f8") for name in names]
