"""Keeping uploaded files in the workspace, and holding them for drafts that are not yet scored."""

import hashlib
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evaluator import own_files, workspace
from evaluator.inputs import limits

_SECONDS_HELD = 7 * 86_400  # after its page was last open; nobody tells us when a draft is abandoned
_HOLD = ".draft-"
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]')


def store_upload(name: str, data: bytes) -> Path:
    """The same content under the same name is kept once."""
    limits.UPLOAD.check(len(data), f"{name} (open it as a path instead)")
    safe_name = _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ")[-80:] or "upload"
    path = workspace.folder("uploads", hashlib.sha256(data).hexdigest()[:16]) / safe_name
    if not path.exists():
        workspace.write_bytes(path, data)
    return path


def hold_for_draft(draft: str, paths: Iterable[str]) -> None:
    """Mark the uploads among these paths as all that a draft needs."""
    marker = _HOLD + hashlib.sha256(ascii(draft).encode()).hexdigest()[:16]
    needed = {own_files.holder_of(workspace.absolute(path)) for path in paths}
    for upload in own_files.on_shelf("uploads"):
        with suppress(OSError):  # It has been removed meanwhile, which the draft's page reports.
            if upload in needed:
                (upload / marker).touch()
            else:
                (upload / marker).unlink(missing_ok=True)


def held_by_drafts() -> set[Path]:
    held = set()
    for upload in own_files.on_shelf("uploads"):
        with suppress(OSError):
            if any(time.time() - marker.stat().st_mtime < _SECONDS_HELD for marker in upload.glob(f"{_HOLD}*")):
                held.add(upload)
    return held
