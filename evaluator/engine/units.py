"""The unit of work: one mask with all its predictions, so that work on the mask is done once."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from typing import NamedTuple

import cv2
import numpy as np

from evaluator.engine import budget
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.formats.readers import decode, read_header, read_image
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.label_images import foreground_of, read_labels, read_predicted_labels
from evaluator.inputs.pixels.notes import Note
from evaluator.inputs.pixels.photos import as_photo, fit_photo
from evaluator.inputs.pixels.ranges import SetRange, Undecided
from evaluator.inputs.pixels.rasters import Form, as_raster
from evaluator.inputs.pixels.reading import as_prediction, read_mask, read_prediction
from evaluator.inputs.pixels.regions import read_region
from evaluator.metrics.binary.measures import sketch
from evaluator.metrics.labels import IGNORED, LabelCase
from evaluator.metrics.mask import Mask, MaskFacts, Survey
from evaluator.metrics.measure import Case
from evaluator.metrics.registry import MEASURES
from evaluator.options import Settings

Load = Callable[[FileRef], bytes]
_FAINTEST_SPAN = 3  # A map that spans no more values than this is rounding noise, or labels.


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


class FileResult(NamedTuple):
    """How reading one file went."""

    digest: str = ""
    shape: tuple[int, ...] = ()  # as stored
    notes: tuple[Note, ...] = ()
    merged: tuple[int, ...] = ()  # some of the labels that became the object; of numbered objects, all
    error: str = ""
    undecided: Form | None = None  # Its set must be scanned for this bit depth first.
    records: Mapping[str, bytes] = {}
    reused: bool = False


class UnitResult(NamedTuple):
    mask: FileResult
    facts: MaskFacts | None = None
    maps: Mapping[str, FileResult] = {}
    photo_digest: str = ""
    region_digest: str = ""


class _BinaryMask:
    """A mask that has been read, and reads its maps."""

    def __init__(self, stored: Stored, region: np.ndarray | None, unit: Unit) -> None:
        self._settings = unit.settings
        self._reading = read_mask(as_raster(stored), unit.range, unit.settings, region)
        self.mask = Mask(self._reading.pixels, ignored=self._reading.ignored_pixels)
        self.result = FileResult("", self.mask.pixels.shape, self._reading.notes, self._reading.merged)

    def case(self, stored: Stored, set_range: SetRange) -> tuple[Case | LabelCase, FileResult]:
        read = read_prediction(as_raster(stored), set_range, self._settings)
        prediction = as_prediction(read.values, self._reading, self._settings)
        is_stretched = prediction.high - prediction.low <= _FAINTEST_SPAN and "faint" not in read.notes
        notes: tuple[Note, ...] = (*read.notes, "stretched") if is_stretched else read.notes
        return Case(prediction, self.mask, self._settings), FileResult("", read.values.shape, notes, read.merged)


class _LabelMask:
    """Likewise, for classes and objects."""

    def __init__(self, stored: Stored, region: np.ndarray | None, unit: Unit) -> None:
        self._settings = unit.settings
        labels = read_labels(stored, unit.settings)
        self._labels = labels if region is None else labels.within(region)
        self.mask = Survey(foreground_of(self._labels, unit.settings))
        ids = set(self._labels.runs.values.tolist()) - {0, IGNORED} if unit.settings.task == "objects" else ()
        self.result = FileResult("", labels.codes.shape, merged=tuple(sorted(ids)))

    def case(self, stored: Stored, set_range: SetRange) -> tuple[Case | LabelCase, FileResult]:
        labels = read_predicted_labels(stored, self.result.shape, self._settings)
        return LabelCase(labels, self._labels, self._settings), FileResult("", stored.pixels.shape[:2])


def _score_map(map_to_score: MapToScore, truth: _BinaryMask | _LabelMask, load: Load) -> FileResult:
    try:
        data = load(map_to_score.file)
        header = read_header(data)
        pixels = header.height * header.width * header.depth
        with budget.OVERSIZED_MAPS.holding(pixels) if pixels > truth.mask.size else nullcontext():
            case, result = truth.case(decode(header), map_to_score.range)
    except InputError as error:
        return FileResult(error=error.message)
    except Undecided as undecided:
        return FileResult(undecided=undecided.form)
    records = {name: MEASURES[name].record(case).tobytes() for name in map_to_score.measures}
    return result._replace(digest=digest(data), records=records)


def _attach_photo(mask: Mask, file: FileRef | None) -> str:
    """The photo's digest; nothing if there is none to be read."""
    try:
        data = read_bytes(file) if file else b""
        mask.photo = fit_photo(as_photo(read_image(data)), mask.pixels.shape)
    except InputError:
        return ""
    return digest(data)


def _read_region(file: FileRef | None, mask: Stored) -> tuple[np.ndarray | None, str]:
    """The pixels that count, and the file's digest."""
    if file is None:
        return None, ""
    try:
        data = read_bytes(file)
        return read_region(data, mask.pixels.shape[:2]), digest(data)
    except InputError as error:
        raise InputError(f"Its region {file.shown}: ", error.message) from None


def pixel_weight(measures: Iterable[str]) -> int:
    """Return what a pixel costs these measures in time and memory, against the standard ones."""
    is_light = all(MEASURES[name].is_standard or name == sketch.name for name in measures)
    return 1 if is_light else budget.EXTRA_WEIGHT


def score_unit(unit: Unit, load: Load = read_bytes) -> UnitResult:
    """Bad files come back as results. Anything else that goes wrong is a fault, and is raised."""
    try:
        data = load(unit.mask)
        header = read_header(data)
        with budget.MASKS.holding(pixel_weight(unit.measures) * header.height * header.width):
            stored = decode(header)
            region, region_digest = _read_region(unit.region, stored)
            truth = (_BinaryMask if unit.settings.task == "binary" else _LabelMask)(stored, region, unit)
            del stored  # It may be the largest array of all.
            facts = truth.mask.facts()
            photo_digest = _attach_photo(truth.mask, unit.photo) if unit.photo and isinstance(truth.mask, Mask) else ""
            maps = {one.method: _score_map(one, truth, load) for one in unit.maps}
    except InputError as error:
        return UnitResult(FileResult(error=error.message))
    except Undecided as undecided:
        return UnitResult(FileResult(undecided=undecided.form))
    except cv2.error as error:
        if error.code == cv2.Error.StsNoMem:
            raise MemoryError from None
        raise
    return UnitResult(truth.result._replace(digest=digest(data)), facts, maps, photo_digest, region_digest)
