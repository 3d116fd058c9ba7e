"""Links between folders. They are followed, since people link their datasets, unless they lead round in a circle."""

import os
from contextlib import suppress
from pathlib import Path


class Links:
    def __init__(self, source: str) -> None:
        self._source = Path(source).resolve()
        self._children: dict[Path, list[Path]] = {}
        self._followed: set[Path] = set()

    def _folders_in(self, folder: Path) -> list[Path]:
        if folder not in self._children:
            self._children[folder] = []
            with suppress(OSError), os.scandir(folder) as entries:
                # os.path.isdir answers False on a link that loops, where the entry's own test raises.
                folders = [Path(entry.path) for entry in entries if os.path.isdir(entry)]  # noqa: PTH112
                self._children[folder] = [path.resolve() for path in folders]
        return self._children[folder]

    def _leads_to(self, start: Path, goal: Path) -> bool:
        seen = {start}
        waiting = [start]
        while waiting:
            folder = waiting.pop()
            if goal.is_relative_to(folder):
                return True
            children = {child for child in self._folders_in(folder) if not folder.is_relative_to(child)}
            waiting += children - seen
            seen |= children
        return False

    def is_to_be_followed(self, link: str) -> bool:
        """Folders that link to each other are listed once: in their own place, or else at the first link."""
        target = Path(link).resolve()
        holder = Path(link).parent.resolve()
        if holder.is_relative_to(target) or self._source.is_relative_to(target):
            return False
        is_listed = target.is_relative_to(self._source) or not self._followed.isdisjoint([target, *target.parents])
        if is_listed and self._leads_to(target, holder):
            return False
        self._followed.add(target)
        return True
