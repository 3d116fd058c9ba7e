"""The workspace's runs: creating, finding and listing them.

A run is complete once its manifest says so, and the manifest is replaced last and atomically.
Whoever scores a run holds its lock, so a started run whose lock is free was interrupted.
"""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, Timeout

from evaluator import own_files, workspace
from evaluator.errors import InputError, StorageError
from evaluator.inputs.files.zips import close_zips
from evaluator.inputs.layout.pairing import headline
from evaluator.inputs.layout.recipe import Recipe
from evaluator.storage import board_files, notes
from evaluator.storage.manifest import FILE_NAME, Manifest, NewerFormat, read_json, write_json
from evaluator.storage.recorded import open_folder
from evaluator.storage.run_tables import check_files
from evaluator.storage.stored import StoredRun

State = Literal["complete", "running", "interrupted", "cancelled", "damaged", "newer format"]
_ID = re.compile(r"\w[\w-]*")


@dataclass(frozen=True)
class RunInfo:
    id: str
    state: State
    notes: notes.Notes
    manifest: Manifest | None = None
    error: str = ""

    @property
    def name(self) -> str:
        return self.notes.name or self.id

    @property
    def is_recording(self) -> bool:
        """Recorders may add to it at any time."""
        return self.manifest is not None and self.manifest.status == "recording"

    @property
    def contents(self) -> str:
        manifest = self.manifest
        if self.is_recording:
            return "recorded in training"
        if not (manifest and manifest.cells):
            return ""
        return headline(len(manifest.methods), len(manifest.datasets), manifest.pairs)

    @property
    def size(self) -> int:
        """The bytes of its folder, without the uploads that it reads."""
        return workspace.disk_use(workspace.home() / "runs" / self.id)

    @property
    def created(self) -> str:
        """In local time, to the minute."""
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(self.manifest.created if self.manifest else "")
            return f"{moment.astimezone():%Y-%m-%d %H:%M}"
        return ""


def _draw_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def reserve_id() -> str:
    """An id that no other run has or will get, held by its `staging` folder. Draws in one second can be equal."""
    runs = workspace.folder("runs")
    while True:
        run_id = _draw_id()
        scratch = runs / f".{run_id}"
        with workspace.writing(), suppress(FileExistsError):
            scratch.mkdir(workspace.PRIVATE_FOLDER)
            # Only now can no other scratch folder of that name become the run.
            if not (runs / run_id).exists():
                return run_id
            scratch.rmdir()


def is_board(run_id: str) -> bool:
    return run_id.startswith(board_files.PREFIX)


def folder_of(run_id: str) -> Path:
    """A board's is that of its latest state."""
    if is_board(run_id):
        return board_files.read(run_id).latest
    folder = workspace.home() / "runs" / run_id
    if not (_ID.fullmatch(run_id) and own_files.is_run(folder)):
        raise InputError(f"There is no run {run_id!r}. `maskboard runs` and the Runs page list them.")
    return folder


def claim(run_id: str) -> BaseFileLock:
    """Take the right to write or delete a run; release the lock when done."""
    if is_board(run_id):
        raise InputError(f"{run_id} is a board, which changes only by its entries.")
    lock = workspace.lock(run_id)
    with workspace.writing(), suppress(Timeout):
        lock.acquire(timeout=1)
    if not lock.is_locked:
        raise StorageError(f"Run {run_id} is being scored. Cancel it first, or wait for it.")
    return lock


@contextmanager
def staging(run_id: str) -> Iterator[Path]:
    """Yield a hidden folder that becomes the run on success."""
    scratch = workspace.folder("runs", f".{run_id}")
    try:
        yield scratch
        with workspace.writing():
            scratch.rename(scratch.with_name(run_id))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def create(recipe: Recipe, first_notes: notes.Notes) -> tuple[Manifest, BaseFileLock]:
    """Start a run, already claimed."""
    manifest = Manifest(reserve_id(), datetime.now(UTC).isoformat(), recipe)
    lock = claim(manifest.id)
    try:
        with staging(manifest.id) as folder:
            write_json(folder / notes.FILE_NAME, first_notes)
            write_json(folder / FILE_NAME, manifest)
    except BaseException:
        lock.release()
        raise
    return manifest, lock


def save_manifest(manifest: Manifest) -> None:
    write_json(folder_of(manifest.id) / FILE_NAME, manifest)


def open_run(run_id: str) -> StoredRun:
    return open_folder(folder_of(run_id))


def is_claimed(run_id: str) -> bool:
    try:
        with workspace.lock(run_id).acquire(timeout=0):
            return False
    except Timeout:
        return True
    except (OSError, StorageError):  # a read-only workspace
        return False


def describe(run_id: str) -> RunInfo:
    folder = folder_of(run_id)
    run_notes = notes.Notes()
    try:
        manifest = read_json(folder / FILE_NAME, Manifest)
        run_notes = notes.read_notes(folder)
        if manifest.status == "recording":
            return RunInfo(run_id, "complete", run_notes, manifest)
        if manifest.status != "complete" and is_claimed(run_id):
            return RunInfo(run_id, "running", run_notes, manifest)
        if manifest.status != "complete":
            manifest = read_json(folder / FILE_NAME, Manifest)  # It may have finished just now.
        if manifest.status == "complete":
            check_files(folder, manifest)
            return RunInfo(run_id, "complete", run_notes, manifest)
        return RunInfo(run_id, "cancelled" if manifest.status == "cancelled" else "interrupted", run_notes, manifest)
    except StorageError as error:
        state: State = "newer format" if isinstance(error, NewerFormat) else "damaged"
        return RunInfo(run_id, state, run_notes, error=error.message)


def list_runs() -> list[RunInfo]:
    """Newest first."""
    infos = []
    for folder in own_files.on_shelf("runs"):
        with suppress(InputError):  # deleted meanwhile
            infos.append(describe(folder.name))
    return newest_first(infos)


def list_boards() -> list[RunInfo]:
    return [describe(board.id) for board in board_files.sound_boards()]


def newest_first(infos: Iterable[RunInfo]) -> list[RunInfo]:
    return sorted(infos, key=lambda info: (info.manifest.created if info.manifest else "", info.id), reverse=True)


def remove_folder(folder: Path) -> None:
    """Remove a run's folder for good. It is hidden first, so that no half of it is ever listed."""
    close_zips()  # Windows cannot move a shared run whose images are open.
    workspace.remove(folder.rename(workspace.home() / "runs" / f".removed-{secrets.token_hex(8)}"))
