"""Presets: the columns and options that a field's papers use, and those that users save."""

import json
from dataclasses import dataclass, field

from evaluator import workspace
from evaluator.errors import InputError, StorageError
from evaluator.metrics import error_kinds
from evaluator.metrics.registry import parse_keys
from evaluator.options import View
from evaluator.storage.manifest import read_json, to_plain


@dataclass(frozen=True)
class Preset:
    columns: tuple[str, ...]
    view: View = field(default_factory=View)
    stretch: bool | None = None  # the setting that it needs, if any


_BY_CLIP = View(average="groups", trim=(1, 1))
BUILT_IN = {
    "sod": Preset(("s", "f_max", "e_mean", "wf", "mae")),
    "cod": Preset(("s", "wf", "f_mean", "e_mean", "e_max", "mae")),
    "polyp": Preset(("dice_mean", "iou_mean", "wf", "s", "e_max", "mae")),
    "dis": Preset(("f_max", "wf", "mae", "s", "e_mean", "hce")),
    "cosod": Preset(("e_max", "s", "f_max", "mae", "e_mean", "f_mean")),
    "video": Preset(("f_max", "s", "mae"), _BY_CLIP),
    "davis": Preset(("davis_jf", "davis_j", "davis_f"), _BY_CLIP),
    "medical": Preset(("dice_bin", "iou_bin", "hd95", "assd", "nsd"), View(empty="perfect"), stretch=False),
    "irstd": Preset(("iou_pooled", "iou_bin", "pd", "fa")),
    "vessel": Preset(("recall_pooled", "specificity_pooled", "accuracy_pooled", "dice_pooled", "auc_pooled", "cldice")),
    "errors": Preset(("iou_pooled", *error_kinds.KEYS)),
}
DEFAULT = "sod"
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
