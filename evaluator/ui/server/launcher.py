"""Starting the server."""

import errno
import os
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.ui.server.access import ROOTS_VARIABLE, is_loopback
from evaluator.ui.server.addresses import address_for_browser, addresses_of

_FIRST_PORT = 8501


def _free_port(host: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else range(_FIRST_PORT, _FIRST_PORT + 100):
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"Cannot listen on {host}, port {port}. Check --host and --port.") from None
        else:
            return port
    raise InputError(f"Port {wanted or _FIRST_PORT} is in use. Choose another with --port.")


def _open_when_ready(url: str, host: str, port: int) -> None:
    while True:
        try:
            socket.create_connection(("localhost" if host in ("0.0.0.0", "::") else host, port), timeout=1).close()
            break
        except OSError:
            time.sleep(0.1)
    webbrowser.open(url)


def _has_display() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def launch(host: str, port: int | None, roots: list[Path], open_browser: bool) -> None:
    if missing := [root for root in roots if not workspace.absolute(root).is_dir()]:
        raise InputError(f"--root {missing[0]}: there is no such folder.")
    workspace.write_bytes(workspace.folder("locks") / "writable", b"")
    host = "127.0.0.1" if host == "localhost" else host
    port = _free_port(host, port)
    if roots:
        os.environ[ROOTS_VARIABLE] = os.pathsep.join(str(workspace.absolute(root)) for root in roots)
    addresses = addresses_of(host, port)
    if open_browser and _has_display():
        url = address_for_browser(addresses)
        threading.Thread(target=_open_when_ready, args=(url, host, port), daemon=True).start()

    # Flags outrank any Streamlit settings of the user's or of the current folder.
    options = {
        "server.address": host,
        "server.port": port,
        "server.headless": "true",
        "server.baseUrlPath": "",
        "server.maxUploadSize": max(1, limits.UPLOAD.value >> 20),
        "browser.gatherUsageStats": "false",
        "logger.hideWelcomeMessage": "true",  # Its own message would look up the public address.
        "logger.level": "warning",
    }
    hosts = ["localhost", "127.0.0.1", "[::1]", host] if is_loopback(host) else ["*"]
    flags = [f"--{key}={value}" for key, value in options.items()] + [
        f"--server.allowedHosts={allowed}" for allowed in hosts
    ]
    from streamlit.web import cli

    cli.main(["run", str(workspace.APP_FOLDER / "app.py"), *flags], prog_name="streamlit")
