"""Pictures of a sample: maps, error colours, thumbnails and the region worth zooming into."""

import base64
import io
from contextlib import suppress
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from evaluator.errors import InputError
from evaluator.reports.models.palette import EXTRA, HIT, MISSED
from evaluator.results.source import Sample

PictureKind = Literal["photo", "mask", "map", "errors", "contours"]
_ERROR_COLOURS = np.array([(0, 0, 0), EXTRA, MISSED, HIT], np.uint8)


def error_colours(predicted: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return _ERROR_COLOURS[predicted.view(np.uint8) + 2 * mask.view(np.uint8)]


def _outlined(sample: Sample, predicted: np.ndarray) -> np.ndarray:
    """On the photo; without one, on the mask."""
    canvas = np.dstack([sample.mask() * np.uint8(70)] * 3)
    with suppress(InputError):  # A photo that is missing or unreadable changes no score.
        canvas = sample.photo().copy()
    thickness = max(round(max(sample.shape) / 160), 1)
    for region, colour in ((sample.mask(), MISSED), (predicted, EXTRA)):
        outlines, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(canvas, outlines, -1, colour, thickness, cv2.LINE_AA)
    return canvas


def picture(
    sample: Sample, kind: PictureKind, submission: str | None = None, threshold: float = 0.5, level: int | None = None
) -> np.ndarray:
    """Errors are those at `level`, if one is given, and else above `threshold`."""
    if kind == "photo":
        return sample.photo()
    if kind == "mask":
        return sample.mask() * np.uint8(255)
    assert submission is not None
    prediction = sample.prediction(submission)
    if kind == "map":
        return prediction.levels()
    kept = prediction.above(threshold) if level is None else prediction.levels().astype(np.int16) >= level
    return _outlined(sample, kept) if kind == "contours" else error_colours(kept, sample.mask())


def shrunk(pixels: np.ndarray, longest: int) -> np.ndarray:
    scale = longest / max(pixels.shape[:2])
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    return pixels if scale >= 1 else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def encode(pixels: np.ndarray, is_photo: bool) -> tuple[bytes, str]:
    """The file's bytes and media type. Only photos are compressed with loss."""
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG" if is_photo else "PNG", quality=90, compress_level=2)
    return stream.getvalue(), "image/jpeg" if is_photo else "image/png"


def data_url(pixels: np.ndarray, is_photo: bool) -> str:
    data, media_type = encode(pixels, is_photo)
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def busiest_window(wrong: np.ndarray, mask: np.ndarray, share: float = 0.22) -> tuple[slice, slice]:
    """The square with the most errors along the object's outline. `wrong` is the share of methods that err."""
    side = max(1, round(share * np.sqrt(mask.size)))
    side = min(side, *mask.shape)
    outline = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    # Where half of the methods err they differ most, which is what a comparison should show.
    interest = (outline + np.float32(0.02)) * (wrong * (1.2 - wrong) + np.float32(0.01))
    sums = cv2.boxFilter(interest, -1, (side, side), anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
    fitting = sums[: mask.shape[0] - side + 1, : mask.shape[1] - side + 1]
    top, left = map(int, np.unravel_index(fitting.argmax(), fitting.shape))
    return slice(top, top + side), slice(left, left + side)
