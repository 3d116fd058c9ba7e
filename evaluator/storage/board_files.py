"""A board on disk: `board.json`, the run that it began with, each entry's scores, and its latest states."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from evaluator import own_files, workspace
from evaluator.errors import InputError, StorageError
from evaluator.inputs.names import fold
from evaluator.storage.manifest import FORMAT, read_json, write_json

PREFIX = "board:"
ORIGIN = "origin"
FILE_NAME = "board.json"
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")

EntryState = Literal["queued", "standing", "replaced", "withdrawn", "refused"]


@dataclass(frozen=True)
class Entry:
    id: str
    method: str
    sent: str  # in ISO format
    state: EntryState = "queued"
    by: str = ""
    sender: str = ""  # the digest of a guest's key; empty for the owner
    source: str = ""  # empty for a method of the run that the board began with
    run: str = ""  # the run in which it is being scored
    error: str = ""

    @property
    def holds_its_name(self) -> bool:
        return self.state in ("queued", "standing")

    @property
    def byline(self) -> str:
        moment = f"{datetime.fromisoformat(self.sent).astimezone():%Y-%m-%d %H:%M}"
        return " · ".join(filter(None, [self.by, moment]))


@dataclass(frozen=True)
class Board:
    name: str
    guest_token: str
    hides_masks: bool
    entries: tuple[Entry, ...] = ()
    states: tuple[str, ...] = ()  # folders that hold the standing entries as one run; the last is current
    format: int = FORMAT

    @property
    def id(self) -> str:
        return PREFIX + self.name

    @property
    def folder(self) -> Path:
        return folder_of(self.name)

    @property
    def latest(self) -> Path:
        return self.folder / "states" / self.states[-1]

    @property
    def bylines(self) -> dict[str, str]:
        """Who sent each method and when, without those that the board began with."""
        return {entry.method: entry.byline for entry in self.in_state("standing") if entry.source}

    def guest_link(self, address: str) -> str:
        return f"{address.rstrip('/')}/?guest={self.guest_token}"

    def scores_of(self, entry: Entry) -> Path:
        return self.folder / "entries" / entry.id if entry.source else self.folder / ORIGIN

    def entry(self, entry_id: str) -> Entry:
        for entry in self.entries:
            if entry.id == entry_id:
                return entry
        raise InputError(f"The board {self.name} has no entry {entry_id!r}.")

    def in_state(self, state: EntryState) -> list[Entry]:
        return [entry for entry in self.entries if entry.state == state]

    def shown_to(self, sender: str) -> list[Entry]:
        """A refusal is for its sender and the owner alone."""
        return [entry for entry in self.entries if entry.state != "refused" or sender in ("", entry.sender)]

    def holders_of(self, method: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.holds_its_name and fold(entry.method) == fold(method)]

    def with_entry(self, changed: Entry) -> "Board":
        entries = {entry.id: entry for entry in (*self.entries, changed)}
        return replace(self, entries=tuple(entries.values()))


def folder_of(name: str) -> Path:
    return workspace.home() / "boards" / name


def read(name: str) -> Board:
    """`name` may have the prefix, and any letter case."""
    name = name.lower().removeprefix(PREFIX)
    if not (NAME.fullmatch(name) and (folder_of(name) / FILE_NAME).exists()):
        raise InputError(f"There is no board {name!r}. `maskboard board list` lists them.")
    return read_json(folder_of(name) / FILE_NAME, Board)


def write(board: Board) -> None:
    write_json(board.folder / FILE_NAME, board)


@contextmanager
def changing(name: str) -> Iterator[Board]:
    """Yield the board as it is now. Nobody else writes it meanwhile."""
    with workspace.writing(), workspace.lock(f"board-{read(name).name}"):
        yield read(name)


def names() -> list[str]:
    return sorted(folder.name for folder in own_files.on_shelf("boards"))


def sound_boards() -> list[Board]:
    boards = []
    for name in names():
        with suppress(InputError, StorageError):  # Opening a damaged one says what is wrong.
            boards.append(read(name))
    return boards
