"""Pictures of a sample: maps, error colours, thumbnails and the region worth zooming into."""

import base64
import io
from contextlib import suppress
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from evaluator.analysis.anomalies import ColourScale, levels_of
from evaluator.analysis.cuts import AT_HALF, Cutoff
from evaluator.analysis.instances import outlined_instances
from evaluator.errors import InputError
from evaluator.metrics.labels import IGNORED
from evaluator.metrics.mask import Mask
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Box, Prediction
from evaluator.reports.models.palette import COLOURS_OF_KINDS, EXTRA, FRAME, HIT, IGNORED_GREY, MISSED, as_rgb
from evaluator.results.results import Results
from evaluator.results.source import Sample
from evaluator.tasks.binary.measures import kinds_of

PictureKind = Literal["photo", "mask", "map", "errors", "contours", "kinds"]
_ERROR_COLOURS = np.array([(0, 0, 0), EXTRA, MISSED, HIT], np.uint8)


_KIND_COLOURS = np.array([(0, 0, 0), HIT, *COLOURS_OF_KINDS], np.uint8)
FATE_COLOURS = {"matched": (0, 200, 130), "false": EXTRA, "missed": MISSED}
HEAT = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_INFERNO).reshape(256, 3)[:, ::-1]
_LEAST_WINDOW = 32  # pixels
_INSET_SHARE = 0.22  # of the side of a square with the image's area


def kinds_map(sample: Sample, submission: str) -> np.ndarray:
    """By the very code that counted them."""
    return kinds_of(Case(sample.prediction(submission), Mask(sample.mask())))


