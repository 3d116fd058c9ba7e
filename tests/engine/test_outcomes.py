import pickle
from dataclasses import replace

import numpy as np
import pytest

from evaluator.api.requests import make_recipe
from evaluator.engine.executors import threads
from evaluator.engine.findings import file_problems
from evaluator.engine.passes import Pass
from evaluator.engine.progress import Monitor
from evaluator.engine.units import score_unit
from evaluator.inputs.layout.recipe import make_plan
from evaluator.metrics.mask import MaskFacts
from evaluator.tasks.outcomes import FileResult, Outcomes, UnitResult
from evaluator.tasks.registry import TASKS
from tests.support import make_map, make_mask, write, write_benchmark


def scored_one_by_one(tree):
    """The scored dataset, and its units' results in the order of their rows."""
    recipe = make_recipe([tree])
    dataset = make_plan(recipe).datasets[0]
    results = []

    def score_and_keep(unit):
        results.append(score_unit(unit))
        return results[-1]

    with threads(score_and_keep, 1) as executor:
        scored = Pass(executor, recipe.settings, TASKS["binary"].measures_for(()), Monitor()).over(dataset)
    return scored, results


@pytest.mark.parametrize("seed", range(3))
def test_results_in_any_order_give_the_same_outcomes_and_problems(tmp_path, seed):
    write_benchmark(tmp_path, images=9)
    write(tmp_path / "gt/One/0001.png", b"no image")
    write(tmp_path / "gt/One/0007.png", make_mask(0) * 0)
    write(tmp_path / "pred/A/One/0002.png", make_map(make_mask(2, (20, 60)), 2))
    write(tmp_path / "pred/A/One/0004.png", b"no image")
    write(tmp_path / "pred/A/One/0006.png", make_map(make_mask(6, (20, 24)), 6))
    scored, results = scored_one_by_one(tmp_path)

    outcomes = Outcomes()
    for row in np.random.default_rng(seed).permutation(len(results)).tolist():
        outcomes.add(row, pickle.loads(pickle.dumps(results[row])))

    assert outcomes == scored.outcomes
    assert outcomes.maps["A"].rows == [1, 2, 4, 5, 6, 7, 8]
    assert [(problem.kind, problem.path) for problem in file_problems(replace(scored, outcomes=outcomes))] == [
        ("unreadable", "gt/One/0001.png"),
        ("empty", "gt/One/0007.png"),
        ("resized", "pred/A/One/0002.png"),
        ("aspect", "pred/A/One/0002.png"),
        ("unreadable", "pred/A/One/0004.png"),
        ("resized", "pred/A/One/0006.png"),
    ]


def test_a_refused_mask_leaves_only_its_error():
    scored = FileResult("digest", (2, 2), ("graded",), (1,), records={"counts": b"1"}, reused=True)
    result = UnitResult(scored._replace(records={}), MaskFacts(2, 2, 1, 1, 4, True), {"A": scored}, "photo", "region")
    refused = Outcomes()
    refused.add(0, result)
    refused.add(1, result)
    refused.refuse_mask(1, "All of its pixels are ignored.")

    never_read = Outcomes()
    never_read.add(0, result)
    never_read.add(1, UnitResult(FileResult(error="All of its pixels are ignored.")))
    assert refused == never_read
