"""Every public function and method of a run has typed keywords, and a docstring whose example runs."""

import doctest
import inspect
import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import evaluator
from evaluator import workspace
from scripts import make_keywords
from tests.support import SAMPLES

MEMBERS = [*inspect.getmembers(evaluator.Run), *inspect.getmembers(evaluator.Recorder)]
METHODS = [method for name, method in MEMBERS if inspect.isfunction(method) and name[0] != "_"]
FUNCTIONS = [evaluator.evaluate, evaluator.load_run, evaluator.score, *METHODS]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_every_parameter_is_explicit_typed_and_described(function):
    text = inspect.getdoc(function)
    described = re.findall(r"\w+", " ".join(re.findall(r"^(\S.*?) : ", text, re.MULTILINE)))
    for name, parameter in inspect.signature(function).parameters.items():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert name == "self" or (parameter.annotation is not parameter.empty and name in described), name
    assert "\nReturns\n" in text


@pytest.mark.parametrize("owner", [*FUNCTIONS, evaluator.Run, evaluator.Recorder], ids=lambda owner: owner.__name__)
def test_the_example_runs(owner, sample, tmp_path, monkeypatch):
    shutil.copytree(workspace.SAMPLE_DATA, tmp_path / "sample_data")
    shutil.copytree(SAMPLES, tmp_path / "docs" / "samples")
    monkeypatch.chdir(tmp_path)
    names = {"evaluator": evaluator, "Path": Path, "run": sample}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(owner), names, owner.__name__, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert outcome.attempted and not outcome.failed


def test_the_keywords_for_type_checkers_are_current():
    assert make_keywords.TARGET.read_text("utf-8") == make_keywords.source()


def test_a_mistyped_keyword_is_refused(sample):
    with pytest.raises(TypeError, match="unexpected keyword argument 'beta'"):
        sample.summary(beta=1)


def test_view_options_given_to_evaluate_are_the_runs_defaults_and_are_not_stored():
    run = evaluator.evaluate(workspace.SAMPLE_DATA, empty="skip")
    assert (run.summary().n[0], run.summary(empty="keep").n[0]) == (23, 24)
    assert evaluator.load_run(run.id).summary().n[0] == 24


def test_a_run_can_be_pickled(sample):
    assert pickle.loads(pickle.dumps(sample)).summary().equals(sample.summary())


def test_threads_share_a_run(sample):
    views = [{"beta2": 0.1 + index % 9, "trim": (index % 8, 0)} for index in range(48)]
    shared = evaluator.load_run(sample.id)
    with ThreadPoolExecutor(8) as pool:
        tables = list(pool.map(lambda view: shared.summary(metrics="s,f_max,iou_bin", **view), views))
    for view, table in zip(views, tables, strict=True):
        assert table.equals(sample.summary(metrics="s,f_max,iou_bin", **view))
