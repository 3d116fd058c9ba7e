import numpy as np
import pytest

from evaluator.analysis.entries import Sort
from evaluator.analysis.leaderboard import build_leaderboard, with_differences
from tests.memory import results_of


def entries(board, key="s"):
    return [row.entries[key] for row in board.rows.values()]


@pytest.mark.parametrize(("decimals", "places"), [(1, [1, 2, 2, 3]), (3, [1, 3, 2, 4])])
def test_ties_are_judged_on_the_printed_digits(decimals, places):
    board = build_leaderboard(results_of(A=[0.9], B=[0.71], C=[0.72], D=[0.5]), ["s"], decimals=decimals)
    assert [entry.place for entry in entries(board)] == places


def test_an_incomplete_row_is_neither_ranked_nor_subtracted():
    board = with_differences(build_leaderboard(results_of(A=[0.1, np.nan], B=[0.2, 0.2], C=[0.3, 0.5]), ["mae"]), "B")
    assert [entry.mark for entry in entries(board, "mae")] == [None, "best", "second"]
    assert [entry.difference for entry in entries(board, "mae")] == [None, None, pytest.approx(0.2)]
    assert board.mean_ranks == {"B": 1, "C": 2}
    assert board.footnotes == ("A on D: 1/2 images, not ranked.",)
    assert [method.name for method in board.in_order(Sort("D", board.columns[0].metric.key))] == ["B", "C", "A"]


def test_labels_change_no_look_and_hiding_a_method_recolours_no_other():
    results = results_of(A=[0.1], B=[0.2], C=[0.3])
    (shown,) = build_leaderboard(results.only(methods=["C"]).labelled({"C": "Ours"}, "C"), ["s"]).methods
    assert (shown.name, shown.label, shown.is_ours, shown.look) == ("C", "Ours", True, results.methods["C"].look)
