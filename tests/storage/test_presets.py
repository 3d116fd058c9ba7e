import pytest

from evaluator import api
from evaluator.options import Settings
from evaluator.storage.presets import find_preset, save_preset
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import task_of


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("s", {}),
        ("s", {"stretch": False}),
        ("class_iou", {"task": "classes"}),
        ("davis_jf", {"task": "objects"}),
        ("davis_jf", {"task": "objects", "match_ids": True}),
    ],
)
def test_a_saved_preset_gives_the_settings_of_its_run(key, options):
    settings = Settings(**options)
    save_preset("lab", Preset((key,), **task_of(settings).preset_settings(settings)))
    assert api.make_recipe(preset=find_preset("lab")).settings == settings
