"""An export holds what was selected and nothing else, and replaces none of the run's inputs."""

import io
import json
import os
import zipfile
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from PIL import Image
from plotly.offline import get_plotlyjs

import evaluator
from evaluator import api
from evaluator.inputs.names import without_absolute_paths
from evaluator.storage.notes import update_notes
from tests.support import ROOT, encoded, make_map, make_mask, make_photo, write, write_benchmark

EXPORTS = [
    ("x.maskboard", {"with_images": True}),
    ("x.html", {"with_images": True}),
    ("x.json", {}),
    ("x.xlsx", {}),
    ("x.csv", {"table": "problems"}),
    ("x.md", {}),
    ("x.tex", {}),
]


def everything_in(data, name=""):
    """The text of a file, with its zips unpacked and its tables read."""
    if name.endswith(".parquet"):
        return str(pq.read_table(io.BytesIO(data)).to_pylist())
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return " ".join(name + everything_in(archive.read(name), name) for name in archive.namelist())
    return data.decode("utf-8", "replace").replace(get_plotlyjs(), "")


@pytest.fixture
def run(tmp_path):
    """Everything about the dataset Secret, the images called hidden, and the method Nemesis, says so."""
    tree = tmp_path / "tree"
    exif = Image.Exif()
    exif[0x013B] = "The photographer"
    images = {"Open": ["hidden_0", "hidden_1", "shown_2", "shown_3"], "Secret": ["secret_0", "secret_1"]}
    for dataset, names in images.items():
        for seed, image in enumerate(names):
            mask = make_mask(seed)
            write(tree / f"gt/{dataset}/{image}.png", mask // 255)
            write(tree / f"images/{dataset}/{image}.jpg", encoded(make_photo(mask, seed), "JPEG", exif=exif))
            write(tree / f"pred/Ours/{dataset}/{image}.png", make_map(mask, seed)[::2, ::2].copy())
            if seed != 1:
                write(tree / f"pred/Nemesis/{dataset}/{image}.png", make_map(mask, seed + 9))
    write(tree / "pred/Ours/Open/hidden_stray.png", make_mask(7))
    write(tree / "gt/Secret_edges/secret_edge.png", make_mask(8))
    attributes = "image,ward\nshown_2,east\nshown_3,east\nhidden_0,hidden ward\nsecret_0,secret ward"
    sheet = "method,label,Secret/s,Open/s\nOurs,,,\nNemesis,Nemesis net,,\nQuoted,,.5,.6\nOnly on secret,,.7,"
    run = evaluator.evaluate(
        tree,
        name="Open and Secret",
        attributes=write(tmp_path / "attributes.csv", attributes.encode()),
        sheet=write(tmp_path / "methods.csv", sheet.encode()),
    )
    stars = (("Open", "hidden_0"), ("Open", "shown_2"), ("Secret", "secret_1"))
    notes = {"stars": stars, "text": "Nemesis fails on hidden_0 and secret_1."}
    update_notes(api.open_run(run.id).stored.folder, lambda old: replace(old, **notes))
    return run


@pytest.mark.parametrize(
    ("selection", "words"),
    [
        ({"dataset": "Open"}, ["secret"]),
        ({"method": "Ours"}, ["nemesis"]),
        ({"dataset": "Open", "subset": "ward:east"}, ["secret", "hidden_", "hidden ward"]),
    ],
)
def test_an_export_names_nothing_that_was_not_selected(run, tmp_path, selection, words):
    run.export(tmp_path / "all.maskboard")
    assert all(word in everything_in((tmp_path / "all.maskboard").read_bytes()).lower() for word in words)
    for name, options in EXPORTS:
        run.export(tmp_path / name, **selection, **options)
        text = everything_in((tmp_path / name).read_bytes()).lower()
        assert [word for word in [*words, "photographer", str(tmp_path).lower()] if word in text] == [], name


def test_a_shared_slice_has_the_slices_scores_and_pictures_and_says_so(run, tmp_path):
    run.export(tmp_path / "x.maskboard", subset="ward:east", with_images=True)
    shared = evaluator.load_run(tmp_path / "x.maskboard")
    assert shared.per_image().equals(run.per_image(subset="ward:east", dataset="Open"))
    assert shared.per_image(subset="starred:yes", method="Ours").image.tolist() == ["shown_2"]
    assert any("ward:east was shared, which has 2 of 4 images" in problem.message for problem in shared.problems)
    mine, theirs = api.open_run(run.id).stored.sample("Open", 3), api.open_run(shared.id).stored.sample("Open", 1)
    assert (theirs.prediction("Nemesis").values == mine.prediction("Nemesis").values).all()
    assert abs(theirs.photo().astype(int) - mine.photo()).mean() < 3


@pytest.mark.parametrize("subset", ["group:car", "part:early"])
def test_a_shared_slice_of_clips_drops_their_ends_once(tmp_path, subset):
    tree = write_benchmark(
        tmp_path / "tree", "gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", clips=("bear", "car"), images=6
    )
    early = "image,part\n" + "\n".join(f"{clip}/000{frame},early" for clip in ("bear", "car") for frame in range(1, 5))
    run = evaluator.evaluate(tree, preset="video", attributes=write(tmp_path / "parts.csv", early.encode()))
    run.export(tmp_path / "x.maskboard", subset=subset)
    assert evaluator.load_run(tmp_path / "x.maskboard").summary().equals(run.summary(subset=subset))


def test_a_chosen_step_is_shared_alone(tmp_path):
    training = ROOT / "docs/samples/training.zip"
    maps = training / "runs/{method}/seed_{seed}/epoch_{step}/{dataset}/{image}.png"
    run = evaluator.evaluate(gt=training / "masks", preds=maps)
    for view in ({"step": 2}, {"select": "val:mae"}):
        run.export(tmp_path / "x.maskboard", dataset="test", **view)
        shared = evaluator.load_run(tmp_path / "x.maskboard")
        assert shared.summary().equals(run.summary(dataset="test", **view))
        assert len(shared.progress()) == shared.summary().seeds.sum()


def test_a_run_from_toolkit_configs_is_exported_without_its_paths(tmp_path):
    tree = write_benchmark(tmp_path / "my home" / "tree")
    (tree / "pred/A/One/0002.png").unlink()
    datasets = {"One": {"mask": {"path": str(tree / "gt/One"), "suffix": ".png"}}}
    methods = {name: {"One": {"path": str(tree / "pred" / name / "One"), "suffix": ".png"}} for name in "AC"}
    run = evaluator.evaluate(
        dataset_json=write(tmp_path / "d.json", json.dumps(datasets).encode()),
        method_json=write(tmp_path / "m.json", json.dumps(methods).encode()),
    )
    assert "my home" in run.problems[0].text
    for name, options in EXPORTS:
        run.export(tmp_path / name, **options)
        assert "my home" not in everything_in((tmp_path / name).read_bytes()), name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No map for /home/ann/gt/1.png and /srv/a b/gt/2.png.", "No map for …/gt/1.png and …/gt/2.png."),
        (r"--gt 'A=C:\Users\ann\gt\1.png'", r"--gt 'A=…/gt\1.png'"),
        ("gt/One/1.png, */x.png, tp / (tp + fp)", "gt/One/1.png, */x.png, tp / (tp + fp)"),
    ],
)
def test_only_absolute_paths_are_cut(text, expected):
    assert without_absolute_paths(text) == expected


