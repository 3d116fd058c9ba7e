"""A board grows by its entries, and loses none."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import evaluator
from evaluator import api, workspace
from evaluator.engine.progress import Monitor
from evaluator.errors import Cancelled, InputError
from evaluator.storage import board_files, boards, store, tidying
from tests.support import SAMPLES, write_benchmark, zipped

METHODS = "ABCDE"


@pytest.fixture
def tree(tmp_path):
    """The board lab has the method A."""
    tree = write_benchmark(tmp_path / "tree", methods=METHODS, datasets=["One", "Two"])
    api.create_board("lab", evaluator.evaluate(gt=tree / "gt", preds={"A": tree / "pred/A"}, metrics="hd95").id)
    return tree


def queued(tree, maps, method, sender="", replaces=False):
    data = zipped(tree / "pred" / maps, tree.parent / f"{maps}-{method}.zip").read_bytes()
    return api.queue_upload("lab", "my {maps}.zip", data, method, "Ada", sender, replaces)


def sent(tree, maps, method, **options):
    return api.score_entry("lab", queued(tree, maps, method, **options).id, Monitor())


def maes(run="board:lab"):
    return evaluator.load_run(run).summary(dataset="Two").set_index("method").mae.to_dict()


def test_entries_that_arrive_together_all_land_with_the_scores_of_one_run(tree):
    with ThreadPoolExecutor(4) as pool:
        entries = list(pool.map(lambda method: sent(tree, method, method), METHODS[1:]))
    assert [entry.state for entry in entries] == ["standing"] * 4
    assert len(store.list_runs()) == 1
    whole = evaluator.evaluate(tree, metrics="hd95").summary()
    board = evaluator.load_run("board:lab").summary().sort_values(["dataset", "method"], ignore_index=True)
    assert board.equals(whole)


def test_a_taken_name_is_replaced_only_on_request_and_can_be_restored(tree):
    truth = maes(evaluator.evaluate(tree).id)
    first = sent(tree, "B", "Net", sender="ada")
    with pytest.raises(InputError, match="has Net already"):
        sent(tree, "C", "net", sender="ada")
    second = sent(tree, "C", "Net", sender="ada", replaces=True)
    assert maes() == {"A": truth["A"], "Net": truth["C"]}
    boards.restore("lab", first.id, "ada")
    assert maes() == {"A": truth["A"], "Net": truth["B"]}
    boards.withdraw("lab", first.id, "ada")
    assert maes() == {"A": truth["A"]}
    boards.restore("lab", second.id, "ada")
    sent(tree, "D", "A", replaces=True)
    assert maes() == {"Net": truth["C"], "A": truth["D"]}


def test_a_guest_changes_only_their_own_entries(tree):
    entry = sent(tree, "B", "Net", sender="ada")
    for method in ("Net", "A"):
        with pytest.raises(InputError, match="Somebody else"):
            sent(tree, "C", method, sender="bob", replaces=True)
    with pytest.raises(InputError, match="Somebody else"):
        boards.withdraw("lab", entry.id, "bob")
    boards.withdraw("lab", entry.id)
    with pytest.raises(InputError, match="Somebody else"):
        boards.restore("lab", entry.id, "ada")


@pytest.mark.parametrize("method", ["", "A (seed 1)", "A@One", "x" * 61, "two\nlines"])
def test_a_name_that_could_confuse_the_board_is_refused(tree, method):
    with pytest.raises(InputError, match="name"):
        api.queue_upload("lab", "b.zip", b"", method, "Ada", "ada")
    assert not list(workspace.home().glob("uploads/*"))


def test_the_queue_of_guests_is_limited(tree, monkeypatch):
    monkeypatch.setenv("MASKBOARD_BOARD_QUEUE", "4")
    for method in "XYZ":
        queued(tree, "B", method, "ada")
    with pytest.raises(InputError, match="limit of 3 waiting"):
        queued(tree, "B", "W", "ada")
    queued(tree, "B", "W", "bob")
    with pytest.raises(InputError, match="limit of 4 waiting"):
        queued(tree, "B", "V", "eve")
    assert queued(tree, "B", "V").state == "queued"


@pytest.mark.parametrize("fault", ["missing", "broken", "no zip"])
def test_an_entry_that_does_not_cover_its_datasets_is_refused_with_its_cause(tree, fault):
    victim = min((tree / "pred/B/Two").iterdir())
    victim.write_bytes(b"nonsense") if fault == "broken" else victim.unlink()
    if fault == "no zip":
        entry = api.score_entry("lab", api.queue_upload("lab", "b.zip", b"text", "B", "Ada", "ada").id, Monitor())
    else:
        entry = sent(tree, "B", "B", sender="ada")
    assert entry.state == "refused" and ("b.zip" if fault == "no zip" else victim.stem) in entry.error
    assert str(workspace.home()) not in entry.error
    assert [entry in board_files.read("lab").shown_to(sender) for sender in ("ada", "", "bob")] == [True, True, False]
    assert list(maes()) == ["A"] and len(store.list_runs()) == 1
    assert not list(workspace.home().glob("uploads/*"))


def test_masks_in_an_entry_never_take_the_place_of_the_boards(tree):
    truth = maes(evaluator.evaluate(tree).id)
    shutil.copytree(tree / "pred/B", tree / "pred/Cheat/gt")
    shutil.copytree(tree / "pred/B", tree / "pred/Cheat/pred")
    sent(tree, "Cheat", "Cheat")
    assert maes().get("Cheat", truth["B"]) == truth["B"]


def test_a_stopped_entry_stays_queued_with_its_upload(tree):
    entry, stopped = queued(tree, "B", "B"), Monitor()
    stopped.cancel()
    with pytest.raises(Cancelled):
        api.score_entry("lab", entry.id, stopped)
    assert tidying.unused_inputs() == set()
    assert api.score_entry("lab", entry.id, Monitor()).state == "standing"


def test_a_board_outlives_its_run_and_works_wherever_a_run_does(tree, cli, tmp_path):
    entry = sent(tree, "B", "B")
    cli("delete", "latest")
    cli("trash", "empty")
    boards.withdraw("lab", entry.id)
    assert tidying.unused_inputs() == set()
    assert cli("board", "restore", "lab", entry.id)[0] == 0
    assert cli("board", "add", "lab", tree / "pred/C", "--name", "C", "--by", "Ada")[0] == 0
    assert "Ada" in cli("board", "list", "lab")[1] and "board:lab" in cli("board", "list")[1]
    assert cli("compare", "board:lab", "B", "C")[0] == 0
    assert cli("export", "board:lab", "--out", tmp_path / "a.maskboard", "--with-images")[0] == 0
    assert maes(tmp_path / "a.maskboard") == maes()
    assert evaluator.evaluate(preds={"D": tree / "pred/D"}, add_to="board:lab").methods == tuple("ABCD")
    assert "is a board" in cli("delete", "board:lab")[2]
    assert "already" in cli("board", "create", "LAB", "latest")[2]
    assert "cannot name a board" in cli("board", "create", "../x", "latest")[2]


def test_notes_stay_as_the_board_grows(tree):
    opened = api.open_run("board:lab")
    sent(tree, "B", "B")
    opened.set_ours("A")
    sent(tree, "C", "C")
    assert api.open_run("board:lab").ours == "A"


@pytest.mark.parametrize("sample", ["classes", "volumes", "instances", "anomaly"])
def test_every_task_can_have_a_board(sample, tmp_path):
    run = evaluator.evaluate(SAMPLES / f"{sample}.zip")
    method = run.methods[0]
    shutil.unpack_archive(SAMPLES / f"{sample}.zip", tmp_path)
    source = min(tmp_path.rglob(f"{method}*"), key=lambda path: len(path.parts))
    api.create_board("lab", run.id)
    entry = api.score_entry("lab", boards.queue("lab", source, "Again", "", "", False).id, Monitor())
    assert (entry.state, entry.error) == ("standing", "")
    board = evaluator.load_run(board_files.read("lab").id)
    assert api.open_run("board:lab").notes.preset.columns == api.open_run(run.id).opening_preset().columns
    scores = [board.summary(method=name).drop(columns="method") for name in (method, "Again")]
    assert scores[0].equals(scores[1])
