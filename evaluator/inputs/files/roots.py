"""The folders that the dashboard may read, and the links that it may follow out of them."""

import os
from dataclasses import dataclass
from pathlib import Path

from evaluator import own_files, workspace
from evaluator.errors import InputError

FOREIGN_LINK = "Another account made this link, so the server does not follow it."
_MOST_HOPS = 40  # The system gives up after so many links too.


def _foreign_link(start: Path, names: tuple[str, ...]) -> Path | None:
    """Return the first link on the way from `start` that neither this account nor root owns."""
    if os.name == "nt":  # It does not tell a link's owner.
        return None
    place = Path(os.path.realpath(start))
    waiting = list(reversed(names))
    hops = 0
    while waiting and hops <= _MOST_HOPS:
        step = Path(os.path.normpath(place / waiting.pop()))
        if not os.path.islink(step):  # noqa: PTH114  (never raises)
            place = step
        elif step.lstat().st_uid not in (0, os.geteuid()):
            return step
        else:
            waiting += reversed(step.readlink().parts)
            hops += 1
    return None


@dataclass(frozen=True)
class Roots:
    """With `folders` None, everything may be read, as by the command line and the library."""

    folders: tuple[Path, ...] | None = None

    def _root_of(self, path: Path) -> Path | None:
        roots = [*(self.folders or ()), workspace.SAMPLE_DATA]
        spellings = [spelling for root in roots for spelling in (root, root.resolve())]
        holding = [root for root in spellings if path.is_relative_to(root)]
        return max(holding, key=lambda root: len(root.parts), default=None) or own_files.holder_of(path)

    def _refusal(self, path: Path) -> str | None:
        if self.folders is None:
            return None
        root = self._root_of(path)
        if root is None:
            return (
                f"{path} is outside the folders that this server may read. "
                "Start it with `maskboard serve --root FOLDER` to add one."
            )
        link = _foreign_link(root, path.relative_to(root).parts)
        return f"{link}: {FOREIGN_LINK}" if link else None

    def allows(self, path: str | os.PathLike[str]) -> bool:
        return self._refusal(workspace.absolute(path)) is None

    def check(self, path: str | os.PathLike[str]) -> Path:
        """Return the path to read: absolute and without `..`, so that it is the one that was checked."""
        target = workspace.absolute(path)
        if refusal := self._refusal(target):
            raise InputError(refusal)
        return target


ANYWHERE = Roots()