def window_around(box: Box, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The box with half as much again on every side, as far as the image goes."""
    top, bottom, left, right = box
    margin = max(bottom - top, right - left, _LEAST_WINDOW) // 2
    return slice(max(top - margin, 0), min(bottom + margin, shape[0])), slice(
        max(left - margin, 0), min(right + margin, shape[1])
    )


def close_up(pixels: np.ndarray, box: Box, longest: int) -> np.ndarray:
    """With the box drawn in, since the window may hold other regions too."""
    rows, columns = window_around(box, pixels.shape)
    window = pixels[rows, columns]
    factor = max(longest // max(window.shape[:2]), 1)
    shown = shrunk(window.repeat(factor, 0).repeat(factor, 1), longest)
    shown = np.dstack([shown] * 3) if shown.ndim == 2 else shown.copy()
    origin = [rows.start, rows.start, columns.start, columns.start]
    top, bottom, left, right = np.round(np.subtract(box, origin) * len(shown) / len(window)).astype(int).tolist()
    return cv2.rectangle(shown, (left - 3, top - 3), (right + 2, bottom + 2), FRAME, 2)


def error_colours(predicted: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return _ERROR_COLOURS.take(predicted.view(np.uint8) + 2 * mask.view(np.uint8), axis=0)  # Indexing is slower.


def kept_pixels(prediction: Prediction, cutoff: Cutoff) -> np.ndarray:
    if cutoff.level is None:
        return prediction.above(cutoff.threshold)
    return prediction.levels().astype(np.int16) >= cutoff.level


def kept_in(results: Results, sample: Sample, submission: str, cutoff: Cutoff) -> np.ndarray:
    """Return the pixels of a soft map that count as object."""
    if results.task.has("scores"):
        return sample.scores(submission) >= np.float64(cutoff.threshold)
    return kept_pixels(sample.prediction(submission), cutoff)


def _foreground_picture(
    results: Results, sample: Sample, kind: PictureKind, submission: str | None, cutoff: Cutoff
) -> np.ndarray:
    if submission is None:
        return sample.mask() * np.uint8(255)
    if kind == "map" and results.task.has("scores"):
        scale = ColourScale.of(results.source, sample.dataset, submission)
        return HEAT[levels_of(sample.scores(submission), np.linspace(*scale, 256))]
    if kind == "map":
        return sample.prediction(submission).levels()
    if kind == "kinds":
        return _KIND_COLOURS[kinds_map(sample, submission)]
    kept = kept_in(results, sample, submission, cutoff)
    return _outlined(sample, kept, sample.mask()) if kind == "contours" else error_colours(kept, sample.mask())


def _outlined(sample: Sample, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """On the photo; without one, on the mask."""
    canvas = np.dstack([(actual > 0) * np.uint8(70)] * 3)
    with suppress(InputError):  # A photo that is missing or unreadable changes no score.
        canvas = sample.photo().copy()
    thickness = max(round(max(sample.shape) / 200), 1)
    for labels, colour in ((actual, MISSED), (predicted, EXTRA)):
        for label in np.unique(labels[labels > 0]):
            outlines, _ = cv2.findContours((labels == label).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            cv2.drawContours(canvas, outlines, -1, colour, thickness, cv2.LINE_AA)
    return canvas


def _label_picture(results: Results, sample: Sample, kind: PictureKind, submission: str | None) -> np.ndarray:
    """As errors, right pixels are light and wrong ones have the colour that they were given."""
    mask = sample.labels()
    labels = mask if submission is None else sample.labels(submission)
    if kind == "contours":
        return _outlined(sample, labels, mask)
    if kind == "errors" and results.task.has("volumes"):  # Nearly all of a slice is background.
        return error_colours(labels > 0, (mask > 0) & ((labels == mask) | (labels <= 0)))
    present, places = np.unique(labels, return_inverse=True)
    colours = np.array([as_rgb(results.classes.colour(sample.dataset, label)) for label in present.tolist()], np.uint8)
    pixels = colours[places.reshape(labels.shape)]
    if submission is not None and kind == "errors":
        pixels[labels == mask] = HIT
    pixels[(mask == IGNORED) | (labels == IGNORED)] = IGNORED_GREY
    return pixels


def _instance_picture(results: Results, sample: Sample, submission: str | None) -> np.ndarray:
    """On the photo. A mask's instances have colours of their own, and a method's those of their fates."""
    canvas: np.ndarray = np.zeros((*sample.shape, 3), np.uint8)
    with suppress(InputError):  # A photo that is missing or unreadable changes no score.
        canvas = sample.photo().copy()
    instances = outlined_instances(results, sample, submission)
    shown = [one for one in instances if one.is_predicted or one.fate != "matched" or submission is None]
    colours = [
        FATE_COLOURS.get(one.fate, IGNORED_GREY)
        if submission or one.fate == "ignored"
        else as_rgb(results.classes.colour(sample.dataset, index))
        for index, one in enumerate(shown, 1)
    ]
    filled = canvas.copy()
    for instance, colour in zip(shown, colours, strict=True):
        cv2.drawContours(filled, instance.outlines, -1, colour, cv2.FILLED)
    canvas = cv2.addWeighted(canvas, 0.6, filled, 0.4, 0)
    for instance, colour in zip(shown, colours, strict=True):
        cv2.drawContours(canvas, instance.outlines, -1, colour, max(round(max(sample.shape) / 250), 1), cv2.LINE_AA)
    return canvas


def picture(
    results: Results,
    sample: Sample,
    kind: PictureKind,
    submission: str | None = None,
    cutoff: Cutoff = AT_HALF,
) -> np.ndarray:
    """Errors and contours are those at the cutoff. Ignored pixels are grey."""
    if kind == "photo":
        return sample.photo()
    submission = None if kind == "mask" else submission
    if results.task.has("instances") and not results.task.has("volumes"):
        return _instance_picture(results, sample, submission)
    if not results.task.has("foreground"):
        return _label_picture(results, sample, kind, submission)
    pixels = _foreground_picture(results, sample, kind, submission, cutoff)
    if (ignored := sample.ignored()) is not None:
        pixels[ignored] = IGNORED_GREY if pixels.ndim == 3 else IGNORED_GREY[0]
    return pixels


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


def busiest_window(wrong: np.ndarray, mask: np.ndarray) -> tuple[slice, slice]:
    """The square with the most errors along the object's outline. `wrong` is the share of methods that err."""
    side = max(1, round(_INSET_SHARE * np.sqrt(mask.size)))
    side = min(side, *mask.shape)
    outline = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    # Where half of the methods err they differ most, which is what a comparison should show.
    interest = (outline + np.float32(0.02)) * (wrong * (1.2 - wrong) + np.float32(0.01))
    sums = cv2.boxFilter(interest, -1, (side, side), anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
    fitting = sums[: mask.shape[0] - side + 1, : mask.shape[1] - side + 1]
    top, left = map(int, np.unravel_index(fitting.argmax(), fitting.shape))
    return slice(top, top + side), slice(left, left + side)


def zoom_on(box: Box, shape: tuple[int, int]) -> list[float]:
    """Return the viewer's centre, as x and y, and its factor for a close-up of a box."""
    rows, columns = window_around(box, shape)
    factor = min(shape[0] / (rows.stop - rows.start), shape[1] / (columns.stop - columns.start))
    return [float(columns.start + columns.stop) / 2, float(rows.start + rows.stop) / 2, round(float(factor), 2)]
