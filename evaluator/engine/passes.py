"""One pass over a dataset's files: decide how its sets are read, then score its units."""

import heapq
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from evaluator.engine.dispatch import score_units
from evaluator.engine.executors import Executor
from evaluator.engine.progress import Monitor
from evaluator.engine.units import MapToScore, Unit
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.readers import read_header
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.pixels.ranges import FileRange, SetRange, file_range
from evaluator.inputs.pixels.rasters import Form
from evaluator.metrics.measure import Measure
from evaluator.options import Settings
from evaluator.tasks.outcomes import MASKS, Outcomes
from evaluator.tasks.registry import task_of
from evaluator.tasks.scored import ScoredDataset

_SPOT_CHECKS = 32  # for each method on each dataset
_MASKS_MEASURED = 5  # of each dataset, to judge a job's size
_MOST_ROUNDS = 5


def typical_pixels(plan: Plan) -> int:
    """Return the median size of a few masks, in the dataset where that is largest."""
    medians = [1]
    for dataset in plan.datasets:
        masks = list(filter(None, dataset.masks))
        sizes = []
        for mask in masks[:: max(len(masks) // _MASKS_MEASURED, 1)]:
            with suppress(InputError):  # Scoring reports it.
                header = read_header(read_bytes(mask))
                sizes.append(header.height * header.width)
        medians += sorted(sizes)[len(sizes) // 2 :][:1]
    return max(medians)


def _rows_to_spot_check(dataset: DatasetPlan, rows: list[int]) -> dict[str, set[int]]:
    """They are chosen by a hash of the name, so that adding an image leaves the cached ones in use."""
    lots = {row: zlib.crc32(dataset.images[row].encode()) for row in rows}
    return {
        name: set(heapq.nsmallest(_SPOT_CHECKS, (row for row in rows if files[row]), key=lots.__getitem__))
        for name, files in dataset.predictions.items()
    }


@dataclass(frozen=True)
class Pass:
    executor: Executor
    settings: Settings
    measures: tuple[Measure, ...]
    monitor: Monitor
    range_of: Callable[[bytes, bool, bool], FileRange] = file_range

    def _file_ranges(self, files: Iterable[FileRef | None], is_mask: bool) -> Iterator[FileRange]:
        """A set of 0/1 files is scanned to its end, which must not hold up a cancel."""
        for file in filter(None, files):
            self.monitor.check()
            with suppress(InputError, MemoryError):  # Scoring reports it.
                yield self.range_of(read_bytes(file), is_mask, self.settings.volumes)

    def _scan(self, dataset: DatasetPlan, name: str, known: dict[str, SetRange], form: Form | None = None) -> SetRange:
        is_mask = name == MASKS
        files = self._file_ranges(dataset.masks if is_mask else dataset.predictions[name], is_mask)
        decided = task_of(self.settings).decide_range(files, None if is_mask else known[MASKS], form, known.get(name))
        return replace(decided, inverted=not is_mask and dataset.submissions[name].method in self.settings.invert)

    def _first_ranges(self, dataset: DatasetPlan) -> dict[str, SetRange]:
        ranges = {MASKS: self._scan(dataset, MASKS, {})}
        with ThreadPoolExecutor(self.executor.workers, "maskboard") as pool:
            try:
                of_maps = list(pool.map(lambda name: self._scan(dataset, name, ranges), dataset.predictions))
            except BaseException:
                self.monitor.cancel()
                raise
        return ranges | dict(zip(dataset.predictions, of_maps, strict=True))

    def _units(
        self, dataset: DatasetPlan, rows: list[int], ranges: dict[str, SetRange], spot_rows: dict[str, set[int]]
    ) -> Iterator[tuple[int, Unit]]:
        usual = tuple(measure.name for measure in self.measures)
        spot_measure = task_of(self.settings).spot_measure
        with_spot_check = (*usual, spot_measure.name) if spot_measure else usual
        needs_photo = any(measure.needs_photo for measure in self.measures)
        for row in rows:
            mask = dataset.masks[row]
            assert mask is not None
            maps = tuple(
                MapToScore(name, file, ranges[name], with_spot_check if row in spot_rows[name] else usual)
                for name, files in dataset.predictions.items()
                if (file := files[row])
            )
            photo = dataset.photos[row] if needs_photo else None
            region = dataset.regions[row] if dataset.regions else None
            yield row, Unit(mask, ranges[MASKS], photo, maps, self.settings, region)

    def over(self, dataset: DatasetPlan, step: int = 1) -> ScoredDataset:
        """Score every `step`-th image."""
        ranges = self._first_ranges(dataset)
        outcomes = Outcomes()
        rows = [row for row in range(0, len(dataset.images), step) if dataset.masks[row]]
        spot_rows = _rows_to_spot_check(dataset, rows)
        pairs_of_rows = [len(files) - files.count(None) for files in zip(*dataset.predictions.values(), strict=True)]
        # A set that mixes bit depths needs another scan, and its undecided units another round.
        for _ in range(_MOST_ROUNDS):
            for results in score_units(self._units(dataset, rows, ranges, spot_rows), self.executor, self.monitor):
                for row, result in results.items():
                    outcomes.add(row, result)
                self.monitor.advance(sum(pairs_of_rows[row] for row in results if row not in outcomes.undecided))
            if not outcomes.undecided:
                return ScoredDataset(dataset, outcomes, ranges, self.settings, is_sample=step > 1)
            rows = sorted(outcomes.undecided)
            for name, form in set().union(*outcomes.undecided.values()):
                ranges[name] = self._scan(dataset, name, ranges, form)
            outcomes.undecided.clear()
        raise InputError(f"The files of {dataset.name} keep changing while they are read.")
