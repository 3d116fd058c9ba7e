"""The presets that users save, beside those of the tasks."""

import json

from evaluator import workspace
from evaluator.errors import InputError, StorageError
from evaluator.storage.manifest import read_json, to_plain
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import BUILT_IN, parse_keys

_FILE_NAME = "presets.json"


def saved_presets() -> dict[str, Preset]:
    path = workspace.home() / _FILE_NAME
    try:
        return read_json(path, dict[str, Preset]) if path.is_file() else {}
    except StorageError:
        raise StorageError(f"{path} is damaged. Repair it, or delete it to drop your saved presets.") from None


def find_preset(name: str) -> Preset:
    if name in BUILT_IN:
        return BUILT_IN[name]
    saved = saved_presets()
    if name not in saved:
        raise InputError(f"There is no preset {name!r}. Choose from {', '.join([*BUILT_IN, *saved])}.")
    return saved[name]


def save_preset(name: str, preset: Preset | None) -> None:
    """Save a preset under a name of the user's, or with None remove it."""
    if not name.strip() or name in BUILT_IN:
        raise InputError("Give the preset a name that no built-in preset has.")
    if preset and not parse_keys(preset.columns):
        raise InputError("A preset needs at least one metric.")
    with workspace.writing(), workspace.lock("presets"):
        presets = {key: to_plain(value) for key, value in {**saved_presets(), name: preset}.items() if value}
        workspace.write_bytes(workspace.home() / _FILE_NAME, json.dumps(presets, indent=1).encode())
