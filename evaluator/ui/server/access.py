"""Who may come in, and what the server may read."""

import ipaddress
import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

from evaluator import workspace
from evaluator.inputs.files.roots import Roots
from evaluator.ui.server.peers import can_tell_accounts

TOKEN_VARIABLE = "MASKBOARD_TOKEN"
ROOTS_VARIABLE = "MASKBOARD_ROOTS"
TOKEN_FILE = "access-token"


def _kept_token() -> str | None:
    """Return the token in the workspace, unless another account could have read or planted it."""
    path = workspace.home() / TOKEN_FILE
    with suppress(OSError, UnicodeError):
        status = path.stat()
        if os.name == "nt" or (status.st_uid == os.geteuid() and not status.st_mode & 0o077):
            return path.read_text("ascii").strip()
    return None


def token() -> str:
    """Return the user's own token, or else the workspace's, which is made once and outlasts restarts."""
    if known := os.environ.get(TOKEN_VARIABLE) or _kept_token():
        return known
    fresh = secrets.token_urlsafe(24)
    with workspace.writing(), workspace.lock("token"):
        if known := _kept_token():  # Another server was quicker.
            return known
        workspace.write_bytes(workspace.home() / TOKEN_FILE, fresh.encode())
    return fresh


def admits_owner() -> bool:
    """Return True if the server's own account needs no token. One that the user set holds for everybody."""
    return not os.environ.get(TOKEN_VARIABLE) and can_tell_accounts()


@cache
def server_token() -> str:
    """Return the running server's token. It stays the same even if its file does not."""
    return token()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def roots_for(address: str | None) -> Roots:
    """The roots given; else, on loopback only, the current folder and the home folder."""
    if given := os.environ.get(ROOTS_VARIABLE):
        return Roots(tuple(workspace.absolute(path) for path in given.split(os.pathsep) if path))
    return Roots(tuple(dict.fromkeys([Path.cwd(), workspace.absolute("~")])) if is_loopback(address) else ())


def roots() -> Roots:
    """Those of the running server."""
    import streamlit as st

    return roots_for(st.get_option("server.address"))
