"""Arrays in, pictures out, and metrics of one's own."""

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import evaluator
from evaluator import workspace
from evaluator.errors import InputError
from tests.support import ROOT, SAMPLES, make_map, make_mask, make_photo, write

MASKS = [make_mask(seed) for seed in range(12)]
MAPS = [make_map(mask, seed) for seed, mask in enumerate(MASKS)]


def named(images, folder=""):
    return {f"{folder}n{number}": image for number, image in enumerate(images)}


def area_error(prediction, mask):
    return abs(prediction.mean() - mask.mean())


AREA_ERROR = evaluator.Metric(area_error, higher_is_better=False)


def test_the_example_notebook_runs():
    notebook = nbformat.read(ROOT / "docs/examples/notebook.ipynb", 4)
    NotebookClient(notebook, timeout=300).execute()
    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    assert "area_error" in shown[0]["text/html"] and "Ours is better" in shown[1]["text/plain"]
    assert "application/vnd.plotly.v1+json" in shown[-3] and all("image/png" in data for data in shown[-2:])


@pytest.mark.parametrize(
    ("gt", "preds", "names"),
    [
        (named(MASKS), {"Net": named(MAPS)}, ("arrays", "Net")),
        (MASKS, MAPS, ("arrays", "Method")),
        (np.array(MASKS), {"Net": np.array(MAPS)[:, None]}, ("arrays", "Net")),
        (named(MASKS, "clip/"), dict(reversed(named(MAPS, "clip/").items())), ("arrays", "Method")),
        ({"Val": MASKS}, {"a@b": {"Val": MAPS}}, ("Val", "a@b")),
    ],
    ids=["mappings", "lists", "batches", "clips", "datasets"],
)
def test_arrays_score_as_their_files_do(gt, preds, names):
    scores = evaluator.evaluate(gt=gt, preds=preds).summary().iloc[0]
    expected = np.mean([evaluator.score(*pair)["wf"] for pair in zip(MAPS, MASKS, strict=True)])
    assert (scores.dataset, scores.method, scores.n, scores.wf) == (*names, 12, pytest.approx(expected))


def test_tensors_photos_and_paths_go_together(tmp_path):
    torch = pytest.importorskip("torch")
    for name, mask in named(MASKS).items():
        write(tmp_path / f"gt/{name}.png", mask)
    tensors = {name: torch.tensor(one / 255, requires_grad=True)[None] for name, one in named(MAPS).items()}
    photos = named(make_photo(mask, 0) for mask in MASKS)
    run = evaluator.evaluate(gt=tmp_path / "gt", preds={"Net": tensors}, images=photos, metrics="context_camouflage")
    assert run.summary().context_camouflage[0] > 0 and run.problems[0].kind == "reading"


def test_sequences_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="Net has 11 predictions for 12 masks"):
        evaluator.evaluate(gt=MASKS, preds={"Net": MAPS[1:]})


@pytest.mark.parametrize(
    ("task", "prediction", "mask", "key", "expected"),
    [
        ("classes", [[0, 1, 2, 2]], [[0, 1, 1, 2]], "class_iou", (1 + 1 / 2 + 1 / 2) / 3),
        ("classes", [[[0.9, 0.2]], [[0.1, 0.8]]], [[0, 0]], "pixel_accuracy", 0.5),
        ("classes", np.eye(3, dtype=int)[[[0, 1], [1, 2]]], np.eye(3, dtype=int)[[[0, 1], [1, 2]]], "class_hd95", 0),
        ("instances", [[7, 7, 0, 0]], [[1, 1, 2, 2]], "obj_recall", 0.5),
        ("anomaly", [[-5.0, 70, 60, 50]], [[0, 1, 0, 1]], "auc_pooled", 0.75),
        ("objects", [[1, 1, 2, 0]], [[1, 1, 2, 2]], "davis_j", 0.75),
        ("binary", np.full((2, 2, 2), 0.9), np.arange(8).reshape(2, 2, 2) < 4, "iou_bin", 0.5),
    ],
)
def test_score_takes_every_task(task, prediction, mask, key, expected):
    assert evaluator.score(prediction, mask, task=task)[key] == pytest.approx(expected)


