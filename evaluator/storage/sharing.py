"""A run as one file: a zip of its folder, optionally with its images.

An incoming file is untrusted. Only known names are taken from it, every table is read once to
check it, and all that it says about paths is dropped.
"""

import hashlib
import secrets
import shutil
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from evaluator import workspace
from evaluator.errors import InputError, StorageError
from evaluator.inputs.files import zips
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.files.repacking import Budget
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.names import without_absolute_paths
from evaluator.inputs.problems import Problem
from evaluator.storage import notes, store, tables
from evaluator.storage.combining import Part, assemble
from evaluator.storage.manifest import FILE_NAME, FORMAT, Manifest, read_json, write_json
from evaluator.storage.pictures import BUNDLED
from evaluator.storage.run_tables import check_files
from evaluator.storage.stored import StoredRun

EXTENSION = "maskboard"


@dataclass(frozen=True)
class Share:
    """What goes into a shared file."""

    part: Part
    notes: notes.Notes
    problems: Callable[[Sequence[Problem]], Sequence[Problem]]  # from those of its cells to those that it may hold
    has_outline: bool  # The outline names every folder of the run.


def _detach(folder: Path, manifest: Manifest, bundled: set[str]) -> None:
    """Rewrite a run's folder so that it points at its bundled images and at nothing else."""
    sizes = dict(manifest.files)
    prefixes: dict[str, tuple[str, ...]] = {
        tables.masks_name(index): ("mask", "photo") for index in range(len(manifest.datasets))
    }
    prefixes |= {tables.cell_name(index, "pairs"): ("map",) for index in range(len(manifest.cells))}
    for name, kinds in prefixes.items():
        table = tables.read_files(folder / name)
        with tables.reading(folder / name):
            for kind in (*kinds, "region") if tables.has_regions(table) else kinds:
                shown = map(without_absolute_paths, table[f"{kind}_shown"].cast(pa.string()).to_pylist())
                files = [_in_bundle(path, _member(name, kind, row), bundled) for row, path in enumerate(shown)]
                table = tables.with_files(table, kind, files)
            table["digest"].cast(pa.string())  # refuses a table without usable digests
        sizes[name] = tables.write(folder / name, table)
    write_json(folder / notes.FILE_NAME, replace(notes.read_notes(folder), table_files=()))
    recipe = Recipe(settings=manifest.recipe.settings, metrics=manifest.recipe.metrics)
    detached = replace(manifest, recipe=recipe, files=sizes, archives=(), mask_sources=(), inherited=())
    write_json(folder / FILE_NAME, detached)


def _member(table: str, kind: str, row: int) -> str:
    return f"{table.removesuffix('.parquet')}/{kind}-{row}"


def _in_bundle(shown: str, member: str, bundled: set[str]) -> FileRef:
    return FileRef(shown, BUNDLED, member) if member in bundled else FileRef(shown, "")


def _checked_names(path: Path) -> set[str]:
    """A zip's files, within the limits. The bundle of images counts only toward the total."""
    entries = [entry for entry in zips.files_and_links(str(path)) if not zips.is_link(entry)]
    Budget().add(entries=len(entries), total=sum(entry.file_size for entry in entries))
    for entry in entries:
        zips.check_readable(entry)
        if entry.filename != BUNDLED:
            zips.check_size(entry)
    return {entry.filename for entry in entries}


def _rows_with_masks(run: StoredRun, dataset: str) -> list[int]:
    locations = run.masks_table(dataset)["mask_location"].to_pylist()
    return [row for row in run.masks(dataset).query("readable").index if locations[row] or not run.manifest.is_recorded]


def _bundle_images(run: StoredRun, path: Path) -> set[str]:
    with zipfile.ZipFile(path, "w") as bundle:
        for index, dataset in enumerate(run.datasets):
            for row in _rows_with_masks(run, dataset):
                sample = run.sample(dataset, row)
                bundle.writestr(_member(tables.masks_name(index), "mask", row), sample.mask_bytes())
                if region := sample.region_bytes():
                    bundle.writestr(_member(tables.masks_name(index), "region", row), region)
                if photo := sample.has_photo and sample.photo_without_metadata():
                    bundle.writestr(_member(tables.masks_name(index), "photo", row), photo)
        for (dataset, method), cell in run.cells.items():
            for row in run.rows_with_maps(dataset, method).tolist():
                pair = int(np.searchsorted(run.rows(dataset, method), row))
                data = run.sample(dataset, row).map_bytes(method)
                bundle.writestr(_member(tables.cell_name(cell, "pairs"), "map", pair), data)
        return set(bundle.namelist())


