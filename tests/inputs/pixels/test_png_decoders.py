"""A PNG has one decoder on the main thread and another on a pool's, and headers are shared between files."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from evaluator.inputs.formats.readers import read_image


@pytest.mark.parametrize(
    ("chunk", "content"),
    [(b"gAMA", (45455).to_bytes(4)), (b"tEXt", b"note\0IDAT"), (b"tEXt", b"long\0" + 20_000 * b"x")],
    ids=["gamma", "the pixels' tag in a text", "a long header"],
)
def test_files_with_one_header_keep_their_own_pixels_on_any_thread(chunk, content):
    info = PngImagePlugin.PngInfo()
    info.add(chunk, content)
    for pixels in np.random.default_rng(0).integers(0, 256, (2, 9, 13), np.uint8):
        stream = io.BytesIO()
        Image.fromarray(pixels).save(stream, "PNG", pnginfo=info)
        with ThreadPoolExecutor(1) as pool:
            np.testing.assert_array_equal(pool.submit(read_image, stream.getvalue()).result().pixels, pixels)
        np.testing.assert_array_equal(read_image(stream.getvalue()).pixels, pixels)
