"""Writing to a recorded run. Nobody waits for a lock, so any number of processes may do so at once.

The run's folder has a manifest with its settings, the kept masks under their digests, and the commits.
"""

import io
import re
import secrets
import socket
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from evaluator import own_files, workspace
from evaluator.errors import InputError, StorageError
from evaluator.inputs.files.refs import digest
from evaluator.inputs.layout.recipe import Recipe
from evaluator.storage import commit_log, notes
from evaluator.storage.combining import settings_difference
from evaluator.storage.commit_log import COMMITS
from evaluator.storage.launches import Launch
from evaluator.storage.manifest import FILE_NAME, Manifest, read_json, write_json
from evaluator.storage.recorded import MASK_MEMBER, MASKS
from evaluator.storage.stored import StoredRun
from evaluator.tasks.registry import task_of

_PORTIONS = "portions"  # an empty file for each portion of batches that was handed on and has been committed


def recorded_folder(name: str) -> Path:
    """Return the folder that is the same for every process that records under this name."""
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return workspace.home() / "runs" / "-".join(filter(None, ["recorded", readable, digest(ascii(name).encode())[:8]]))


def zipped(members: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


def _scratch_prefix() -> str:
    """It names the machine, since a lock need not be visible from another one."""
    return f".commit-{digest(ascii(socket.gethostname()).encode())[:6]}"


@contextmanager
def _owning(scratch: Path) -> Iterator[None]:
    """Hold a scratch folder's lock, and remove both afterwards. It fails at once if a living process has the lock."""
    lock = workspace.lock(scratch.name.removeprefix("."))
    with workspace.writing():
        lock.acquire(timeout=0)
    try:
        yield
    finally:
        workspace.remove(scratch)
        lock.release()
        workspace.remove(Path(lock.lock_file))


def clear_killed_commits() -> None:
    """Remove what commits on this machine left when their process was killed."""
    for scratch in own_files.entries(workspace.home() / "runs"):
        if scratch.name.startswith(_scratch_prefix()):
            with suppress(StorageError), _owning(scratch):
                pass


def has_volumes(name: str) -> bool:
    """Return True if the recorded run of this name exists, and its cases are volumes."""
    path = recorded_folder(name) / FILE_NAME
    return path.exists() and read_json(path, Manifest).recipe.settings.volumes


class CommitWriter:
    """Adds one recorder's commits to the run of its name."""

    def __init__(self, name: str, recipe: Recipe, first_notes: notes.Notes) -> None:
        self._name = name
        self._recipe = recipe
        self._first_notes = first_notes
        self.check_resumable()
        self._launch = Launch(self.folder)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A recorder that is restored from a checkpoint is a later launch."""
        return CommitWriter, (self._name, self._recipe, self._first_notes)

    @property
    def folder(self) -> Path:
        return recorded_folder(self._name)

    def check_resumable(self) -> None:
        """Records of other settings must never stand in one table."""
        if not (self.folder / FILE_NAME).exists():
            return
        begun = read_json(self.folder / FILE_NAME, Manifest).recipe
        remedy = "Use those, or another name."
        if difference := settings_difference(begun.settings, self._recipe.settings):
            raise InputError(f"The run {self._name} was begun with other settings: {difference}. {remedy}")
        task = task_of(begun.settings)
        if set(task.measures_for(begun.metrics)) != set(task.measures_for(self._recipe.metrics)):
            extras = ", ".join(begun.metrics) or "none"
            raise InputError(f"The run {self._name} was begun with other extra metrics: {extras}. {remedy}")

    def _begin_the_run(self, scratch: Path) -> bool:
        """Make the scratch folder the run. Return False if it exists, or another process is quicker."""
        if self.folder.exists():
            return False
        created = datetime.now(UTC).isoformat()
        manifest = Manifest(self.folder.name, created, self._recipe, "recording", is_recorded=True)
        write_json(scratch / notes.FILE_NAME, self._first_notes)
        write_json(scratch / FILE_NAME, manifest)
        try:
            scratch.rename(self.folder)
        except OSError:
            if not self.folder.exists():
                raise
            return False
        return True

    def _add_to_the_run(self, scratch: Path, new: StoredRun, is_numbered: bool) -> None:
        self.check_resumable()
        if self._launch.starts_over_with(new):
            self._launch = Launch(self.folder)
        self._launch.check_names(new, is_numbered)
        if superseded := self._launch.superseded_by(new):
            commit_log.supersede(self.folder, superseded, by=new.id)
        for mask in (scratch / MASKS).iterdir():
            mask.replace(self.folder / MASKS / mask.name)
        landed = new.folder.rename(self.folder / COMMITS / new.id)
        try:  # A process that committed at the same moment was not there to be seen before.
            self._launch.check_names(StoredRun(landed), is_numbered)
        except InputError:
            landed.rename(new.folder)
            raise

    def _publish(self, scratch: Path, new: StoredRun, is_numbered: bool) -> None:
        if self._begin_the_run(scratch):
            return
        try:
            self._add_to_the_run(scratch, new, is_numbered)
        except (FileNotFoundError, StorageError):
            # The run may have gone to the trash just now, which must not end the training.
            if not (new.folder.exists() and self._begin_the_run(scratch)):
                raise

    @contextmanager
    def committing(self, commit_name: str, masks: Iterable[bytes], is_numbered: bool) -> Iterator[Path]:
        """Yield a hidden folder that becomes a commit on success. A mask is kept once for all steps."""
        scratch = workspace.home() / "runs" / f"{_scratch_prefix()}{secrets.token_hex(4)}"
        with _owning(scratch):
            folder = workspace.folder("runs", scratch.name, COMMITS, commit_name)
            yield folder
            workspace.folder("runs", scratch.name, MASKS)
            for mask in masks:
                place = Path(MASKS, f"{digest(mask)}.zip")
                if not (self.folder / place).exists():
                    workspace.write_bytes(scratch / place, zipped({MASK_MEMBER: mask}))
            new = StoredRun(folder)
            with workspace.writing():
                self._publish(scratch, new, is_numbered)
        self._launch.note(new)

    def mark_committed(self, portions: Iterable[str]) -> None:
        """Tell the other recorders that hold these portions of batches."""
        with workspace.writing(), suppress(FileNotFoundError):  # The run has gone to the trash.
            for portion in portions:
                (self.folder / _PORTIONS).mkdir(workspace.PRIVATE_FOLDER, exist_ok=True)
                (self.folder / _PORTIONS / portion).touch()

    def is_committed(self, portion: str) -> bool:
        return (self.folder / _PORTIONS / portion).exists()
