"""A stored run's images, read again exactly as they were scored."""

import io
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
from PIL import Image

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, digest, read_bytes
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.nifti import bare_nifti
from evaluator.inputs.formats.readers import read_header, read_image
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.fitting import on_grid
from evaluator.inputs.pixels.photos import as_photo, fit_photo
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.pixels.rasters import as_raster
from evaluator.inputs.pixels.regions import read_region
from evaluator.inputs.pixels.sizes import resized
from evaluator.metrics.instances import Instances
from evaluator.metrics.prediction import Prediction
from evaluator.storage import tables
from evaluator.storage.run_tables import RunTables
from evaluator.tasks.anomaly.task import read_scores
from evaluator.tasks.binary.reading import MaskReading, as_prediction, is_stretched, read_mask, read_prediction
from evaluator.tasks.instances.task import InstanceTask
from evaluator.tasks.labels import LabelTask

BUNDLED = "images.zip"  # in the folder of a run that was shared with its images


def pointing_home(table: pa.Table, folder: Path) -> pa.Table:
    """For use in another run: bundled images stay in their own run's folder."""
    for name in (name for name in table.column_names if name.endswith("_location")):
        bundle = bytes(folder / BUNDLED)
        locations = [bundle if location == BUNDLED.encode() else location for location in table[name].to_pylist()]
        table = table.drop_columns(name).append_column(name, pa.array(locations, pa.binary()))
    return table


