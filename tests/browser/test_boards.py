"""A board's owner and its guests, against the real server."""

import json
import shutil
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

import evaluator
from evaluator import api, workspace
from evaluator.storage import board_files, boards, store
from tests.browser.actions import board_row, go, press, settle, upload
from tests.browser.conftest import NO_GPU_FLAGS, OFFLINE_FLAGS, PATIENCE
from tests.support import ROOT, need, wait_until, write_benchmark, zipped

TOKEN = "of-the-owner"


@pytest.fixture
def tree(tmp_path):
    tree = write_benchmark(tmp_path / "tree", methods="ABCD")
    evaluator.evaluate(gt=tree / "gt", preds={"A": tree / "pred/A"}, name="Private")
    for method in "BCD":
        zipped(tree / "pred" / method, tree / f"{method}.zip")
    return tree


@pytest.fixture
def lab(tree, own_server):
    return own_server(env={"MASKBOARD_TOKEN": TOKEN, "MASKBOARD_GUEST_UPLOAD_MB": "1"})


@pytest.fixture
def arrive(profile):
    """Open an address in a browser with cookies of its own."""
    browser = profile.browser.browser_type.launch(executable_path=need("chromium"), args=OFFLINE_FLAGS + NO_GPU_FLAGS)

    def open_page(url):
        context = browser.new_context(viewport={"width": 1366, "height": 1300})
        context.set_default_timeout(PATIENCE)
        context.add_init_script(path=ROOT / "tests/browser/script_state.js")
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    browser.close()


def ask(url, token, method="GET", data=None, **headers):
    request = urllib.request.Request(url, data, {"Authorization": f"Bearer {token}", **headers}, method=method)
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def row_by(page, sender):
    return page.locator(".board tbody th small", has_text=sender)


def fill_in(page, file, method, by):
    upload(page, file)
    page.get_by_role("textbox", name="Method").fill(method)
    page.get_by_role("textbox", name="Your name").fill(by)


def test_an_owner_and_two_guests_submit_at_once_and_a_restart_loses_nothing(lab, tree, arrive):
    owner = arrive(f"{lab.url}/runs?token={TOKEN}")
    press(owner, "Make a board")
    owner.get_by_label("Name of the board").fill("lab")
    press(owner, "Create")
    press(owner, "Guest link")
    link = owner.locator("code", has_text="guest=").inner_text()
    owner.keyboard.press("Escape")
    ada, bob = arrive(link), arrive(link)
    senders = {"B": (owner, "Owner"), "C": (ada, "<b>Ada"), "D": (bob, "Bob")}
    for method, (page, by) in senders.items():
        go(page, "Submit")
        fill_in(page, tree / f"{method}.zip", method, by)
    with workspace.lock("scoring"):  # The first job then cannot end before the server does.
        for page, _ in senders.values():
            page.get_by_role("button", name="Submit").click()
        expect(ada.get_by_text("· queued")).to_have_count(3)
        expect(ada.get_by_text("Waiting for another job")).to_be_visible()
        expect(ada.get_by_role("button", name="Withdraw")).to_have_count(1)
        lab.kill()
    assert {info.state for info in store.list_runs()} == {"complete", "interrupted"}
    lab.start()
    ada.goto(lab.url)
    expect(row_by(ada, "Bob")).to_be_visible()
    expect(row_by(ada, "<b>Ada")).to_be_visible()
    expect(row_by(ada, "Owner")).to_be_visible()
    wait_until(lambda: len(store.list_runs()) == 1)
    scores = evaluator.load_run("board:lab").summary().sort_values("method", ignore_index=True)
    assert scores.equals(evaluator.evaluate(gt=tree / "gt", preds=tree / "pred").summary())

    bob.goto(f"{lab.url}/submit")
    press(bob, "Withdraw")
    expect(row_by(ada, "Bob")).to_have_count(0)
    press(bob, "Restore")
    expect(row_by(ada, "Bob")).to_be_visible()
    boards.renew_link("lab")
    expect(ada.get_by_text("Connection error")).to_be_visible()
    assert bob.goto(link).status == 403


