"""A complete run on disk. Its scores never change, and its tables load when first needed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from evaluator.errors import InputError, StorageError
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.problems import KINDS, Problem, ProblemGroup, group_problems
from evaluator.inputs.settings import Settings
from evaluator.metrics.measures import MEASURES
from evaluator.metrics.registry import METRICS, STANDARD_KEYS
from evaluator.metrics.scores import Overview, Records, Scores
from evaluator.storage import tables
from evaluator.storage.manifest import FILE_NAME, Manifest, read_json
from evaluator.storage.notes import Attributes, Notes, read_notes, update_notes
from evaluator.storage.overview import read_overview, write_overview
from evaluator.storage.presets import BUILT_IN, DEFAULT, Preset, find_preset

Loaded = TypeVar("Loaded")
_VIEWS_KEPT = 6


def check_files(folder: Path, manifest: Manifest) -> None:
    names = tables.table_names(manifest)
    datasets = [dataset.name for dataset in manifest.datasets]
    cells = {(cell.dataset, cell.method) for cell in manifest.cells}
    consistent = (
        {"standard"} <= set(manifest.measures) <= set(MEASURES)
        and 0 < len(cells) == len(manifest.cells)
        and sorted({dataset for dataset, _ in cells}) == sorted(datasets)
        and sorted({method for _, method in cells}) == sorted(manifest.methods)
        and set(manifest.files) == set(names)
    )
    if not consistent:
        raise StorageError(f"Run {folder.name} is damaged: {FILE_NAME} contradicts itself.")
    for name in names:
        path = folder / name
        if not path.is_file() or path.stat().st_size != manifest.files[name]:
            raise StorageError(f"Run {folder.name} is damaged: {name} is missing or cut short.")


class StoredRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_json(folder / FILE_NAME, Manifest)
        self.id = self.manifest.id
        if self.manifest.status != "complete":
            raise StorageError(
                f"Run {self.id} is not finished. If it was stopped, `maskboard resume {self.id}` goes on."
            )
        check_files(folder, self.manifest)
        self.methods = self.manifest.methods
        self.datasets = tuple(dataset.name for dataset in self.manifest.datasets)
        self.cells = {(cell.dataset, cell.method): index for index, cell in enumerate(self.manifest.cells)}
        self._loaded: dict[tuple[Any, ...], Any] = {}
        self._scores: dict[int, dict[tuple[bytes, bool], Scores]] = {}

    @property
    def settings(self) -> Settings:
        return self.manifest.recipe.settings

    @property
    def notes(self) -> Notes:
        return read_notes(self.folder)

    @property
    def name(self) -> str:
        return self.notes.name or self.id

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """Every metric that its records allow."""
        return tuple(key for key, metric in METRICS.items() if metric.measure in self.manifest.measures)

    @property
    def reported_keys(self) -> tuple[str, ...]:
        """Every standard metric, and each extra one that was asked for."""
        return (*STANDARD_KEYS, *(key for key in self.manifest.recipe.metrics if key in self.keys))

    def require(self, key: str) -> None:
        if key not in self.keys:
            raise InputError(f"Run {self.id} was scored without {key}. Score it again with --metrics {key}.")

    def preset(self, name: str | None = None) -> Preset:
        """A preset that the run's settings allow; by default, the one that the run opens with."""
        if name is None:
            default = BUILT_IN[DEFAULT]
            own = self.notes.preset or replace(default, columns=(*default.columns, *self.manifest.recipe.metrics))
            return replace(own, columns=tuple(key for key in own.columns if key in self.keys) or default.columns)
        preset = find_preset(name)
        if preset.stretch not in (None, self.settings.stretch):
            state = "on" if preset.stretch else "off"
            raise InputError(f"The preset {name} needs the stretch {state}. Score again with --preset {name}.")
        return preset

    def remember(self, key: tuple[Any, ...], load: Callable[[], Loaded]) -> Loaded:
        """Keep something that follows from the run's tables alone for as long as the run is open."""
        if key not in self._loaded:
            self._loaded[key] = load()
        return self._loaded[key]

    def _masks_table(self, dataset: str) -> Any:
        index = self.datasets.index(dataset)
        path, images = self.folder / tables.masks_name(index), self.manifest.datasets[index].images
        return self.remember(("masks", index), lambda: tables.read(path, images))

    def masks(self, dataset: str) -> pd.DataFrame:
        """A row for each mask, in natural order: image, group, group_code, readable and the mask's facts."""

        def load() -> pd.DataFrame:
            table = self._masks_table(dataset)
            with tables.reading(self.folder / tables.masks_name(self.datasets.index(dataset))):
                frame = pd.DataFrame({name: table[name].to_numpy().astype(np.int64) for name in tables.FACTS})
                images = table["image"].cast("string").to_pylist()
            groups = pd.Series([image.rpartition("/")[0] for image in images])
            return frame.assign(image=images, group=groups, group_code=groups.factorize()[0], readable=frame.height > 0)

        return self.remember(("frame", dataset), load)

    def has_groups(self, dataset: str) -> bool:
        return bool(self.masks(dataset).group_code.any())

    def methods_on(self, dataset: str) -> list[str]:
        return [method for method in self.methods if (dataset, method) in self.cells]

    def rows(self, dataset: str, method: str) -> np.ndarray:
        """The rows of `masks(dataset)` that the method was scored on."""
        cell = self.cells[dataset, method]

        def load() -> np.ndarray:
            path, pairs = self.folder / tables.cell_name(cell, "pairs"), self.manifest.cells[cell].pairs
            return tables.read_rows(path, pairs, self.manifest.datasets[self.datasets.index(dataset)].images)

        return self.remember(("rows", cell), load)

    def records(self, dataset: str, method: str, measure: str) -> Records:
        cell = self.cells[dataset, method]
        name, pairs = tables.cell_name(cell, measure), self.manifest.cells[cell].pairs
        return self.remember((measure, cell), lambda: tables.read_records(self.folder / name, measure, pairs))

    def _overview(self, cell: int) -> Overview | None:
        pairs = self.manifest.cells[cell].pairs
        return self.remember(("overview", cell), lambda: read_overview(self.folder, cell, pairs))

    def read_ahead(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Load the standard records before a view needs them, and write any overview that is out of date."""
        for (dataset, method), cell in self.cells.items():
            if stop():
                return
            records = self.records(dataset, method, "standard")
            if self._overview(cell) is None:
                write_overview(self.folder, cell, records)

    def scores(self, dataset: str, method: str, kept: np.ndarray, by_group: bool = False) -> Scores:
        """The method's scores on the kept masks. The last few selections remember their curves."""
        cell = self.cells[dataset, method]
        recent = self._scores.setdefault(cell, {})
        key = np.packbits(kept).tobytes(), by_group
        scores = recent.pop(key, None)
        if scores is None:
            rows = self.rows(dataset, method)
            picked = np.flatnonzero(kept[rows])
            groups = self.masks(dataset).group_code.to_numpy()[rows[picked]] if by_group else None
            scores = Scores(partial(self.records, dataset, method), picked, groups, self._overview(cell))
        recent[key] = scores
        for stale in list(recent)[:-_VIEWS_KEPT]:
            recent.pop(stale, None)
        return scores

    def mask_file(self, dataset: str, row: int) -> tuple[FileRef | None, str]:
        """The file and the digest that it had when it was scored."""
        table = self._masks_table(dataset)
        return tables.file_at(table, "mask", row), table["digest"][row].as_py()

    def photo_file(self, dataset: str, row: int) -> FileRef | None:
        return tables.file_at(self._masks_table(dataset), "photo", row)

    def map_file(self, dataset: str, method: str, row: int) -> tuple[FileRef | None, str]:
        cell = self.cells.get((dataset, method))
        if cell is None or not (found := np.flatnonzero(self.rows(dataset, method) == row)).size:
            return None, ""
        table = self.remember(("pairs", cell), lambda: tables.read(self.folder / tables.cell_name(cell, "pairs")))
        return tables.file_at(table, "map", int(found[0])), table["digest"][int(found[0])].as_py()

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return tables.read_problems(self.folder / tables.PROBLEMS)

    @cached_property
    def problem_groups(self) -> list[ProblemGroup]:
        return group_problems(self.problems)

    @cached_property
    def flags(self) -> dict[tuple[str, str], list[str]]:
        """For each cell, the errors and warnings that bear on its scores."""
        counts = Counter((p.dataset, p.method, p.kind) for p in self.problems if KINDS[p.kind].severity != "note")
        flags: dict[tuple[str, str], list[str]] = {}
        for (dataset, method, kind), count in counts.items():
            for affected in [method] if method else self.methods:
                flags.setdefault((dataset, affected), []).append(f"{KINDS[kind].title}: {count:,}")
        return flags

    def set_star(self, dataset: str, image: str, starred: bool) -> None:
        def change(old: Notes) -> Notes:
            others = [star for star in old.stars if star != (dataset, image)]
            return replace(old, stars=(*others, (dataset, image)) if starred else tuple(others))

        update_notes(self.folder, change)

    def add_attributes(self, attributes: Attributes) -> None:
        """A dataset's values of an attribute replace its earlier ones; other datasets keep theirs."""

        def change(old: Notes) -> Notes:
            merged = {name: old.attributes.get(name, {}) | values for name, values in attributes.items()}
            return replace(old, attributes=old.attributes | merged)

        update_notes(self.folder, change)
