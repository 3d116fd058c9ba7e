"""The unit of work: one mask with all its predictions, so that work on the mask is done once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.formats.readers import decode, read_header, read_image
from evaluator.inputs.pixels.notes import Note
from evaluator.inputs.pixels.photos import as_photo, fit_photo
from evaluator.inputs.pixels.ranges import SetRange, Undecided
from evaluator.inputs.pixels.rasters import Form, as_raster
from evaluator.inputs.pixels.reading import MaskReading, fit_to_mask, read_mask, read_prediction
from evaluator.metrics.binary.measures import sketch
from evaluator.metrics.mask import Mask, MaskFacts
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.registry import MEASURES, STANDARD_MEASURES
from evaluator.options import Settings

Load = Callable[[FileRef], bytes]


@dataclass(frozen=True, slots=True)
class MapToScore:
    method: str
    file: FileRef
    range: SetRange
    measures: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Unit:
    mask: FileRef
    range: SetRange
    photo: FileRef | None  # only if a measure needs it
    maps: tuple[MapToScore, ...]
    settings: Settings

    @property
    def measures(self) -> set[str]:
        return {name for map_to_score in self.maps for name in map_to_score.measures}


@dataclass(frozen=True, slots=True)
class FileResult:
    """How reading one file went."""

    digest: str = ""
    shape: tuple[int, ...] = ()  # as stored
    notes: tuple[Note, ...] = ()
    merged: tuple[int, ...] = ()  # some of the labels that became the object
    error: str = ""
    undecided: Form | None = None  # Its set must be scanned for this bit depth first.
    records: dict[str, bytes] = field(default_factory=dict)
    reused: bool = False


@dataclass(frozen=True, slots=True)
class UnitResult:
    mask: FileResult
    facts: MaskFacts | None = None
    maps: dict[str, FileResult] = field(default_factory=dict)
    photo_digest: str = ""


class _PixelBudget:
    """Holds workers back while large images are in memory. One image alone may always go ahead."""

    def __init__(self, pixels: int) -> None:
        self._limit = pixels
        self._used = 0
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, pixels: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._used or self._used + pixels <= self._limit)
            self._used += pixels
        try:
            yield
        finally:
            with self._changed:
                self._used -= pixels
                self._changed.notify_all()


# The standard metrics need about 10 bytes a pixel, and the extra ones up to four times that.
_MASKS = _PixelBudget(64_000_000)
_OVERSIZED_MAPS = _PixelBudget(32_000_000)
_EXTRA_WEIGHT = 4
_FAINTEST_SPAN = 3  # A map that spans no more values than this is rounding noise, or labels.


def _score_map(
    map_to_score: MapToScore, reading: MaskReading, mask: Mask, settings: Settings, load: Load
) -> FileResult:
    try:
        data = load(map_to_score.file)
        header = read_header(data)
        pixels = header.height * header.width
        with _OVERSIZED_MAPS.holding(pixels) if pixels > mask.size else nullcontext():
            read = read_prediction(as_raster(decode(header)), map_to_score.range, settings)
            result = FileResult(digest(data), read.values.shape, read.notes, read.merged)
            prediction = Prediction(fit_to_mask(read.values, reading, settings), stretch=settings.stretch)
            del read  # An oversized map must not outlive its share of the budget.
    except InputError as error:
        return FileResult(error=str(error))
    except Undecided as undecided:
        return FileResult(undecided=undecided.form)
    is_stretched = prediction.high - prediction.low <= _FAINTEST_SPAN and "faint" not in result.notes
    case = Case(prediction, mask, settings)
    records = {name: MEASURES[name].record(case).tobytes() for name in map_to_score.measures}
    return replace(result, records=records, notes=(*result.notes, "stretched") if is_stretched else result.notes)


def _attach_photo(mask: Mask, file: FileRef | None) -> str:
    """The photo's digest; nothing if there is none to be read."""
    try:
        data = read_bytes(file) if file else b""
        mask.photo = fit_photo(as_photo(read_image(data)), mask.pixels.shape)
    except InputError:
        return ""
    return digest(data)


def score_unit(unit: Unit, load: Load = read_bytes) -> UnitResult:
    """Bad files come back as results. Anything else that goes wrong is a fault, and is raised."""
    weight = 1 if unit.measures <= {*STANDARD_MEASURES, sketch.name} else _EXTRA_WEIGHT
    try:
        data = load(unit.mask)
        header = read_header(data)
        with _MASKS.holding(weight * header.height * header.width):
            reading = read_mask(as_raster(decode(header)), unit.range, unit.settings)
            mask = Mask(reading.pixels)
            facts = mask.facts()
            photo_digest = _attach_photo(mask, unit.photo) if unit.photo else ""
            maps = {one.method: _score_map(one, reading, mask, unit.settings, load) for one in unit.maps}
    except InputError as error:
        return UnitResult(FileResult(error=str(error)))
    except Undecided as undecided:
        return UnitResult(FileResult(undecided=undecided.form))
    return UnitResult(
        FileResult(digest(data), mask.pixels.shape, reading.notes, reading.merged), facts, maps, photo_digest
    )
