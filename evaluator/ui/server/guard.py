"""The checks in front of every request: the Host header, the origin, and the account or the access token."""

import hashlib
import hmac

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evaluator.ui.server import access, peers

_HEADERS = {
    # The browser itself then refuses any request to another host.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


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


def _check_visitor(request: HTTPConnection, token: str) -> Response | None:
    """Return None if the request may pass. A token is swapped for a cookie and leaves the address bar."""
    secret = hmac.new(token.encode(), b"cookie", hashlib.sha256).hexdigest()
    # Cookies do not tell ports apart, so each server needs a name of its own.
    cookie = f"maskboard-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"
    in_address = _is_token(request.query_params.get("token"), token)
    is_page = request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", "")
    if in_address and is_page:
        rest = request.url.remove_query_params("token")
        path = "/" + rest.path.lstrip("/\\")
        response = RedirectResponse(f"{path}?{rest.query}" if rest.query else path, 303)
        response.set_cookie(cookie, secret, httponly=True, samesite="lax")
        return response
    in_header = _is_token(request.headers.get("authorization", "").partition(" ")[2], token)
    if in_address or in_header or _is_token(request.cookies.get(cookie), secret):
        return None
    if _is_from_owner(request):
        return None
    return PlainTextResponse(
        "This Maskboard needs its access token. Open the address that it printed, with ?token=…", 403
    )


def _refusal(request: HTTPConnection) -> Response | None:
    host = request.headers.get("host", "")
    allowed = st.get_option("server.allowedHosts")
    if allowed and "*" not in allowed and _host_name(host) not in allowed:
        return PlainTextResponse("This Maskboard answers at localhost only. Use an SSH tunnel, or --host.", 403)
    # Streamlit would look up its public address in order to judge a foreign origin.
    if (origin := request.headers.get("origin")) and origin.lower().partition("://")[2] != host.lower():
        return PlainTextResponse("Requests from other sites are refused.", 403)
    if request.scope["path"] == "/_stcore/health":
        return None
    return _check_visitor(request, access.server_token())


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(HTTPConnection(scope)) if scope["type"] in ("http", "websocket") else None
        if refusal is None:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send_with_headers)
