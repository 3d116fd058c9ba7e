"""Slices of a volume: where along an axis the errors lie, which slice is the worst, and a slice as a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaluator.analysis.cuts import AT_HALF, Cutoff, cutoff_of
from evaluator.errors import InputError
from evaluator.metrics.instances import Instances
from evaluator.metrics.labels import IGNORED
from evaluator.metrics.metric import Metric
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.surfaces import Surfaces, farthest_voxel
from evaluator.options import PLANES
from evaluator.results.results import Results
from evaluator.results.source import Sample, Volume

_LEAST_SIDE = 384  # Smaller slices are enlarged, so that outlines can be thin.
_AIR = -500  # Only a CT has values below this.
_SOFT_TISSUE = (400.0, 40.0)


class Focus(NamedTuple):
    """What a slice is chosen to show."""

    submission: str | None = None  # whose errors count
    label: int | None = None  # of one structure
    cutoff: Cutoff = AT_HALF
    by_distance: bool = False  # The worst slice has the voxel that lies farthest off, and not the most wrong ones.


def in_plane(voxels: np.ndarray, plane: int) -> np.ndarray:
    """Return the slices of a plane along the first axis. In the upright planes, the head is at the top."""
    return voxels if plane == 0 else np.moveaxis(voxels[::-1], plane, 0)


def as_labels(results: Results, voxels: np.ndarray, cutoff: Cutoff) -> np.ndarray:
    """Return a map's labels. With one foreground they are 0 and 1."""
    if not results.task.has("thresholds"):
        return voxels
    return (voxels > 255 * cutoff.threshold if cutoff.level is None else voxels >= cutoff.level).view(np.int8)


def _predicted(results: Results, volume: Volume, focus: Focus) -> np.ndarray:
    voxels = volume.voxels(focus.submission)
    return voxels if focus.submission is None else as_labels(results, voxels, focus.cutoff)


def _inside(results: Results, labels: np.ndarray, label: int | None) -> np.ndarray:
    return labels > 0 if label is None else np.isin(labels, results.classes.parts(label))


class Errors(NamedTuple):
    """Counts of voxels. Each has an array for each plane, with a count for each of its slices."""

    actual: list[np.ndarray]
    extra: list[np.ndarray]
    missed: list[np.ndarray]


def errors_along_axes(results: Results, volume: Volume, focus: Focus) -> Errors:
    mask = volume.voxels()
    labels = _predicted(results, volume, focus)
    counts = Errors(*([np.zeros(side, np.int64) for side in mask.shape] for _ in Errors._fields))
    for index in np.flatnonzero(mask.any(axis=(1, 2)) | labels.any(axis=(1, 2))):
        actual, predicted = (_inside(results, voxels[index], focus.label) for voxels in (mask, labels))
        is_wrong = mask[index] != labels[index] if focus.label is None else actual != predicted
        is_wrong &= mask[index] != IGNORED
        for along, pixels in zip(counts, (actual, is_wrong & predicted, is_wrong & ~predicted), strict=True):
            along[0][index] = np.count_nonzero(pixels)
            along[1] += np.count_nonzero(pixels, axis=1)
            along[2] += np.count_nonzero(pixels, axis=0)
    return counts


def _farthest(results: Results, volume: Volume, focus: Focus) -> list[int] | None:
    mask = volume.voxels()
    predicted = _inside(results, _predicted(results, volume, focus), focus.label)
    sides = _inside(results, mask, focus.label), predicted & (mask != IGNORED)
    if not all(side.any() for side in sides):
        return None
    return farthest_voxel(*(Surfaces(side.view(np.uint8), volume.spacing).of([1]) for side in sides)).tolist()


