"""The manual's examples run, and its lists match the code."""

import re
import shlex
import shutil

import numpy as np
import pytest
from PIL import Image

import evaluator
from evaluator import workspace
from evaluator.inputs import limits
from evaluator.inputs.problems import KINDS
from evaluator.tasks.registry import BUILT_IN
from scripts import make_metric_reference, make_sample_data
from tests.support import ROOT, SAMPLES, zipped

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TEXTS = {name: path.read_text("utf-8") for name, path in PAGES.items()}
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if EXAMPLE.search(text)])
def test_the_examples_run(name, cli, tmp_path, monkeypatch):
    zipped(shutil.copytree(workspace.SAMPLE_DATA, tmp_path / "sample_data"), tmp_path / "results.zip")
    shutil.copytree(SAMPLES, tmp_path / "docs" / "samples")
    monkeypatch.chdir(tmp_path)
    for language, code in EXAMPLE.findall(TEXTS[name]):
        if language == "python":
            exec(code, {})
        for line in code.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line)
            status, _, err = cli(*arguments)
            assert (program, status) == ("maskboard", 0), f"{line}\n{err}"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", TEXTS[name]):
        path = PAGES[name].parent / target
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w ]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_metric_reference_is_current():
    assert TEXTS["metric-reference.md"] == make_metric_reference.page()


def test_the_manual_covers_the_public_names_messages_limits_and_presets():
    assert [name for name in evaluator.__all__ if name not in TEXTS["python.md"] or not getattr(evaluator, name)] == []
    assert all(f"| `{kind}` | {about.severity} |" in TEXTS["inputs.md"] for kind, about in KINDS.items())
    variables = [limit.variable for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert all(variable in TEXTS["inputs.md"] + TEXTS["performance.md"] for variable in variables)
    assert all(
        f"| `{name}` | {', '.join(preset.columns)} |" in TEXTS["metrics.md"] for name, preset in BUILT_IN.items()
    )


def test_the_sample_data_is_small_and_is_what_its_script_makes(tmp_path):
    make_sample_data.write_scenes(tmp_path)
    make_sample_data.write_maps(workspace.SAMPLE_DATA / "images", tmp_path)
    shipped = sorted(workspace.SAMPLE_DATA.glob("*/**/*.*"))
    assert sum(path.stat().st_size for path in shipped) < 5e6 and len(shipped) == len(list(tmp_path.rglob("*.*")))
    for path in shipped:
        with Image.open(path) as old, Image.open(tmp_path / path.relative_to(workspace.SAMPLE_DATA)) as new:
            # Processors and OpenCV builds round the blurs differently.
            assert np.abs(np.asarray(old, int) - np.asarray(new, int)).mean() < 2, path
