"""Runs that are built from the stored records of others, without their maps or the cache."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa

from evaluator.advice import Message, Use
from evaluator.errors import InputError
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.names import counted, folder_key, some_of
from evaluator.inputs.problems import Problem
from evaluator.options import Settings
from evaluator.storage import notes, store, tables
from evaluator.storage.manifest import FILE_NAME, CellEntry, DatasetEntry, Manifest, write_json
from evaluator.storage.overview import write_cell_overview
from evaluator.storage.pictures import pointing_home
from evaluator.storage.stored import StoredRun

Cell = tuple[str, str]  # a dataset and the name of a submission


@dataclass(frozen=True)
class Part:
    """What is taken from one run."""

    run: StoredRun
    cells: Collection[Cell]  # by its own names
    names: dict[str, str]  # what its datasets are called in the new run
    rows: Mapping[str, np.ndarray] | None = None  # of each dataset's masks, ascending; None for all

    def mask_rows(self, dataset: str) -> np.ndarray:
        return np.arange(self.run.dataset_entry(dataset).images) if self.rows is None else self.rows[dataset]

    @classmethod
    def of(cls, run: StoredRun, cells: Collection[Cell] | None = None) -> "Part":
        return cls(run, list(run.cells) if cells is None else cells, {name: name for name in run.datasets})


def mask_digests(run: StoredRun, dataset: str) -> list[str]:
    return tables.mask_digests(run.masks_table(dataset))


def maps_of(run: StoredRun, cell: Cell) -> tuple[str, ...]:
    """Equal for cells that scored the same files."""
    return tuple(run.pairs_table(*cell)["digest"].to_pylist())


def settings_difference(first: Settings, second: Settings, has_floats: bool = True) -> str | None:
    """Return the settings that differ, in words. The stretch of floats is nothing to runs that have none."""
    mine, theirs = asdict(first), asdict(second if has_floats else replace(second, stretch_floats=first.stretch_floats))
    compared = [name for name, option in Settings.declared().items() if not option.is_of_the_files]
    different = [name for name in compared if mine[name] != theirs[name]]
    return ", ".join(f"{name} is {mine[name]} and {theirs[name]}" for name in different) or None


def may_have_floats(run: StoredRun) -> bool:
    """A recorded run of an earlier format does not tell."""
    return run.has_floats or run.manifest.is_recorded


def masks_difference(first: StoredRun, dataset: str, second: StoredRun, other: str) -> str:
    mine = dict(zip(first.masks(dataset).image, mask_digests(first, dataset), strict=True))
    theirs = dict(zip(second.masks(other).image, mask_digests(second, other), strict=True))
    if lone := sorted(mine.keys() ^ theirs.keys()):
        return f"{len(mine):,} and {len(theirs):,} masks, and only one side has {some_of(lone)}"
    changed = [image for image in mine if mine[image] != theirs[image]]
    return Message(
        f"{counted(len(changed), 'file')} with other bytes or another ", Use("region"), f", such as {some_of(changed)}"
    )


def namesake(dataset: str, run: StoredRun) -> str | None:
    return next((name for name in run.datasets if folder_key(name) == folder_key(dataset)), None)


def with_same_masks(run: StoredRun, dataset: str, other: StoredRun) -> str | None:
    """The other run's dataset that is this one. Clean and foggy images share their masks, so the name comes first."""
    same_name = namesake(dataset, other)
    candidates = [same_name] if same_name else [name for name in other.datasets if not namesake(name, run)]
    digests = mask_digests(run, dataset)
    fitting = [name for name in candidates if mask_digests(other, name) == digests]
    twins = [name for name in run.datasets if not namesake(name, other) and mask_digests(run, name) == digests]
    if not same_name and fitting and len(fitting) + len(twins) > 2:
        raise InputError(f"{some_of([*twins, *fitting], 6)} have the same masks. Name the datasets alike in both runs.")
    return fitting[0] if fitting else None


