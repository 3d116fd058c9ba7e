"""A stored run's volumes as radiologists see them. The last few stay decoded, since a viewer asks for many slices."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from evaluator.inputs.files.refs import digest
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.readers import read_image
from evaluator.storage.pictures import StoredSample

_BYTES_KEPT = 800_000_000


@cached(
    LRUCache(_BYTES_KEPT, getsizeof=lambda voxels: voxels.nbytes),
    key=lambda key, read: key,
    condition=threading.Condition(),
)
def _remembered(key: Hashable, read: Callable[[], np.ndarray]) -> np.ndarray:
    return read()


@dataclass(frozen=True)
class StoredVolume:
    """A `results.source.Volume`."""

    sample: StoredSample

    @cached_property
    def _grid(self) -> Grid:
        grid = self.sample.grid
        assert grid is not None
        return grid

    @property
    def shape(self) -> tuple[int, ...]:
        return self._grid.turn_to_show.of_sides(self._grid.shape)

    @property
    def spacing(self) -> tuple[float, ...]:
        return self._grid.turn_to_show.of_sides(self._grid.spacing or self.sample.run.settings.spacing or (1, 1, 1))

    @property
    def is_oriented(self) -> bool:
        return self._grid.affine is not None

    def _turned(self, what: Hashable, read: Callable[[], np.ndarray]) -> np.ndarray:
        def read_and_turn() -> np.ndarray:
            return np.ascontiguousarray(self._grid.turn_to_show.of_voxels(read().reshape(self._grid.shape)))

        run = self.sample.run
        return _remembered((run.folder, run.roots, self.sample.dataset, self.sample.image, what), read_and_turn)

    def voxels(self, submission: str | None = None) -> np.ndarray:
        sample = self.sample
        # A recorder may replace a step's map, so its bytes are part of the key.
        what = submission, digest(sample.mask_bytes() if submission is None else sample.map_bytes(submission))
        if not sample.run.task.has("thresholds"):
            return self._turned(what, lambda: sample.labels(submission))
        if submission is None:
            return self._turned(what, lambda: sample.mask().view(np.int8))
        return self._turned(what, lambda: sample.prediction(submission).levels())

    def scan(self) -> np.ndarray:
        sample = self.sample
        return self._turned("scan", lambda: sample.on_its_grid(read_image(sample.photo_bytes(), is_volume=True)).pixels)
