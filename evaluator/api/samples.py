"""The synthetic samples that come with Maskboard, one for each kind of data."""

from evaluator import workspace
from evaluator.api.requests import make_recipe
from evaluator.inputs.layout.recipe import Recipe
from evaluator.storage.notes import Notes
from evaluator.storage.presets import find_preset
from evaluator.storage.uploads import store_upload

_FOLDER = workspace.APP_FOLDER / "docs" / "samples"
# Each with its file and its preset. Saliency has a folder of its own.
SAMPLES: dict[str, tuple[str | None, str | None]] = {
    "Saliency": (None, None),
    "Classes": ("classes.zip", None),
    "Volumes": ("volumes.zip", None),
    "Instances": ("instances.zip", None),
    "Anomaly maps": ("anomaly.zip", None),
    "Video": ("video.zip", "davis2017"),
}


def sample_job(kind: str) -> tuple[Recipe, Notes]:
    file, preset_name = SAMPLES[kind]
    if file is None:
        return make_recipe([workspace.SAMPLE_DATA]), Notes("Sample benchmark (synthetic)")
    source = store_upload(file, (_FOLDER / file).read_bytes())  # Any server may read its uploads.
    preset = find_preset(preset_name) if preset_name else None
    table = (_FOLDER / file).with_suffix(".csv")
    recipe = make_recipe([source], preset=preset, classes=table if table.exists() else None)
    return recipe, Notes(f"{kind} (synthetic sample)", preset=preset)
