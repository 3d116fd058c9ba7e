"""A server follows only the links that its own account or root made."""

import json
import os

import pytest

import evaluator
from evaluator import api
from evaluator.errors import InputError
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.recipe import make_plan
from tests.support import NOBODY, as_root, write, write_benchmark

pytestmark = as_root


def link(path, target, owner=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)
    os.lchown(path, owner, -1)
    return path


@pytest.fixture
def served(tmp_path):
    return write_benchmark(tmp_path / "served")


@pytest.fixture
def private(tmp_path):
    return write_benchmark(tmp_path / "private")


def test_a_typed_path_passes_only_trusted_links(served, private):
    roots = Roots((served,))
    link(served / "ours", "../private")
    link(served / "theirs", private, NOBODY)
    link(served / "ours-to-theirs", "gt/../theirs")
    link(served / "loop", "loop/loop")
    names = ("ours", "theirs", "ours-to-theirs", "loop")
    assert [roots.allows(served / name / "gt") for name in names] == [True, False, False, True]
    with pytest.raises(InputError, match="theirs: Another account made this link"):
        roots.check(served / "theirs/gt/{image}.png")
    assert Roots((served / "theirs",)).allows(served / "theirs/gt")


@pytest.mark.parametrize("is_stated", [False, True])
def test_a_walk_reports_the_links_of_others_and_reads_nothing_behind_them(served, private, is_stated):
    link(served / "pred/Ours", private / "pred/A")
    link(served / "pred/Theirs", private / "pred/B", NOBODY)
    link(served / "pred/A/One/0002.png", private / "gt/One/0002.png", NOBODY)
    patterns = {"gt": served / "gt/{dataset}/{image}", "preds": served / "pred/{method}/{dataset}/{image}"}
    recipe = api.make_recipe(**patterns) if is_stated else api.make_recipe([served])
    plan = make_plan(recipe, Roots((served,)))
    assert (plan.methods, plan.pairs) == (("A", "B", "Ours"), 8)
    links = [problem.path for problem in plan.problems if problem.kind == "link"]
    assert links == ["pred/A/One/0002.png", "pred/Theirs"]
    assert make_plan(recipe).pairs == 12


def test_a_config_leads_through_no_link_of_others(served, private):
    link(served / "pred/A/One/0002.png", private / "gt/One/0002.png", NOBODY)
    datasets = {"One": {"mask": {"path": str(served / "gt/One"), "suffix": ".png"}}}
    methods = {"A": {"One": {"path": str(served / "pred/A/One"), "suffix": ".png"}}}
    recipe = api.make_recipe(
        dataset_json=write(served / "d.json", json.dumps(datasets).encode()),
        method_json=write(served / "m.json", json.dumps(methods).encode()),
    )
    assert make_plan(recipe, Roots((served,))).pairs == 2


def test_a_stored_image_that_became_a_link_of_others_is_not_shown(served, private):
    run = evaluator.evaluate(served)
    link(served / "gt/One/0001.png", private / "gt/One/0001.png", NOBODY)
    with pytest.raises(InputError, match="Another account"):
        api.open_run(run.id, Roots((served,))).stored.sample("One", 0).mask()


def test_the_runs_of_other_programs_in_the_workspace_are_not_served(home):
    assert not Roots(()).allows(write(home / "runs/exp1/val_batch0.jpg", b""))
