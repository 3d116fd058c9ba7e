"""The queue of the boards' entries, and the route by which scripts send one."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from evaluator import api
from evaluator.engine.progress import Monitor, Progress
from evaluator.errors import Cancelled, MaskboardError
from evaluator.inputs import limits
from evaluator.storage import board_files, boards
from evaluator.storage.board_files import Entry
from evaluator.ui.server import guests
from evaluator.ui.server.access import roots

_worker = ThreadPoolExecutor(1)
_monitors: dict[str, Monitor] = {}  # of the queued entries, by id
_stopping = threading.Event()


def _score(name: str, entry_id: str) -> None:
    try:
        if not _stopping.is_set():
            api.score_entry(name, entry_id, _monitors[entry_id], roots())
    except Cancelled:  # It stays queued for the next start.
        pass
    except Exception:
        logging.getLogger(__name__).exception("Scoring an entry of %s failed", name)
        boards.refuse(name, entry_id, "Scoring failed unexpectedly. The server's log has the details.")
    finally:
        del _monitors[entry_id]


def _take_up(name: str, entry: Entry) -> None:
    monitor = Monitor()
    if _monitors.setdefault(entry.id, monitor) is monitor:
        _worker.submit(_score, name, entry.id)


def take_up_queued() -> None:
    """Those that a stopped server or command left."""
    for board in board_files.sound_boards():
        for entry in board.in_state("queued"):
            _take_up(board.name, entry)


def stop() -> None:
    _stopping.set()
    for monitor in list(_monitors.values()):
        monitor.cancel()
    _worker.shutdown()


def progress_of(entry: Entry) -> Progress | None:
    """None unless this server is scoring it."""
    monitor = _monitors.get(entry.id)
    return monitor.progress if monitor and entry.run else None


def submit(name: str, file_name: str, data: bytes, method: str, by: str, sender: str, replaces: bool) -> Entry:
    entry = api.queue_upload(name, file_name, data, method, by, sender, replaces)
    _take_up(name, entry)
    return entry


def _described(entry: Entry) -> dict[str, str]:
    return {name: getattr(entry, name) for name in ("id", "method", "by", "sent", "state", "error")}


async def _receive(request: Request, sender: str) -> Entry:
    name, query = request.path_params["name"], request.query_params
    offer = query.get("name", ""), query.get("by", ""), sender
    replaces = query.get("replace") in ("1", "true", "yes")
    limits.UPLOAD.check(int(request.headers.get("content-length", 0)), "The upload")
    data = await request.body()
    return await run_in_threadpool(submit, name, query.get("file", "maps.zip"), data, *offer, replaces)


async def _entries(request: Request) -> Response:
    guest = guests.of_request(request)
    sender = guest.sender if guest else ""
    try:
        if request.method == "POST":
            return JSONResponse(_described(await _receive(request, sender)), 202)
        entries = board_files.read(request.path_params["name"]).shown_to(sender)
        return JSONResponse(list(map(_described, entries)))
    except MaskboardError as error:
        return JSONResponse({"error": error.message}, 400)


ROUTES = [Route("/api/boards/{name}", _entries, methods=["GET", "POST"])]
