import copy
import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import evaluator
from benchmarks import common, reference
from evaluator import workspace
from tests.support import ROOT, make_map, make_mask, make_photo

PAIRS = [(make_map(make_mask(seed), seed), make_mask(seed)) for seed in range(4)]
GOLDEN = json.loads((ROOT / "tests/fixtures/reference-scores.json").read_text())
# PySODMetrics computes these in float16 and float32.
TOLERANCES = {"msiou": 1e-3, "context": 1e-6}


def handlers():
    return {
        "f": evaluator.FmeasureHandler(True, True, with_binary=True, beta=1),
        "pooled": evaluator.IOUHandler(True, False, with_binary=True, sample_based=False),
    }


def make(name):
    if name.endswith("V2"):
        return getattr(evaluator, name)(handlers())
    return evaluator.MSIoU(True, True, with_binary=True) if name == "MSIoU" else getattr(evaluator, name)()


def fed(meter, pairs, **options):
    for values, mask in pairs:
        photo = {"img": make_photo(mask, 0)} if isinstance(meter, evaluator.CamouflageContextMeasure) else {}
        meter.step(pred=values, gt=mask, **photo, **options)
    return meter


def flat(results):
    if isinstance(results, dict | list):
        return np.concatenate([flat(part) for part in (results.values() if isinstance(results, dict) else results)])
    return np.ravel(results)


METERS = [
    "MAE", "Smeasure", "Emeasure", "WeightedFmeasure", "Fmeasure", "FmeasureV2", "MSIoU", "SizeInvarianceMAE",
    "SizeInvarianceFmeasureV2", "HumanCorrectionEffortMeasure", "ContextMeasure", "CamouflageContextMeasure",
]  # fmt: skip


def assert_golden(scores):
    assert scores
    for key, value in scores.items():
        assert value == pytest.approx(GOLDEN["scores"][key], abs=TOLERANCES.get(key.split("_")[0], 1e-9), rel=0), key


@pytest.mark.parametrize("job", ["step", "si", "msiou", "hce", "context", "context_camouflage"])
def test_a_pysodmetrics_program_gives_its_numbers_with_our_import(job):
    pairs = [pair for pair in common.list_pairs(workspace.SAMPLE_DATA) if pair[0] == GOLDEN["cell"]]
    assert_golden(reference.with_meters(evaluator, job, reference.load_arrays(pairs)))


def test_a_run_gives_the_references_numbers():
    dataset, method = GOLDEN["cell"].split("/")
    data, keys = workspace.SAMPLE_DATA, list(GOLDEN["scores"])
    run = evaluator.evaluate(
        gt=data / "gt" / dataset, preds=data / "pred" / method / dataset, images=data / "images", metrics=keys
    )
    assert (run.datasets, run.methods) == ((dataset,), (method,))
    assert_golden(run.summary().iloc[0][keys].to_dict())


def test_single_meters_agree_with_score():
    values, mask = PAIRS[0]
    scores = evaluator.score(values, mask)
    results = {name: fed(make(name), PAIRS[:1]).get_results() for name in METERS[:5]}
    em, fm = results["Emeasure"]["em"], results["Fmeasure"]["fm"]
    got = [results["MAE"]["mae"], results["Smeasure"]["sm"], results["WeightedFmeasure"]["wfm"]]
    got += [em["adp"], em["curve"].max(), fm["adp"], fm["curve"].mean()]
    assert got == pytest.approx(
        [scores[key] for key in ("mae", "s", "wf", "e_adp", "e_max", "f_adp", "f_mean")], abs=1e-12
    )
    recall = results["Fmeasure"]["pr"]["r"]
    assert recall.shape == (256,) and recall[0] < recall[-1] == 1  # from threshold 255 down to 0


@pytest.mark.parametrize("name", METERS)
def test_floats_give_the_same_results_as_uint8(name):
    floats = [((v / 255 - v.min() / 255) / (v.max() / 255 - v.min() / 255), mask > 128) for v, mask in PAIRS]
    expected = flat(fed(make(name), PAIRS).get_results())
    np.testing.assert_allclose(flat(fed(make(name), floats, normalize=False).get_results()), expected, 0, 1e-12)
    as_floats = [(values.astype(np.float64), mask) for values, mask in PAIRS]
    np.testing.assert_allclose(flat(fed(make(name), as_floats).get_results()), expected, 0, 1e-12)


@pytest.mark.parametrize("name", METERS)
def test_meters_can_be_copied_pickled_and_merged(name):
    first = fed(make(name), PAIRS[:1])
    second = pickle.loads(pickle.dumps(fed(make(name), PAIRS[1:])))
    merged = copy.deepcopy(first).merge(second, make(name))
    np.testing.assert_array_equal(flat(merged.get_results()), flat(fed(make(name), PAIRS).get_results()))
    np.testing.assert_array_equal(flat(first.get_results()), flat(fed(make(name), PAIRS[:1]).get_results()))


