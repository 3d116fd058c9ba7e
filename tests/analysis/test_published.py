import numpy as np
import pytest

import evaluator
from evaluator.analysis import published
from tests.support import SAMPLES, write


def test_a_published_number_is_traced_to_its_variant(sample, sample_results):
    value = sample.summary(dataset="Meadow", method="BorderPrior", beta2=1, empty="skip").f_adp[0]
    for printed in (f"{value:.5f}", f"{100 * value:.3f}".replace(".", ",")):
        variants = published.explain(sample_results, "Meadow", "BorderPrior", "f_max", printed).variants
        nearest = variants.iloc[0]
        assert (nearest.key, nearest.options, nearest.matches) == ("f_adp", "β² = 1; empty masks skipped", True)
    assert {"f_max", "f_max_pr", "f_oracle", "f_pooled"} <= set(variants.key)


def test_a_number_that_no_variant_gives_is_said_to_be_so(sample_results):
    conclusion = published.explain(sample_results, "Meadow", "BorderPrior", "s", ".123").conclusion
    assert conclusion.startswith("No variant matches")


def test_the_excluded_classes_are_tried_with_and_without():
    run = evaluator.evaluate(SAMPLES / "classes.zip", task="classes")
    whole, without = (run.summary(method="Hasty", exclude_class=labels).iloc[0] for labels in ((), "0"))
    variants = run.explain("Hasty", "Village", "class_iou", f"{without.class_iou:.5f}", exclude_class="0")
    assert variants.options.tolist() == ["means without 0", "defaults"]
    assert variants.value.tolist() == [without.class_iou, whole.class_iou]


def test_the_unit_is_tried_with_and_without(sample, tmp_path):
    images = sample.per_image(dataset="Meadow", method="BorderPrior")
    images["patient"] = ["a"] * 20 + ["b"] * 4
    images[["image", "patient"]].to_csv(tmp_path / "p.csv", index=False)
    sample.add_attributes(tmp_path / "p.csv")
    by_patient = images.groupby("patient").s.mean().mean()
    variants = sample.explain("BorderPrior", "Meadow", "s", f"{by_patient:.5f}", unit="patient")
    assert (variants.options[0], variants.matches[0]) == ("averaged by patient", True)
    assert "defaults" in variants.options.tolist()


@pytest.mark.parametrize(
    ("false_pixels", "printed"),
    [(1, "0.5"), (1, ".0000005"), (2, "1.00"), (25, "12.5"), (40_000, "0.02"), (40_000, "2%"), (40_000, "20000")],
)
def test_false_alarms_are_found_in_millionths_and_as_a_share(tmp_path, false_pixels, printed):
    mask = np.zeros((1000, 2000), np.uint8)
    mask[-9:, -9:] = 255
    prediction = mask.copy()
    prediction.flat[:false_pixels] = 255
    write(tmp_path / "gt/D/a.png", mask)
    write(tmp_path / "pred/A/D/a.png", prediction)
    variants = evaluator.evaluate(tmp_path, metrics="fa").explain("A", "D", "fa", printed)
    assert variants.gap[0] == pytest.approx(0, abs=1e-15)
