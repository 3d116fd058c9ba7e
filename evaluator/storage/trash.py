"""Deleted runs, which can be restored for 30 days."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from evaluator import own_files, workspace
from evaluator.errors import InputError, StorageError
from evaluator.inputs.files.zips import close_zips
from evaluator.storage import commit_log, store
from evaluator.storage.manifest import FILE_NAME, Manifest, read_json, write_json
from evaluator.storage.notes import Notes, read_notes

DAYS_KEPT = 30
_FOLDER = ".maskboard-trash"  # among the runs, so that one rename moves a run there on any disk
_ENTRY = re.compile(r"(?P<nanoseconds>\d+)@(?P<id>.+)")
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class DeletedRun:
    id: str
    folder: Path
    deleted: float  # seconds since 1970

    @property
    def manifest(self) -> Manifest | None:
        """None if it is damaged."""
        with suppress(StorageError):
            return read_json(self.folder / FILE_NAME, Manifest)
        return None

    @property
    def name(self) -> str:
        notes = Notes()
        with suppress(StorageError):
            notes = read_notes(self.folder)
        return notes.name or self.id

    @property
    def days_left(self) -> float:
        return DAYS_KEPT - (time.time() - self.deleted) / _SECONDS_A_DAY


def folder() -> Path:
    return workspace.home() / "runs" / _FOLDER


def contents() -> list[DeletedRun]:
    """Return the deleted runs, the latest first."""
    entries = ((path, _ENTRY.fullmatch(path.name)) for path in own_files.entries(folder()))
    runs = [DeletedRun(parts["id"], path, int(parts["nanoseconds"]) / 1e9) for path, parts in entries if parts]
    return sorted(runs, key=lambda run: run.deleted, reverse=True)


def delete(run_id: str) -> DeletedRun:
    """Move a run to the trash. One that is being scored is refused."""
    source = store.folder_of(run_id)
    lock = store.claim(run_id)
    try:
        now = time.time_ns()
        target = workspace.folder("runs", _FOLDER) / f"{now}@{run_id}"
        close_zips()  # Windows cannot move a shared run whose images are open.
        with workspace.writing():
            source.rename(target)
    finally:
        lock.release()
    return DeletedRun(run_id, target, now / 1e9)


def find(run_id: str) -> DeletedRun:
    """Return the run of this id that was deleted last; for "latest", of any id."""
    for run in contents():
        if run_id in (run.id, "latest"):
            return run
    raise InputError(f"The trash has no run {run_id!r}.")


def _launches(run_folder: Path) -> set[str]:
    commits = commit_log.open_commits(run_folder, commit_log.all_names(run_folder))
    return {commit.manifest.launch for commit in commits.sound.values()}


def _is_continued_in(run: DeletedRun, living: Path) -> bool:
    """A training that outlives its run's deletion begins a new run under the same id."""
    if _launches(run.folder).isdisjoint(_launches(living)):
        return False
    cells = [set(map(commit_log.cell_key_in, commit_log.all_names(place))) for place in (run.folder, living)]
    has_same_recipe = run.manifest and run.manifest.recipe == read_json(living / FILE_NAME, Manifest).recipe
    return bool(has_same_recipe) and cells[0].isdisjoint(cells[1])


def _rejoin(run: DeletedRun, living: Path) -> None:
    """Move everything back but the manifest. The restored notes are the older ones, with the user's stars."""
    for path in own_files.entries(run.folder):
        if path.is_dir():
            (living / path.name).mkdir(workspace.PRIVATE_FOLDER, exist_ok=True)
            for entry in own_files.entries(path):
                entry.replace(living / path.name / entry.name)
        elif path.name != FILE_NAME:
            path.replace(living / path.name)
    workspace.remove(run.folder)


def restore(run: DeletedRun) -> str:
    """Bring a run back, and return its id. That is a new one if another run has taken its own."""
    runs = workspace.home() / "runs"
    if not run.folder.exists():
        raise InputError(f"Run {run.id} is no longer in the trash.")
    with workspace.writing():
        if (runs / run.id).exists() and _is_continued_in(run, runs / run.id):
            _rejoin(run, runs / run.id)
            return run.id
        candidates = (run.id if number == 1 else f"{run.id}-{number}" for number in count(1))
        run_id = next(candidate for candidate in candidates if not (runs / candidate).exists())
        if run_id != run.id and (manifest := run.manifest):
            write_json(run.folder / FILE_NAME, replace(manifest, id=run_id))
        run.folder.rename(runs / run_id)
    return run_id
