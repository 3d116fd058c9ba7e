"""The addresses under which a running server is announced and opened."""

import html
import socket
from typing import NamedTuple
from urllib.parse import quote

from evaluator import workspace
from evaluator.ui.server import access


class Addresses(NamedTuple):
    of_owner: str | None  # without the token; None where the owner needs it too
    with_token: str


def addresses_of(host: str, port: int) -> Addresses:
    is_everywhere = host in ("0.0.0.0", "::")
    name = socket.gethostname() if is_everywhere else f"[{host}]" if ":" in host else host
    with_token = f"http://{name}:{port}/?token={quote(access.server_token(), safe='')}"
    if not (access.admits_owner() and (is_everywhere or access.is_loopback(host))):
        return Addresses(None, with_token)
    return Addresses(f"http://{'localhost' if is_everywhere else name}:{port}/", with_token)


def announcement(addresses: Addresses) -> str:
    lines = [f"Maskboard is at {addresses.of_owner or addresses.with_token}"]
    if addresses.of_owner:
        lines.append(f"Other accounts need the token: {addresses.with_token}")
    lines.append(f"Runs are kept in {workspace.home()}. Ctrl+C stops the server.")
    return "\n".join(lines)


def address_for_browser(addresses: Addresses) -> str:
    """Every account can read a browser's command line, so a token gets there by way of a private file."""
    if addresses.of_owner:
        return addresses.of_owner
    page = workspace.folder() / "open-maskboard.html"
    forward = f'<meta http-equiv="refresh" content="0; url={html.escape(addresses.with_token)}">'
    workspace.write_bytes(page, forward.encode())
    return page.as_uri()