def joining(run: StoredRun, earlier: Sequence[Part]) -> Part:
    """All of a run, with its datasets called as in the earlier parts."""
    names = {}
    for part in earlier:
        both = f"Runs {part.run.id} and {run.id}"
        has_floats = may_have_floats(part.run) or may_have_floats(run)
        if difference := settings_difference(part.run.settings, run.settings, has_floats):
            raise InputError(f"{both} were scored with different settings: {difference}.")
        for dataset in run.datasets:
            if same := with_same_masks(run, dataset, part.run):
                names[dataset] = part.names[same]
            elif other := namesake(dataset, part.run):
                difference = masks_difference(part.run, other, run, dataset)
                raise InputError(f"{both} have different masks for {other}: ", difference, ".")
    return Part(run, list(run.cells), {dataset: names.get(dataset, dataset) for dataset in run.datasets})


def _problems(part: Part, own_datasets: Collection[str]) -> list[Problem]:
    """Those about what is taken. A dataset's own come with the part that gives its masks."""
    # A problem may concern one submission, or its method as a whole.
    cells = {*part.cells, *((cell[0], part.run.method_of(cell)) for cell in part.cells)}
    methods = {method for _, method in cells}

    def is_taken(problem: Problem) -> bool:
        if problem.dataset and problem.method:
            return (problem.dataset, problem.method) in cells
        if problem.dataset in part.run.datasets:
            return problem.dataset in own_datasets
        return not problem.method or problem.method in methods

    taken = filter(is_taken, part.run.problems)
    return [replace(problem, dataset=part.names.get(problem.dataset, problem.dataset)) for problem in taken]


class _Assembly:
    def __init__(self, folder: Path, measures: Sequence[str]) -> None:
        self._folder = folder
        self._measures = measures
        self.files: dict[str, int] = {}
        self.datasets: dict[str, DatasetEntry] = {}
        self.cells: list[CellEntry] = []
        self.problems: list[Problem] = []
        self._owners: dict[tuple[str, tuple[str, ...]], tuple[StoredRun, str]] = {}  # by dataset and maps

    def write(self, name: str, table: pa.Table) -> None:
        self.files[name] = tables.write(self._folder / name, table)

    def add(self, part: Part) -> None:
        run = part.run
        used = {dataset for dataset, _ in part.cells}
        new = [dataset for dataset in run.datasets if dataset in used and part.names[dataset] not in self.datasets]
        for dataset in new:
            self._add_dataset(part, dataset)
        for cell in part.cells:
            self._add_cell(part, cell)
        self.problems += _problems(part, new)

    def _add_dataset(self, part: Part, dataset: str) -> None:
        run, name = part.run, part.names[dataset]
        masks = pointing_home(run.masks_table(dataset), run.folder).take(part.mask_rows(dataset))
        self.write(tables.masks_name(len(self.datasets)), masks)
        entry = replace(run.dataset_entry(dataset), name=name, images=len(masks))
        self.datasets[name] = entry if part.rows is None else replace(entry, fingerprint=tables.fingerprint(masks))

    def _add_cell(self, part: Part, cell: Cell) -> None:
        run, dataset, index = part.run, part.names[cell[0]], len(self.cells)
        _, rows, pairs = np.intersect1d(part.mask_rows(cell[0]), run.rows(*cell), return_indices=True)
        table = pointing_home(run.pairs_table(*cell), run.folder).take(pairs)
        self.write(tables.cell_name(index, "pairs"), table.drop_columns("row").append_column("row", pa.array(rows)))
        records = {measure: run.records(*cell, measure).take(pairs) for measure in self._measures}
        for measure, of_measure in records.items():
            self.write(tables.cell_name(index, measure), tables.records_table(of_measure))
        write_cell_overview(self._folder, index, records)
        self.cells.append(replace(run.manifest.cells[run.cells[cell]], dataset=dataset, pairs=len(pairs)))

        method, maps = cell[1], maps_of(run, cell)
        owner, twin = self._owners.setdefault((dataset, maps), (run, method))
        if maps and owner is not run:
            self.problems.append(Problem("copy", method, f"Its maps are the same files as {twin}'s.", dataset, method))


