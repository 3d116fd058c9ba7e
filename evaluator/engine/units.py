"""The unit of work: one mask with all its predictions, so that work on the mask is done once."""

import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import NamedTuple

import cv2
import numpy as np

from evaluator.engine import budget
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.readers import read_header, read_image
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.photos import as_photo, fit_photo
from evaluator.inputs.pixels.ranges import SetRange, Undecided
from evaluator.inputs.pixels.regions import read_region
from evaluator.options import Settings
from evaluator.tasks.outcomes import FileResult, UnitResult
from evaluator.tasks.registry import task_of
from evaluator.tasks.task import ReadMask, Task

Load = Callable[[FileRef], bytes]


class MapToScore(NamedTuple):
    method: str
    file: FileRef
    range: SetRange
    measures: tuple[str, ...]


class Unit(NamedTuple):
    mask: FileRef
    range: SetRange
    photo: FileRef | None  # only if a measure needs it
    maps: tuple[MapToScore, ...]
    settings: Settings
    region: FileRef | None = None

    @property
    def measures(self) -> set[str]:
        return {name for map_to_score in self.maps for name in map_to_score.measures}


def _score_map(
    map_to_score: MapToScore, mask: ReadMask, grid: Grid | None, settings: Settings, load: Load
) -> FileResult:
    task = task_of(settings)
    try:
        data = load(map_to_score.file)
        header = read_header(data, settings.volumes)
        pixels = header.height * header.width * header.depth
        is_oversized = pixels > math.prod(mask.result.shape)
        with budget.OVERSIZED_MAPS.holding(pixels) if is_oversized else nullcontext():
            case, result = mask.case(task.on_grid(task.decode(header), grid, settings), map_to_score.range)
    except InputError as error:
        return FileResult(error=error.message)
    except Undecided as undecided:
        return FileResult(undecided=undecided.form)
    records = {name: task.measures[name].record(case).tobytes() for name in map_to_score.measures}
    return result._replace(digest=digest(data), records=records)


def _attach_photo(mask: ReadMask, file: FileRef) -> str:
    """Return the photo's digest, or nothing if it cannot be read."""
    try:
        data = read_bytes(file)
        mask.attach_photo(fit_photo(as_photo(read_image(data)), mask.result.shape))
    except InputError:
        return ""
    return digest(data)


def _read_region(file: FileRef | None, mask: Stored) -> tuple[np.ndarray | None, str]:
    """The pixels that count, and the file's digest."""
    if file is None:
        return None, ""
    try:
        data = read_bytes(file)
        return read_region(data, mask.pixels.shape[:2], mask.grid), digest(data)
    except InputError as error:
        raise InputError(f"Its region {file.shown}: ", error.message) from None


def pixel_weight(task: Task, measures: Iterable[str]) -> float:
    """Return what a pixel costs these measures in time and memory, against the standard ones."""
    is_light = all(name in task.standard_measures or task.measures[name] is task.spot_measure for name in measures)
    return task.pixel_weight * (1 if is_light else budget.EXTRA_WEIGHT)


def score_unit(unit: Unit, load: Load = read_bytes) -> UnitResult:
    """Bad files come back as results. Anything else that goes wrong is a fault, and is raised."""
    task = task_of(unit.settings)
    try:
        data = load(unit.mask)
        header = read_header(data, unit.settings.volumes)
        with budget.MASKS.holding(int(pixel_weight(task, unit.measures) * header.height * header.width)):
            stored = task.decode(header)
            region, region_digest = _read_region(unit.region, stored)
            mask = task.read_mask(stored, region, unit.range, unit.settings)
            del stored  # It may be the largest array of all.
            photo_digest = _attach_photo(mask, unit.photo) if unit.photo else ""
            maps = {
                to_score.method: _score_map(to_score, mask, header.grid, unit.settings, load) for to_score in unit.maps
            }
    except InputError as error:
        return UnitResult(FileResult(error=error.message))
    except Undecided as undecided:
        return UnitResult(FileResult(undecided=undecided.form))
    except cv2.error as error:
        if error.code == cv2.Error.StsNoMem:
            raise MemoryError from None
        raise
    result = mask.result._replace(digest=digest(data))
    return UnitResult(result, mask.facts, maps, photo_digest, region_digest)
