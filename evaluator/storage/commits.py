"""Writing to a recorded run. It takes no lock, so any number of processes may do so at once.

The run's folder has a manifest with its settings, the kept masks under their digests, and a folder for each
commit. That is a small run of its own, which appears by one rename and never changes.
"""

import io
import re
import secrets
import shutil
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs.files.refs import digest
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.submissions import Submission
from evaluator.metrics.registry import measures_for
from evaluator.storage import notes
from evaluator.storage.combining import settings_difference
from evaluator.storage.manifest import FILE_NAME, Manifest, read_json, write_json
from evaluator.storage.recorded import COMMITS, MASK_MEMBER, MASKS


def recorded_folder(name: str) -> Path:
    """The same for every process that records under this name."""
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return workspace.home() / "runs" / "-".join(filter(None, ["recorded", readable, digest(ascii(name).encode())[:8]]))


def cell_key(dataset: str, submission: Submission) -> str:
    """How the names of a cell's commits start."""
    return digest(ascii((dataset, *submission)).encode())[:12]


def check_resumable(name: str, recipe: Recipe) -> None:
    """Records of other settings must never stand in one table."""
    path = recorded_folder(name) / FILE_NAME
    if not path.exists():
        return
    begun = read_json(path, Manifest).recipe
    if difference := settings_difference(begun.settings, recipe.settings):
        raise InputError(f"The run {name} was begun with other settings: {difference}. Use those, or another name.")
    if {one.name for one in measures_for(begun.metrics)} != {one.name for one in measures_for(recipe.metrics)}:
        extras = ", ".join(begun.metrics) or "none"
        raise InputError(f"The run {name} was begun with other extra metrics: {extras}. Use those, or another name.")


def zipped(members: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


def _began_the_run(scratch: Path, name: str, recipe: Recipe, first_notes: notes.Notes) -> bool:
    """Make the scratch folder the run, unless it exists or another process is quicker."""
    folder = recorded_folder(name)
    if folder.exists():
        return False
    manifest = Manifest(folder.name, datetime.now(UTC).isoformat(), recipe, "recording", is_recorded=True)
    write_json(scratch / notes.FILE_NAME, first_notes)
    write_json(scratch / FILE_NAME, manifest)
    try:
        scratch.rename(folder)
    except OSError:
        if not folder.exists():
            raise
        return False
    return True


@contextmanager
def committing(name: str, key: str, recipe: Recipe, first_notes: notes.Notes) -> Iterator[Path]:
    """Yield a hidden folder that becomes a commit on success. Commits sort by cell, and then by time."""
    token = secrets.token_hex(4)
    commit = f"{key}-{time.time_ns():020}-{token}"
    scratch = workspace.home() / "runs" / f".commit-{token}"
    try:
        masks = workspace.folder("runs", scratch.name, MASKS)
        yield workspace.folder("runs", scratch.name, COMMITS, commit)
        with workspace.writing():
            if not _began_the_run(scratch, name, recipe, first_notes):
                check_resumable(name, recipe)
                for mask in masks.iterdir():
                    mask.replace(recorded_folder(name) / MASKS / mask.name)
                (scratch / COMMITS / commit).rename(recorded_folder(name) / COMMITS / commit)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def keep_mask(name: str, commit: Path, data: bytes) -> None:
    """With a commit that is being written. A mask is kept once for all steps."""
    place = Path(MASKS, f"{digest(data)}.zip")
    if not (recorded_folder(name) / place).exists():
        workspace.write_bytes(commit.parents[1] / place, zipped({MASK_MEMBER: data}))