@pytest.mark.parametrize("hides_masks", [False, True])
def test_a_guest_gets_only_the_board_on_every_page_and_route(lab, tree, arrive, hides_masks):
    private = store.list_runs()[0].id
    board = api.create_board("lab", evaluator.evaluate(gt=tree / "gt", preds=tree / "pred").id, hides_masks)
    api.create_board("other", private)
    token = board.guest_token

    page = arrive(board.guest_link(lab.url))
    shown = {"Scores", "Submit"} if hides_masks else {"Leaderboard", "Curves", "Samples", "Compare", "Export", "Submit"}
    for name in sorted(path.stem for path in ROOT.glob("pages/*.py")):
        page.goto(f"{lab.url}/{name}?run={private}&source=auto::{tree}")
        expect(page.locator("[data-testid=stTopNavLink]").first).to_be_visible()
        settle(page)
        assert set(page.locator("[data-testid=stTopNavLink]").all_inner_texts()) == shown
        if name.capitalize() not in shown:
            expect(board_row(page, "D")).to_be_visible()
        text = page.locator("body").inner_text()
        assert [word for word in ("Private", private, str(tree), "Guest link", "fault") if word in text] == [], name
        assert not hides_masks or ("0001" not in text and page.locator("[data-testid=stDownloadButton]").count() == 0)

    def status(path, method="GET", data=None, **headers):
        return ask(lab.url + path, token, method, data, **headers)[0]

    picture = "/api/image?dataset=One&row=0&kind=mask&run="
    assert ask(lab.url + picture + private, TOKEN)[0] == 200
    assert status(f"{picture}board:lab") == (403 if hides_masks else 200)
    refused = [
        picture + private, f"{picture}board:other", f"{picture}board:lab&run={private}",
        f"/api/volume?run={private}", "/api/boards/other", "/_stcore/metrics", "/app/static/x", "/component/x",
        "/auth/login", "/_stcore/agent/mcp",
    ]  # fmt: skip
    assert {status(path) for path in refused} == {403}
    assert status("/api/boards/other?name=X&by=Ada", "POST", b"x") == 403
    for method, path in (("POST", "/api/boards/lab?name=X&by=Ada"), ("PUT", "/_stcore/upload_file/a/b")):
        assert b"limit of 1 MB" in ask(lab.url + path, token, method, b"x", **{"Content-Length": "2000000"})[1]
    with pytest.raises(evaluator.MaskboardError, match="Only the board's owner"):
        api.ReadOnlyRun(api.open_run("board:lab").stored).set_star("One", "0001", True)


def test_a_guest_learns_no_path_of_files_outside_the_roots(lab, tree, arrive, cli, tmp_path_factory):
    elsewhere = shutil.copytree(tree / "pred/B", tmp_path_factory.mktemp("elsewhere") / "deep/down/B")
    board = api.create_board("lab", "latest")
    cli("board", "add", "lab", elsewhere, "--name", "B")
    picture = f"{lab.url}/api/image?dataset=One&row=0&kind=map&method=B&run=board:lab"
    assert b"elsewhere" in ask(picture, TOKEN)[1]
    assert b"outside the folders" in (answer := ask(picture, board.guest_token)[1]) and b"elsewhere" not in answer
    page = arrive(board.guest_link(lab.url))
    go(page, "Samples")
    expect(page.get_by_text("outside the folders").first).to_be_visible()
    assert "elsewhere" not in page.content()


def test_a_script_submits_with_one_request(lab, tree):
    token = api.create_board("lab", "latest").guest_token
    url = f"{lab.url}/api/boards/lab"

    def post(maps, query):
        status, answer = ask(f"{url}?name=Net&by=Ada&{query}", token, "POST", (tree / f"{maps}.zip").read_bytes())
        wait_until(lambda: not board_files.read("lab").in_state("queued"))
        return status, json.loads(answer)

    assert post("B", "key=mine")[0] == 202
    assert "already" in post("C", "key=mine")[1]["error"]
    assert "Somebody else" in post("C", "key=yours&replace=1")[1]["error"]
    assert post("C", "key=mine&replace=1")[0] == 202
    entries = json.loads(ask(url, token)[1])
    assert [entry["state"] for entry in entries] == ["standing", "replaced", "standing"]
    assert "sender" not in entries[1] and ask(url, "lab.wrong")[0] == 403
