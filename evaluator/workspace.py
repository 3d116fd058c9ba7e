"""Maskboard's own folder: where it is, and how files get into it safely."""

import errno
import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs
from filelock import BaseFileLock, FileLock, SoftFileLock

from evaluator.errors import StorageError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the dashboard's files inside the package; a checkout has them beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
SAMPLE_DATA = APP_FOLDER / "sample_data"


def absolute(path: str | os.PathLike[str]) -> Path:
    """An absolute path without `..`, in which links stay as they were named."""
    return Path(os.path.normpath(Path(os.path.expanduser(path)).absolute()))  # noqa: PTH111  (never raises)


def home() -> Path:
    return absolute(os.environ.get("MASKBOARD_HOME") or platformdirs.user_data_dir("maskboard", False))


@contextmanager
def writing() -> Iterator[None]:
    """Turn a failure to write into the workspace into a plain message."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write to Maskboard's folder {home()}: {error.strerror or error}. "
            "Free some space there, or set MASKBOARD_HOME to a folder that you can write to."
        ) from error


def folder(*names: str) -> Path:
    """A folder of the workspace, created if need be."""
    path = home().joinpath(*names)
    if not path.is_dir():
        with writing():
            path.mkdir(parents=True, exist_ok=True)
    return path


@cache
def _has_locks(locks: Path) -> bool:
    """Lustre and some NFS mounts have none."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        with (locks / "probe").open("a") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
    except OSError as error:
        return error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
    return True


def lock(name: str) -> BaseFileLock:
    """A lock between threads and processes. It ends with its holder, even one that is killed."""
    locks = folder("locks")
    kind = FileLock if _has_locks(locks) else SoftFileLock
    return kind(locks / f"{name}.lock", thread_local=False)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so that no reader sees half a file."""
    scratch = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        for patience in (0.02, 0.2, 1):
            try:
                scratch.replace(path)
                return
            except PermissionError:  # Windows refuses while somebody reads the old file.
                time.sleep(patience)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes | memoryview) -> None:
    with writing(), replacing(path) as scratch:
        scratch.write_bytes(data)


def disk_use(path: Path) -> int:
    try:
        return sum(map(disk_use, path.iterdir())) if path.is_dir() else path.stat().st_size
    except OSError:  # Another process removed it meanwhile.
        return 0


def print_size(size: int) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:,.1f} MB"
