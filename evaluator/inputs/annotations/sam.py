"""A folder of masks for each image, as Segment Anything writes it: 0.png, 1.png and so on, beside metadata.csv."""

import csv
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from evaluator.errors import InputError
from evaluator.inputs.annotations.drawing import (
    Annotations,
    Drawn,
    Image,
    Malformed,
    Size,
    pixel_counts,
    stem_of,
    text_of,
)
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.pixels.rasters import as_raster
from evaluator.inputs.pixels.sizes import resized
from evaluator.options import Settings

UNNAMED = ""  # as a class, says that it has none


class SamFolders(Annotations):
    """`masks` has the pictures beside each table."""

    has_confidences = True
    omits_empty_images = False

    def __init__(self, masks: Mapping[FileRef, Sequence[FileRef]]) -> None:
        super().__init__()
        self._masks = masks
        self.images = {table.folder.rpartition("/")[2]: Image(table) for table in masks}

    def _drawn(self, file: FileRef, confidences: Mapping[str, str], size: Size) -> Drawn:
        try:
            pixels = resized(as_raster(read_image(read_bytes(file))).pixels, size, Settings(resize="nearest"))
            return Drawn(UNNAMED, pixel_counts(pixels > 0), float(confidences[stem_of(file.shown)]))
        except (ValueError, KeyError, TypeError) as error:
            cause = error if isinstance(error, InputError) else "The table has no predicted_iou for it."
            raise Malformed(f"{file.shown}: {cause}") from None

    def drawers(self, image: str, size: Size) -> list[Callable[[], Drawn]]:
        table = self.images[image].file
        rows = csv.DictReader(text_of(table).splitlines())
        confidences = {row.get("id", ""): row.get("predicted_iou", "") for row in rows}
        return [partial(self._drawn, file, confidences, size) for file in self._masks[table]]
