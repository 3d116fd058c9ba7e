"""Changing a board. Each change is one write of `board.json`, so a kill leaves the old state or the new one.

A `sender` is the digest of a guest's key, or empty for the owner, who may change every entry.
"""

import re
import secrets
import shutil
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from evaluator import own_files, workspace
from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.layout.recipe import Recipe
from evaluator.storage import board_files, notes
from evaluator.storage.board_files import ORIGIN, Board, Entry
from evaluator.storage.combining import Cell, Part, assemble
from evaluator.storage.manifest import FILE_NAME, Manifest, write_json
from evaluator.storage.recorded import open_folder
from evaluator.storage.stored import StoredRun
from evaluator.tasks.presets import Preset

_STATES_KEPT = 3  # A page that is being drawn still reads the state that it opened.
_REFUSALS_KEPT = 30
_LONGEST_NAME = 60
_RESERVED = re.compile(r"@|\((seed|step) ")  # These mark a dataset, and one of a method's submissions.


def _now() -> str:
    return datetime.now(UTC).isoformat()


def _new_token(name: str) -> str:
    return f"{name}.{secrets.token_urlsafe(24)}"


def _write_run(folder: Path, run_id: str, parts: list[Part]) -> None:
    blank = Manifest(run_id, _now(), Recipe(settings=parts[0].run.settings))
    manifest = assemble(workspace.folder(*folder.relative_to(workspace.home()).parts), blank, parts)
    write_json(folder / FILE_NAME, replace(manifest, kept=manifest.methods, reused=manifest.pairs))


def _standing_parts(board: Board) -> list[Part]:
    methods: dict[Path, set[str]] = {}
    for entry in board.in_state("standing"):
        methods.setdefault(board.scores_of(entry), set()).add(entry.method)
    runs = {folder: open_folder(folder) for folder in methods}
    return [
        Part.of(run, [cell for cell in run.cells if run.method_of(cell) in methods[folder]])
        for folder, run in runs.items()
    ]


def _publish(board: Board) -> Board:
    """Store the standing entries as one run, and make that the board's state."""
    earlier = board.latest if board.states else board.folder / ORIGIN
    board = replace(board, states=(*board.states, secrets.token_hex(8))[-_STATES_KEPT:])
    _write_run(board.latest, board.id, _standing_parts(board))
    write_json(board.latest / notes.FILE_NAME, notes.read_notes(earlier))
    open_folder(board.latest)  # A state that does not open must not become the current one.
    board_files.write(board)
    for folder in own_files.entries(board.latest.parent):
        if folder.name not in board.states:
            workspace.remove(folder)
    return board


def create(name: str, run: StoredRun, preset: Preset, hides_masks: bool) -> Board:
    """The board has a copy of the run, which may be deleted afterwards. `preset` fixes its columns."""
    name = name.strip().lower()
    if not board_files.NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a board. Use up to 40 of the letters a to z, digits, - and _.")
    if not run.methods:
        raise InputError(f"Run {run.id} has no scores yet.")
    entries = tuple(Entry(secrets.token_hex(6), method, run.manifest.created, "standing") for method in run.methods)
    board = Board(name, _new_token(name), hides_masks, entries)
    workspace.folder("boards")
    with workspace.writing(), workspace.lock(f"board-{name}"):
        if (board.folder / board_files.FILE_NAME).exists():
            raise InputError(f"There is a board {name} already. Choose another name.")
        if {entry.name for entry in own_files.entries(board.folder)} - {ORIGIN, "states"}:
            raise InputError(f"{board.folder} holds other files. Choose another name.")
        workspace.remove(board.folder / ORIGIN)  # A killed attempt may have left it.
        shutil.copytree(run.folder, workspace.folder("boards", name) / ORIGIN)
        # The owner's note was not written for guests.
        first_notes = replace(run.notes, name=name, text="", ours=None, preset=preset)
        write_json(board.folder / ORIGIN / notes.FILE_NAME, first_notes)
        return _publish(board)


def renew_link(name: str) -> Board:
    with board_files.changing(name) as board:
        board = replace(board, guest_token=_new_token(board.name))
        board_files.write(board)
    return board


def _check_is_own(entry: Entry, sender: str) -> None:
    if sender and entry.sender != sender:
        raise InputError(f"Somebody else sent {entry.method}, so only they or the board's owner can change it.")


