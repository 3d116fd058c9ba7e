"""Sequences of actions that need no browser."""

import shutil

import numpy as np
import pytest

import evaluator
from evaluator.storage import presets, store, tidying, trash
from evaluator.storage.uploads import store_upload
from tests.support import SAMPLES, assert_same_scores, make_mask, wait_until, write, write_benchmark, zipped


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def press(page, label):
    labelled(page.button, label).click().run()
    assert not page.exception


def save_preset(page, name):
    labelled(page.text_input, "Save these columns").set_value(name)
    press(page, "Save")


@pytest.mark.parametrize("existing", ["polyp", "semantic"])
def test_replacing_or_deleting_a_preset_asks_first(open_page, sample, existing):
    presets.save_preset("lab", presets.BUILT_IN[existing])
    page = open_page("leaderboard")
    save_preset(page, "lab")
    assert "There is a preset lab" in page.warning[0].value
    assert presets.saved_presets()["lab"].columns == presets.BUILT_IN[existing].columns
    press(page, "Replace it")
    assert presets.saved_presets()["lab"].columns == presets.BUILT_IN["sod"].columns
    press(page, "Delete this preset")
    assert "lab" in presets.saved_presets()
    press(page, "Delete it")
    assert presets.saved_presets() == {}


def test_a_saved_preset_scores_as_the_run_that_it_was_saved_from(open_page):
    run = evaluator.evaluate(SAMPLES / "classes.zip", preset="davis2017-unsupervised")
    save_preset(open_page("leaderboard"), "lab")
    assert presets.find_preset("lab").settings == {"task": "objects", "match_ids": True, "late_objects": False}
    assert_same_scores(evaluator.evaluate(SAMPLES / "classes.zip", preset="lab"), run)


def test_a_run_is_deleted_restored_and_removed_for_good(open_page, sample):
    page = open_page("runs")
    press(page, "Delete")
    assert store.list_runs() == []
    press(page, "Restore")
    assert [info.id for info in store.list_runs()] == [sample.id]
    press(page, "Delete")
    press(page, "Empty the trash")
    assert len(trash.contents()) == 1
    labelled(page.button, "Remove for good").click()
    press(page, "Empty the trash")  # AppTest runs the whole page, where a browser would run the dialog alone.
    assert trash.contents() == []


@pytest.fixture
def two_zips(tmp_path):
    """Uploads of one name, with different methods."""
    tree = write_benchmark(tmp_path / "tree")
    zips = [zipped(tree / "pred" / method, tmp_path / f"{method}.zip") for method in "AB"]
    return tree, *(store_upload("results.zip", path.read_bytes()) for path in zips)


def test_a_draft_keeps_the_upload_of_a_run_that_is_removed(open_page, two_zips):
    tree, upload, _ = two_zips
    run = evaluator.evaluate(upload, gt=tree / "gt")
    page = open_page("evaluate", source=f"auto::{upload}")
    tidying.remove_for_good([trash.delete(run.id)])
    assert upload.exists()
    press(page, "Remove")
    assert upload.parent in tidying.unused_inputs()


@pytest.mark.parametrize("adds", ["1", "0"], ids=["added to the run", "in the place of the run's own zip"])
@pytest.mark.parametrize("answer", ["rename", "replace"])
def test_a_taken_name_is_asked_about_before_scoring(open_page, two_zips, answer, adds):
    tree, first, second = two_zips
    run = evaluator.evaluate(first, gt=tree / "gt")
    page = open_page("evaluate", source=[f"masks::{tree / 'gt'}", f"auto::{second}"], base=run.id, adds=adds)
    assert labelled(page.button, "Score").disabled
    if answer == "rename":
        labelled(page.text_input, "Give the new ones another name").set_value("Second").run()
    else:
        labelled(page.checkbox, "Or replace").check().run()
    press(page, "Score")
    wait_until(lambda: [info.state for info in store.list_runs()] == ["complete"] * 2)
    scores = evaluator.load_run("latest").summary().set_index("method").s.to_dict()
    of_first, of_second = evaluator.evaluate(tree).summary().s
    assert scores == ({"results": of_first, "Second": of_second} if answer == "rename" else {"results": of_second})


def test_the_evaluate_page_recognises_classes(open_page, tmp_path):
    source = shutil.copy(SAMPLES / "classes.zip", tmp_path)
    page = open_page("evaluate", source=f"auto::{source}")
    assert labelled(page.radio, "Score these as").value == "classes"
    assert not labelled(page.button, "Score").disabled


def test_the_evaluate_page_waits_for_the_answer_to_a_question(open_page, tmp_path):
    for index in range(4):
        mask = make_mask(index)
        write(tmp_path / f"gt/{index}.png", np.maximum(mask, np.roll(mask, 6, axis=1) & 128))
        write(tmp_path / f"pred/{index}.png", np.roll(mask, 1, axis=0))
    page = open_page("evaluate", source=f"auto::{tmp_path}")
    for answer, expected in [(None, None), (0, 0), (1, 254), (2, None)]:
        if answer is not None:
            labelled(page.radio, "The masks hold the greys").set_value(answer).run()
        assert labelled(page.button, "Score").disabled == (answer is None)
        assert labelled(page.number_input, "Mask threshold").value == expected
