"""Who may come in, and what the server may read."""

import ipaddress
import os
from pathlib import Path

from evaluator import workspace
from evaluator.inputs.files.roots import Roots

TOKEN_VARIABLE, ROOTS_VARIABLE = "MASKBOARD_TOKEN", "MASKBOARD_ROOTS"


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