def assemble(folder: Path, manifest: Manifest, parts: Sequence[Part], problems: Sequence[Problem] = ()) -> Manifest:
    """Write the parts' tables into a folder, with the measures that all have. Returns the manifest for them."""
    runs = [part.run for part in parts if part.cells]
    measures = [measure for measure in runs[0].measures if all(measure in run.measures for run in runs)]
    assembly = _Assembly(folder, measures)
    for part in parts:
        assembly.add(part)
    metrics = runs[0].task.metrics
    asked_for = dict.fromkeys(key for run in runs for key in run.extra_keys if key in metrics)
    keys = tuple(key for key in asked_for if metrics[key].measure in measures)
    own_metrics = tuple(own for own in runs[0].own_metrics if own.measure.name in measures)
    all_own = dict.fromkeys(own.name for run in runs for own in run.own_metrics if own.measure.name not in measures)
    if lost := [key for key in (*asked_for, *all_own) if key not in keys]:
        assembly.problems.append(Problem("reading", some_of(lost, 6), "Not all methods have it, so it is left out."))
    assembly.write(tables.PROBLEMS, tables.problems_table(list(dict.fromkeys([*assembly.problems, *problems]))))
    methods = {cell.method for cell in assembly.cells}
    return replace(
        manifest,
        status="complete",
        recipe=replace(manifest.recipe, metrics=keys),
        methods=tuple(dict.fromkeys(method for run in runs for method in run.methods if method in methods)),
        datasets=tuple(assembly.datasets.values()),
        cells=tuple(assembly.cells),
        measures=tuple(measures),
        own_metrics=own_metrics,
        files=assembly.files,
        archives=tuple(sorted({name for run in runs for name in run.manifest.archives})),
        mask_sources=tuple(dict.fromkeys(path for run in runs for path in run.manifest.mask_sources)),
        has_regions=any(run.manifest.has_regions for run in runs),
        is_recorded=any(run.manifest.is_recorded for run in runs),
        inherited=tuple(dict.fromkeys(path for run in runs for path in run.manifest.all_paths)),
    )


def _merged_notes(parts: Sequence[Part], name: str) -> notes.Notes:
    all_notes = [part.run.notes for part in parts]
    merged = replace(all_notes[0], name=name or " + ".join(notes.name for notes in all_notes))
    for part, other in zip(parts[1:], all_notes[1:], strict=True):
        merged = merged.followed_by(other, part.names)
    return merged


def combine_runs(runs: Sequence[StoredRun], name: str = "") -> StoredRun:
    parts: list[Part] = []
    taken: dict[Cell, tuple[StoredRun, Cell]] = {}
    for run in runs:
        part = joining(run, parts)
        cells = []
        for dataset, method in part.cells:
            owner, cell = taken.setdefault((part.names[dataset], method), (run, (dataset, method)))
            if owner is run and not any(earlier.run is run for earlier in parts):
                cells.append(cell)
            elif maps_of(owner, cell) != maps_of(run, (dataset, method)):
                raise InputError(
                    f"Runs {owner.id} and {run.id} have different maps for {method} on {dataset}. "
                    "Score one under another name, with ",
                    Use("preds", "NAME=PATH"),
                    ".",
                )
        parts.append(replace(part, cells=cells))
    manifest = Manifest(store.reserve_id(), datetime.now(UTC).isoformat(), Recipe(settings=runs[0].settings))
    with store.staging(manifest.id) as folder:
        manifest = assemble(folder, manifest, parts)
        write_json(folder / notes.FILE_NAME, _merged_notes(parts, name))
        write_json(folder / FILE_NAME, replace(manifest, kept=manifest.methods, reused=manifest.pairs))
    return store.open_run(manifest.id)
