"""Writing a run's tables, one dataset at a time."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from evaluator import workspace
from evaluator.engine.findings import Outcomes, ambiguous_masks, file_problems, score_problems
from evaluator.engine.passes import MASKS
from evaluator.errors import InputError
from evaluator.inputs.files.refs import digest
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.problems import group_problems
from evaluator.metrics.measures import MEASURES
from evaluator.metrics.scores import Records
from evaluator.storage import store, tables
from evaluator.storage.manifest import CellEntry, DatasetEntry, Manifest
from evaluator.storage.overview import write_overview


class RunWriter:
    def __init__(self, manifest: Manifest, plan: Plan, measures: tuple[str, ...]) -> None:
        self._manifest, self._plan, self._measures = manifest, plan, measures
        self._folder = store.folder_of(manifest.id)
        self._problems, self._reused = list(plan.problems), 0
        self._datasets: list[DatasetEntry] = []
        self._cells: list[CellEntry] = []
        self._files: dict[str, int] = {}
        with workspace.writing():
            for leftover in [
                *self._folder.glob("*.parquet"),
                *self._folder.glob(".*.part"),
            ]:  # of an earlier try
                leftover.unlink()

    def _write(self, name: str, table: pa.Table) -> None:
        self._files[name] = tables.write(self._folder / name, table)

    def add(self, dataset: DatasetPlan, outcomes: Outcomes, ranges: dict[str, SetRange]) -> None:
        if ambiguous := ambiguous_masks(dataset, outcomes, self._manifest.recipe.settings):
            self._problems.append(ambiguous)
            return
        self._problems += file_problems(dataset, outcomes, "context_camouflage" in self._measures)
        digests = [result.mask.digest if result else "" for result in outcomes]
        facts = [result.facts if result else None for result in outcomes]
        masks = tables.masks_table(dataset.images, facts, digests, dataset.masks, dataset.photos)
        self._write(tables.masks_name(len(self._datasets)), masks)
        fingerprint = digest(ascii(list(zip(dataset.images, digests, strict=True))).encode())[:12]
        self._datasets.append(DatasetEntry(dataset.name, len(dataset.images), fingerprint, ranges[MASKS]))
        cells = {method: self._add_cell(dataset, method, outcomes, ranges[method]) for method in dataset.predictions}
        self._problems += score_problems(dataset, cells)

    def _add_cell(
        self, dataset: DatasetPlan, method: str, outcomes: Outcomes, set_range: SetRange
    ) -> tuple[np.ndarray, Records]:
        maps = [result.maps.get(method) if result else None for result in outcomes]
        scored = {row: one for row, one in enumerate(maps) if one and one.records}
        files, cell = [dataset.predictions[method][row] for row in scored], len(self._cells)
        self._write(
            tables.cell_name(cell, "pairs"),
            tables.pairs_table(list(scored), [one.digest for one in scored.values()], files),
        )
        records = {
            name: Records.stack([one.records[name] for one in scored.values()], MEASURES[name].fields)
            for name in self._measures
        }
        for name, own in records.items():
            self._write(tables.cell_name(cell, name), tables.records_table(own))
        write_overview(self._folder, cell, records["standard"])
        self._cells.append(CellEntry(dataset.name, method, len(scored), set_range))
        self._reused += sum(one.reused for one in scored.values())
        return np.array(list(scored), np.int64), records["standard"]

    def finish(self) -> None:
        if not any(cell.pairs for cell in self._cells):
            causes = [group.examples[0] for group in group_problems(self._problems) if group.about.severity == "error"]
            raise InputError("\n".join(["Nothing could be scored.", *causes]))
        self._write(tables.PROBLEMS, tables.problems_table(self._problems))
        datasets, unpacked = self._plan.datasets, workspace.home() / "unpacked"
        sets = [files for d in datasets for files in (d.masks, d.photos, *d.predictions.values())]
        zips = {file.location for files in sets for file in files if file and file.member}
        scored = {cell.method for cell in self._cells}
        manifest = replace(
            self._manifest,
            status="complete",
            methods=tuple(method for method in self._plan.methods if method in scored),
            datasets=tuple(self._datasets),
            cells=tuple(self._cells),
            measures=self._measures,
            reused=self._reused,
            files=self._files,
            archives=tuple(sorted(Path(path).name for path in zips if Path(path).parent == unpacked)),
            mask_sources=self._plan.mask_sources,
        )
        store.save_manifest(manifest)
