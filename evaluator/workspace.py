"""Maskboard's own folder: where it is, and how files get into it safely."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs
from filelock import BaseFileLock, FileLock, SoftFileLock

from evaluator.errors import StorageError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the dashboard's files inside the package; a checkout has them beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
SAMPLE_DATA = APP_FOLDER / "sample_data"
# Other accounts may read nothing of the workspace.
PRIVATE_FOLDER = 0o700
PRIVATE_FILE = 0o600


def absolute(path: str | os.PathLike[str]) -> Path:
    """An absolute path without `..`, in which links stay as they were named."""
    return Path(os.path.normpath(Path(os.path.expanduser(path)).absolute()))  # noqa: PTH111  (never raises)


def _default_home() -> Path:
    return absolute(platformdirs.user_data_dir("maskboard", False))


def home() -> Path:
    chosen = os.environ.get("MASKBOARD_HOME")
    return absolute(chosen) if chosen else _default_home()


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
    """Return a folder of the workspace, created as a private one if need be."""
    path = home()
    with writing():
        path.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        # A folder that the user chose may hold other things too, so only the default one is closed afterwards.
        if path == _default_home():
            with suppress(OSError):
                path.chmod(PRIVATE_FOLDER)
        for name in names:
            path /= name
            path.mkdir(PRIVATE_FOLDER, exist_ok=True)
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
def replacing(path: Path, mode: int = PRIVATE_FILE) -> Iterator[Path]:
    """Yield a scratch file that becomes `path` on success, so that no reader sees half a file."""
    scratch = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        scratch.touch(mode)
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


def remove(path: Path) -> None:
    """Remove a file or a folder, as far as that is possible. Of a link, only the link goes."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def disk_use(path: Path) -> int:
    try:
        return sum(map(disk_use, path.iterdir())) if path.is_dir() else path.stat().st_size
    except OSError:  # Another process removed it meanwhile.
        return 0


def print_size(size: int) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:,.1f} MB"
