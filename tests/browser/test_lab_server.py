"""A server that several people share. Every request here goes to this test's own server on loopback."""

import gzip
import http.client
import os
import re
import socket
import subprocess
import sys
from urllib.parse import quote

import psutil
import pytest
from playwright.sync_api import expect

import evaluator
from evaluator import workspace
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import taking_turn
from evaluator.storage import store
from tests.browser.actions import board_row, choose, go, press
from tests.support import COMMAND, NOBODY, ROOT, STREAMLIT_RUN, as_root, assert_same_scores, wait_until, write_benchmark

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def ask(server, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def mask_path(run, dataset="Meadow"):
    return f"/api/image?run={run.id}&dataset={dataset}&row=0&kind=mask"


def test_it_listens_on_loopback_checks_the_host_and_reaches_nothing(own_server, visit, sample):
    # Any look-up or connection beyond loopback is stopped and logged by the server itself.
    watch = (
        "import sys\n"
        "def hook(event, args):\n"
        "    target = args[1] if event == 'socket.connect' else args if event == 'socket.getaddrinfo' else None\n"
        "    if isinstance(target, tuple) and target[0] not in ('127.0.0.1', 'localhost', '::1'):\n"
        "        print('OUTSIDE', target, flush=True); raise OSError\n"
        "sys.addaudithook(hook)\n"
    )
    server = own_server(command=(sys.executable, "-c", watch + COMMAND[2], "--no-browser"))
    listening = [one.laddr.ip for one in psutil.Process(server.process.pid).net_connections() if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    for path, headers, passed in (
        ("/", {}, 200),
        (mask_path(sample), {}, 200),
        ("/_stcore/stream", UPGRADE, 101),
    ):
        assert ask(server, path, **headers).status == passed
        assert ask(server, path, **headers, Host="localhost:9000").status == passed  # as through a tunnel
        assert ask(server, path, **headers, Host="rebound.invalid").status == 403
        assert ask(server, path, **headers, Origin="http://other.invalid").status == 403
    page = visit(server.url)
    for name in ("Curves", "Samples", "Compare", "Export", "Evaluate", "Runs"):
        go(page, name)
    expect(page.get_by_role("button", name="Rename")).to_be_visible()
    assert "OUTSIDE" not in server.log.read_text()


def test_the_token_guards_pages_the_socket_uploads_and_media(own_server, visit, sample):
    server = own_server(env={"MASKBOARD_TOKEN": "s3cret"})
    requests = [
        ("/", "GET", {}),
        ("/runs", "GET", {}),
        (mask_path(sample), "GET", {}),
        ("/media/x.csv", "GET", {}),
    ]
    requests += [("/_stcore/stream", "GET", UPGRADE), ("/_stcore/upload_file/a/b", "PUT", {})]
    for path, method, headers in requests:
        for wrong in ({}, {"Authorization": "Bearer guess"}):
            refusal = ask(server, path, method, **headers, **wrong)
            assert refusal.status == 403 and (headers or b"access token" in refusal.read())
    assert ask(server, "/?token=guess").status == 403
    assert len(gzip.decompress(ask(server, mask_path(sample), Authorization="Bearer s3cret").read())) == 240 * 320
    page = visit(wait_until(lambda: re.search(r"http\S+token=s3cret", server.log.read_text()))[0])
    expect(board_row(page, "BorderPrior")).to_be_visible()
    assert "s3cret" not in page.url
    go(page, "Samples")
    expect(page.locator(".counts").last).to_contain_text("TP")


def status_for_another_account(server, path):
    """A socket belongs to the account that made it."""
    os.seteuid(NOBODY)
    try:
        client = socket.socket()
    finally:
        os.seteuid(0)
    with client:
        client.connect(("127.0.0.1", server.port))
        client.sendall(f"GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
        return int(client.recv(64).split()[1])


@as_root
@pytest.mark.parametrize("options", [{}, {"command": STREAMLIT_RUN, "cwd": ROOT}], ids=["maskboard", "streamlit"])
def test_another_account_needs_the_printed_token_however_the_server_was_started(own_server, options):
    server = own_server(**options)
    token = re.search(r"token=(\S+)", server.log.read_text())[1]
    assert ask(server, "/").status == 200
    assert status_for_another_account(server, "/") == 403
    assert status_for_another_account(server, f"/?token={token}") == 200


def test_it_reads_only_under_its_roots(server, visit, tmp_path, tmp_path_factory):
    outside = write_benchmark(tmp_path_factory.mktemp("outside"))
    run = evaluator.evaluate(outside)
    refusal = ask(server, mask_path(run, "One"))
    assert refusal.status == 404 and b"--root" in refusal.read()
    for query in (
        f"way=browse&folder={quote(str(outside))}",
        f"way=browse&folder=../{outside.name}",
        f"source=auto::{quote(str(outside))}",
    ):
        page = visit(f"{server.url}/evaluate?{query}")
        expect(page.get_by_text("outside the folders that this server may read")).to_be_visible()
    expect(visit(f"{server.url}/?run=../runs/{run.id}").get_by_text("There is no run")).to_be_visible()
    try:
        (tmp_path / "linked").symlink_to(outside, target_is_directory=True)
    except OSError:
        pytest.skip("this account may not create links")
    page = visit(f"{server.url}/evaluate?source=auto::{quote(str(tmp_path / 'linked'))}")
    expect(page.get_by_text("Found 2 methods")).to_be_visible()


def test_five_browsers_keep_their_own_selections_while_the_command_works(server, visit, sample):
    slices = {
        "size:small": "Object size: small",
        "size:medium": "Object size: medium",
        "objects:1": "Objects: 1",
    }
    slices |= {"shape:thin": "Shape: thin", "border:inside": "Border: inside"}
    pages = [visit(f"{server.url}/?run={sample.id}") for _ in slices]
    command = subprocess.Popen([*COMMAND, "evaluate", workspace.SAMPLE_DATA, "--metrics=hce", "--name=Colleague"])
    for page, label in zip(pages, slices.values(), strict=True):
        choose(page, "Slice", label)
    for page, subset in zip(pages, slices, strict=True):
        expect(board_row(page, "BorderPrior")).to_contain_text(f"{sample.summary(subset=subset).s[0]:.3f}")
    assert command.wait(300) == 0
    go(pages[0], "Runs")
    expect(pages[0].get_by_text("Colleague")).to_be_visible()


def test_a_job_survives_a_reload_a_cancel_and_a_kill(own_server, visit, sample):
    server = own_server()
    with taking_turn(Monitor()):  # keeps the job waiting for as long as the test needs
        page = visit(f"{server.url}/runs")
        press(page, "Refresh")
        expect(page.get_by_text("Waiting for another job")).to_be_visible()
        page.reload()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("This run was cancelled")).to_be_visible()
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text("Waiting for another job")).to_be_visible()
        expect(board_row(visit(f"{server.url}/?run={sample.id}"), "BorderPrior")).to_be_visible()
        link = page.url
        page.close()
        server.kill()
    server.start()
    page = visit(link)
    expect(page.get_by_text("This run was interrupted")).to_be_visible()
    press(page, "Resume")
    expect(board_row(page, "BorderPrior")).to_be_visible()
    assert_same_scores(evaluator.load_run(store.list_runs()[0].id), sample)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal for a graceful stop")
def test_a_stopped_server_winds_its_job_down(own_server, visit):
    with taking_turn(Monitor()):
        server = own_server()
        expect(visit(server.url).get_by_text("Waiting for another job")).to_be_visible()
        server.process.terminate()
        server.process.wait(60)
    assert [info.state for info in store.list_runs()] == ["cancelled"]


def test_the_runs_page_renames_and_deletes_and_shows_damage(server, visit, sample, tmp_path, home):
    damaged = evaluator.evaluate(write_benchmark(tmp_path))
    (home / "runs" / damaged.id / "manifest.json").write_text("{")
    page = visit(f"{server.url}/runs")
    expect(page.get_by_text(f"Run {damaged.id} is damaged")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Runs [\d.]+ MB, uploads"))).to_be_visible()
    press(page, "Rename")
    page.get_by_role("textbox", name="Name").fill("Camera ready")
    page.get_by_role("textbox", name="Note").fill("Table 2")
    press(page, "Save")
    expect(page.get_by_text("Table 2")).to_be_visible()
    assert store.describe(sample.id).name == "Camera ready"
    page.get_by_role("button", name="Delete").first.dblclick(delay=200)
    expect(page.get_by_text("Camera ready is in the trash")).to_be_visible()
    assert [info.id for info in store.list_runs()] == [damaged.id]
    press(page, "Undo")
    assert len(store.list_runs()) == 2
