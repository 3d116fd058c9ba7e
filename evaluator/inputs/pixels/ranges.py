"""Value ranges, decided once for a set: a dataset's masks, or one method's maps on it.

A file with only small values cannot say whether they are faint greys or labels. Its set can, so
that one faint or empty image never changes how it is read.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.pixels.rasters import Form, Raster, as_raster

HIGHEST_LABEL = 20


@dataclass(frozen=True)
class SetRange:
    """The ceiling of a set's values for each bit depth, or None where no file has needed it yet."""

    grey: int | None = None
    wide: int | None = None
    cutout: bool = False

    def ceiling(self, form: Form, peak: int, is_mask: bool) -> int:
        """The set's ceiling, for one of its files whose highest value is `peak`."""
        files_ceiling = _ceiling_of(peak, is_mask)
        if files_ceiling == _highest_value(form) or peak == 0:
            return _highest_value(form)
        known = self.wide if form == "wide" else self.grey
        if known is None:
            raise Undecided(form)
        return max(known, files_ceiling)


class Undecided(Exception):
    """A file's reading depends on a bit depth that its set has not been scanned for."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self.form = form


def _highest_value(form: Form) -> int:
    return 65535 if form == "wide" else 255


def _ceiling_of(peak: int, is_mask: bool) -> int:
    steps = (128, 255, 65535) if is_mask else (1, HIGHEST_LABEL, 255, 65535)
    return next(step for step in steps if peak <= step)


def as_whole_numbers(raster: Raster) -> Raster:
    """A float mask that holds labels or 0 and 255, as integers."""
    pixels = raster.pixels
    if raster.form == "float" and 0 <= pixels.min() <= pixels.max() <= 255 and (pixels == np.round(pixels)).all():
        return Raster("grey", pixels.astype(np.uint8))
    return raster


class FileRange(NamedTuple):
    """What one file says about its set's range."""

    form: Form
    is_blank: bool
    peak: int  # of whole numbers; else 0


def file_range(data: bytes, is_mask: bool) -> FileRange:
    raster = as_raster(read_image(data))
    if is_mask:
        raster = as_whole_numbers(raster)
    peak = 0 if raster.form == "float" else int(raster.pixels.max())
    return FileRange(raster.form, not raster.pixels.any(), peak)


def decide_range(
    files: Iterable[FileRange], is_mask: bool, form: Form | None = None, known: SetRange | None = None
) -> SetRange:
    """Scan the files of one depth until one settles it. Without `form`, the first file that is not blank chooses."""
    known = known or SetRange()
    peak = 0
    for file in files:
        if form is None and not file.is_blank:
            form = file.form
            known = replace(known, cutout=form == "alpha")
        if form not in (None, "grey", "wide"):
            return known
        if file.form == form:
            peak = max(peak, file.peak)
            if _ceiling_of(peak, is_mask) == _highest_value(file.form):
                break
    if form is None:
        return known
    ceiling = _ceiling_of(peak, is_mask)
    return replace(known, wide=ceiling) if form == "wide" else replace(known, grey=ceiling)
