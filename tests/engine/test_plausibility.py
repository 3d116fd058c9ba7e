"""Maps that are not what they were taken for are warned about, however the layout was given."""

import cv2
import numpy as np
import pytest

import evaluator
from tests.support import kinds, make_map, make_mask, write

MASKS = [make_mask(seed, (64, 80)) for seed in range(12)]
SQUARE = np.ones((7, 7), np.uint8)
NO_PREDICTIONS = {
    "no more than the other masks": lambda index: make_map(make_mask(100 + index, (64, 80)), index),
    "equal the masks": lambda index: MASKS[index],
    "trimaps": lambda index: np.maximum(cv2.erode(MASKS[index], SQUARE), cv2.dilate(MASKS[index], SQUARE) & 128),
    "outlines": lambda index: MASKS[index] - cv2.erode(MASKS[index], np.ones((3, 3), np.uint8)),
    "grey photos": lambda index: np.uint8(100 + MASKS[index] // 5 + np.random.default_rng(index).integers(0, 50, 80)),
}


def scored(root, masks, maps):
    for index, (mask, values) in enumerate(zip(masks, maps, strict=True)):
        write(root / f"gt/{index}.png", mask)
        write(root / f"M/{index}.png", values)
    return evaluator.evaluate(gt=root / "gt", preds={"M": root / "M"})


@pytest.mark.parametrize("cause", NO_PREDICTIONS)
def test_the_warning_says_what_the_maps_look_like(tmp_path, cause):
    (problem,) = scored(tmp_path, MASKS, map(NO_PREDICTIONS[cause], range(12))).problems
    assert (problem.path, problem.method) == ("M", "M")
    assert cause in problem.message


def test_weak_maps_and_still_videos_pass(tmp_path):
    weak = [make_map(np.roll(mask, 7, axis=1), 0, noise=0.2) for mask in MASKS]
    assert kinds(scored(tmp_path / "weak", MASKS, weak)) == []
    assert kinds(scored(tmp_path / "still", [MASKS[0]] * 12, [make_map(MASKS[0], seed) for seed in range(12)])) == []


def test_many_empty_masks_give_the_scores_both_ways(tmp_path):
    masks = [*MASKS[:6], *[MASKS[0] * 0] * 6]
    run = scored(tmp_path, masks, [make_map(mask, 0, noise=0.1) for mask in masks])
    (warning,) = [problem for problem in run.problems if problem.kind == "many_empty"]
    kept, skipped = (run.summary(empty=policy).dice_bin[0] for policy in ("keep", "skip"))
    assert kept == pytest.approx(skipped / 2)
    assert f"With them: fixed Dice {kept:.3f}" in warning.message
    assert f"Without them: {skipped:.3f}" in warning.message


@pytest.mark.parametrize("extension", ["tex", "md", "csv", "json", "html", "svg"])
def test_a_guess_stands_beside_the_scores_in_exports(tmp_path, extension):
    run = scored(tmp_path, MASKS, map(NO_PREDICTIONS["trimaps"], range(12)))
    run.export(tmp_path / f"out.{extension}")
    assert "like trimaps" in (tmp_path / f"out.{extension}").read_text("utf-8")


def test_a_guess_stands_beside_the_scores_in_the_terminal(tmp_path, cli):
    scored(tmp_path, MASKS, map(NO_PREDICTIONS["trimaps"], range(12)))
    assert (
        "guess: M: These maps have just three values"
        in cli("evaluate", "--gt", tmp_path / "gt", "--pred", tmp_path / "M")[1]
    )
