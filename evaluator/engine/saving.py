"""Writing a run's tables, one dataset at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from evaluator import workspace
from evaluator.advice import joined
from evaluator.engine.findings import file_problems
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.problems import group_problems
from evaluator.metrics.measure import Measure
from evaluator.metrics.records import Records
from evaluator.metrics.scores import Scores
from evaluator.storage import store, tables
from evaluator.storage.manifest import FILE_NAME, CellEntry, DatasetEntry, Manifest, write_json
from evaluator.storage.overview import write_cell_overview
from evaluator.tasks.outcomes import MASKS, Outcomes, SetOutcomes
from evaluator.tasks.registry import task_of
from evaluator.tasks.scored import ScoredCell, ScoredDataset


class RunWriter:
    def __init__(
        self,
        manifest: Manifest,
        plan: Plan,
        measures: tuple[Measure, ...],
        folder: Path | None = None,
        workers: int = 1,
    ) -> None:
        """`folder` is for a run that is only a step towards the manifest's."""
        self._manifest = manifest
        self._plan = plan
        self._measures = measures
        self._workers = workers
        self._folder = folder or store.folder_of(manifest.id)
        self.problems = list(plan.problems)
        self._reused = 0
        self._datasets: list[DatasetEntry] = []
        self._cells: list[CellEntry] = []
        self._files: dict[str, int] = {}
        of_an_earlier_try = [*self._folder.glob("*.parquet"), *self._folder.glob(".*.part")]
        with workspace.writing():
            for leftover in of_an_earlier_try:
                leftover.unlink()

    def _write(self, name: str, table: pa.Table) -> None:
        self._files[name] = tables.write(self._folder / name, table)

    def add(self, scored: ScoredDataset) -> None:
        task = task_of(scored.settings)
        task.finish(scored)
        self.problems += scored.problems
        if scored.is_refused:
            return
        self.problems += file_problems(scored, any(measure.needs_photo for measure in self._measures))
        dataset, outcomes, ranges = scored.plan, scored.outcomes, scored.ranges
        rows = range(len(dataset.images))
        digests = [outcomes.masks.digests.get(row, "") for row in rows]
        facts = [outcomes.facts.get(row) for row in rows]
        masks = tables.masks_table(dataset.images, facts, digests, dataset.masks, dataset.photos)
        if dataset.regions:
            region_digests = [outcomes.region_digests.get(row, "") for row in rows]
            masks = tables.with_regions(masks, dataset.regions, region_digests)
        self._write(tables.masks_name(len(self._datasets)), masks)
        fingerprint = tables.fingerprint(masks)
        self._datasets.append(DatasetEntry(dataset.name, len(dataset.images), fingerprint, ranges[MASKS]))
        cells = self._add_cells(dataset, outcomes, ranges)
        self.problems += task.review(scored, cells)

    def _add_cells(
        self, dataset: DatasetPlan, outcomes: Outcomes, ranges: dict[str, SetRange]
    ) -> dict[str, ScoredCell]:
        """On threads, since sweeping the thresholds and compressing the tables free the GIL."""
        writing = {}
        with ThreadPoolExecutor(self._workers, "maskboard") as pool:
            for name, files in dataset.predictions.items():
                maps = outcomes.maps[name]
                writing[name] = pool.submit(self._write_cell, len(self._cells), files, maps)
                self._cells.append(
                    CellEntry.of(dataset.name, dataset.submissions[name], len(maps.digests), ranges[name])
                )
                self._reused += len(maps.reused)
        return {name: future.result() for name, future in writing.items()}

    def _write_cell(self, cell: int, files: Sequence[FileRef | None], maps: SetOutcomes) -> ScoredCell:
        rows = maps.rows
        pairs = tables.pairs_table(rows, [maps.digests[row] for row in rows], [files[row] for row in rows])
        self._write(tables.cell_name(cell, "pairs"), pairs)

        records = {}
        for measure in self._measures:
            by_row = maps.records[measure.name]
            records[measure.name] = Records.stack([by_row[row] for row in rows], measure.fields)
            self._write(tables.cell_name(cell, measure.name), tables.records_table(records[measure.name]))
        write_cell_overview(self._folder, cell, records)
        return ScoredCell(np.array(rows, np.int64), Scores(records.__getitem__, np.arange(len(rows))))

    def finish(self) -> None:
        if not any(cell.pairs for cell in self._cells):
            causes = [group.examples[0] for group in group_problems(self.problems) if group.about.severity == "error"]
            raise InputError(joined("\n", ["Nothing could be scored.", *causes]))
        self._write(tables.PROBLEMS, tables.problems_table(self.problems))
        unpacked = workspace.home() / "unpacked"
        sets = [
            files
            for dataset in self._plan.datasets
            for files in (dataset.masks, dataset.photos, dataset.regions, *dataset.predictions.values())
        ]
        zips = {file.location for files in sets for file in files if file and (file.member or file.part)}
        scored = {cell.method for cell in self._cells}
        manifest = replace(
            self._manifest,
            status="complete",
            methods=tuple(method for method in self._plan.methods if method in scored),
            datasets=tuple(self._datasets),
            cells=tuple(self._cells),
            measures=tuple(measure.name for measure in self._measures),
            reused=self._reused,
            files=dict(sorted(self._files.items())),
            archives=tuple(sorted(Path(path).name for path in zips if Path(path).parent == unpacked)),
            has_regions=any(dataset.regions for dataset in self._plan.datasets),
            mask_sources=self._plan.mask_sources,
            outline=self._plan.outline,
        )
        write_json(self._folder / FILE_NAME, manifest)
