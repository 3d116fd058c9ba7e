"""A key-value cache in SQLite with a size limit. A damaged one is rebuilt, never trusted."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluator import workspace
from evaluator.inputs import limits

_FLUSH_SECONDS = 1.0  # The most work that a kill can lose.
_KEYS_A_QUERY = 900  # Older versions of SQLite allow 999 variables.
# A full disk, a lock or a refused query says nothing against the file, so these alone have it rebuilt.
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def cache_path() -> Path:
    return workspace.home() / "cache" / "records.sqlite"


def clear_cache() -> None:
    with workspace.writing():
        for path in cache_path().parent.glob(f"{cache_path().name}*"):
            path.unlink(missing_ok=True)


class Cache:
    """Safe to share between threads. If it cannot be used, as on a full disk, scoring goes on without it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._new: list[tuple[bytes, bytes, int]] = []
        self._hit: list[tuple[bytes]] = []
        self._flushed, self._rebuilt, self._limit = time.monotonic(), False, limits.CACHE.value
        workspace.folder("cache")
        with self._guarded():
            self._open()

    def _open(self) -> None:
        with suppress(OSError):  # Connecting then fails too.
            cache_path().touch(workspace.PRIVATE_FILE)
        self._database = sqlite3.connect(cache_path(), timeout=30, check_same_thread=False)
        if self._database.execute("PRAGMA page_count").fetchone() == (0,):  # Setting it takes the write lock.
            self._database.execute("PRAGMA auto_vacuum = INCREMENTAL")
        # Every value has a checksum, so a crash of the machine may damage the file without harm.
        self._database.executescript(
            "PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS records (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER, used INTEGER);"
        )

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, UnicodeDecodeError) as error:
                self._disconnect()
                is_damaged = getattr(error, "sqlite_errorname", "").startswith(_DAMAGE)
                if (is_damaged or isinstance(error, UnicodeDecodeError)) and not self._rebuilt:
                    self._rebuilt = True
                    clear_cache()
                    try:
                        self._open()
                    except sqlite3.Error:
                        self._disconnect()

    def _disconnect(self) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None

    def _rows(self, keys: Sequence[bytes]) -> Iterator[tuple[bytes, object, object]]:
        for start in range(0, len(keys), _KEYS_A_QUERY):
            some = keys[start : start + _KEYS_A_QUERY]
            query = f"SELECT key, value, checksum FROM records WHERE key IN ({','.join('?' * len(some))})"
            yield from self._database.execute(query, some).fetchall() if self._database else ()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {}
        with self._guarded():
            for key, value, checksum in self._rows(keys):
                if isinstance(value, bytes) and zlib.crc32(value, zlib.crc32(key)) == checksum:
                    found[key] = value
            self._hit += [(key,) for key in found]
        return found

    def put(self, entries: dict[bytes, bytes]) -> None:
        with self._lock:
            self._new += [(key, value, zlib.crc32(value, zlib.crc32(key))) for key, value in entries.items()]
        if time.monotonic() - self._flushed > _FLUSH_SECONDS:
            self._flush()

    def _flush(self) -> None:
        with self._guarded():
            new, hit, self._new, self._hit, self._flushed = self._new, self._hit, [], [], time.monotonic()
            if database := self._database:
                with database:
                    now = time.time_ns() // 1_000_000
                    database.executemany(f"INSERT OR REPLACE INTO records VALUES (?, ?, ?, {now})", new)
                    database.executemany(f"UPDATE records SET used = {now} WHERE key = ?", hit)

    def close(self, trims: bool = True) -> None:
        """Write what is pending. With `trims`, drop the longest unused records until the file fits its limit."""
        self._flush()
        with self._guarded():
            while trims and (database := self._database) and (size := workspace.disk_use(cache_path())) > self._limit:
                (count,) = database.execute("SELECT count(*) FROM records").fetchone()
                if not count:
                    break
                excess = int(count * (1 - 0.9 * self._limit / size)) + 1
                database.executescript(
                    f"DELETE FROM records WHERE rowid IN (SELECT rowid FROM records ORDER BY used LIMIT {excess});"
                    "PRAGMA incremental_vacuum;"
                )
        self._disconnect()
