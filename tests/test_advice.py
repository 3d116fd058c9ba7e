"""Advice names an option as its reader would give it."""

import pickle

import pytest

import evaluator
from evaluator import api
from evaluator.advice import Message, Use, worded
from evaluator.ui.kit.text import with_controls
from tests.support import encoded, write, write_benchmark


@pytest.mark.parametrize(
    ("use", "keyword", "flag", "control"),
    [
        (Use("logits", True), "logits=True", "--logits", "“Float maps are logits”"),
        (Use("stretch", False), "stretch=False", "--no-stretch", "“Min-max stretch each map: Off”"),
        (Use("empty", "skip"), "empty='skip'", "--empty skip", "“Empty masks: Skip”"),
        (Use("preds"), "`preds`", "--pred", "“Only predictions”"),
    ],
)
def test_each_reader_gets_their_own_words(use, keyword, flag, control):
    message = pickle.loads(pickle.dumps(Message("a file called --x: ", Message("try ", use))))
    expected = [f"a file called --x: try {words}" for words in (keyword, flag, control)]
    assert [message, worded(message), with_controls(message)] == expected


def test_a_stored_problem_keeps_its_options(tmp_path, cli):
    write_benchmark(tmp_path)
    write(tmp_path / "pred/A/One/0001.png", encoded([[-3.0, 3.0]], "NPY"))
    assert "with --logits" in cli("evaluate", tmp_path)[2]
    (problem,) = evaluator.load_run("latest").problems
    assert "with logits=True" in problem.message
    assert api.open_run("latest").stored.problems[0].options == {"logits", "task", "float_greys"}
    assert "with --logits" in cli("evaluate", tmp_path, "--format", "json")[1]
