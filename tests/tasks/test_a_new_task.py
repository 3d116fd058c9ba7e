"""The steps that docs/architecture.md gives for adding a task."""

import os
import shutil
import subprocess
import sys

from tests.support import ROOT, SAMPLES

TOUR = """
import sys
import evaluator
from evaluator.ui.kit import frame
from streamlit.testing.v1 import AppTest

archive, entry = sys.argv[1:]
original = evaluator.evaluate(archive, task="objects")
copy = evaluator.evaluate(archive, task="cells")
stored = evaluator.load_run(copy.id)
assert stored.settings["task"] == "cells"
assert stored.summary(preset="lineage").equals(original.summary(preset="vos"))
stored.export("report.html")
for name in ("leaderboard", "curves", "compare", "samples", "export"):
    page = AppTest.from_file(entry, default_timeout=120)
    page.query_params["run"] = copy.id
    page.switch_page(str(frame.page_path(name))).run()
    assert not page.exception and not page.error, (name, page.exception, page.error)
"""


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_a_copied_package_and_a_row_of_panels_make_a_task(tmp_path):
    clone = tmp_path / "clone"
    for folder in ("evaluator", "pages"):
        shutil.copytree(ROOT / folder, clone / folder)  # with the compiled kernels
    shutil.copy(ROOT / "app.py", clone)
    shutil.copytree(clone / "evaluator/tasks/objects", clone / "evaluator/tasks/cells")
    edit(clone / "evaluator/tasks/cells/task.py", '"davis2017', '"cells2017')
    edit(clone / "evaluator/tasks/cells/task.py", '"vos', '"lineage')
    row = '    "cells": TaskPanels(curves={"By cell": show_tracks}),\n'
    edit(clone / "evaluator/ui/panels/by_task.py", "_PANELS = {\n", "_PANELS = {\n" + row)

    command = [sys.executable, "-c", TOUR, SAMPLES / "classes.zip", ROOT / "tests/ui/entry.py"]
    environment = os.environ | {"PYTHONPATH": str(clone)}
    toured = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert toured.returncode == 0, toured.stderr
