"""Removing for good what nothing needs any more: the trash, uploads, unpacked archives and scratch files."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluator import own_files, workspace
from evaluator.errors import StorageError
from evaluator.inputs.files.zips import close_zips
from evaluator.storage import board_files, store, trash, uploads
from evaluator.storage.manifest import FILE_NAME, Manifest, read_json

_SECONDS_OF_A_LEFTOVER = 86_400  # No living process takes longer over a scratch file.


def _inputs_of(manifest: Manifest) -> set[Path]:
    """Return the uploads and unpacked archives that a run reads."""
    holders = (own_files.holder_of(workspace.absolute(path)) for path in manifest.all_paths)
    unpacked = {workspace.home() / "unpacked" / Path(name).name for name in manifest.archives}
    return unpacked.union(filter(None, holders))


def _inputs_of_boards() -> set[Path]:
    """Replaced and withdrawn entries keep theirs, since they can be restored."""
    inputs: set[Path] = set()
    for board in map(board_files.read, board_files.names()):
        sources = [Path(entry.source) for entry in board.in_state("queued")]
        inputs.update(filter(None, map(own_files.holder_of, sources)))
        for folder in [board.folder / board_files.ORIGIN, *own_files.entries(board.folder / "entries")]:
            inputs |= _inputs_of(read_json(folder / FILE_NAME, Manifest))
    return inputs


def unused_inputs() -> set[Path]:
    """Return the uploads and unpacked archives that no run, deleted run, board or draft needs.

    While a damaged run's needs are unknown, there are none.
    """
    runs = store.list_runs()
    manifests = [*(info.manifest for info in runs), *(run.manifest for run in trash.contents())]
    if None in manifests:
        return set()
    try:
        of_boards = _inputs_of_boards()
    except StorageError:
        return set()
    stored = set(own_files.on_shelf("uploads")) - uploads.held_by_drafts()
    if not any(info.state == "running" for info in runs):  # A run names its unpacked archives when it is done.
        stored.update(own_files.on_shelf("unpacked"))
    return stored.difference(of_boards, *map(_inputs_of, filter(None, manifests)))


@contextmanager
def holding_off() -> Iterator[None]:
    """Nothing is removed as unused meanwhile."""
    with workspace.writing(), workspace.lock("tidying"):
        yield


def remove_unused(candidates: Iterable[Path]) -> None:
    """Remove those of some uploads and unpacked archives that nothing needs."""
    if candidates := set(candidates):
        close_zips()
        with suppress(StorageError), holding_off():
            for path in candidates & unused_inputs():
                workspace.remove(path)


def remove_for_good(runs: Iterable[trash.DeletedRun]) -> None:
    """Remove deleted runs, with the inputs that only they used."""
    inputs: set[Path] = set()
    for run in runs:
        if manifest := run.manifest:
            inputs |= _inputs_of(manifest)
        with suppress(FileNotFoundError), workspace.writing():
            store.remove_folder(run.folder)
    remove_unused(inputs)


@contextmanager
def leaving_no_copies() -> Iterator[None]:
    """Afterwards, remove the copies of archives that were unpacked meanwhile and that no run reads."""
    before = set(own_files.on_shelf("unpacked"))
    try:
        yield
    finally:
        remove_unused(set(own_files.on_shelf("unpacked")) - before)


def _is_old(path: Path) -> bool:
    with suppress(OSError):
        return time.time() - path.lstat().st_mtime > _SECONDS_OF_A_LEFTOVER
    return False


def sweep() -> None:
    """Remove the runs whose time in the trash is up, and what killed processes and abandoned drafts left."""
    with suppress(StorageError):
        remove_for_good(run for run in trash.contents() if run.days_left <= 0)
    for path in filter(_is_old, own_files.scratch_files()):
        workspace.remove(path)
    remove_unused(filter(_is_old, own_files.on_shelf("unpacked")))