def test_the_report_has_pictures_only_on_request(run, tmp_path):
    run.export(tmp_path / "plain.html")
    run.export(tmp_path / "pictured.html", with_images=True)
    plain, pictured = (everything_in((tmp_path / name).read_bytes()) for name in ("plain.html", "pictured.html"))
    assert "data:image" not in plain and "--with-images" in plain and "Open / shown_2" in plain
    assert "data:image/jpeg" in pictured


def test_no_output_replaces_an_input(run, tmp_path, cli):
    os.link(tmp_path / "tree/pred/Ours/Open/shown_2.png", tmp_path / "linked.png")
    run.export(tmp_path / "x.maskboard")
    (tmp_path / "methods.csv").write_text("method\nedited since")
    folder = api.open_run(run.id).stored.folder
    attempts = [
        ("export", run.id, "--out", tmp_path / "tree/gt/Open/shown_2.png"),
        ("export", run.id, "--out", tmp_path / "linked.png"),
        ("export", run.id, "--out", tmp_path / "methods.csv"),
        ("export", run.id, "--out", tmp_path / "attributes.csv"),
        ("export", run.id, "--out", folder / "manifest.json"),
        ("export", tmp_path / "x.maskboard", "--dataset", "Open", "--out", tmp_path / "x.maskboard"),
        ("evaluate", tmp_path / "tree", "--out", tmp_path / "tree/gt/Secret/secret_0.png"),
        ("check", tmp_path / "tree", "--out", tmp_path / "tree/gt/Secret/secret_0.png"),
    ]
    for *arguments, out in attempts:
        before = out.read_bytes()
        status, _, err = cli(*arguments, out)
        assert (status, out.read_bytes()) == (2, before) and str(out) in err
    for _ in range(2):
        assert cli("export", run.id, "--out", tmp_path / "tree/gt/table.csv")[0] == 0


def test_a_sheet_without_a_known_path_is_not_replaced_either(tmp_path):
    run = evaluator.evaluate(write_benchmark(tmp_path / "tree"))
    sheet = write(tmp_path / "methods.csv", b"method,label\nA,Alpha")
    api.open_run(run.id).add_sheet(sheet.read_bytes(), "upload.csv")
    with pytest.raises(evaluator.MaskboardError, match="one of the run's inputs"):
        run.export(sheet)
