"""Looking through the stored runs."""

from contextlib import suppress
from functools import lru_cache

from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.api.opened import open_run
from evaluator.errors import MaskboardError
from evaluator.inputs.files.refs import digest, read_bytes
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.file_sets import FileSet, Layout
from evaluator.inputs.names import fold
from evaluator.storage import opening, store
from evaluator.storage.recorded import open_folder
from evaluator.storage.stored import StoredRun

_MOST_RUNS_TRIED = 30


def find_id(id_or_path: str) -> str:
    """Return the id of a run in the workspace, in whatever state. "latest" is the run that `load_run` would open."""
    return store.describe(opening.id_of(id_or_path)).id


def _has_these_masks(run: StoredRun, masks: FileSet) -> bool:
    """By their number and their first file. Scoring compares them all."""
    first = digest(read_bytes(masks.files[0].file))
    alike = (
        run.masks_table(entry.name)["digest"].to_pylist()
        for entry in run.manifest.datasets
        if entry.images == len(masks.files)
    )
    return any(first in digests for digests in alike)


def _has_these_names(run: StoredRun, maps: FileSet) -> bool:
    names = {fold(image.rpartition("/")[2]) for image, _ in maps.files}
    known = ({fold(image.rpartition("/")[2]) for image in run.masks(dataset).image} for dataset in run.datasets)
    return any(2 * len(names & of_dataset) > len(names) for of_dataset in known)


def _can_grow(run: StoredRun, layout: Layout) -> bool:
    masks = [file_set for file_set in layout.sets if file_set.role == "mask" and file_set.files]
    methods = {file_set.method for file_set in layout.sets if file_set.role == "prediction"}
    if masks and methods:
        is_news = not (methods <= set(run.methods) or methods >= set(run.methods))
        return is_news and any(_has_these_masks(run, file_set) for file_set in masks)
    return any(
        _has_these_names(run, file_set) for file_set in layout.sets if file_set.role != "photo" and file_set.files
    )


def runs_to_add_to(layout: Layout, roots: Roots) -> list[store.RunInfo]:
    """The newest runs that have a layout's masks or, if it has none, masks of its files' names."""
    fitting = []
    for info in [info for info in store.list_runs() if info.state == "complete" and not info.is_recording][
        :_MOST_RUNS_TRIED
    ]:
        with suppress(MaskboardError):  # A damaged run is no candidate.
            if _can_grow(open_folder(store.folder_of(info.id), roots), layout):
                fitting.append(info)
    return fitting


@lru_cache(maxsize=256)
def _leader(run_id: str, roots: Roots) -> str | None:
    run = open_run(run_id, roots)
    preset = run.opening_preset()
    board = build_leaderboard(run.whole.in_view(preset.view), preset.columns)
    return board.by_mean_rank()[0].name if board.mean_ranks else None


def leader_of(info: store.RunInfo, roots: Roots) -> str | None:
    """The label of the measured method with the best mean rank, in the view that the run opens with."""
    with suppress(MaskboardError):
        if info.state == "complete" and not info.is_recording and (name := _leader(info.id, roots)):
            return next((row.label for row in info.notes.sheet.rows if row.method == name and row.label), name)
    return None
