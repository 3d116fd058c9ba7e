"""The runs that the server keeps in memory for all browser sessions."""

import threading
from contextlib import suppress
from pathlib import Path
from weakref import WeakSet

from cachetools import LRUCache

from evaluator import api
from evaluator.errors import MaskboardError
from evaluator.storage import store, trash
from evaluator.ui.server.access import roots

_MOST_RUNS = 8
_MOST_PAIRS = 400_000  # An open pair takes about 2 KB.


def _weight(run: api.OpenRun) -> int:
    """Small runs count as a share of the room, and a huge one as all of it."""
    return min(max(run.pairs, _MOST_PAIRS // _MOST_RUNS), _MOST_PAIRS)


_open: LRUCache[tuple[Path, bool], api.OpenRun] = LRUCache(_MOST_PAIRS, _weight)
_unread: WeakSet[api.OpenRun] = WeakSet()
_readers: WeakSet[threading.Thread] = WeakSet()
_stopping = threading.Event()
_lock = threading.Lock()


def open_run(run_id: str, is_read_only: bool = False) -> api.OpenRun:
    key = store.folder_of(run_id), is_read_only
    kind = api.ReadOnlyRun if is_read_only else api.OpenRun
    with _lock:
        if key not in _open:
            _open[key] = kind(api.open_run(run_id, roots()).stored)
            _unread.add(_open[key])
        if _open[key].stored.is_outdated:
            _open[key] = kind(_open[key].stored.latest())
        return _open[key]


def delete_run(run_id: str) -> trash.DeletedRun:
    with _lock:
        _open.pop((store.folder_of(run_id), False), None)
    return trash.delete(run_id)


def _load_records(run: api.OpenRun) -> None:
    with suppress(MaskboardError):  # The page that needs a damaged table reports it.
        run.read_ahead(_stopping.is_set)


def read_ahead() -> None:
    """Pages open on a run's overviews. The records that a slice or another β² needs follow in the background."""
    with _lock:
        for run in _unread:
            if run.pairs <= _MOST_PAIRS and not _stopping.is_set():
                reader = threading.Thread(target=_load_records, args=(run,), daemon=True)
                reader.start()
                _readers.add(reader)
        _unread.clear()


def stop_reading() -> None:
    with _lock:
        _stopping.set()
        readers = list(_readers)
    for reader in readers:
        reader.join()
