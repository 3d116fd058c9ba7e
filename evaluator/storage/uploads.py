"""Keeping uploaded files in the workspace."""

import hashlib
import re
from pathlib import Path

from evaluator import workspace
from evaluator.inputs import limits

_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]')


def store_upload(name: str, data: bytes) -> Path:
    """The same content under the same name is kept once."""
    limits.UPLOAD.check(len(data), f"{name} (open it as a path instead)")
    safe_name = _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ")[-80:] or "upload"
    path = workspace.folder("uploads", hashlib.sha256(data).hexdigest()[:16]) / safe_name
    if not path.exists():
        workspace.write_bytes(path, data)
    return path
