"""One declaration gives an option its keyword, flag, control, URL parameter and place in the cache key."""

import inspect
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import evaluator
from evaluator.errors import InputError
from evaluator.options import Settings, View
from evaluator.reports.options import ExportOptions
from tests.support import ROOT, write_benchmark

TAKERS = {
    Settings: ([evaluator.evaluate], ["evaluate", "check"]),
    View: (
        [evaluator.evaluate, *(getattr(evaluator.Run, name) for name in ("summary", "curves", "compare", "explain"))],
        ["evaluate", "compare", "explain", "export"],
    ),
    ExportOptions: ([evaluator.Run.export], ["export"]),
}
NEW_SETTING = """    feather: int = option(Number(0, 9, is_whole=True), 0, "Feather", "A setting for this test.")
    logits: bool = option("""
PROGRAM = """
import json, evaluator
from evaluator.cli import app
from evaluator.storage import store
runs = [evaluator.evaluate("tree"), evaluator.evaluate("tree", feather=3)]
app(["evaluate", "tree", "--feather", "3", "--out", "out.md"], standalone_mode=False)
print(json.dumps([(info.manifest.recipe.settings.feather, info.manifest.reused) for info in store.list_runs()]))
"""


@pytest.mark.parametrize("group", TAKERS)
def test_every_option_is_a_keyword_and_a_flag(group, cli):
    functions, commands = TAKERS[group]
    for function in functions:
        assert set(group.declared()) <= set(inspect.signature(function).parameters)
    for command in commands:
        words = cli(command, "--help")[1].split()
        assert [option.flag for option in group.declared().values() if option.flag not in words] == []


def test_a_new_setting_takes_one_declaration(tmp_path):
    package = shutil.copytree(ROOT / "evaluator", tmp_path / "evaluator")
    options = package / "options.py"
    options.write_text(options.read_text("utf-8").replace("    logits: bool = option(", NEW_SETTING), "utf-8")
    write_benchmark(tmp_path / "tree")
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path)
    assert json.loads(printed) == [[3, 6], [3, 0], [0, 0]]  # The newest is first, and only it reuses records.


def page_of_controls():
    import streamlit as st

    from evaluator.options import Settings, View
    from evaluator.tasks.registry import TASKS
    from evaluator.ui.kit import controls, state

    state.adopt_url()
    st.session_state["chosen"] = tuple(controls.controls_for(group(), 1, TASKS["binary"]) for group in (Settings, View))


def test_every_option_has_a_control_that_follows_the_url(monkeypatch):
    from evaluator.ui.kit.controls import as_parameters

    settings = Settings(False, "area", None, (1, 2), 9, True, 3.5)
    view = View(beta2=1, threshold=0.25, missing="common", empty="skip", average="groups", trim=(0, 2))
    # AppTest leaves its script as __main__, which processes that later tests spawn would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    page = AppTest.from_function(page_of_controls, default_timeout=60)
    for name, value in (as_parameters(settings) | as_parameters(view)).items():
        if value is not None:
            page.query_params[name] = str(int(value) if isinstance(value, bool) else value)
    assert page.run().session_state["chosen"] == (settings, view)


def test_values_in_any_form_become_one():
    assert View(trim="1, 2", beta2="1", subset="size:small") == View(
        trim=np.array([1, 2]), beta2=1, subset=["size:small"]
    )
    assert repr(Settings(mask_threshold=np.uint8(3), nsd_tolerance=1)) == repr(
        Settings(mask_threshold=3.0, nsd_tolerance=1.0)
    )


@pytest.mark.parametrize(
    "values", [{"mask_threshold": 1.5}, {"object_labels": "1,256"}, {"resize": "cubic"}, {"nsd_tolerance": np.nan}]
)
def test_a_wrong_value_is_refused_with_what_is_expected(values):
    with pytest.raises(InputError, match=f"{next(iter(values))} must be .*, not "):
        Settings(**values)
