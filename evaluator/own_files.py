"""Which files in the workspace are Maskboard's.

MASKBOARD_HOME may be a folder in which TensorBoard or YOLO keep their `runs/` too. Nothing of theirs may be listed,
served or removed, so whatever walks the workspace asks here.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from evaluator import workspace

Shelf = Literal["runs", "boards", "uploads", "unpacked"]

_RUN_ID = r"(\d{8}-\d{6}-[0-9a-f]{4}|recorded-([a-z0-9-]+-)?[0-9a-f]{8}|shared-[0-9a-f]{12})"
_FILES_OF_A_RUN = ("manifest.json", "notes.json", "problems.parquet")
_STAGED_RUN = re.compile(rf"\.({_RUN_ID}(-new)?|(share|commit|removed)-[0-9a-f]+)")
_PARTIAL_FILE = re.compile(r"\.[0-9a-f]+\.part")
_INPUTS = {"uploads": re.compile(r"[0-9a-f]{16}"), "unpacked": re.compile(r"[0-9a-f]{32}\.(zip|shapes)")}


def _has_our_manifest(folder: Path) -> bool:
    with suppress(OSError, ValueError, RecursionError):
        manifest = json.loads((folder / "manifest.json").read_bytes())
        return isinstance(manifest, dict) and manifest.keys() >= {"id", "format", "recipe"}
    return False


def is_run(folder: Path) -> bool:
    """Return True for a run's folder: a damaged one under an id of ours, or a sound one under any name."""
    has_our_id = re.fullmatch(_RUN_ID, folder.name)
    if has_our_id and any(os.path.exists(folder / name) for name in _FILES_OF_A_RUN):  # noqa: PTH110  (never raises)
        return True
    return not folder.name.startswith(".") and _has_our_manifest(folder)


def _is_own(shelf: str, entry: Path) -> bool:
    if shelf == "runs":
        return is_run(entry)
    if shelf == "boards":
        return os.path.exists(entry / "board.json")  # noqa: PTH110  (never raises)
    return shelf in _INPUTS and bool(_INPUTS[shelf].fullmatch(entry.name))


def entries(folder: Path) -> list[Path]:
    """Return what a folder holds, or nothing if it cannot be listed."""
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def on_shelf(shelf: Shelf) -> list[Path]:
    """Return the workspace's runs, boards, uploads or unpacked archives."""
    return [entry for entry in entries(workspace.home() / shelf) if _is_own(shelf, entry)]


def holder_of(path: Path) -> Path | None:
    """Return the run, board, upload or unpacked archive in which an absolute path lies, if it lies in one."""
    home = workspace.home()
    names = path.relative_to(home).parts if path.is_relative_to(home) else ()
    if len(names) < 2:
        return None
    shelf, entry = names[0], home / names[0] / names[1]
    return entry if _is_own(shelf, entry) else None


def scratch_files() -> list[Path]:
    """Return the hidden files and folders that are being written, or that a killed process left."""
    home = workspace.home()
    staged = [entry for entry in entries(home / "runs") if _STAGED_RUN.fullmatch(entry.name)]
    folders = [home / "unpacked", *on_shelf("runs"), *on_shelf("uploads")]
    partial = [entry for folder in folders for entry in entries(folder) if _PARTIAL_FILE.fullmatch(entry.name)]
    return staged + partial
