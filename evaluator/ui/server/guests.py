"""What the guest of a board may do. Whatever is not allowed here is refused by the guard."""

import hashlib
import hmac
import re
import threading
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st
from starlette.requests import HTTPConnection

from evaluator.errors import InputError, MaskboardError
from evaluator.inputs import limits
from evaluator.storage import board_files
from evaluator.storage.board_files import Board

HEADER = "x-maskboard-visitor"  # The guard sets it on every request that it lets through.
OWNER = "owner"
guarding = threading.Event()  # Set in a server. Pages that run without one have no guests.

_PAGES = ("leaderboard", "curves", "samples", "compare", "export", "submit")
_PAGES_WITHOUT_MASKS = ("scores", "submit")
# A browser asks for the last two under the page's own path as well.
_TO_READ = re.compile(
    r"/([a-z]*|static/.*|favicon\.\w+|media/[\w.]+|_stcore/(stream|bidi-components/.*)"
    r"|([a-z]+/)?_stcore/(health|host-config))"
)
_PICTURES = ("/api/image", "/api/volume")
_UPLOAD = re.compile(r"/_stcore/upload_file/[\w-]+/[\w-]+")


@dataclass(frozen=True)
class Guest:
    board_name: str
    sender: str  # the digest of their key, by which their own entries are known

    @property
    def board(self) -> Board:
        return board_files.read(self.board_name)

    @property
    def pages(self) -> tuple[str, ...]:
        return _PAGES_WITHOUT_MASKS if self.board.hides_masks else _PAGES

    def as_header(self) -> str:
        return f"{self.board_name} {self.sender}"


def with_token(token: str, key: str) -> Guest | None:
    """Return the guest of the board whose link has this token now."""
    with suppress(MaskboardError):
        board = board_files.read(token.partition(".")[0])
        if hmac.compare_digest(token.encode(), board.guest_token.encode()):
            return Guest(board.name, hashlib.sha256(key.encode()).hexdigest()[:32])
    return None


def _marked_as(mark: str) -> Guest | None:
    return None if mark == OWNER else Guest(*mark.split(" "))


def of_request(request: HTTPConnection) -> Guest | None:
    return _marked_as(request.headers[HEADER])


def current() -> Guest | None:
    """Return the guest for whom a page is being drawn, or None for the owner."""
    if not guarding.is_set():
        return None
    # Streamlit forgets the headers when the browser leaves, while the page may still be running.
    if mark := st.context.headers.get(HEADER):
        st.session_state[HEADER] = mark
    if HEADER not in st.session_state:
        st.stop()
    return _marked_as(st.session_state[HEADER])


def _check_size(request: HTTPConnection) -> None:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise InputError("An upload must state its length.")
    limits.GUEST_UPLOAD.check(int(length), "The upload")


def _is_allowed(board: Board, method: str, request: HTTPConnection) -> bool:
    path = request.scope["path"]
    if path == f"/api/boards/{board.name}":
        return method in ("GET", "POST")
    if _UPLOAD.fullmatch(path):
        return method in ("PUT", "DELETE")
    if path in _PICTURES:
        return not board.hides_masks and request.query_params.getlist("run") == [board.id]
    return method in ("GET", "HEAD") and bool(_TO_READ.fullmatch(path))


def check_request(guest: Guest, request: HTTPConnection) -> None:
    method = request.scope.get("method", "GET")  # A WebSocket has none.
    if not _is_allowed(guest.board, method, request):
        raise InputError(f"A guest of the board {guest.board_name} may not do this.")
    if method in ("POST", "PUT"):
        _check_size(request)
