"""Presets: the columns and options that a field's papers use, and those that users save."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from evaluator import workspace
from evaluator.errors import InputError, StorageError
from evaluator.metrics import error_kinds
from evaluator.metrics.registry import BY_TASK, parse_keys
from evaluator.options import Settings, View
from evaluator.storage.manifest import read_json, to_plain


@dataclass(frozen=True)
class Preset:
    columns: tuple[str, ...]
    view: View = field(default_factory=View)
    # The settings that it needs, if any.
    stretch: bool | None = None
    task: str | None = None
    match_ids: bool | None = None

    @property
    def settings(self) -> dict[str, Any]:
        needs = {"stretch": self.stretch, "task": self.task, "match_ids": self.match_ids}
        return {name: value for name, value in needs.items() if value is not None}

    def with_settings(self, settings: Settings) -> "Preset":
        """With what it takes to score another run as one of these settings was scored.

        The usual binary settings stay open, as in the built-in presets.
        """
        if settings.task == "binary":
            return self if settings.stretch else replace(self, stretch=False)
        match_ids = settings.match_ids if settings.task == "objects" else None
        return replace(self, task=settings.task, match_ids=match_ids)

    def suits(self, settings: Settings) -> bool:
        """Whether a run of these settings can show it, if need be after scoring again with another stretch."""
        is_same_task = self.task in (None, settings.task) and self.match_ids in (None, settings.match_ids)
        if self.view.inapplicable(settings.task):
            return False
        return is_same_task and all(key in BY_TASK[settings.task] for key in self.columns)


_BY_CLIP = View(average="groups", trim=(1, 1))
_DAVIS_2017 = ("davis_jf", "davis_j", "davis_j_recall", "davis_f", "davis_f_recall")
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
    "semantic": Preset(("class_iou", "class_dice", "class_recall", "pixel_accuracy"), task="classes"),
    "davis2017": Preset(_DAVIS_2017, View(trim=(1, 1)), task="objects", match_ids=False),
    "davis2017-unsupervised": Preset(_DAVIS_2017, task="objects", match_ids=True),
}
_FILE_NAME = "presets.json"


def usual_preset(settings: Settings) -> str:
    """The name of the one whose columns a run opens with if it was scored without any."""
    of_objects = "davis2017-unsupervised" if settings.match_ids else "davis2017"
    return {"binary": "sod", "classes": "semantic", "objects": of_objects}[settings.task]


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
