"""Thumbnails of paired files, to check a layout by eye before scoring."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.pixels.photos import as_photo, stretched_to_bytes
from evaluator.inputs.pixels.rasters import as_raster
from evaluator.reports.html.rendering import render
from evaluator.reports.models.overlays import data_url, shrunk

_MOST_METHODS, _SIDE = 7, 260


class _Preview(NamedTuple):
    label: str
    path: str
    address: str | None  # None if the file is unreadable


def _middle_slice(stored: Stored, grid: Grid) -> Stored:
    voxels = grid.turn_to_show.of_voxels(stored.voxels)
    middle = voxels[len(voxels) // 2]
    return replace(stored, pixels=middle.astype(np.uint8 if middle.itemsize == 1 else np.float32), grid=None)


def _preview(label: str, file: FileRef, is_photo: bool = False) -> _Preview:
    try:
        stored = replace(read_image(read_bytes(file)), scores=None)
        if stored.grid:
            stored = _middle_slice(stored, stored.grid)
        pixels = as_photo(stored) if is_photo else as_raster(stored).pixels.astype(np.float32)
    except InputError:
        return _Preview(label, file.shown, None)
    # Stretched, so that a mask of 0 and 1 is visible.
    return _Preview(label, file.shown, data_url(stretched_to_bytes(shrunk(pixels, _SIDE)), is_photo))


def _row(dataset: DatasetPlan, image: int) -> list[_Preview]:
    photo = dataset.photos[image]
    maps = [(name, dataset.predictions[name][image]) for name in dataset.finished]
    labelled = [("Mask", dataset.masks[image]), *maps[:_MOST_METHODS]]
    previews = [_preview("Photo", photo, is_photo=True)] if photo else []
    return previews + [_preview(label, file) for label, file in labelled if file]


def previews_html(plan: Plan, most_rows: int = 2) -> Markup:
    """A row for the first and the last image; of different datasets, if there are several."""
    first, last = plan.datasets[0], plan.datasets[-1]
    rows = [_row(first, 0)]
    if most_rows > 1 and (first is not last or len(last.images) > 1):
        rows.append(_row(last, -1))
    return render("previews", rows=rows)
