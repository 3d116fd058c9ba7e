"""One pass over a dataset's files: decide how its sets are read, then run its units."""

import heapq
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from evaluator.engine.dispatch import Dispatch
from evaluator.engine.processes import Processes
from evaluator.engine.progress import Monitor
from evaluator.engine.units import MapToScore, Unit, UnitResult
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.pixels.ranges import FileRange, SetRange, decide_range, file_range
from evaluator.inputs.pixels.rasters import Form
from evaluator.metrics.binary.measures import sketch
from evaluator.metrics.measure import Measure
from evaluator.options import Settings

MASKS = ""  # stands for the masks' set among the methods'
_SKETCHES = 32  # for each method on each dataset


def default_workers() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    import loky

    return int(loky.cpu_count())


def _rows_to_sketch(dataset: DatasetPlan, rows: list[int]) -> dict[str, set[int]]:
    """Chosen by a hash of the name, so that adding an image leaves the cached sketches in use."""
    lots = {row: zlib.crc32(dataset.images[row].encode()) for row in rows}
    return {
        name: set(heapq.nsmallest(_SKETCHES, (row for row in rows if files[row]), key=lots.__getitem__))
        for name, files in dataset.predictions.items()
    }


@dataclass(frozen=True)
class Pass:
    work: Callable[[Unit], UnitResult]
    settings: Settings
    measures: tuple[Measure, ...]
    workers: int
    monitor: Monitor
    range_of: Callable[[bytes, bool], FileRange] = file_range
    processes: Processes | None = None

    def _file_ranges(self, files: Iterable[FileRef], is_mask: bool) -> Iterator[FileRange]:
        """A set of 0/1 files is scanned to its end, which must not hold up a cancel."""
        for file in files:
            self.monitor.check()
            with suppress(InputError):  # Scoring reports it.
                yield self.range_of(read_bytes(file), is_mask)

    def _unit(self, dataset: DatasetPlan, row: int, ranges: dict[str, SetRange], sketched: dict[str, set[int]]) -> Unit:
        names = tuple(measure.name for measure in self.measures)
        maps = tuple(
            MapToScore(method, file, ranges[method], (*names, sketch.name) if row in sketched[method] else names)
            for method, files in dataset.predictions.items()
            if (file := files[row])
        )
        photo = dataset.photos[row] if any(measure.needs_photo for measure in self.measures) else None
        mask = dataset.masks[row]
        assert mask is not None
        return Unit(mask, ranges[MASKS], photo, maps, self.settings, dataset.regions[row] if dataset.regions else None)

    def over(self, dataset: DatasetPlan, step: int = 1) -> tuple[list[UnitResult | None], dict[str, SetRange]]:
        """The result for every `step`-th image, and the range that each set was read with."""
        sets = {
            name: list(filter(None, files)) for name, files in {MASKS: dataset.masks, **dataset.predictions}.items()
        }

        ranges: dict[str, SetRange] = {}

        def scan(name: str, form: Form | None = None) -> SetRange:
            if self.settings.task != "binary":  # Labels are settled afterwards.
                return SetRange()
            masks = None if name == MASKS else ranges[MASKS]
            return decide_range(self._file_ranges(sets[name], name == MASKS), masks, form, ranges.get(name))

        ranges[MASKS] = scan(MASKS)
        with ThreadPoolExecutor(self.workers, "maskboard") as pool:
            try:
                ranges |= dict(zip(dataset.predictions, pool.map(scan, dataset.predictions), strict=True))
            except BaseException:
                self.monitor.cancel()
                raise
        outcomes: list[UnitResult | None] = [None] * len(dataset.images)
        rows = [row for row in range(0, len(outcomes), step) if dataset.masks[row]]
        sketched = _rows_to_sketch(dataset, rows if self.settings.task == "binary" else [])
        # A set that mixes bit depths needs another scan, and its undecided units another go.
        for _ in range(5):
            again = []
            undecided = set()
            units = ((row, self._unit(dataset, row, ranges, sketched)) for row in rows)
            dispatch = Dispatch(self.work, self.workers, self.monitor, self.processes)
            for row, result in dispatch.as_finished(units, len(rows)):
                files = {MASKS: result.mask, **result.maps}
                if waiting := {(name, file.undecided) for name, file in files.items() if file.undecided}:
                    again.append(row)
                    undecided |= waiting
                else:
                    outcomes[row] = result
                    self.monitor.advance(sum(bool(maps[row]) for maps in dataset.predictions.values()))
            if not (rows := sorted(again)):
                return outcomes, ranges
            for name, form in undecided:
                ranges[name] = scan(name, form)
        raise InputError(f"The files of {dataset.name} keep changing while they are read.")
