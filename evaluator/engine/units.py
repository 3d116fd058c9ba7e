"""The unit of work: one mask with all its predictions, so that work on the mask is done once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.formats.headers import read_header
from evaluator.inputs.pixels.decoding import Form, decode, decode_photo
from evaluator.inputs.pixels.ranges import SetRange, Undecided
from evaluator.inputs.pixels.reading import MaskReading, fit_photo, fit_to_mask, read_mask, read_prediction
from evaluator.inputs.settings import Settings
from evaluator.metrics.mask import Mask, MaskFacts
from evaluator.metrics.measures import MEASURES
from evaluator.metrics.prediction import Prediction


@dataclass(frozen=True, slots=True)
class Task:
    method: str
    file: FileRef
    range: SetRange
    measures: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Unit:
    mask: FileRef
    range: SetRange
    photo: FileRef | None  # only if a measure needs it
    tasks: tuple[Task, ...]
    settings: Settings


@dataclass(frozen=True, slots=True)
class FileResult:
    """How reading one file went."""

    digest: str = ""
    shape: tuple[int, ...] = ()  # as stored
    notes: tuple[str, ...] = ()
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
        self._limit, self._used, self._changed = pixels, 0, threading.Condition()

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
_MASKS, _OVERSIZED_MAPS = _PixelBudget(64_000_000), _PixelBudget(32_000_000)
_EXTRA_WEIGHT = 4


def _score_map(task: Task, reading: MaskReading, mask: Mask, settings: Settings) -> FileResult:
    try:
        data = read_bytes(task.file)
        header = read_header(data)
        pixels = header.height * header.width
        with _OVERSIZED_MAPS.holding(pixels) if pixels > mask.size else nullcontext():
            values, notes = read_prediction(decode(data, header), task.range, settings)
            shape, values = values.shape, fit_to_mask(values, reading, settings)
    except InputError as error:
        return FileResult(error=str(error))
    except Undecided as undecided:
        return FileResult(undecided=undecided.form)
    prediction = Prediction(values, stretch=settings.stretch)
    records = {
        name: MEASURES[name].record(prediction, mask, settings.nsd_tolerance).tobytes() for name in task.measures
    }
    return FileResult(digest(data), shape, notes, records=records)


def _attach_photo(mask: Mask, file: FileRef | None) -> str:
    """The photo's digest; nothing if there is none to be read."""
    try:
        data = read_bytes(file) if file else b""
        mask.photo = fit_photo(decode_photo(data), mask.pixels.shape)
    except InputError:
        return ""
    return digest(data)


def score_unit(unit: Unit) -> UnitResult:
    """Bad files come back as results. Anything else that goes wrong is a fault, and is raised."""
    weight = _EXTRA_WEIGHT if any(name != "standard" for task in unit.tasks for name in task.measures) else 1
    try:
        data = read_bytes(unit.mask)
        header = read_header(data)
        with _MASKS.holding(weight * header.height * header.width):
            reading = read_mask(decode(data, header), unit.range, unit.settings)
            mask = Mask(reading.pixels)
            facts, photo_digest = mask.facts(), _attach_photo(mask, unit.photo) if unit.photo else ""
            maps = {task.method: _score_map(task, reading, mask, unit.settings) for task in unit.tasks}
    except InputError as error:
        return UnitResult(FileResult(error=str(error)))
    except Undecided as undecided:
        return UnitResult(FileResult(undecided=undecided.form))
    return UnitResult(FileResult(digest(data), mask.pixels.shape, reading.notes), facts, maps, photo_digest)