def _copy_part(share: Share, folder: Path) -> Manifest:
    manifest = assemble(folder, replace(share.part.run.manifest, format=FORMAT, launch=""), [share.part])
    for overview in folder.glob("overview-*"):
        overview.unlink()
    problems = share.problems(tables.read_problems(folder / tables.PROBLEMS))
    size = tables.write(folder / tables.PROBLEMS, tables.problems_table(problems))
    outline = [replace(row, where=without_absolute_paths(row.where)) for row in manifest.outline if share.has_outline]
    manifest = replace(
        manifest,
        outline=tuple(outline),
        kept=tuple(method for method in manifest.kept if method in manifest.methods),
        reused=min(manifest.reused, manifest.pairs),
        files=manifest.files | {tables.PROBLEMS: size},
    )
    write_json(folder / FILE_NAME, manifest)
    write_json(folder / notes.FILE_NAME, share.notes)
    return manifest


def check_images(part: Part) -> None:
    """Raise what sharing them would, without packing anything."""
    run = part.run
    for dataset in {dataset for dataset, _ in part.cells}:
        for row in np.intersect1d(_rows_with_masks(run, dataset), part.mask_rows(dataset)).tolist():
            sample = run.sample(dataset, row)
            sample.mask_bytes()
            sample.region_bytes()
            if sample.has_photo:
                sample.photo_bytes()
    for dataset, method in part.cells:
        for row in np.intersect1d(run.rows_with_maps(dataset, method), part.mask_rows(dataset)).tolist():
            run.sample(dataset, row).map_bytes(method)


def write_shared(share: Share, target: IO[bytes], with_images: bool) -> None:
    scratch = workspace.folder("runs", f".share-{secrets.token_hex(8)}")
    try:
        with workspace.writing():
            manifest = _copy_part(share, scratch)
            copy = StoredRun(scratch, share.part.run.roots)
            bundled = _bundle_images(copy, scratch / BUNDLED) if with_images else set()
        _detach(scratch, manifest, bundled)
        with zipfile.ZipFile(target, "w") as archive:
            for path in sorted(scratch.iterdir()):
                archive.write(path, path.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _unpack(path: Path, folder: Path) -> None:
    names = _checked_names(path)
    if FILE_NAME not in names:
        raise InputError("This is not a shared run: it has no manifest.")
    workspace.write_bytes(folder / FILE_NAME, read_bytes(FileRef("", str(path), FILE_NAME)))
    manifest = read_json(folder / FILE_NAME, Manifest)
    known = {*tables.table_names(manifest), notes.FILE_NAME, BUNDLED}
    with zipfile.ZipFile(path) as archive:
        for name in names & known:
            if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("It was packed again by another program. Ask for the original file.")
            with archive.open(name) as source, workspace.writing(), (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target)
    for table in folder.glob("*.parquet"):
        tables.check_size(table)


def _verify(run: StoredRun) -> None:
    """Read everything once, so that a bad file fails now and not on some page later."""
    _ = run.notes, run.problems
    for dataset, method in run.cells:
        if not run.masks(dataset).readable.to_numpy()[run.rows(dataset, method)].all():
            raise StorageError("It has scores for masks that it lacks.")
        for measure in run.measures:
            run.records(dataset, method, measure)


def open_shared(path: Path) -> StoredRun:
    """Add a shared run to the workspace, under an id of its own. Opening the same file again finds that run."""
    run_id = "shared"  # for the message, if the file cannot even be read
    try:
        with path.open("rb") as file:
            run_id = f"shared-{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"
        lock = store.claim(run_id)
        try:
            if not (workspace.home() / "runs" / run_id).is_dir():
                with store.staging(run_id) as folder:
                    _unpack(path, folder)
                    manifest = replace(read_json(folder / FILE_NAME, Manifest), id=run_id)
                    check_files(folder, manifest)
                    has_images = (folder / BUNDLED).exists()
                    _detach(folder, manifest, _checked_names(folder / BUNDLED) if has_images else set())
                    zips.close_zips()
                    _verify(StoredRun(folder))
        finally:
            lock.release()
    except (InputError, StorageError, OSError, *zips.ZIP_ERRORS) as error:
        cause = str(error).replace(f"Run .{run_id} ", "The run ")
        raise InputError(f"{path.name} cannot be opened as a shared run. {cause}") from None
    return store.open_run(run_id)
