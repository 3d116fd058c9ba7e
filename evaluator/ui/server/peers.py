"""Which account is at the other end of a connection from this machine. Linux tells in its table of sockets."""

import ipaddress
import os
import socket
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

Endpoint = tuple[str, int]  # an address and a port

_ESTABLISHED = "01"
_IPV4_IN_IPV6 = bytes(10) + b"\xff\xff"


def _as_in_table(address: bytes, port: int) -> str:
    """The kernel prints an address as 32-bit words in the processor's byte order."""
    words = (int.from_bytes(address[start : start + 4], sys.byteorder) for start in range(0, len(address), 4))
    return "".join(f"{word:08X}" for word in words) + f":{port:04X}"


def _spellings(endpoint: Endpoint) -> dict[str, str]:
    """Return the endpoint as each table that may have it spells it. An IPv6 socket can speak IPv4 too."""
    host, port = endpoint
    address = ipaddress.ip_address(host).packed.removeprefix(_IPV4_IN_IPV6)
    if len(address) == 16:
        return {"tcp6": _as_in_table(address, port)}
    return {"tcp": _as_in_table(address, port), "tcp6": _as_in_table(_IPV4_IN_IPV6 + address, port)}


def account_behind(client: Endpoint, server: Endpoint) -> int | None:
    """Return the user id that owns the client's socket, or None if this machine has no such open socket."""
    with suppress(OSError, ValueError):
        of_server = _spellings(server)
        for table, of_client in _spellings(client).items():
            with Path("/proc/net", table).open() as rows:
                for row in rows:
                    _, local, remote, state, _, _, _, user_id, *_ = row.split()
                    # A socket that its program has closed lingers under root's id.
                    if (local, remote, state) == (of_client, of_server.get(table), _ESTABLISHED):
                        return int(user_id)
    return None


def is_own_account(client: Endpoint, server: Endpoint) -> bool:
    account = account_behind(client, server)
    return account is not None and account == os.geteuid()


@cache
def can_tell_accounts() -> bool:
    """Return True if this system names the account behind a trial connection on loopback."""
    with (
        suppress(OSError),
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        return is_own_account(client.getsockname(), server.getsockname())
    return False
