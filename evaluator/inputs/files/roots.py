"""The folders that the dashboard may read."""

import os
from dataclasses import dataclass
from pathlib import Path

from evaluator import workspace
from evaluator.errors import InputError


@dataclass(frozen=True)
class Roots:
    """With `folders` None, everything may be read, as by the command line and the library."""

    folders: tuple[Path, ...] | None = None

    def allows(self, path: str | os.PathLike[str]) -> bool:
        if self.folders is None:
            return True
        # Links are not resolved: one that the owner placed under a root counts as part of it.
        target, home = workspace.absolute(path), workspace.home()
        own = (workspace.SAMPLE_DATA, home / "uploads", home / "unpacked", home / "runs")
        return any(
            target.is_relative_to(root) or target.is_relative_to(root.resolve()) for root in (*self.folders, *own)
        )

    def check(self, path: str | os.PathLike[str]) -> Path:
        """The path to read: absolute and without `..`, so that it is the one that was checked."""
        if not self.allows(path):
            raise InputError(
                f"{path} is outside the folders that this server may read. "
                "Start it with `maskboard serve --root FOLDER` to add one."
            )
        return workspace.absolute(path)


ANYWHERE = Roots()
