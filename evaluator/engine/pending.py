"""The batches that a recorder has not yet committed.

A recorder that is gathered or merged keeps its batches, since it cannot know what becomes of the copy. So they are
kept in portions with ids. Handing them on closes a portion, and one that any recorder has committed counts no more.
"""

import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evaluator.engine.recording import Pair, Step

IsCommitted = Callable[[str], bool]


class Pending:
    def __init__(self, new_step: Callable[[], Step]) -> None:
        self._new_step = new_step
        self._closed: dict[str, Step] = {}  # oldest first
        self._open = new_step()

    def __bool__(self) -> bool:
        return bool(self._closed or self._open)

    def __getstate__(self) -> dict[str, Any]:
        self._close()
        return vars(self)

    def _close(self) -> None:
        if not self._open:
            return
        # Where the run is on another machine's disk, this alone keeps old portions from piling up.
        outdated = [name for name, portion in self._closed.items() if portion.images <= self._open.images]
        for name in outdated:
            del self._closed[name]
        self._closed[secrets.token_hex(8)] = self._open
        self._open = self._new_step()

    @property
    def handed_on(self) -> list[str]:
        """The ids of the portions that other recorders may hold too."""
        return list(self._closed)

    @property
    def count(self) -> int:
        """The number of images, with a repeated one counted again in each portion."""
        return len(self._open) + sum(map(len, self._closed.values()))

    def drop(self, is_committed: IsCommitted) -> None:
        self._closed = {name: portion for name, portion in self._closed.items() if not is_committed(name)}

    def add(self, pairs: Sequence[Pair], is_numbered: bool) -> None:
        for portion in self._closed.values():
            portion.check_batch(pairs)
        self._open.add(pairs, is_numbered)

    def _join(self, portions: Iterable[Step]) -> Step:
        step = self._new_step()
        for portion in portions:
            step.absorb(portion)
        return step

    def take_over(self, others: Iterable["Pending"], is_committed: IsCommitted) -> None:
        """Take all of the others' portions, or after an error none."""
        portions: dict[str, Step] = {}
        for pending in (self, *others):
            pending._close()
            portions |= pending._closed
        self._join(portion for name, portion in portions.items() if not is_committed(name))  # refuses a clash
        self._closed = portions

    def as_step(self) -> Step:
        """Return all the batches. Of two for one image, the later counts."""
        return self._join([*self._closed.values(), self._open])
