"""The recorder, against the same maps saved as files."""

import gc
import pickle
import subprocess
import sys
import tracemalloc
import warnings

import cv2
import numpy as np
import pytest

import evaluator
from evaluator import api, workspace
from evaluator.analysis.failures import best_median_worst
from evaluator.engine.saving import RunWriter
from evaluator.errors import InputError
from evaluator.results.pictured import rows_with_maps
from tests.support import encoded, kinds, make_map, make_mask, write

MASKS = np.array([make_mask(seed) for seed in range(10)])
MAPS = np.array([make_map(mask, seed) for seed, mask in enumerate(MASKS)])
NAMES = [f"{index:02}" for index in range(10)]
PROBABILITIES = (MAPS / 255).astype(np.float32)
FAINT_FIRST = [(MAPS[0] > 128).astype(np.uint8), *MAPS[1:]]
FORMS = {
    "floats": (PROBABILITIES, MASKS > 0, {}),
    "half precision with channels": (PROBABILITIES[:, None].astype(np.float16), MASKS[:, None] / 255, {}),
    "logits": (8 * PROBABILITIES - 4, MASKS, {"logits": True, "stretch": False}),
    "other sizes": ([cv2.resize(x, (20 + row, 25)) for row, x in enumerate(PROBABILITIES)], list(MASKS // 255), {}),
    "zeros and ones": ((MAPS > 128).astype(np.int64), MASKS // 255, {"stretch": False, "metrics": "hd95"}),
    "a faint map first": (FAINT_FIRST, MASKS, {"stretch": False}),
}


def as_files(folder, maps, masks, **settings):
    for name, values, mask in zip(NAMES, maps, masks, strict=False):
        write(folder / "gt" / f"{name}.npy", encoded(mask, "NPY"))
        write(folder / "pred" / f"{name}.npy", encoded(values, "NPY"))
    return evaluator.evaluate(gt=folder / "gt", preds=folder / "pred", **settings).summary().iloc[0, 4:].to_dict()


def recorded(step=1, rows=slice(None), maps=PROBABILITIES, **options):
    recorder = evaluator.Recorder("exp", **options)
    recorder.add(maps[rows], MASKS[rows], NAMES[rows])
    recorder.commit(step)
    return recorder


@pytest.mark.parametrize("form", FORMS)
def test_scores_equal_those_of_the_same_maps_as_files(tmp_path, form):
    maps, masks, settings = FORMS[form]
    recorder = evaluator.Recorder("exp", **settings)
    for batch in (slice(0, 1), slice(1, 6), slice(6, 10)):
        recorder.add(maps[batch], masks[batch], NAMES[batch])
    expected = as_files(tmp_path, maps, masks, **settings)
    assert recorder.commit(step=3) == expected
    assert evaluator.load_run("latest").summary().iloc[0, 4:].to_dict() == expected | {"step": 3}


@pytest.mark.filterwarnings("ignore:.*darker than the background")
def test_a_torch_loop_gives_the_numbers_of_its_saved_checkpoints(tmp_path):
    torch = pytest.importorskip("torch")
    photos, masks = torch.tensor(PROBABILITIES[:, None, ::2, ::2]), torch.tensor(MASKS[:, None] // 255)
    for name, mask in zip(NAMES, MASKS, strict=True):
        write(tmp_path / "gt" / "val" / f"{name}.png", mask)
    for seed, dtype in enumerate([torch.float32, torch.float16, torch.bfloat16]):
        torch.manual_seed(seed)
        model = torch.nn.Conv2d(1, 1, 3, padding=1)
        optimiser = torch.optim.Adam(model.parameters(), 0.3)
        recorder = evaluator.Recorder("exp", method="Ours", seed=seed, logits=True)
        for epoch in range(4):
            for rows in torch.arange(10).split(4):
                logits = model(photos[rows])
                optimiser.zero_grad()
                torch.nn.functional.binary_cross_entropy_with_logits(
                    logits, masks[rows, :, ::2, ::2].float()
                ).backward()
                optimiser.step()
                recorder.add(logits.to(dtype), masks[rows], [f"{row:02}.jpg" for row in rows])
                for row, values in zip(rows, logits.to(dtype).float().detach().numpy(), strict=True):
                    write(tmp_path / f"Ours/{seed}/{epoch}/{row:02}.npy", encoded(values, "NPY"))
            recorder.commit(step=torch.tensor(epoch))
    files = evaluator.evaluate(gt={"val": tmp_path / "gt"}, preds=str(tmp_path / "Ours/{seed}/{step}/*"), logits=True)
    assert recorder.run.progress().equals(files.progress())
    assert recorder.run.summary(select="val:dice_bin").equals(files.summary(select="val:dice_bin"))
    alone = evaluator.score(logits[-1:].to(dtype), masks[9], logits=True)
    assert alone["s"] == files.per_image(seed="2").s.iloc[-1]


def test_processes_merge_and_a_repeated_image_counts_once(tmp_path):
    program = (
        "import sys, evaluator; from tests.api.test_recorder import recorded;"
        "[recorded(step, slice(*map(int, sys.argv[1:]))) for step in range(3)]"
    )
    ranks = [subprocess.Popen([sys.executable, "-c", program, *rows]) for rows in (("0", "6"), ("4", "10"))]
    assert [rank.wait() for rank in ranks] == [0, 0]
    run = evaluator.load_run("latest")
    expected = as_files(tmp_path, PROBABILITIES, MASKS)
    assert run.progress().iloc[:, 4:].to_dict("records") == [{"n": 10, "n_expected": 10} | expected] * 3
    assert kinds(run) == ["reading"]


def test_gathered_recorders_merge(tmp_path):
    first, second = evaluator.Recorder("exp"), evaluator.Recorder("exp")
    first.add(PROBABILITIES[:6], MASKS[:6], NAMES[:6])
    second.add(PROBABILITIES[4:], MASKS[4:], NAMES[4:])
    assert first.merge(pickle.loads(pickle.dumps(second))).commit(1) == as_files(tmp_path, PROBABILITIES, MASKS)
    with pytest.raises(InputError, match="same method"):
        first.merge(evaluator.Recorder("exp", seed=1))


def test_a_crash_leaves_whole_steps_and_the_name_resumes(monkeypatch):
    recorder = recorded(1)
    recorded(2, maps=PROBABILITIES**3)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(RunWriter, "finish", lambda _: signal_a_crash())
        recorded(3)
    assert recorder.run.progress().step.tolist() == [1, 2]
    recorded(2)
    assert recorder.run.progress().mae.nunique() == 1
    with pytest.raises(InputError, match="other settings: logits is False and True"):
        evaluator.Recorder("exp", logits=True)


def signal_a_crash():
    raise KeyboardInterrupt


def test_it_does_not_wait_for_another_jobs_locks():
    run_id = recorded(1).run.id
    with workspace.lock("scoring"), workspace.lock(run_id), workspace.lock(f"notes-{run_id}"):
        assert recorded(2).run.progress().step.tolist() == [1, 2]


def test_it_keeps_the_worst_maps_and_a_fixed_few_and_shares_them(tmp_path):
    recorded(1, keep=2)
    run = recorded(2, keep=2, maps=PROBABILITIES[::-1] * 0.4 + PROBABILITIES * 0.6).run
    run.export(tmp_path / "run.maskboard", with_images=True)
    for source in (api.open_run(run.id).stored, api.open_run(tmp_path / "run.maskboard").stored):
        kept = [set(source.rows_with_maps("val", f"exp (step {step})")) for step in (1, 2)]
        worst = [set(run.per_image(step=step).s.nsmallest(2).index) for step in (1, 2)]
        assert worst[0] <= kept[0] and worst[1] <= kept[1] and len(kept[0] & kept[1]) >= 2 and max(map(len, kept)) <= 4
        for row in kept[0]:
            sample = source.sample("val", row)
            assert (sample.prediction("exp (step 1)").values == MAPS[row]).all()
            assert (sample.mask() == (MASKS[row] > 0)).all()
        with pytest.raises(InputError, match="kept no picture"):
            source.sample("val", min(set(range(10)) - kept[0])).prediction("exp (step 1)")


def test_the_qualitative_figure_chooses_among_the_kept_maps(tmp_path):
    recorded(keep=1, method="A")
    run = recorded(keep=1, method="B", maps=PROBABILITIES[::-1]).run
    run.export(tmp_path / "figure.png", figure="qualitative", inset=True)
    results = api.open_run(run.id).results()
    assert set() < set(best_median_worst(results, "val", "s")) <= set(rows_with_maps(results, "val", "AB"))


def test_a_recorder_holds_nothing_of_committed_steps():
    recorder = evaluator.Recorder("exp")

    def held_after(steps):
        for step in steps:
            recorder.add(PROBABILITIES, MASKS, NAMES)
            recorder.commit(step)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(range(3))
    tracemalloc.start()
    try:
        before = held_after(range(3, 5))
        assert held_after(range(5, 15)) - before < 10 * 10 * 2048  # the histograms of those steps alone
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("maps", "masks", "names", "cause"),
    [
        (PROBABILITIES[:2] * [[[1]], [[np.nan]]], MASKS[:2], ["a", "b"], "prediction for b: The map holds NaN"),
        (PROBABILITIES[:1] - 1, MASKS[:1], ["a"], "logits=True"),
        (PROBABILITIES[:2], MASKS[:2], ["a"], "2 predictions, 2 masks and 1 names"),
        (np.zeros((1, 2, 40, 48)), MASKS[:1], ["a"], r"prediction for a is float64 of shape \(2, 40, 48\)"),
        (PROBABILITIES[:1], MASKS[:1], ["01"], "Two different masks are called 01"),
    ],
)
def test_a_bad_batch_is_refused_whole_and_loses_nothing(maps, masks, names, cause):
    recorder = evaluator.Recorder("exp")
    recorder.add(PROBABILITIES, MASKS, NAMES)
    with pytest.raises(InputError, match=cause):
        recorder.add(maps, masks, names)
    recorder.commit(1)
    assert recorder.run.per_image().image.tolist() == NAMES


def test_a_step_with_fewer_images_or_other_masks_is_reported():
    recorded(1, slice(0, 9))
    recorder = evaluator.Recorder("exp")
    recorder.add(PROBABILITIES[::-1], MASKS[::-1], NAMES)
    recorder.commit(2)
    assert kinds(recorder.run) == ["missing", "reading", "suspect"]


def test_an_absolute_path_names_an_image_by_its_file_alone():
    recorder = evaluator.Recorder("exp")
    recorder.add(PROBABILITIES[:3], MASKS[:3], ["/data/val/a.png", "D:\\val\\b.png", "clip/c.png"])
    recorder.commit(1)
    assert recorder.run.per_image().image.tolist() == ["a", "b", "clip/c"]


def test_an_untrained_model_does_not_stop_the_loop(tmp_path):
    recorder = evaluator.Recorder("exp")
    recorder.add(1 - PROBABILITIES, MASKS, NAMES)
    with warnings.catch_warnings(action="ignore"):
        committed = recorder.commit(0)
    assert committed["mae"] == as_files(tmp_path, 1 - PROBABILITIES, MASKS, as_is=True)["mae"]
