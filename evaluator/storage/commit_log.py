"""The commits of a recorded run: their names, and which of them count.

A commit is a small run of one cell. It appears by one rename and never changes. One that a later launch has
superseded stays on disk, and is named in a file under `superseded/`.
"""

import re
import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evaluator import own_files, workspace
from evaluator.errors import StorageError
from evaluator.inputs.files.refs import digest
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.submissions import Submission
from evaluator.storage import tables
from evaluator.storage.manifest import FILE_NAME, NewerFormat
from evaluator.storage.stored import StoredRun

COMMITS = "commits"
SUPERSEDED = "superseded"
_NAME = re.compile(r"(?P<cell>[0-9a-f]{12})-(?P<time>\d{20})-[0-9a-f]{8}(-step-(?P<step>\d+))?")


class Commits(NamedTuple):
    """Both are by name, newest first."""

    sound: dict[str, StoredRun]
    damaged: list[str]


def cell_key(dataset: str, submission: Submission) -> str:
    """Return what the names of a cell's commits start with."""
    return digest(ascii((dataset, *submission)).encode())[:12]


def new_name(dataset: str, submission: Submission) -> str:
    """The name has the step, so that it is known even if nothing inside can be read."""
    step = "" if submission.step is None else f"-step-{submission.step}"
    return f"{cell_key(dataset, submission)}-{time.time_ns():020}-{secrets.token_hex(4)}{step}"


def cell_key_in(name: str) -> str:
    return name.partition("-")[0]


def step_in(name: str) -> int | None:
    parts = _NAME.fullmatch(name)
    return int(parts["step"]) if parts and parts["step"] else None


def all_names(folder: Path) -> list[str]:
    """Return the names of a run's commits, newest first."""
    matches = filter(None, (_NAME.fullmatch(path.name) for path in own_files.entries(folder / COMMITS)))
    return [parts[0] for parts in sorted(matches, key=lambda parts: (parts["time"], parts[0]), reverse=True)]


def current_names(folder: Path) -> list[str]:
    """Return the names of the commits that no later launch has superseded, newest first."""
    names = all_names(folder)
    landed = set(names)
    superseded: set[str] = set()
    for record in own_files.entries(folder / SUPERSEDED):
        if record.name in landed:
            with suppress(FileNotFoundError):
                superseded.update(record.read_text("ascii", "replace").split())
    return [name for name in names if name not in superseded]


def supersede(folder: Path, names: Iterable[str], by: str) -> None:
    """Take commits out of the tables from the moment that the commit `by` lands."""
    with workspace.writing():
        (folder / SUPERSEDED).mkdir(workspace.PRIVATE_FOLDER, exist_ok=True)
    workspace.write_bytes(folder / SUPERSEDED / by, "\n".join(names).encode())


def _open_commit(folder: Path, roots: Roots) -> StoredRun:
    commit = StoredRun(folder, roots)
    with tables.reading(folder):
        # The manifest is written last. Only a table that is newer has been touched, and is read to test its checksums.
        finished = (folder / FILE_NAME).stat().st_mtime_ns
        for name in commit.manifest.files:
            if (folder / name).stat().st_mtime_ns >= finished:
                tables.read(folder / name)
    return commit


def open_commits(
    folder: Path, names: Iterable[str], roots: Roots = ANYWHERE, known: Mapping[str, StoredRun] | None = None
) -> Commits:
    """`known` are commits that are open already."""
    commits = Commits({}, [])
    for name in names:
        try:
            commits.sound[name] = (known or {}).get(name) or _open_commit(folder / COMMITS / name, roots)
        except NewerFormat:
            raise
        except StorageError:
            # A step that was committed again is whole again.
            if cell_key_in(name) not in map(cell_key_in, commits.sound):
                commits.damaged.append(name)
    return commits
