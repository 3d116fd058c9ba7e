"""From a stored array to the ids of objects."""

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.label_images import read_raw_labels, void_indices
from evaluator.metrics.labels import COLOUR, LabelImage, usual_colour
from evaluator.options import Settings

# DAVIS has VOC's palette, with 191 in the place of 192.
_USUAL_INDICES = {usual_colour(index): index for index in range(256)}
_USUAL_INDICES |= {
    int.from_bytes(colour.to_bytes(3).replace(b"\xc0", b"\xbf")): index for colour, index in _USUAL_INDICES.items()
}
_USUAL_START = list(map(usual_colour, range(8)))


def _as_ids(image: LabelImage, settings: Settings) -> LabelImage:
    """Objects are numbered, so a colour stands for its index in the usual palette."""
    codes = image.codes
    if image.palette is not None and image.palette[:8].tolist() != _USUAL_START:
        used = np.flatnonzero(cv2.calcHist([codes], [0], None, [256], [0, 256]))
        by_colour = [_USUAL_INDICES.get(colour, -1) for colour in image.palette[used].tolist()]
        if -1 not in by_colour and by_colour != used.tolist():  # An optimiser has reordered the palette.
            table = np.zeros(256, np.uint8)
            table[used] = by_colour
            codes = cv2.LUT(codes, table)
    elif codes.dtype != np.uint8 and codes.max() >= COLOUR:
        colours, places = np.unique(codes, return_inverse=True)
        if unknown := [colour - COLOUR for colour in colours.tolist() if colour - COLOUR not in _USUAL_INDICES]:
            raise InputError(f"The colour #{unknown[0]:06x} is no id in DAVIS's palette. Save objects as indices.")
        codes = np.array([_USUAL_INDICES[colour - COLOUR] for colour in colours.tolist()], np.uint8)[places].reshape(
            codes.shape
        )
    voids = void_indices(image, settings)
    ids = LabelImage(codes)
    if not np.isin(ids.runs.values, voids).any():
        return ids
    is_counted = ~np.isin(codes, voids)
    # DAVIS leaves a palette's void out only where it matches ids. Else a prediction there is a false positive.
    if not settings.voids and not settings.match_ids:
        return LabelImage(codes * is_counted)
    return ids.within(is_counted)


def read_ids(stored: Stored, settings: Settings) -> LabelImage:
    ids = _as_ids(read_raw_labels(stored, settings), settings)
    if ids.codes.dtype != np.uint8:
        limits.CLASSES.check(ids.runs.values.max(), "Its highest id")
    return ids
