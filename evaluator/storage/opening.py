"""Finding the run that a user names."""

import os

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.storage import sharing, store
from evaluator.storage.manifest import FILE_NAME
from evaluator.storage.stored import StoredRun


def find_run(id_or_path: str | os.PathLike[str]) -> StoredRun:
    """By id, as a run's folder or a shared file, or as "latest"."""
    name, path = os.fspath(id_or_path), workspace.absolute(id_or_path)
    try:
        return store.open_run(name)
    except InputError:
        if os.path.isfile(path / FILE_NAME):  # noqa: PTH113  (never raises)
            return StoredRun(path)
        if os.path.isfile(path):  # noqa: PTH113
            return StoredRun(path.parent) if path.name == FILE_NAME else sharing.open_shared(path)
        if name == "latest" and (complete := [info for info in store.list_runs() if info.state == "complete"]):
            return store.open_run(complete[0].id)
        raise