@dataclass(frozen=True)
class StoredSample:
    """A `results.source.Sample`."""

    run: RunTables
    dataset: str
    row: int

    @property
    def image(self) -> str:
        return str(self.run.masks(self.dataset).image.iloc[self.row])

    @property
    def shape(self) -> tuple[int, int]:
        masks = self.run.masks(self.dataset)
        return int(masks.height.iloc[self.row]), int(masks.width.iloc[self.row])

    @property
    def has_photo(self) -> bool:
        return self._photo_file is not None

    @property
    def _photo_file(self) -> FileRef | None:
        return tables.file_at(self.run.masks_table(self.dataset), "photo", self.row)

    def _read(self, file: FileRef | None, scored_digest: str | None, if_absent: str) -> bytes:
        if file is None:
            raise InputError(if_absent)
        if not file.location and self.run.manifest.is_recorded:
            raise InputError(f"The recorder kept no picture of {self.image}.")
        if not file.location:
            raise InputError("This run was shared without its images.")
        location = self.run.folder / BUNDLED if file.location == BUNDLED else self.run.roots.check(file.location)
        for one in file.slices:
            self.run.roots.check(one.location)
        try:
            data = read_bytes(file._replace(location=str(location)))
        except InputError:
            raise InputError(f"{file.shown} has moved or cannot be read. The scores stay as they were.") from None
        if scored_digest and digest(data) != scored_digest:
            raise InputError(f"{file.shown} has changed since it was scored. The scores stay as they were.")
        return data

    def mask_bytes(self) -> bytes:
        table = self.run.masks_table(self.dataset)
        file = tables.file_at(table, "mask", self.row)
        return self._read(file, table["digest"][self.row].as_py(), "The mask was not read.")

    def map_bytes(self, submission: str) -> bytes:
        absent = f"{submission} has no map for this image."
        rows = self.run.rows(self.dataset, submission) if (self.dataset, submission) in self.run.cells else np.empty(0)
        if self.row not in rows:
            raise InputError(absent)
        pair = int(np.searchsorted(rows, self.row))
        table = self.run.pairs_table(self.dataset, submission)
        return self._read(tables.file_at(table, "map", pair), table["digest"][pair].as_py(), absent)

    def photo_bytes(self) -> bytes:
        return self._read(self._photo_file, None, "There is no photo.")

    def photo_without_metadata(self) -> bytes | None:
        """Return the photo's pixels as a new file, since EXIF tells who took it and where. None if it is damaged."""
        data = self.photo_bytes()
        try:
            stored = read_image(data)
        except InputError:
            return None
        if stored.grid:
            return self._scan_without_metadata(stored)
        stream = io.BytesIO()
        Image.fromarray(as_photo(stored)).save(stream, "JPEG" if stored.is_lossy else "PNG", quality=95, subsampling=0)
        return stream.getvalue()

    def _scan_without_metadata(self, stored: Stored) -> bytes | None:
        """A volume's header may name the patient."""
        with suppress(InputError):
            return bare_nifti(self.on_its_grid(stored))
        return None

    def on_its_grid(self, scan: Stored) -> Stored:
        """Return a scan as one channel on the mask's grid."""
        if scan.palette is not None or scan.pixels.ndim > 2:
            scan = Stored(cv2.cvtColor(as_photo(scan), cv2.COLOR_RGB2GRAY), grid=scan.grid)
        # It changes no score, and datasets often lose its origin.
        return on_grid(scan, self.grid, "bilinear", trusts_shapes=True)

    def region_bytes(self) -> bytes | None:
        table = self.run.masks_table(self.dataset)
        if not tables.has_regions(table):
            return None
        file = tables.file_at(table, "region", self.row)
        return self._read(file, table["region_digest"][self.row].as_py(), "The mask has no region.")

    def _region(self) -> np.ndarray | None:
        data = self.region_bytes()
        return None if data is None else read_region(data, self._shape_of_pixels, self.grid)

    @cached_property
    def grid(self) -> Grid | None:
        return read_header(self.mask_bytes(), is_volume=True).grid if self.run.settings.volumes else None

    @property
    def _shape_of_pixels(self) -> tuple[int, int]:
        height, width = self.shape
        return int(self.run.masks(self.dataset).depth.iloc[self.row]) * height, width

    def _stored_mask(self) -> Stored:
        return read_image(self.mask_bytes(), self.run.settings.volumes)

    def _stored_map(self, submission: str) -> Stored:
        stored = read_image(self.map_bytes(submission), self.run.settings.volumes)
        return self.run.task.on_grid(stored, self.grid, self.run.settings.changed(trust_shapes=True))

    def _map_range(self, submission: str) -> SetRange:
        return self.run.manifest.cells[self.run.cells[self.dataset, submission]].range

    @cached_property
    def _mask(self) -> MaskReading:
        raster = as_raster(self._stored_mask())
        return read_mask(raster, self.run.dataset_entry(self.dataset).range, self.run.settings, self._region())

    def mask(self) -> np.ndarray:
        return self._mask.pixels

    def ignored(self) -> np.ndarray | None:
        return self._mask.ignored

    def prediction(self, submission: str) -> Prediction:
        raster = as_raster(self._stored_map(submission))
        values = read_prediction(raster, self._map_range(submission), self.run.settings).values
        stretch = is_stretched(raster, self._map_range(submission), self.run.settings)
        return as_prediction(values, self._mask, stretch, self.run.settings)

    def scores(self, submission: str) -> np.ndarray:
        return resized(read_scores(self._stored_map(submission)), self.shape, self.run.settings)

    def labels(self, submission: str | None = None) -> np.ndarray:
        task, settings = self.run.task, self.run.settings
        assert isinstance(task, LabelTask)
        if submission is None:
            image = task.read_labels(self._stored_mask(), settings)
            region = self._region()
            recoded = self.run.dataset_entry(self.dataset).range.recoded
            return (image if region is None else image.within(region)).labels(dict(recoded))
        image = task.read_predicted_labels(self._stored_map(submission), self._shape_of_pixels, settings)
        pair = np.searchsorted(self.run.rows(self.dataset, submission), [self.row])
        of_the_cell = partial(self.run.records, self.dataset, submission)
        recoding = task.recoding(self._map_range(submission), lambda name: of_the_cell(name).take(pair), settings)
        return image.labels(recoding)

    def instances(self, submission: str | None = None) -> Instances:
        task = self.run.task
        assert isinstance(task, InstanceTask)
        stored = task.decode(read_header(self.mask_bytes() if submission is None else self.map_bytes(submission)))
        return task.read_instances(stored, self.shape, self.run.settings)

    def photo(self) -> np.ndarray:
        data = self.photo_bytes()
        try:
            return fit_photo(as_photo(read_image(data)), self.shape)
        except InputError as error:
            raise InputError(f"{self._photo_file and self._photo_file.shown}: {error}") from None
