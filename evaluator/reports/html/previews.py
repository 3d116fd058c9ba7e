"""Thumbnails of paired files, to check a layout by eye before scoring."""

from html import escape

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.pixels.decoding import decode, decode_photo
from evaluator.reports.models.overlays import data_url, shrunk

_METHODS = 7


def _figure(label: str, file: FileRef, is_photo: bool = False) -> str:
    try:
        data = read_bytes(file)
        pixels = decode_photo(data) if is_photo else np.nan_to_num(decode(data).pixels.astype(np.float32))
        # Stretched, so that a mask of 0 and 1 is visible.
        small = cv2.normalize(shrunk(pixels, 260), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        image = f'<img src="{data_url(small, is_photo)}" alt="">'
    except InputError:
        image = '<img alt="unreadable">'
    caption = f"<b>{escape(label)}</b><br>{escape(file.shown.rpartition('/')[2])}"
    return f'<figure title="{escape(file.shown)}">{image}<figcaption>{caption}</figcaption></figure>'


def previews_html(plan: Plan) -> str:
    """A row for the first and the last image; of different datasets, if there are several."""
    picks = dict.fromkeys([(0, 0), (len(plan.datasets) - 1, len(plan.datasets[-1].images) - 1)])
    rows = []
    for index, row in picks:
        dataset = plan.datasets[index]
        figures = [_figure("Photo", photo, True)] if (photo := dataset.photos[row]) else []
        files = [
            ("Mask", dataset.masks[row]),
            *((method, own[row]) for method, own in dataset.predictions.items()),
        ]
        figures += [_figure(label, file) for label, file in files[: _METHODS + 1] if file]
        rows.append(f'<div class="previews">{"".join(figures)}</div>')
    return f'<div class="preview-rows">{"".join(rows)}</div>'
