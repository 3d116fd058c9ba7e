"""A stored run's images, read again exactly as they were scored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.pixels.decoding import decode, decode_photo
from evaluator.inputs.pixels.reading import MaskReading, fit_photo, fit_to_mask, read_mask, read_prediction
from evaluator.metrics.histograms import scale_table
from evaluator.metrics.prediction import Prediction
from evaluator.storage.stored import StoredRun

BUNDLED = "images.zip"  # in the folder of a run that was shared with its images


@dataclass(frozen=True)
class Sample:
    """One image of a run. What cannot be shown raises an InputError that says why."""

    run: StoredRun
    dataset: str
    row: int
    roots: Roots = ANYWHERE

    @property
    def image(self) -> str:
        return str(self.run.masks(self.dataset).image.iloc[self.row])

    @property
    def shape(self) -> tuple[int, int]:
        masks = self.run.masks(self.dataset)
        return int(masks.height.iloc[self.row]), int(masks.width.iloc[self.row])

    @property
    def has_photo(self) -> bool:
        return self.run.photo_file(self.dataset, self.row) is not None

    def _read(self, file: FileRef | None, scored_as: str, absent: str) -> bytes:
        if file is None:
            raise InputError(absent)
        if not file.location:
            raise InputError("This run was shared without its images.")
        location = self.run.folder / BUNDLED if file.location == BUNDLED else self.roots.check(file.location)
        try:
            data = read_bytes(file._replace(location=str(location)))
        except InputError:
            raise InputError(f"{file.shown} has moved or cannot be read. The scores stay as they were.") from None
        if scored_as and digest(data) != scored_as:
            raise InputError(f"{file.shown} has changed since it was scored. The scores stay as they were.")
        return data

    def mask_bytes(self) -> bytes:
        return self._read(*self.run.mask_file(self.dataset, self.row), "The mask was not read.")

    def map_bytes(self, method: str) -> bytes:
        return self._read(*self.run.map_file(self.dataset, method, self.row), f"{method} has no map for this image.")

    def photo_bytes(self) -> bytes:
        return self._read(self.run.photo_file(self.dataset, self.row), "", "There is no photo.")

    @cached_property
    def _mask(self) -> MaskReading:
        entry = self.run.manifest.datasets[self.run.datasets.index(self.dataset)]
        return read_mask(decode(self.mask_bytes()), entry.range, self.run.settings)

    def mask(self) -> np.ndarray:
        return self._mask.pixels

    def prediction(self, method: str) -> Prediction:
        raster, settings = decode(self.map_bytes(method)), self.run.settings
        values, _ = read_prediction(
            raster, self.run.manifest.cells[self.run.cells[self.dataset, method]].range, settings
        )
        return Prediction(fit_to_mask(values, self._mask, settings), stretch=settings.stretch)

    def scale_table(self, method: str) -> np.ndarray:
        """x for each 8-bit value of a method's map, from its record alone; empty if it has no map."""
        pair = np.flatnonzero(self.run.rows(self.dataset, method) == self.row)
        columns = self.run.records(self.dataset, method, "standard").columns
        return scale_table(int(columns["low"][pair[0]]), int(columns["high"][pair[0]])) if pair.size else np.empty(0)

    def photo(self) -> np.ndarray:
        """RGB, at the mask's size."""
        return fit_photo(decode_photo(self.photo_bytes()), self.shape)
