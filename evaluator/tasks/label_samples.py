"""A few of a plan's masks and maps, read as labels where they can be."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.pixels.fitting import on_grid
from evaluator.inputs.pixels.label_images import read_raw_labels
from evaluator.metrics.labels import IGNORED, LabelImage, colour_of, index_of
from evaluator.options import Settings
from evaluator.tasks.classes.codings import Coding, decide_coding

_MOST_MASKS = 16
_MOST_METHODS = 6
_LONGEST_SIDE = 512  # of what is looked at
_MOST_PIXELS = 60e6  # of masks that are decoded
_MOST_SURE_LABELS = 20  # A volume with no more values than these is no soft map.
_MOST_REGIONS_AN_ID = 1.25  # on average; an instance may be cut in two by another
_FEWEST_PIXELS = 4  # of a label
_LEAST_EVEN_SHARE = 0.5  # of an image's values


class Labels(NamedTuple):
    raw: np.ndarray  # the raw label of each pixel, of a shrunk image
    distinct: frozenset[int]
    solid: frozenset[int]  # those that are more than stray pixels
    pixels: int  # of the whole image
    grid: Grid | None = None
    plane: np.ndarray | None = None  # of a volume, the raw labels of its busiest slice


def _lie_in_regions(codes: np.ndarray) -> bool:
    """Return True if most values fill a 2 × 2 square somewhere. Those of a soft edge or of noise do not."""
    corner = codes[:-1, :-1]
    is_even = (corner == codes[1:, :-1]) & (corner == codes[:-1, 1:]) & (corner == codes[1:, 1:])
    values, pixels = np.unique(corner, return_counts=True)
    even_pixels = np.bincount(np.searchsorted(values, corner[is_even]), minlength=len(values))
    return len(values) <= 2 or float(np.mean(even_pixels >= 0.25 * pixels)) > _LEAST_EVEN_SHARE


def _of_volume(image: LabelImage, grid: Grid) -> Labels | None:
    """Its structures may be too small to survive shrinking, so every label counts."""
    depth, height, _ = grid.shape
    voxels = image.codes.reshape(grid.shape)
    busiest = voxels[np.diff(image.runs.firsts[::height]).argmax()]
    if len(image.present) > _MOST_SURE_LABELS and not _lie_in_regions(busiest):
        return None
    step = math.ceil((voxels.size / _LONGEST_SIDE**2) ** (1 / 3))
    shrunk = voxels[:: min(step, max(depth // 8, 1)), ::step, ::step]
    present = frozenset(image.present)
    return Labels(
        image.raw_labels(shrunk.reshape(-1, shrunk.shape[2])),
        present,
        present,
        voxels.size,
        grid,
        image.raw_labels(busiest),
    )


def read_labels(file: FileRef, settings: Settings, mask: Labels | None = None) -> Labels | None:
    """Return None for a file of soft values, and for one that cannot be read."""
    try:
        stored = read_image(read_bytes(file), settings.volumes)
        stored = on_grid(stored, mask and mask.grid, "nearest", trusts_shapes=True)
        image = read_raw_labels(stored, settings)
    except (InputError, MemoryError, cv2.error):
        return None
    if stored.grid:
        return _of_volume(image, stored.grid)
    step = -(-max(image.codes.shape) // _LONGEST_SIDE)
    codes = image.codes[::step, ::step]
    if not (stored.scores is not None or min(codes.shape) < 2 or _lie_in_regions(codes)):
        return None
    distinct = image.raw_labels(np.unique(image.runs.values))
    raw = image.raw_labels(codes)
    values, pixels = np.unique(raw, return_counts=True)
    solid = values[pixels >= _FEWEST_PIXELS]
    return Labels(raw, frozenset(distinct.tolist()), frozenset(solid.tolist()), image.codes.size)


class LabelSet(NamedTuple):
    """Some masks, or one method's maps of them. Each is None where it is not an image of labels."""

    images: Sequence[Labels | None]

    @property
    def is_soft(self) -> bool:
        return 2 * self.images.count(None) >= len(self.images)

    def coding(self, settings: Settings, masks: Coding | None = None) -> Coding:
        return decide_coding(set().union(*(image.distinct for image in self.images if image)), settings, masks)

    def numbers_instances(self, settings: Settings, fewest: int = 3) -> bool:
        """Return True if nearly every label is one region, and the images count up to differing numbers of them."""
        from skimage.measure import label

        counts = [len(own) for own in self.foregrounds(self.coding(settings))]
        images = [image for image in self.images if image]
        if not images or max(counts) < fewest or (len(counts) > 2 and len(set(counts)) == 1):
            return False
        ids = regions = 0
        for image in images:
            raw = image.raw if image.plane is None else image.plane
            values, codes = np.unique(raw, return_inverse=True)
            is_lit = np.array([bool(index_of(value) or (colour_of(value) or 0)) for value in values.tolist()])
            sizes = np.bincount(label((codes.reshape(raw.shape) + 1) * is_lit[codes].reshape(raw.shape)).ravel())[1:]
            ids += int(is_lit.sum())
            regions += int(np.count_nonzero(sizes >= _FEWEST_PIXELS))
        return regions <= _MOST_REGIONS_AN_ID * ids

    def foregrounds(self, coding: Coding) -> list[set[int]]:
        """Return the labels of each image, without the background and the void."""
        images = filter(None, self.images)
        return [{coding.labels.get(raw, IGNORED) for raw in image.solid} - {0, IGNORED} for image in images]


