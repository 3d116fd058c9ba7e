"""Scoring a board's entries. Each is added to the run that the board began with, which has its masks and settings."""

import re
from contextlib import suppress
from pathlib import Path

from evaluator import workspace
from evaluator.api.opened import OpenRun
from evaluator.api.requests import make_recipe
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import Resources, Scoring
from evaluator.errors import Cancelled, InputError, MaskboardError
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.names import some_of, without_absolute_paths
from evaluator.storage import board_files, boards, store, tidying
from evaluator.storage.board_files import Board, Entry
from evaluator.storage.combining import Cell
from evaluator.storage.notes import Notes
from evaluator.storage.opening import find_run
from evaluator.storage.recorded import open_folder
from evaluator.storage.stored import StoredRun
from evaluator.storage.uploads import store_upload


def create_board(name: str, run: str, hides_masks: bool = False) -> Board:
    opened = OpenRun(find_run(run))
    return boards.create(name, opened.stored, opened.opening_preset(), hides_masks)


def queue_upload(
    name: str, file_name: str, data: bytes, method: str, by: str, sender: str = "", replaces: bool = False
) -> Entry:
    method, by = method.strip(), by.strip()
    with tidying.holding_off():  # Until it is queued, nothing says that the upload is needed.
        boards.check_offer(board_files.read(name), method, by, sender, replaces)
        path = store_upload(re.sub(r"[^\w.-]", "_", file_name), data)  # Braces would make the path a pattern.
        return boards.queue(name, path, method, by, sender, replaces)


def _cells_in(plan: Plan, entry: Entry, origin: StoredRun) -> list[Cell]:
    if list(plan.methods) != [entry.method]:
        raise InputError(f"It holds several methods ({some_of(plan.methods)}). Send one at a time.")
    cells = [(dataset.name, name) for dataset in plan.datasets for name in dataset.submissions]
    if foreign := [dataset for dataset, _ in cells if dataset not in origin.datasets]:
        raise InputError(f"The board has no dataset {foreign[0]}. It has {some_of(origin.datasets, 8)}.")
    return cells


def _check_is_whole(run: StoredRun, cells: list[Cell], method: str) -> None:
    """A part of a dataset could be chosen to win, and the score of one image would tell of its mask."""
    for dataset, submission in cells:
        masks = run.masks(dataset)
        unscored = masks.drop(masks.index[run.rows(dataset, submission)])
        if lacking := unscored.image[unscored.height > 0].tolist():
            errors = [problem.text for problem in run.problems if problem.method in (method, submission)]
            raise InputError(
                f"It has no usable map for {len(lacking):,} of the {len(masks):,} images of {dataset}, such as "
                f"{some_of(lacking)}. A board takes whole datasets. {' '.join(errors[:2])}".strip()
            )


def _score(board: Board, entry: Entry, roots: Roots, monitor: Monitor) -> None:
    origin = OpenRun(open_folder(board.folder / board_files.ORIGIN, roots))
    recipe = make_recipe(preds={entry.method: entry.source}, base=origin.as_base(), replaces=True)
    cells: list[Cell] = []

    def review(plan: Plan) -> Plan:
        cells.extend(_cells_in(plan, entry, origin.stored))
        return plan

    scoring = Scoring.new(recipe, Notes(f"{entry.method}, for the board {board.name}"))
    boards.note_run(board.name, entry.id, scoring.id)
    try:
        run = scoring.run(Resources(roots=roots), monitor, review)
        _check_is_whole(run, cells, entry.method)
        boards.land(board.name, entry.id, run, cells)
    finally:
        _remove_run(scoring.id)


def _remove_run(run_id: str) -> None:
    with suppress(InputError), workspace.writing():
        store.remove_folder(store.folder_of(run_id))


def score_entry(name: str, entry_id: str, monitor: Monitor, roots: Roots = ANYWHERE) -> Entry:
    """Score an entry if it is still queued, and return it as it then is. If this is stopped, it stays queued."""
    with workspace.lock(f"entry-{entry_id}"):
        board = board_files.read(name)
        entry = board.entry(entry_id)
        _remove_run(entry.run)  # A killed attempt left it. The cache has what it scored.
        try:
            if entry.state == "queued":
                _score(board, entry, roots, monitor)
        except Cancelled:
            raise
        except MaskboardError as error:
            boards.refuse(name, entry_id, without_absolute_paths(error.message))
    entry = board_files.read(name).entry(entry_id)
    if entry.state == "refused" and entry.sender:  # A guest has the file, and must not fill the disk with it.
        tidying.remove_unused([Path(entry.source).parent])
    return entry
