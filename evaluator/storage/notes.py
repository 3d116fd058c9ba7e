"""What users add to a run after scoring: its name, a note, stars and attributes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from evaluator import workspace
from evaluator.storage.manifest import read_json, write_json
from evaluator.storage.presets import Preset

FILE_NAME = "notes.json"
Attributes = dict[str, dict[str, dict[str, str]]]  # attribute -> dataset -> image -> value


@dataclass(frozen=True)
class Notes:
    name: str = ""
    text: str = ""
    stars: tuple[tuple[str, str], ...] = ()  # (dataset, image)
    attributes: Attributes = field(default_factory=dict)
    preset: Preset | None = None  # the one it was scored with, which is how it opens


def read_notes(folder: Path) -> Notes:
    path = folder / FILE_NAME
    return read_json(path, Notes) if path.exists() else Notes()


def update_notes(folder: Path, change: Callable[[Notes], Notes]) -> None:
    """Apply a change to the latest notes, so that colleagues' edits do not overwrite each other."""
    with workspace.writing(), FileLock(folder / ".notes.lock"):
        write_json(folder / FILE_NAME, change(read_notes(folder)))
