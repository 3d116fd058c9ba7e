"""One pass over a dataset's files: decide how its sets are read, then run its units."""

import heapq
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import cv2

from evaluator.engine.dispatch import Dispatch
from evaluator.engine.outcomes import Outcomes
from evaluator.engine.processes import Processes
from evaluator.engine.progress import Monitor
from evaluator.engine.unit_table import MASKS, UnitTable
from evaluator.engine.units import Unit, UnitResult
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.pixels.ranges import FileRange, SetRange, decide_range, file_range
from evaluator.inputs.pixels.rasters import Form
from evaluator.metrics.measure import Measure
from evaluator.options import Settings

_SKETCHES = 32  # for each method on each dataset
_MOST_ON_WINDOWS = 60  # It can wait for no more processes at once.


def default_workers() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    cores = cv2.getNumberOfCPUs()
    return min(cores, _MOST_ON_WINDOWS) if sys.platform == "win32" else cores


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

    def _table(self, dataset: DatasetPlan, ranges: dict[str, SetRange], sketched: dict[str, set[int]]) -> UnitTable:
        return UnitTable(
            masks=dataset.masks,
            photos=dataset.photos if any(measure.needs_photo for measure in self.measures) else (),
            regions=dataset.regions,
            maps=dataset.predictions,
            sketched=sketched,
            ranges=dict(ranges),
            measures=tuple(measure.name for measure in self.measures),
            settings=self.settings,
        )

    def over(self, dataset: DatasetPlan, step: int = 1) -> tuple[Outcomes, dict[str, SetRange]]:
        """The outcomes of every `step`-th image, and the range that each set was read with."""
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
        outcomes = Outcomes()
        rows = [row for row in range(0, len(dataset.images), step) if dataset.masks[row]]
        sketched = _rows_to_sketch(dataset, rows if self.settings.task == "binary" else [])
        pairs_of_rows = [len(files) - files.count(None) for files in zip(*dataset.predictions.values(), strict=True)]
        # A set that mixes bit depths needs another scan, and its undecided units another go.
        for _ in range(5):
            table = self._table(dataset, ranges, sketched)
            dispatch = Dispatch(table, outcomes, self.work, self.workers, self.monitor, self.processes)
            for done in dispatch.as_finished(rows):
                self.monitor.advance(sum(pairs_of_rows[row] for row in done if row not in outcomes.undecided))
            if not outcomes.undecided:
                return outcomes, ranges
            rows = sorted(outcomes.undecided)
            for name, form in set().union(*outcomes.undecided.values()):
                ranges[name] = scan(name, form)
            outcomes.undecided.clear()
        raise InputError(f"The files of {dataset.name} keep changing while they are read.")
