"""The token, the owner and the roots, without a running server."""

import os
import socket
import sys
import weakref
from pathlib import Path
from urllib.request import urlopen

import pytest
from starlette.requests import HTTPConnection
from streamlit.web import cli

import evaluator
from evaluator.results import frames
from evaluator.ui.server import access, guard, launcher, open_runs, peers
from evaluator.ui.server.access import roots_for
from evaluator.ui.server.addresses import addresses_of, announcement
from tests.support import wait_until, write_benchmark

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux names the account behind a socket")


@pytest.fixture
def connection():
    """The two ends of a connection of this process to itself."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        yield client, server


def test_the_token_outlasts_a_restart_unless_others_could_read_it(home):
    first = access.token()
    assert len(first) >= 32 and access.token() == first
    if os.name != "nt":
        (home / access.TOKEN_FILE).chmod(0o644)
        assert access.token() != first


@pytest.mark.parametrize("can_tell", [True, False])
def test_the_token_is_printed_and_stays_off_the_browsers_command_line(monkeypatch, can_tell):
    opened = []
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(access, "can_tell_accounts", lambda: can_tell)
    monkeypatch.setattr(launcher, "_open_when_ready", lambda url, *_: opened.append(url))
    monkeypatch.setattr(cli, "main", lambda arguments, **_: opened.append(" ".join(arguments)))
    launcher.launch("localhost", None, [], True)
    wait_until(lambda: len(opened) == 2)
    token = access.server_token()
    assert f"?token={token}" in announcement(addresses_of("127.0.0.1", 8501))
    assert token not in "".join(opened)
    (url,) = [text for text in opened if not text.startswith("run ")]
    assert url.startswith("http://127.0.0.1:") if can_tell else token in urlopen(url).read().decode()


@on_linux
def test_a_closed_or_unknown_socket_has_no_account(connection):
    client, server = connection
    ends = client.getsockname(), server.getsockname()
    assert peers.account_behind(*ends) == os.geteuid()
    assert peers.account_behind(("192.0.2.1", ends[0][1]), ends[1]) is None
    client.close()
    assert peers.account_behind(*ends) is None


@on_linux
@pytest.mark.parametrize(
    ("headers", "is_admitted"),
    [
        ({"host": "localhost:8501"}, True),
        ({"host": "rebound.invalid"}, False),
        ({"host": "localhost", "x-forwarded-for": "127.0.0.1"}, False),
    ],
)
def test_the_owner_needs_no_token_unless_relayed_or_misled(monkeypatch, connection, headers, is_admitted):
    monkeypatch.setattr(guard.st, "get_option", {"server.allowedHosts": ["*"]}.__getitem__)
    client, server = (end.getsockname() for end in connection)
    scope = {"type": "http", "path": "/", "query_string": b"", "client": client, "server": server}
    request = HTTPConnection(scope | {"headers": [(name.encode(), text.encode()) for name, text in headers.items()]})
    assert (guard._admit(request) is None) == is_admitted
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    assert guard._admit(request).status_code == 403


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
