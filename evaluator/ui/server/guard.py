"""The checks in front of every request: the Host header, the origin, and the account, the token or a guest link."""

import hashlib
import hmac
import secrets

import streamlit as st
from starlette.datastructures import URL, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evaluator.errors import InputError
from evaluator.ui.server import access, guests, peers

_HEADERS = {
    # The browser itself then refuses any request to another host.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
_KEY_COOKIE = "maskboard-key"  # It outlasts a renewed link, so that a guest's entries stay theirs.
_SECONDS_A_GUEST_IS_KNOWN = 365 * 86_400
_NO_TOKEN = "This Maskboard needs its access token. Open the address that it printed, with ?token=…"
_OLD_LINK = "This guest link is wrong, or has been renewed. Ask the board's owner for the current one."


def _host_name(header: str) -> str:
    name, colon, port = header.lower().rpartition(":")
    return name if colon and port.isdigit() else header.lower()


def _is_token(given: str | None, token: str) -> bool:
    return hmac.compare_digest((given or "").encode(), token.encode())


def _is_from_owner(request: HTTPConnection) -> bool:
    # A proxy speaks for somebody else, and the client's address has then been taken from its headers.
    is_relayed = any(header in request.headers for header in _PROXY_HEADERS)
    # Under any other name, a foreign site could have led the owner's browser here.
    is_by_local_name = access.is_loopback(_host_name(request.headers.get("host", "")).strip("[]"))
    client, server = request.scope.get("client"), request.scope.get("server")
    if is_relayed or not (is_by_local_name and client and server and access.admits_owner()):
        return False
    return peers.is_own_account(client, server)


def _cookie_secret() -> str:
    return hmac.new(access.server_token().encode(), b"cookie", hashlib.sha256).hexdigest()


def _cookie_name(kind: str = "") -> str:
    """Cookies do not tell ports apart, so each server needs names of its own."""
    return f"maskboard-{hashlib.sha256(_cookie_secret().encode()).hexdigest()[:8]}{kind}"


def _is_page(request: HTTPConnection) -> bool:
    return request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", "")


def _bearer(request: HTTPConnection) -> str:
    return request.headers.get("authorization", "").partition(" ")[2]


def _redirect(url: URL) -> Response:
    path = "/" + url.path.lstrip("/\\")
    return RedirectResponse(f"{path}?{url.query}" if url.query else path, 303)


def _swap_for_cookie(request: HTTPConnection) -> Response | None:
    """A token that opens a page is swapped for a cookie, and leaves the address bar."""
    if not _is_page(request):
        return None
    if _is_token(request.query_params.get("token"), access.server_token()):
        response = _redirect(request.url.remove_query_params("token"))
        response.set_cookie(_cookie_name(), _cookie_secret(), httponly=True, samesite="lax")
        return response
    token = request.query_params.get("guest", "")
    key = request.cookies.get(_KEY_COOKIE) or secrets.token_urlsafe(24)
    if guest := guests.with_token(token, key):
        response = _redirect(request.url.remove_query_params("guest").include_query_params(run=guest.board.id))
        for name, value in ((_cookie_name("-guest"), token), (_KEY_COOKIE, key)):
            response.set_cookie(name, value, _SECONDS_A_GUEST_IS_KNOWN, httponly=True, samesite="lax")
        return response
    return None


def _has_full_access(request: HTTPConnection) -> bool:
    has_token = any(
        _is_token(given, access.server_token()) for given in (request.query_params.get("token"), _bearer(request))
    )
    return has_token or _is_token(request.cookies.get(_cookie_name()), _cookie_secret()) or _is_from_owner(request)


def _guest_of(request: HTTPConnection) -> guests.Guest | None:
    """A script chooses its own key. Without one, nobody but the owner can change what it sends."""
    token = request.query_params.get("guest") or _bearer(request) or request.cookies.get(_cookie_name("-guest"), "")
    key = request.query_params.get("key") or request.cookies.get(_KEY_COOKIE) or secrets.token_urlsafe(24)
    return guests.with_token(token, key)


def _admit(request: HTTPConnection) -> Response | guests.Guest | None:
    """Return the answer to a request that goes no further; else its guest, or None for full access."""
    host = request.headers.get("host", "")
    allowed = st.get_option("server.allowedHosts")
    if allowed and "*" not in allowed and _host_name(host) not in allowed:
        return PlainTextResponse("This Maskboard answers at localhost only. Use an SSH tunnel, or --host.", 403)
    # Streamlit would look up its public address in order to judge a foreign origin.
    if (origin := request.headers.get("origin")) and origin.lower().partition("://")[2] != host.lower():
        return PlainTextResponse("Requests from other sites are refused.", 403)
    if redirect := _swap_for_cookie(request):
        return redirect
    if request.scope["path"] == "/_stcore/health" or _has_full_access(request):
        return None
    guest = _guest_of(request)
    if guest is None:
        has_link = "guest" in request.query_params or _cookie_name("-guest") in request.cookies
        return PlainTextResponse(_OLD_LINK if has_link else _NO_TOKEN, 403)
    try:
        guests.check_request(guest, request)
    except InputError as error:
        return PlainTextResponse(error.message, 403)
    return guest


def _marked(scope: Scope, guest: guests.Guest | None) -> Scope:
    headers = [(name, value) for name, value in scope["headers"] if name != guests.HEADER.encode()]
    mark = guest.as_header() if guest else guests.OWNER
    return {**scope, "headers": [*headers, (guests.HEADER.encode(), mark.encode())]}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        guests.guarding.set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] not in ("http", "websocket"):
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        outcome = _admit(request)

        async def receive_while_invited() -> Message:
            """An open page ends with its link."""
            message = await receive()
            if message["type"] == "websocket.receive" and not _guest_of(request):
                await send({"type": "websocket.close", "code": 1008})
                return {"type": "websocket.disconnect", "code": 1008}
            return message

        if not isinstance(outcome, Response):
            await self._app(_marked(scope, outcome), receive_while_invited if outcome else receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await outcome(scope, receive, send_with_headers)
