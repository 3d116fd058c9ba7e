import json

import pytest

import evaluator
from evaluator.api.requests import make_recipe
from evaluator.errors import InputError
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.recipe import make_plan
from tests.support import assert_same_scores, kinds, write, write_benchmark


def configs(root, mask, pred, encoding="utf-8", **extra):
    unused = {"mask": {"path": "/not/on/this/machine", "suffix": ".png"}}
    paths = {"dataset_json": root / "datasets.json", "method_json": root / "methods.json"}
    paths["dataset_json"].write_text(json.dumps({"One": {"mask": mask, **extra}, "Unused": unused}), encoding)
    methods = {m: {"One": pred | {"path": pred["path"].format(m=m)}, "Unused": None} for m in "AB"}
    paths["method_json"].write_text(json.dumps(methods), encoding)
    return paths


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path, "m/g-{x}.png", "{m}/p-{x}_sal.png", "i/{x}.jpg")


MASK, PRED = (
    {"path": "m", "prefix": "g-", "suffix": ".png"},
    {"path": "{m}", "prefix": "p-", "suffix": "_sal.png"},
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_configs_are_read_unchanged(tree, tmp_path_factory, encoding):
    write(tree / "A/p-0001_edge.png", b"not asked for")
    paths = configs(tree, MASK, PRED, encoding, image={"path": str(tree / "i"), "suffix": ".jpg"})
    run = evaluator.evaluate(**paths)
    assert_same_scores(run, evaluator.evaluate(write_benchmark(tmp_path_factory.mktemp("clean"))))
    assert run.problems == [] and all(make_plan(make_recipe(**paths)).datasets[0].photos)


def test_a_star_stands_for_the_sequence(tmp_path):
    write_benchmark(tmp_path, "v/{c}/gt/{x}.png", "{m}/{c}/{x}.png", clips=("bear", "car"))
    run = evaluator.evaluate(
        **configs(tmp_path, {"path": "v/*/gt", "suffix": ".png"}, {"path": "{m}/*", "suffix": ".png"})
    )
    assert run.per_image(method="A").image.tolist() == [f"{clip}/000{n}" for clip in ("bear", "car") for n in (1, 2, 3)]


def test_an_index_file_picks_the_images(tree):
    write(tree / "list.txt", b"0001\r\n\r\ng-0003.png \r\n0007\r\n")
    run = evaluator.evaluate(**configs(tree, MASK, PRED, index_file="list.txt"))
    assert run.per_image(method="B").image.tolist() == ["0001", "0003"]
    assert [problem.path for problem in run.problems] == ["list.txt: 0007"]


def test_a_wrong_path_is_reported(tree):
    paths = configs(tree, MASK, PRED)
    (tree / "B").rename(tree / "moved")
    run = evaluator.evaluate(**paths)
    assert (run.methods, kinds(run)) == (("A",), ["unreadable"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "must map"),
        ('{"A": {"One": {"path": "A"}}}', "needs a"),
        ('{"A": {}, "A": {}}', "twice"),
    ],
)
def test_a_bad_config_names_its_fault(tree, text, cause):
    paths = configs(tree, MASK, PRED)
    paths["method_json"].write_text(text)
    with pytest.raises(InputError, match=f"methods.json.*{cause}"):
        evaluator.evaluate(**paths)


@pytest.mark.parametrize("path", ["{outside}", "../{name}", "*/../../{name}"])
def test_a_config_cannot_reach_outside_the_roots(tree, tmp_path_factory, path):
    outside = write_benchmark(tmp_path_factory.mktemp("outside"), "g-{x}.png")
    paths = configs(tree, MASK | {"path": path.format(outside=outside, name=outside.name)}, PRED)
    with pytest.raises(InputError, match="--root"):
        make_plan(make_recipe(**paths), Roots((tree,)))


@pytest.mark.parametrize("command", ["check", "evaluate"])
def test_several_method_configs_may_follow_one_flag(tree, cli, command):
    paths = configs(tree, MASK, PRED)
    more = write(tree / "more.json", json.dumps({"Third": {"One": PRED | {"path": "A"}}}).encode())
    status, out, _ = cli(command, "--dataset-json", paths["dataset_json"], "--method-json", paths["method_json"], more)
    assert status == 0 and "Third" in out
