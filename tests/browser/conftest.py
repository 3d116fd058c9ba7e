import os
import re
import socket
import subprocess
import urllib.request
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import COMMAND, need, wait_until

PATIENCE = int(os.environ.get("BROWSER_TEST_SECONDS", "60")) * 1000
expect.set_options(timeout=PATIENCE)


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


@pytest.fixture
def serve(tmp_path_factory, tmp_path):
    """Start servers that may read `tmp_path`. None of them may log a traceback."""
    started = []

    def start(*flags, **options):
        flags = flags or ([] if options.keys() & {"cwd", "command"} else ["--root", tmp_path])
        started.append(Server(tmp_path_factory.mktemp("log") / "server.log", *flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.kill()
        assert "Traceback" not in server.log.read_text("utf-8"), server.log.read_text("utf-8")


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=need("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Open a URL in a fresh browser profile. No page may raise an error or ask another host for anything."""
    contexts, faults = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 1300}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request",
            lambda r: re.match(r"http://127\.0\.0\.1:|data:|blob:|file:", r.url) or faults.append(r.url),
        )
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