def worst_slices(results: Results, volume: Volume, focus: Focus) -> list[int]:
    """Return one for each plane. Without an error, it is the one where the structure is largest."""
    is_one_structure = focus.label is not None or results.task.has("thresholds")
    if focus.by_distance and is_one_structure and (farthest := _farthest(results, volume, focus)):
        return farthest
    counts = zip(*errors_along_axes(results, volume, focus), strict=True)
    return [int(np.lexsort([actual, extra + missed])[-1]) for actual, extra, missed in counts]


def usual_window(scan: np.ndarray) -> tuple[float, float]:
    """Return the width and the level of the values that go from black to white."""
    low, high = np.percentile(np.nan_to_num(scan[::2, ::4, ::4]), [0.5, 99.9])
    return _SOFT_TISSUE if low < _AIR else (float(high - low) or 1.0, float(low + high) / 2)


@dataclass(frozen=True)
class Slice:
    """One slice with square pixels. It is a `Sample`, so whatever draws images draws it."""

    of_case: Sample
    volume: Volume
    plane: int
    index: int

    @property
    def dataset(self) -> str:
        return self.of_case.dataset

    @property
    def row(self) -> int:
        return self.of_case.row

    @property
    def image(self) -> str:
        return self.of_case.image

    @property
    def has_photo(self) -> bool:
        return self.of_case.has_photo

    @cached_property
    def shape(self) -> tuple[int, int]:
        spacing = np.delete(self.volume.spacing, self.plane)
        extent = np.delete(self.volume.shape, self.plane) * spacing
        height, width = np.round(extent / min(spacing.min(), extent.max() / _LEAST_SIDE)).astype(int).tolist()
        return max(height, 1), max(width, 1)

    def _cut(self, voxels: np.ndarray) -> np.ndarray:
        pixels = in_plane(voxels, self.plane)[self.index]
        rows, columns = (np.arange(side) * own // side for side, own in zip(self.shape, pixels.shape, strict=True))
        return pixels[np.ix_(rows, columns)]

    def mask(self) -> np.ndarray:
        return self.labels() > 0

    def ignored(self) -> None:
        return None

    def labels(self, submission: str | None = None) -> np.ndarray:
        return self._cut(self.volume.voxels(submission))

    def instances(self, submission: str | None = None) -> Instances:
        return Instances.of_picture(self.labels(submission).astype(np.int32), lambda ids: ids > 0)

    def scores(self, submission: str) -> np.ndarray:
        return self.prediction(submission).scaled()

    def prediction(self, submission: str) -> Prediction:
        return Prediction(self.labels(submission), stretch=False)

    def photo(self) -> np.ndarray:
        scan = self.volume.scan()
        width, level = usual_window(scan)
        greys = np.clip(255 * ((np.nan_to_num(self._cut(scan)) - level) / width + 0.5), 0, 255)
        return np.dstack([greys.astype(np.uint8)] * 3)


def focus_on(results: Results, dataset: str, row: int, methods: Sequence[str], metric: Metric | None) -> Focus:
    """Return the focus on what a metric measures, for the first of the methods that has a picture of this case."""
    for submission in (results.pictured(dataset, method) for method in methods):
        if row in results.source.rows_with_maps(dataset, submission.name):
            cutoff = cutoff_of(results, dataset, submission, row, metric)
            label = None if metric is None else max(metric.cell) if metric.cell else metric.of_class
            return Focus(submission.name, label, cutoff, bool(metric and metric.is_distance))
    return Focus()


def sample_to_draw(
    results: Results, dataset: str, row: int, focus: Focus, plane: int = 0, index: int | None = None
) -> Sample:
    """Return an image as it is, and of a volume one slice: by default the worst."""
    sample = results.source.sample(dataset, row)
    if not results.task.has("volumes"):
        return sample
    volume = results.source.volume(dataset, row)
    if index is None:
        index = worst_slices(results, volume, focus)[plane]
    if not 0 <= index < volume.shape[plane]:
        raise InputError(f"{sample.image} has {volume.shape[plane]:,} {PLANES[plane]} slices, and no {index + 1:,}.")
    return Slice(sample, volume, plane, index)