def test_an_own_metric_is_like_any_other_and_its_code_is_not_stored(tmp_path, cli):
    worse = [np.maximum(one, 200) for one in MAPS]
    run = evaluator.evaluate(gt=MASKS, preds={"A": MAPS, "B": worse}, metrics=[AREA_ERROR], stretch=False)
    expected = [area_error(one / 255, mask > 128) for one, mask in zip(MAPS, MASKS, strict=True)]
    run.export(tmp_path / "run.maskboard")
    for opened in (run, evaluator.load_run(tmp_path / "run.maskboard"), run.add_metrics("hd95")):
        assert opened.per_image(method="A").area_error.tolist() == pytest.approx(expected)
        assert opened.pairwise("area_error").winner[0] == "A"
        assert opened.slices("size", "area_error").value.notna().all()
    cli("export", run.id, "--out", tmp_path / "a.md")
    assert "area\\_error ↓" in (tmp_path / "a.md").read_text("utf-8")
    assert f"{np.mean(expected):.3f}" in (tmp_path / "a.md").read_text("utf-8")
    assert run.export(tmp_path / "a.tex") == run.export(tmp_path / "a.pdf", figure="box", metrics="area_error") == []
    assert not any(b"prediction.mean" in path.read_bytes() for path in workspace.home().glob("runs/*/*"))


def test_an_own_metric_that_fails_names_its_image():
    def fragile(prediction, mask):
        return 1 / int(not np.array_equal(mask, MASKS[3] > 128))

    with pytest.raises(InputError, match=r"fragile failed on Net's map of arrays/n3: ZeroDivisionError"):
        evaluator.evaluate(gt=named(MASKS), preds={"Net": named(MAPS)}, metrics=fragile)
    with pytest.raises(InputError, match="cannot name a metric"):
        evaluator.evaluate(gt=MASKS, preds=MAPS, metrics=[lambda prediction, mask: 0])


@pytest.mark.parametrize("sample", ["classes", "volumes", "instances", "anomaly"])
def test_an_own_metric_gets_both_sides_of_every_task_in_one_shape(sample):
    def axes(prediction, mask):
        return mask.ndim * (prediction.shape == mask.shape)

    run = evaluator.evaluate(SAMPLES / f"{sample}.zip", metrics=axes)
    assert set(run.summary()["axes"]) == {3 if sample == "volumes" else 2}
    assert run.show(run.per_image().pipe(lambda table: f"{table.dataset[0]}/{table.image[0]}")).width > 500


def test_a_metric_is_added_to_a_stored_run_without_scoring_the_rest_again(cli, monkeypatch):
    run = evaluator.evaluate(workspace.SAMPLE_DATA)
    monkeypatch.setattr("evaluator.tasks.binary.measures.weighted_f", None)
    status, out, _ = cli("evaluate", "--add-to", run.id, "--metrics", "hd95")
    assert status == 0 and "HD95" in out
    assert evaluator.load_run("latest").summary()[run.summary().columns].equals(run.summary())


CHARTS = {
    "sample_data": "pr roc dice box trend slices scatter differences timeline errors calibration",
    "volumes.zip": "classes structures volumes",
    "instances.zip": "pr confidence iou",
    "anomaly.zip": "pr pro scores",
}


@pytest.mark.parametrize("source", CHARTS)
def test_every_chart_is_a_call(source):
    run = (
        evaluator.evaluate(SAMPLES / source)
        if "zip" in source
        else evaluator.evaluate(workspace.SAMPLE_DATA, preset="errors")
    )
    for kind in CHARTS[source].split():
        assert run.plot(kind, dataset=run.datasets[0], method=run.methods[:2]).data, kind
    with pytest.raises(InputError, match="has no chart"):
        run.plot("scores" if source != "anomaly.zip" else "classes")