def check_offer(board: Board, method: str, by: str, sender: str, replaces: bool) -> None:
    """Raise an error unless an entry under these names may be queued."""
    if not method or _RESERVED.search(method):
        raise InputError("Give the method a name, without an @ and without a seed or a step in parentheses.")
    if sender and not by:
        raise InputError("Give your own name too.")
    for name in (method, by):
        if len(name) > _LONGEST_NAME or not name.isprintable():
            raise InputError(f"A name has up to {_LONGEST_NAME} characters, on one line.")
    for holder in board.holders_of(method):
        if sender and holder.sender != sender:
            raise InputError(f"Somebody else has the name {holder.method} on this board. Choose another.")
        if holder.state == "queued":
            raise InputError(f"{holder.method} is waiting to be scored. Wait for it, or withdraw it.")
        if not replaces:
            raise InputError(
                f"The board has {holder.method} already. Choose another name, or give ", Use("replace", True), "."
            )
    if sender:
        waiting = [entry.sender for entry in board.in_state("queued") if entry.sender]
        limits.GUEST_QUEUE.check(waiting.count(sender) + 1, "Another entry of yours")
        limits.BOARD_QUEUE.check(len(waiting) + 1, "Another entry on this board")


def queue(name: str, source: Path, method: str, by: str, sender: str, replaces: bool) -> Entry:
    entry = Entry(secrets.token_hex(6), method, _now(), by=by, sender=sender, source=str(source))
    with board_files.changing(name) as board:
        check_offer(board, method, by, sender, replaces)
        board_files.write(board.with_entry(entry))
    return entry


def note_run(name: str, entry_id: str, run_id: str) -> None:
    with board_files.changing(name) as board:
        board_files.write(board.with_entry(replace(board.entry(entry_id), run=run_id)))


def _with_standing(board: Board, entry: Entry) -> Board:
    for holder in board.holders_of(entry.method):
        board = board.with_entry(replace(holder, state="replaced"))
    return board.with_entry(replace(entry, state="standing", run=""))


def land(name: str, entry_id: str, run: StoredRun, cells: Collection[Cell]) -> None:
    """Keep an entry's cells of the run in which it was scored, unless it was withdrawn meanwhile."""
    with board_files.changing(name) as board:
        entry = board.entry(entry_id)
        if entry.state == "queued":
            _write_run(board.scores_of(entry), entry.id, [Part.of(run, cells)])
            _publish(_with_standing(board, entry))


def _with_refusal(board: Board, entry: Entry, cause: str) -> Board:
    board = board.with_entry(replace(entry, state="refused", error=cause))
    forgotten = board.in_state("refused")[:-_REFUSALS_KEPT]
    return replace(board, entries=tuple(kept for kept in board.entries if kept not in forgotten))


def refuse(name: str, entry_id: str, cause: str) -> None:
    with board_files.changing(name) as board:
        if (entry := board.entry(entry_id)).state == "queued":
            board_files.write(_with_refusal(board, entry, cause))


def withdraw(name: str, entry_id: str, sender: str = "") -> None:
    with board_files.changing(name) as board:
        entry = board.entry(entry_id)
        _check_is_own(entry, sender)
        if entry.state == "queued":
            board_files.write(_with_refusal(board, entry, "It was withdrawn before it was scored."))
        elif board.in_state("standing") == [entry]:
            raise InputError(f"{entry.method} is the board's only entry, so it stays.")
        elif entry.state == "standing":
            # What the owner withdraws, only the owner restores.
            _publish(board.with_entry(replace(entry, state="withdrawn", sender=sender)))


def restore(name: str, entry_id: str, sender: str = "") -> None:
    """It takes the place of any standing entry of its name."""
    with board_files.changing(name) as board:
        entry = board.entry(entry_id)
        _check_is_own(entry, sender)
        if entry.state not in ("replaced", "withdrawn"):
            raise InputError(f"{entry.method} is {entry.state}, so there is nothing to restore.")
        for holder in board.holders_of(entry.method):
            _check_is_own(holder, sender)
            if holder.state == "queued":
                raise InputError(f"Another {holder.method} is waiting to be scored. Wait for it, or withdraw it.")
        _publish(_with_standing(board, entry))