class Sample:
    def __init__(self, plan: Plan, settings: Settings) -> None:
        self._settings = settings
        rows = [(dataset, row) for dataset in plan.datasets for row, mask in enumerate(dataset.masks) if mask]
        rows = [(dataset, row) for dataset, row in rows if any(files[row] for files in dataset.predictions.values())]
        # Every other one comes first, so that a few large masks are still spread over the datasets.
        spread = [rows[at] for at in np.unique(np.linspace(0, len(rows) - 1, _MOST_MASKS).astype(int))]
        self._rows = []
        masks: list[Labels | None] = []
        for dataset, row in [*spread[::2], *spread[1::2]]:
            mask = dataset.masks[row]
            assert mask is not None
            self._rows.append((dataset, row))
            masks.append(read_labels(mask, settings))
            is_plainly_soft = masks.count(None) >= 4 and not any(masks)
            if is_plainly_soft or sum(labels.pixels for labels in masks if labels) > _MOST_PIXELS:
                break
        self.masks = LabelSet(masks)

    def read_maps(self) -> list[list[tuple[Labels, Labels | None]]]:
        """Return each method's pairs of a mask and a map."""
        pairs: dict[str, list[tuple[Labels, Labels | None]]] = {}
        for (dataset, row), mask in zip(self._rows, self.masks.images, strict=True):
            for name in dataset.finished[:_MOST_METHODS]:
                if mask and (file := dataset.predictions[name][row]):
                    pairs.setdefault(name, []).append((mask, read_labels(file, self._settings, mask)))
        return list(pairs.values())


def agreement(masks: LabelSet, pairs: Sequence[tuple[Labels, Labels | None]], settings: Settings) -> float:
    """Return the share of the masks' foreground that has the same label in the maps, under these settings."""
    of_masks = masks.coding(settings)
    of_maps = LabelSet([prediction for _, prediction in pairs]).coding(settings, of_masks)
    if of_masks.unknown or of_maps.unknown:
        return 0
    same = counted = 0
    for mask, prediction in pairs:
        if prediction is None:
            continue
        rows, columns = (
            np.arange(side) * own // side for side, own in zip(mask.raw.shape, prediction.raw.shape, strict=True)
        )
        actual = _labelled(mask.raw, of_masks)
        predicted = _labelled(prediction.raw[np.ix_(rows, columns)], of_maps)
        is_counted = (actual != IGNORED) & (mask.raw != 0) & ((actual > 0) | (predicted > 0) | bool(settings.classes))
        same += int(np.count_nonzero(is_counted & (actual == predicted)))
        counted += int(np.count_nonzero(is_counted))
    return same / max(counted, 1)


def _labelled(raw: np.ndarray, coding: Coding) -> np.ndarray:
    values, places = np.unique(raw, return_inverse=True)
    return np.array([coding.labels[value] for value in values.tolist()])[places].reshape(raw.shape)
