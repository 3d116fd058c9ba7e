"""Value ranges, decided once for a set: a dataset's masks, or one method's maps on it.

A file with only small values cannot say whether they are faint greys or labels. Its set can, so
that one faint or empty image never changes how it is read.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.labels import (
    HIGHEST_LABEL,
    are_counted,
    even_pixels,
    is_flat,
    lies_in_regions,
    numbers_its_objects,
    values_in,
)
from evaluator.inputs.pixels.rasters import LABEL_COLOURS, Form, Raster, as_raster

_WHITES = (255, 65535)
_MOST_LABELS_KEPT = 256
_HIGHEST_PARTIAL_PEAK = 16383  # Maps that stay below it, such as 0..1000 or 12 bits, are scaled by their set's peak.


@dataclass(frozen=True)
class SetRange:
    """`grey` and `wide` are the ceilings of a set's values at 8 and 16 bits; None where no file has needed it yet."""

    grey: int | None = None
    wide: int | None = None
    cutout: bool = False
    on_white: bool = False
    floats: bool = False  # Its first file that is not blank holds floats.
    rounded_floats: bool = False  # Its files are 8-bit, but a recorder made them from floats.
    has_confidences: bool = False  # of its instances
    inverted: bool = False  # The user has said that the object is dark in its maps.
    labelled: tuple[Form, ...] = ()  # the forms in which its values are labels
    # For classes: the label of each raw label that does not mean its own index, and the colour of each label.
    recoded: tuple[tuple[int, int], ...] = ()
    colours: tuple[tuple[int, int], ...] = ()

    @property
    def has_only_low_values(self) -> bool:
        """Of masks: whether what is not zero is object, and not what is above 128."""
        return 128 in (self.grey, self.wide)

    @property
    def may_widen(self) -> bool:
        """Return True if a further file could change how these are read."""
        return bool(self.labelled) or self.grey not in (None, 255) or self.wide not in (None, 65535)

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
    if not is_mask and 255 < peak <= _HIGHEST_PARTIAL_PEAK:
        return peak
    steps = (128, 255, 65535) if is_mask else (1, HIGHEST_LABEL, 255, 65535)
    return next(step for step in steps if peak <= step)


def as_whole_numbers(raster: Raster) -> Raster:
    """A float mask that holds labels or 0 and 255, as integers."""
    pixels = raster.pixels
    if (
        raster.form == "float"
        and 0 <= pixels.min() <= float(pixels.max()) <= 65535
        and (pixels == np.round(pixels)).all()
    ):
        is_wide = pixels.max() > 255
        return Raster("wide", pixels.astype(np.uint16)) if is_wide else Raster("grey", pixels.astype(np.uint8))
    return raster


class FileRange(NamedTuple):
    """What one file says about its set's range."""

    form: Form
    is_blank: bool  # It would look the same in a set of another form.
    peak: int  # of whole numbers; else 0
    labels: list[int] | None  # its non-zero values, if they can be labels
    is_numbered: bool = False  # They are labels beyond doubt.


def _possible_labels(pixels: np.ndarray, peak: int, is_mask: bool) -> list[int] | None:
    if peak <= 1:
        return [1] * peak
    is_too_dark_for_greys = peak <= (128 if is_mask else HIGHEST_LABEL)
    # A map gets here only if its masks hold labels, so less is asked of it.
    is_in_regions = lies_in_regions(even_pixels(pixels), pixels != 0) if is_mask else is_flat(pixels)
    if peak in _WHITES or not (is_too_dark_for_greys or is_in_regions):
        return None
    return values_in(pixels)[:_MOST_LABELS_KEPT].tolist()


def file_range(data: bytes, is_mask: bool, is_volume: bool = False) -> FileRange:
    return range_of_image(read_image(data, is_volume), is_mask)


def range_of_image(stored: Stored, is_mask: bool) -> FileRange:
    raster = as_raster(stored)
    if is_mask:
        raster = as_whole_numbers(raster)
    pixels = raster.pixels
    is_blank = bool(pixels.min() == pixels.max()) or (raster.alpha is not None and not raster.alpha.any())
    if raster.form not in ("grey", "wide"):
        return FileRange(raster.form, is_blank, 0, None)
    peak = int(pixels.max())
    if not stored.is_lossy and peak > 1 and numbers_its_objects(pixels):
        return FileRange(raster.form, is_blank, peak, values_in(pixels)[:_MOST_LABELS_KEPT].tolist(), is_numbered=True)
    is_ringing = stored.is_lossy and peak > 128  # JPEG's noise around one value counts up like labels.
    return FileRange(raster.form, is_blank, peak, None if is_ringing else _possible_labels(pixels, peak, is_mask))


def _are_labels(values: set[int], peak: int, form: Form, is_mask: bool) -> bool:
    if not is_mask:
        return peak > 1
    if peak > _highest_value(form) // 2 + 1:
        return are_counted(values)
    return len(values) > 1 or peak > 255


def decide_range(
    files: Iterable[FileRange],
    masks: SetRange | None = None,
    form: Form | None = None,
    known: SetRange | None = None,
) -> SetRange:
    """Scan the files of one depth until one decides it. Without `form`, the first file that is not blank chooses.

    For maps, `masks` is the range of their masks: unless those hold labels, only numbered objects are labels.
    """
    known = known or SetRange()
    is_mask = masks is None
    peaks: dict[Form, int] = {}
    expects_labels = masks is None or bool(masks.labelled)
    labels: set[int] | None = set()
    for file in files:
        if form is None and not file.is_blank:
            form = file.form
            known = replace(known, cutout=form == "alpha", on_white=form == "on_white", floats=form == "float")
        if form not in (None, "grey", "wide"):
            return replace(known, labelled=(form,)) if form in LABEL_COLOURS else known
        peaks[file.form] = max(peaks.get(file.form, 0), file.peak)
        if form in (None, file.form) and labels is not None:
            may_be_labels = expects_labels or file.is_numbered or file.peak <= 1
            labels = labels | set(file.labels) if file.labels is not None and may_be_labels else None
        if form and labels is None and _ceiling_of(peaks.get(form, 0), is_mask) == _highest_value(form):
            break
    if form is None:
        return known
    peak = peaks.get(form, 0)
    if labels and _are_labels(labels, peak, form, is_mask):
        known = replace(known, labelled=(*known.labelled, form))
    ceiling = _ceiling_of(peak, is_mask)
    return replace(known, wide=ceiling) if form == "wide" else replace(known, grey=ceiling)


@dataclass(frozen=True)
class RunningRange:
    """The range of a set whose files come a few at a time. Files that say the same are kept once."""

    files: tuple[FileRange, ...] = ()

    def __or__(self, other: "RunningRange") -> "RunningRange":
        return RunningRange(tuple({repr(file): file for file in (*self.files, *other.files)}.values()))

    def with_files(self, contents: Iterable[bytes], is_mask: bool, is_volume: bool = False) -> "RunningRange":
        files = []
        for data in contents:
            with suppress(InputError):  # Scoring reports it.
                files.append(file_range(data, is_mask, is_volume))
        return self | RunningRange(tuple(files))

    def decide(self, masks: SetRange | None = None) -> SetRange:
        """For every bit depth among the files. `masks` is as for `decide_range`."""
        known = decide_range(self.files, masks)
        for form in dict.fromkeys(file.form for file in self.files if file.peak):
            if (known.wide if form == "wide" else known.grey) is None:
                known = decide_range(self.files, masks, form, known)
        return known
