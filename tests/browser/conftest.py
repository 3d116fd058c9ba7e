"""One server and one browser profile serve all tests of a process. Each test finds the server's folders empty."""

import os
import re
import socket
import subprocess
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from evaluator.storage import store
from tests.support import COMMAND, SAMPLES, need, wait_until

PATIENCE = int(os.environ.get("BROWSER_TEST_SECONDS", "60")) * 1000
expect.set_options(timeout=PATIENCE)
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update"]
# One process that outlasts the tabs keeps the compiled scripts, which halves the time of every page.
ONE_RENDERER_FLAGS = ["--renderer-process-limit=1", "--process-per-site"]
NO_GPU_FLAGS = ["--disable-gpu", "--disable-software-rasterizer"]


class Server:
    """The real server, on loopback."""

    def __init__(self, log, *flags, cwd=None, env=None, command=(*COMMAND, "serve", "--no-browser")):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        port_flag = "--server.port" if "streamlit" in command else "--port"
        self.url, self.log = f"http://127.0.0.1:{self.port}", log
        self._command = [*command, *map(str, flags), port_flag, str(self.port)]
        self._options = {"cwd": cwd, "env": os.environ | (env or {})}
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)
        wait_until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=5).status == 200
        except OSError:
            return False

    @contextmanager
    def paused(self):
        """What a page does meanwhile, it does without an answer."""
        process = psutil.Process(self.process.pid)
        process.suspend()
        try:
            yield
        finally:
            process.resume()

    def kill(self):
        self.process.kill()
        self.process.wait()


def emptied(folder):
    """The server may still be writing for the last test's page, so the folder is moved aside, which takes one step."""
    folder.rename(folder.with_name(f"{folder.name}-{uuid4().hex}"))
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("server-home")


@pytest.fixture(scope="session")
def shared_root(tmp_path_factory):
    return tmp_path_factory.mktemp("server-root")


@pytest.fixture
def workspace_folder(shared_home):
    return emptied(shared_home)


@pytest.fixture
def tmp_path(shared_root):
    """The folder that the servers may read."""
    return emptied(shared_root)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, shared_home, shared_root):
    log = tmp_path_factory.mktemp("log") / "server.log"
    server = Server(log, "--root", shared_root, "--root", SAMPLES, env={"MASKBOARD_HOME": str(shared_home)})
    yield server
    server.kill()


@pytest.fixture
def server(home, shared_server):
    """It may log no traceback, and its jobs end before the next test begins."""
    logged = shared_server.log.stat().st_size
    yield shared_server
    wait_until(lambda: all(info.state != "running" for info in store.list_runs()))
    news = shared_server.log.read_bytes()[logged:].decode()
    assert "Traceback" not in news, news


@pytest.fixture
def own_server(tmp_path_factory, tmp_path):
    """Start a server for a test that stops it or needs other options. It may log no traceback."""
    started = []

    def start(**options):
        flags = [] if options.keys() & {"cwd", "command"} else ["--root", tmp_path]
        started.append(Server(tmp_path_factory.mktemp("log") / "server.log", *flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.kill()
        assert "Traceback" not in server.log.read_text("utf-8"), server.log.read_text("utf-8")


@pytest.fixture(scope="package")
def profile(tmp_path_factory):
    """A lasting one, whose caches spare each page the compiling of Streamlit's scripts."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=need("chromium"),
            args=[*OFFLINE_FLAGS, *ONE_RENDERER_FLAGS, *NO_GPU_FLAGS],
            viewport={"width": 1366, "height": 1300},
            reduced_motion="reduce",
        )
        context.set_default_timeout(PATIENCE)
        context.add_init_script(path=Path(__file__).with_name("script_state.js"))
        yield context
        context.close()


@pytest.fixture
def visit(profile):
    """Open a URL in a new tab, which is a session of its own. No page may raise an error or ask another host."""
    pages, faults = [], []

    def open_page(url, offline=False):
        profile.set_offline(offline)
        page = profile.new_page()
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request",
            lambda r: re.match(r"http://127\.0\.0\.1:|data:|blob:|file:", r.url) or faults.append(r.url),
        )
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    profile.clear_cookies()
    assert faults == []