def test_a_meter_from_another_process_merges():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        theirs = pool.submit(fed, make("FmeasureV2"), PAIRS[2:]).result()
    merged = fed(make("FmeasureV2"), PAIRS[:2]).merge(theirs)
    np.testing.assert_array_equal(flat(merged.get_results()), flat(fed(make("FmeasureV2"), PAIRS).get_results()))


def test_meters_with_other_options_do_not_merge():
    with pytest.raises(ValueError, match="same class and options"):
        evaluator.Fmeasure(beta=1).merge(evaluator.Fmeasure())


def test_handlers_keep_their_results_and_can_be_subclassed():
    class MissRate(evaluator.RecallHandler):
        def __call__(self, tp, fp, tn, fn):
            return self.divide(fn, tp + fn)

    own, meter = handlers(), evaluator.FmeasureV2()
    own |= {"miss": MissRate(True, True), "recall": evaluator.SensitivityHandler(True, True)}
    for name, handler in own.items():
        meter.add_handler(name, handler)
    results = fed(meter, PAIRS).get_results()
    np.testing.assert_allclose(results["miss"]["dynamic"], 1 - results["recall"]["dynamic"], atol=1e-12)
    assert np.shape(own["f"].dynamic_results) == (4, 256) and len(own["f"].binary_results) == 4
    assert own["pooled"].adaptive_results is None and set(results["pooled"]) == {"dynamic", "binary"}
    assert sum(own["pooled"].binary_results.values()) == 4 * PAIRS[0][0].size


@pytest.mark.parametrize("name", ["FmeasureV2", "SizeInvarianceFmeasureV2"])
def test_overridden_binarizing_is_honoured(name):
    class FixedCut(getattr(evaluator, name)):
        def adaptively_binarizing(self, pred, gt, FG, BG):
            return self.get_statistics(pred > 0.5, gt, FG, BG)

    results, usual = (
        fed(FixedCut(handlers()), PAIRS).get_results()["f"],
        fed(make(name), PAIRS).get_results()["f"],
    )
    assert results["adaptive"] == results["binary"] == usual["binary"] != usual["adaptive"]
    np.testing.assert_array_equal(flat(results["dynamic"]), flat(usual["dynamic"]))


def test_the_public_counting_methods():
    meter, x, gt = (
        evaluator.FmeasureV2(),
        np.array([0.0, 0.1, 0.2, 1.0]),
        np.array([False, True, False, True]),
    )
    assert meter.adaptively_binarizing(x, gt, 2, 2) == {"tp": 1, "fp": 0, "tn": 2, "fn": 1}
    assert meter.dynamically_binarizing(x, gt, 2, 2)["tp"][[0, 229, 230, 255]].tolist() == [1, 1, 2, 2]


def test_bad_steps_are_refused_and_a_mask_of_ones_is_warned_about():
    values, mask = PAIRS[0]
    with pytest.raises(ValueError, match="handler"):
        evaluator.FmeasureV2().step(values, mask)
    with pytest.raises(ValueError, match="Shape mismatch"):
        evaluator.MAE().step(values, mask.T)
    with pytest.raises(TypeError, match="float32 or float64"):
        evaluator.MAE().step(values, mask > 0, normalize=False)
    with pytest.raises(TypeError, match="boolean"):
        evaluator.MAE().step(values / 255, mask, normalize=False)
    with pytest.warns(UserWarning, match="counts as empty"):
        evaluator.Smeasure().step(values, mask // 255)


def test_scripts_find_the_submodules_and_their_helpers():
    from evaluator.fmeasurev2 import FmeasureV2, _BaseHandler
    from evaluator.sod_metrics import _TYPE, Smeasure, _prepare_data
    from evaluator.utils import get_adaptive_threshold, validate_and_normalize_input

    assert (FmeasureV2, _BaseHandler, Smeasure) == (evaluator.FmeasureV2, evaluator.BaseHandler, evaluator.Smeasure)
    x, mask = _prepare_data(np.uint8([[10, 20, 50]]), np.uint8([[128, 129, 255]]))
    np.testing.assert_allclose(x, [[0, 0.25, 1]])
    assert x.dtype == _TYPE and mask.tolist() == [[False, True, True]]
    assert get_adaptive_threshold(x) == pytest.approx(2.5 / 3) and get_adaptive_threshold(x, max_value=0.5) == 0.5
    assert validate_and_normalize_input(np.float32(x), mask, normalize=False)[0].dtype == np.float32


def test_msiou_without_arguments_cuts_the_unstretched_map_above_128():
    values, mask = PAIRS[0]
    dim = values // 2 + 40
    plain, binary = evaluator.MSIoU(), evaluator.MSIoU(False, False, with_binary=True)
    plain.step(dim, mask)
    binary.step((dim > 128) * np.uint8(255), mask)
    assert plain.get_results() == {"msiou": binary.get_results()["binary"]}
