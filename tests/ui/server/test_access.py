"""What going beyond loopback changes, without opening such a port."""

import os
import weakref
from pathlib import Path

import pytest
from starlette.requests import HTTPConnection
from streamlit.web import cli

import evaluator
from evaluator.results import frames
from evaluator.ui.server import guard, launcher, open_runs
from evaluator.ui.server.access import roots_for
from tests.support import write_benchmark


@pytest.mark.parametrize(("host", "has_token"), [("127.0.0.1", False), ("localhost", False), ("0.0.0.0", True)])
def test_a_token_is_made_and_printed_beyond_loopback(monkeypatch, host, has_token):
    announced = []
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(launcher, "_free_port", lambda *_: 8501)
    monkeypatch.setattr(launcher.threading.Thread, "start", lambda thread: announced.append(thread._args[0]))
    monkeypatch.setattr(cli, "main", lambda *_, **__: None)
    launcher.launch(host, None, [], False)
    token = os.environ.get("MASKBOARD_TOKEN", "")
    assert (len(token) >= 32) == has_token == announced[0].endswith(f"?token={token}")


def test_beyond_loopback_nothing_is_served_without_a_token(monkeypatch):
    options = {"server.address": "0.0.0.0", "server.allowedHosts": ["*"]}
    monkeypatch.setattr(guard.st, "get_option", options.__getitem__)
    request = HTTPConnection({"type": "http", "path": "/", "headers": [(b"host", b"localhost")]})
    assert guard._refusal(request).status_code == 403
    options["server.address"] = "127.0.0.1"
    assert guard._refusal(request) is None


def test_default_roots_hold_on_loopback_only(monkeypatch, tmp_path):
    assert set(roots_for("127.0.0.1").folders) == {Path.cwd(), Path.home()}
    assert roots_for("0.0.0.0").folders == ()
    monkeypatch.setenv("MASKBOARD_ROOTS", str(tmp_path / "data"))
    roots = roots_for("0.0.0.0")
    assert [roots.allows(tmp_path / name) for name in ("data/x", "data/../x", "data2")] == [
        True,
        False,
        False,
    ]


def test_the_server_lets_go_of_runs_as_more_are_opened(tmp_path):
    tree, opened = write_benchmark(tmp_path), []
    for _ in range(50):
        run = open_runs.open_run(evaluator.evaluate(tree).id)
        frames.summary(run.results())
        opened.append(weakref.ref(run))
    del run
    assert sum(reference() is not None for reference in opened) <= 8
