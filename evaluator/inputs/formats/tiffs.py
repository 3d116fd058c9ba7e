"""TIFF, through tifffile, which gives the array as it was saved."""

import io
import weakref
from itertools import islice
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np
from PIL.TiffImagePlugin import TiffImageFile

from evaluator.errors import InputError
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.pictures import with_opencv
from evaluator.inputs.formats.stored import DAMAGED, Header, Stored, unsupported
from evaluator.inputs.formats.volumes import fourth_axis, from_array, spacing_of, volume_header

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

# The numbers that the TIFF specification gives to colour spaces, compressions and tags.
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _YCBCR = 0, 1, 2, 3, 6
_FAX = (2, 3, 4)
_JPEG = (6, 7)
_ORIENTATION_TAG = 274
_MOST_OVERVIEWS = 32
_MILLIMETRES = {"m": 1e3, "cm": 10, "mm": 1, "nm": 1e-6} | dict.fromkeys(("µm", "um", "micron", "\\u00B5m"), 1e-3)


def _is_stack(tiff: "TiffFile") -> bool:
    """Smaller copies of the image, as geographic and microscopy tools add, are no pages of their own."""
    first, *others = (page.aspage() for page in islice(tiff.pages, _MOST_OVERVIEWS))
    has_pages = any(
        other.imagewidth >= first.imagewidth and not (other.is_reduced or other.is_mask) for other in others
    )
    return has_pages or (tiff.imagej_metadata or {}).get("images", 1) > 1


def _stack_spacing(tiff: "TiffFile") -> tuple[float, ...]:
    """Return what ImageJ or OME has noted."""
    if tiff.ome_metadata:
        pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels")
        sizes = {} if pixels is None else pixels.attrib
        return spacing_of(
            float(sizes.get(f"PhysicalSize{axis}", 0)) * _MILLIMETRES.get(sizes.get(f"PhysicalSize{axis}Unit", "µm"), 0)
            for axis in "ZYX"
        )
    noted = tiff.imagej_metadata or {}
    across, down = tiff.pages.first.resolution
    return spacing_of((noted.get("spacing", 1), 1 / down, 1 / across), _MILLIMETRES.get(noted.get("unit", ""), 0))


def _read_stack(tiff: "TiffFile", data: bytes) -> Header:
    page = tiff.pages.first
    whole, *others = tiff.series
    if any(other.shape != page.shape for other in others):  # Pages that were written one by one are a series each.
        raise InputError("Its pages differ in size, so they are no volume. Save each as a file of its own.")
    shape = (len(tiff.series), *page.shape) if others else tuple(side for side in whole.shape if side > 1)
    if len(shape) != 3 or page.samplesperpixel > 1:
        raise fourth_axis(shape)
    grid = Grid(shape, _stack_spacing(tiff))

    def decode() -> Stored:
        last = tiff.pages[-1]
        if last.dataoffsets[-1] + last.databytecounts[-1] > len(data):
            raise InputError(DAMAGED)
        return from_array(tiff.asarray(range(shape[0]) if others else None, maxworkers=1), grid)

    return volume_header(grid, decode)


def _check_form(page: "TiffPage") -> None:
    from tifffile import TIFF

    if page.photometric not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _YCBCR):
        raise unsupported(f"a TIFF in the colour space {getattr(page.photometric, 'name', page.photometric)}")
    if page.compression not in _FAX and page.compression not in TIFF.DECOMPRESSORS:
        raise unsupported(f"a TIFF with the compression {getattr(page.compression, 'name', page.compression)}")
    if page.samplesperpixel > 4 or page.imagedepth > 1:
        raise unsupported(f"a TIFF of shape {page.shape}")
    if page.dtype is None or page.dtype.kind not in "buif":
        raise unsupported(f"a TIFF of {page.dtype} values")


def _palette(colour_map: np.ndarray) -> np.ndarray:
    # The specification asks for 16 bits, but some programs write 8.
    colours = (colour_map >> 8 if colour_map.max() > 255 else colour_map).T
    palette = np.full((256, 4), 255, np.uint8)
    palette[: len(colours), :3] = colours
    return palette


def _as_displayed(pixels: np.ndarray, page: "TiffPage") -> np.ndarray:
    if page.bitspersample in (2, 4):
        pixels = pixels * np.uint8(255 // (2**page.bitspersample - 1))
    # tifffile marks every boolean array as white-is-zero, without turning its values over.
    is_numpy_boolean = pixels.dtype == np.bool_ and (page.is_shaped or page.software.startswith("tifffile"))
    if page.photometric == _WHITE_IS_ZERO and pixels.dtype.kind in "bu" and not is_numpy_boolean:
        return ~pixels
    return pixels


def _is_plain_ycbcr(page: "TiffPage") -> bool:
    """tifffile converts it to RGB only where it is compressed as JPEG."""
    return page.photometric == _YCBCR and page.compression not in _JPEG


def _decode(page: "TiffPage", data: bytes) -> Stored:
    if any(start + size > len(data) for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)):
        raise InputError(DAMAGED)
    if page.compression in _FAX:  # MATLAB's choice for binary images, which only the newest imagecodecs has
        return Stored(np.array(TiffImageFile(io.BytesIO(data))))
    if _is_plain_ycbcr(page):
        return Stored(with_opencv(data))
    pixels = page.asarray(maxworkers=1)
    if page.axes.startswith("S"):
        pixels = np.moveaxis(pixels, 0, -1)
    if page.photometric == _PALETTE and page.colormap is not None and page.bitspersample <= 8:
        return Stored(pixels.astype(np.uint8), _palette(page.colormap))
    return Stored(np.ascontiguousarray(_as_displayed(pixels, page)), is_lossy=page.compression in _JPEG)


def read_tiff(data: bytes) -> Header:
    import tifffile

    def decode() -> Stored:
        return _decode(page, data)

    stream = io.BytesIO(data)
    # tifffile's objects refer to each other, and would hold the file's bytes until the collector comes by.
    weakref.finalize(decode, stream.close)
    try:
        tiff = tifffile.TiffFile(stream)
        page = tiff.pages.first
        _check_form(page)
        if _is_stack(tiff):
            return _read_stack(tifffile.TiffFile(io.BytesIO(data)), data)
    except tifffile.TiffFileError as error:  # Only newer versions derive it from ValueError.
        raise ValueError(error) from None
    is_turned_by_its_decoder = page.compression in _FAX or _is_plain_ycbcr(page)
    orientation = 1 if is_turned_by_its_decoder else int(page.tags.valueof(_ORIENTATION_TAG, 1))
    return Header(page.imagelength, page.imagewidth, decode, orientation)
