"""Finding the run that a user names."""

import os
from collections.abc import Collection

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.storage import sharing, store
from evaluator.storage.manifest import FILE_NAME
from evaluator.storage.recorded import open_folder
from evaluator.storage.stored import StoredRun

LATEST = "latest"


def _latest(states: Collection[store.State]) -> str | None:
    return next((info.id for info in store.list_runs() if info.state in states), None)


def find_run(id_or_path: str | os.PathLike[str]) -> StoredRun:
    """By id, as board:NAME, as a run's folder or a shared file, or as "latest"."""
    name = os.fspath(id_or_path)
    path = workspace.absolute(id_or_path)
    try:
        return store.open_run(name)
    except InputError:
        if os.path.isfile(path / FILE_NAME):  # noqa: PTH113  (never raises)
            return open_folder(path)
        if os.path.isfile(path):  # noqa: PTH113
            return open_folder(path.parent) if path.name == FILE_NAME else sharing.open_shared(path)
        if name == LATEST and (latest := _latest(["complete"])):
            return store.open_run(latest)
        raise


def id_of(id_or_path: str) -> str:
    """Return the id that is meant by an id, a folder of the workspace or "latest"."""
    if id_or_path == LATEST:
        return _latest(["complete"]) or LATEST
    path = workspace.absolute(id_or_path)
    return path.name if path.parent == workspace.home() / "runs" else id_or_path


def find_stopped_run(id_or_path: str) -> str:
    """The id of a run to resume, given as an id, as its folder in the workspace, or as "latest"."""
    if id_or_path == LATEST:
        if latest := _latest(["interrupted", "cancelled"]):
            return latest
        raise InputError("No run is interrupted or cancelled, so there is nothing to resume.")
    return id_of(id_or_path)
