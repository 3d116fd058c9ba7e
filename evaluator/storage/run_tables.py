"""The tables of a complete run on disk. They load when first needed."""

import json
import os
from collections.abc import Iterator
from itertools import chain, starmap
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evaluator.errors import StorageError
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.names import group_of
from evaluator.inputs.problems import Problem
from evaluator.inputs.submissions import Submission
from evaluator.memo import Memo
from evaluator.metrics.records import Records
from evaluator.storage import tables
from evaluator.storage.manifest import FILE_NAME, DatasetEntry, Manifest, read_json
from evaluator.storage.migration import tables_of_measures
from evaluator.storage.notes import Notes, read_notes


def check_files(folder: Path, manifest: Manifest) -> None:
    task = manifest.task
    names = tables.table_names(manifest)
    cells = {(cell.dataset, cell.submission.name) for cell in manifest.cells}
    is_consistent = (
        set(task.standard_measures) <= set(tables_of_measures(manifest)) <= set(task.measures)
        and 0 < len(cells) == len(manifest.cells)
        and sorted({dataset for dataset, _ in cells}) == sorted(dataset.name for dataset in manifest.datasets)
        and sorted({cell.method for cell in manifest.cells}) == sorted(manifest.methods)
        and set(manifest.files) == set(names)
    )
    if not is_consistent:
        raise StorageError(f"Run {folder.name} is damaged: {FILE_NAME} contradicts itself.")
    for name in names:
        path = folder / name
        if not path.is_file() or path.stat().st_size != manifest.files[name]:
            raise StorageError(f"Run {folder.name} is damaged: {name} is missing or cut short.")


class RunTables:
    """`roots` are the folders from which its images may be read."""

    def __init__(self, folder: Path, roots: Roots = ANYWHERE) -> None:
        manifest = read_json(folder / FILE_NAME, Manifest)
        if manifest.status != "complete":
            raise StorageError(
                f"Run {manifest.id} is not finished. If it was stopped, `maskboard resume {manifest.id}` goes on."
            )
        check_files(folder, manifest)
        self._adopt(folder, roots, manifest)

    def _adopt(self, folder: Path, roots: Roots, manifest: Manifest) -> None:
        self.folder = folder
        self.roots = roots
        self.manifest = manifest
        self.id = manifest.id
        self.version = manifest.version
        self.settings = manifest.recipe.settings
        self.task = manifest.task
        self.own_metrics = manifest.own_metrics
        self.has_regions = manifest.has_regions
        self.has_floats = any(cell.range.floats for cell in manifest.cells)
        self.has_confidences = any(cell.range.has_confidences for cell in manifest.cells)
        self.usual_preset = self.task.usual_preset(self.settings, [cell.range for cell in manifest.cells])
        has_only_floats = all(cell.range.floats for cell in manifest.cells)
        self.has_stretched_maps = self.settings.stretch and (self.settings.stretch_floats or not has_only_floats)
        self.extra_keys = manifest.recipe.metrics
        self.methods = manifest.methods
        self.datasets = tuple(dataset.name for dataset in manifest.datasets)
        self.cells = {(cell.dataset, cell.submission.name): index for index, cell in enumerate(manifest.cells)}
        self._tables = tables_of_measures(manifest)
        self.measures = tuple(self._tables)
        self._loaded = Memo()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.folder, self.roots)

    @property
    def notes(self) -> Notes:
        return read_notes(self.folder)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self._loaded.get("problems", lambda: tables.read_problems(self.folder / tables.PROBLEMS))

    def dataset_entry(self, dataset: str) -> DatasetEntry:
        return self.manifest.datasets[self.datasets.index(dataset)]

    def fingerprint(self, dataset: str) -> str:
        return self.dataset_entry(dataset).fingerprint

    def label_colours(self, dataset: str) -> dict[int, int]:
        return self._loaded.get(("colours", dataset), lambda: dict(self.dataset_entry(dataset).range.colours))

    def submissions(self, dataset: str) -> list[Submission]:
        submissions = (cell.submission for cell in self.manifest.cells if cell.dataset == dataset)
        return self._loaded.get(
            ("submissions", dataset), lambda: sorted(submissions, key=lambda submission: submission.order)
        )

    def method_of(self, cell: tuple[str, str]) -> str:
        return self.manifest.cells[self.cells[cell]].method

    def _masks_path(self, dataset: str) -> Path:
        return self.folder / tables.masks_name(self.datasets.index(dataset))

    def _cell_path(self, dataset: str, submission: str, table: str) -> Path:
        return self.folder / tables.cell_name(self.cells[dataset, submission], table)

    def _pairs(self, dataset: str, submission: str) -> int:
        return self.manifest.cells[self.cells[dataset, submission]].pairs

    def masks_table(self, dataset: str) -> pa.Table:
        images = self.dataset_entry(dataset).images
        return self._loaded.get(("masks table", dataset), lambda: tables.read_files(self._masks_path(dataset), images))

    def pairs_table(self, dataset: str, submission: str) -> pa.Table:
        path = self._cell_path(dataset, submission, "pairs")
        return self._loaded.get(("pairs table", dataset, submission), lambda: tables.read_files(path))

    def masks(self, dataset: str) -> pd.DataFrame:
        def load() -> pd.DataFrame:
            table = self.masks_table(dataset)
            with tables.reading(self._masks_path(dataset)):
                facts = {name: table[name].to_numpy().astype(np.int64) for name in tables.FACTS}
                images = table["image"].cast("string").to_pylist()
                spacings = pd.Series(list(map(tuple, table["spacing"].to_pylist())))
            groups = pd.Series([group_of(image) for image in images])
            names = {"image": images, "group": groups, "group_code": groups.factorize()[0]}
            return pd.DataFrame(facts | names | {"spacing": spacings, "readable": facts["height"] > 0})

        return self._loaded.get(("masks", dataset), load)

    def rows(self, dataset: str, submission: str) -> np.ndarray:
        def load() -> np.ndarray:
            path = self._cell_path(dataset, submission, "pairs")
            return tables.read_rows(path, self._pairs(dataset, submission), self.dataset_entry(dataset).images)

        return self._loaded.get(("rows", dataset, submission), load)

    def records(self, dataset: str, submission: str, measure: str) -> Records:
        def load() -> Records:
            path = self._cell_path(dataset, submission, self._tables[measure])
            return tables.read_records(path, self.task.measures[measure], self._pairs(dataset, submission))

        return self._loaded.get(("records", dataset, submission, measure), load)

    def rows_with_maps(self, dataset: str, submission: str) -> np.ndarray:
        rows = self.rows(dataset, submission)
        if not self.manifest.is_recorded:
            return rows
        return rows[np.array(list(map(bool, self.pairs_table(dataset, submission)["map_location"].to_pylist())), bool)]

    def file_locations(self) -> Iterator[str]:
        """Yield the path of each file that was scored, or of the zip that holds it."""
        of_masks = map(self.masks_table, self.datasets)
        for table in chain(of_masks, starmap(self.pairs_table, self.cells)):
            for column in (name for name in table.column_names if name.endswith("_location")):
                yield from map(os.fsdecode, table[column].unique().to_pylist())
                for listed in filter(None, table[column.replace("_location", "_slices")].to_pylist()):
                    yield from (location for _, location, _ in json.loads(listed))
