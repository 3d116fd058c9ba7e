"""Growing a comparison from stored records."""

import shutil
import zipfile

import pytest

import evaluator
from evaluator import api
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import Resources, Scoring
from evaluator.errors import InputError
from evaluator.storage import store, tidying, trash
from evaluator.storage.uploads import store_upload
from tests.support import ROOT, assert_same_scores, kinds, make_mask, write, write_benchmark, zipped


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree", datasets=("One", "Two"), methods=("Alpha", "Beta", "Gamma"))


def run_of(tree, *methods, **options):
    return evaluator.evaluate(
        gt=tree / "gt", preds={name: tree / "pred" / name for name in methods}, cache=False, **options
    )


def refreshed(run):
    return api.Run(api.OpenRun(Scoring.new(api.open_run(run.id).as_refresh()).run(Resources(), Monitor())))


@pytest.mark.parametrize("way", ["with masks", "named", "a zip", "a pattern"])
def test_adding_needs_neither_the_old_maps_nor_the_cache(tree, tmp_path, way):
    whole = evaluator.evaluate(tree, stretch=False, metrics="hd95", cache=False)
    first = run_of(tree, "Alpha", "Beta", stretch=False, metrics="hd95", name="Paper")
    for name in ("Alpha", "Beta"):
        shutil.rmtree(tree / "pred" / name)
    sources, flags = {
        "with masks": ([tree], {}),
        "named": ([], {"preds": {"Gamma": tree / "pred/Gamma"}}),
        "a zip": ([zipped(tree / "pred/Gamma", tmp_path / "Gamma.zip")], {}),
        "a pattern": ([], {"preds": tree / "pred/{method}/{dataset}/{image}.png"}),
    }[way]
    grown = evaluator.evaluate(*sources, **flags, add_to=first.id, cache=False)
    assert (grown.methods, grown.problems, store.describe(grown.id).name) == (whole.methods, [], "Paper")
    assert_same_scores(grown, whole)
    assert evaluator.load_run(first.id).methods == ("Alpha", "Beta")
    assert refreshed(grown).summary(method=whole.methods).equals(whole.summary())


def test_combining_pairs_renamed_datasets_and_joins_the_notes(tree, cli):
    whole, first = evaluator.evaluate(tree), run_of(tree, "Alpha", "Beta", metrics="hd95")
    for folder in (tree / "gt", tree / "pred/Gamma"):
        (folder / "Two").rename(folder / "Zwei")
    second = run_of(tree, "Gamma")
    api.open_run(second.id).set_star("Zwei", "0002", True)
    shutil.rmtree(tree)
    assert cli("combine", first.id, second.id)[0] == 0
    both = evaluator.load_run("latest")
    assert_same_scores(both, whole)
    assert both.per_image(subset="starred:yes", method="Alpha")[["dataset", "image"]].values.tolist() == [
        ["Two", "0002"]
    ]
    assert [problem.path for problem in both.problems] == ["hd95"]


def test_a_run_of_format_1_combines(tree):
    old = evaluator.load_run(ROOT / "tests/fixtures/format-1.maskboard")
    both = evaluator.combine(old, evaluator.evaluate(gt=tree / "gt/Two", preds={"New": tree / "pred/Beta/Two"}))
    assert both.summary(dataset="One").equals(old.summary(metrics=list(both.summary().columns[4:])))


def test_what_does_not_fit_is_refused_with_the_difference(tree):
    first = run_of(tree, "Alpha")
    with pytest.raises(InputError, match="different settings: stretch is True and False"):
        evaluator.combine(first, run_of(tree, "Beta", stretch=False))
    with pytest.raises(InputError, match="different settings: resize is bilinear and area"):
        run_of(tree, "Beta", resize="area", add_to=first.id)
    with pytest.raises(InputError, match="scored without hd95"):
        run_of(tree, "Beta", metrics="hd95", add_to=first.id)
    with pytest.raises(InputError, match="different maps for Alpha on One"):
        evaluator.combine(first, evaluator.evaluate(gt=tree / "gt", preds={"Alpha": tree / "pred/Beta"}))
    before = len(store.list_runs())
    write(tree / "gt/Two/0002.png", make_mask(99))
    with pytest.raises(InputError, match=r"different masks for Two: 1 file .* such as 0002"):
        run_of(tree, "Beta", add_to=first.id)
    assert len(store.list_runs()) == before


