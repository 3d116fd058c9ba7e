"""What describes a metric, and the modes in which a threshold metric comes."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from evaluator.metrics.records import Records
from evaluator.options import View

# "stored" reads a number of the record. "averaged" and "summed" have a `Derivation`, which scores each image or the
# dataset's sums. "ranked" is `Pooled`. The other modes are arithmetic on counts or stored curves.
Mode = Literal["stored", "averaged", "summed", "ranked", "best", "mean", "adp", "bin", "pooled", "best_pr", "oracle"]


class Derivation(NamedTuple):
    """From records to a score, by way of terms that add up over images."""

    terms: Callable[[Records, View], np.ndarray]  # a row for each pair
    score: Callable[[np.ndarray], np.ndarray]  # of terms along the last axis; the same for their sums as their means


class Pooled(Protocol):
    """A score that ranks the predictions of all pairs together, so that no terms add up to it."""

    def score(self) -> float: ...
    def per_pair(self) -> np.ndarray: ...
    def resampled(self, weights: np.ndarray) -> np.ndarray:
        """Return the score for each column of `weights`, which has how often each pair counts."""


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return part / whole, or 0 where whole is 0."""
    return np.divide(part, whole, out=np.zeros(np.shape(whole)), where=whole != 0)


def ratio_or_nan(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return part / whole, or NaN where whole is 0."""
    return np.divide(part, whole, out=np.full(np.shape(whole), np.nan), where=whole != 0)


def mean_of_ratios(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """Return the mean of the ratios along the last axis for which there is a whole."""
    return ratio_or_nan(np.nansum(ratio_or_nan(parts, wholes), axis=-1), np.count_nonzero(wholes, axis=-1))


def roman(text: str) -> str:
    return rf"\mathrm{{{text}}}"


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    latex: str
    definition: str
    edge_cases: str = ""
    paper: str = ""
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)
    measure: str = "counts"  # the record that it is computed from
    mode: Mode = "stored"
    source: str = ""  # the formula or record field that it reads, where that is not `key`
    family: str = ""  # what its modes have in common, as a label
    curve: str = ""  # the name of the curve over the thresholds that its modes share
    short: tuple[str, str] | None = None  # for a crowded table: a name, and a word for the mode to print small
    stand_in: str = ""  # if it has no per-image values, the key of the nearest metric that has
    is_cut_at_half: bool = False  # Its record is of the map above 0.5, whatever the view's threshold.
    is_in_millionths: bool = False  # in tables
    is_pixel_count: bool = False
    is_distance: bool = False  # Its unit is the run's: millimetres, voxels or pixels.
    of_class: int | None = None  # the label, if it is one class's score
    cell: tuple[int, int] | None = None  # the actual and the predicted label, if it counts one confusion
    skips_undefined_seeds: bool = False  # A class that only some seeds predict has a score only for those.
    derivation: Derivation | None = None
    pooling: Callable[[Any, View], Pooled] | None = None  # of the records, or of what `prepare` makes of them
    prepare: Callable[[Records], Any] | None = None  # work that several pooled metrics and all views share
    more_decimals: int = 0  # than the usual three, for a score that is always small

    @property
    def arrow(self) -> str:
        return "↑" if self.higher_is_better else "↓"

    @property
    def heading(self) -> str:
        return f"{self.label} {self.arrow}"

    @property
    def short_heading(self) -> tuple[str, str]:
        return self.short or (self.label, "")

    @property
    def sign(self) -> int:
        """Multiplying by it makes higher better."""
        return 1 if self.higher_is_better else -1

    @property
    def has_per_image(self) -> bool:
        return not self.stand_in

    @property
    def is_pooled(self) -> bool:
        """Its score is no mean of the images' scores, but follows from their summed counts."""
        return self.mode in ("pooled", "summed", "ranked")

    @property
    def is_mean_of_images(self) -> bool:
        return not (self.is_pooled or self.mode == "best_pr")

    @property
    def per_image_key(self) -> str:
        """Its own key, or that of the nearest metric which has per-image values."""
        return self.stand_in or self.key

    @property
    def is_at_fixed_threshold(self) -> bool:
        return self.mode in ("bin", "pooled")

    @property
    def reads_beta2(self) -> bool:
        return self.source == "f"

    def derives_from(self, option: str) -> bool:
        """Return True if a view option that is for some measures alone, such as `match_iou`, is for its own."""
        return self.measure in View.declared()[option].measures

    @property
    def decimals(self) -> int:
        if self.is_pixel_count:
            return 0
        if self.is_in_millionths:
            return 7
        if self.is_distance:
            return 2
        return (1 if math.isinf(self.bounds[1]) else 3) + self.more_decimals


MODES: dict[Mode, tuple[str, str]] = {
    "best": ("max", "The best point of the dataset's mean curve over the thresholds."),
    "mean": ("mean", "The mean of the dataset's mean curve over the thresholds."),
    "adp": ("adaptive", "Each image is cut at twice its mean, at most 1."),
    "bin": ("fixed", "Each image is cut at the fixed threshold, x > 0.5 by default."),
    "pooled": ("pooled", "Counts at the fixed threshold are summed over the dataset first."),
}


def in_modes(base: Metric, modes: Iterable[Mode] = MODES) -> Iterator[Metric]:
    for mode in modes:
        word, meaning = MODES[mode]
        suffix = str(mode)
        if mode == "best":
            word = suffix = "max" if base.higher_is_better else "min"
        yield replace(
            base,
            key=f"{base.key}_{suffix}",
            label=f"{word} {base.label}",
            latex=rf"{base.latex}^{{\mathrm{{{suffix}}}}}",
            definition=f"{base.definition} {meaning}",
            mode=mode,
            source=base.source or base.key,
            family=base.label,
            curve=base.key,
            short=(base.label, word),
            stand_in=f"{base.key}_bin" if mode == "pooled" else "",
        )