def test_refresh_keeps_and_reports_a_method_whose_folder_is_gone(tree):
    first = evaluator.evaluate(tree)
    shutil.rmtree(tree / "pred/Gamma")
    second = refreshed(first)
    assert_same_scores(second, first)
    assert {(problem.kind, problem.method) for problem in second.problems} == {("kept", "Gamma")}
    write(tree / "gt/Two/0002.png", make_mask(99))
    third = refreshed(second)
    assert third.summary(method="Gamma").dataset.tolist() == ["One"]
    assert any("masks of Two have changed" in problem.message for problem in third.problems)


def test_a_replaced_or_copied_method_is_reported(tree):
    first = run_of(tree, "Alpha", "Beta")
    grown = evaluator.evaluate(preds={"Alpha": tree / "pred/Beta"}, add_to=first.id)
    assert kinds(grown) == ["copy", "copy", "kept", "kept"]


@pytest.mark.parametrize("datasets", [("One", "Two"), ("One",)])
def test_a_second_zip_of_the_same_name_replaces_nothing_unasked(tree, tmp_path, cli, datasets):
    first, second = (tmp_path / folder / "results.zip" for folder in ("first", "second"))
    for dataset in {"One", "Two"}.difference(datasets):
        shutil.rmtree(tree / "pred/Beta" / dataset)
    for path, method in ((first, "Alpha"), (second, "Beta")):
        path.parent.mkdir()
        zipped(tree / "pred" / method, path)
    run = evaluator.evaluate(first, gt=tree / "gt")
    status, _, err = cli("evaluate", second, "--add-to", run.id)
    assert status == 2 and "other maps under the name results" in err and len(store.list_runs()) == 1

    assert evaluator.evaluate(first, add_to=run.id).methods == ("results",)  # the same maps again
    assert evaluator.evaluate(preds={"New": second}, add_to=run.id).methods == ("results", "New")
    expected = run_of(tree, "Beta").summary(dataset="One").s[0]
    for flags in ([second, "--replace"], ["--pred", f"results={second}"]):
        assert cli("evaluate", *flags, "--add-to", run.id)[0] == 0
        assert evaluator.load_run("latest").summary(dataset="One").s.tolist() == [expected]


def test_a_guessed_name_joins_no_row_on_another_dataset(tree):
    run = evaluator.evaluate(gt=tree / "gt/One", preds={"Beta": tree / "pred/Alpha/One"})
    with pytest.raises(InputError, match="under the name Beta"):
        evaluator.evaluate(gt=tree / "gt/Two", preds=tree / "pred/Beta/Two", add_to=run.id)


def test_an_upload_outlives_the_run_that_was_added_to(tree, tmp_path):
    upload = store_upload("all.zip", zipped(tree, tmp_path / "all.zip").read_bytes())
    first = evaluator.evaluate(upload)
    grown = evaluator.evaluate(preds={"Delta": tree / "pred/Beta"}, add_to=first.id)
    tidying.remove_for_good([trash.delete(first.id)])
    assert api.open_run(grown.id).whole.source.sample("One", 0).map_bytes("Alpha")


def test_a_shared_run_holds_only_the_chosen_methods(tree, tmp_path):
    (tree / "pred/Gamma/One/0001.png").unlink()
    run = evaluator.evaluate(tree)
    run.add_sheet(write(tmp_path / "m.csv", b"method,ours\nAlpha,\nGamma,yes"))
    shutil.rmtree(tree / "pred/Gamma")
    run.export(tmp_path / "a.maskboard", method=["Alpha", "Beta"], with_images=True)
    shared = evaluator.load_run(tmp_path / "a.maskboard")
    assert shared.summary().equals(run.summary(method=["Alpha", "Beta"]))
    assert shared.problems == []
    with zipfile.ZipFile(tmp_path / "a.maskboard") as archive:
        assert b"Gamma" not in archive.read("manifest.json") + archive.read("notes.json")
    with pytest.raises(InputError, match=r"pred/Gamma/One/0002.png has moved"):
        run.export(tmp_path / "b.maskboard", with_images=True)
