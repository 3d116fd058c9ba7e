"""PNGs of 8 bits and of one, which have different decoders."""

import io
import struct
import zlib
from contextlib import suppress

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from evaluator.errors import InputError
from evaluator.inputs.formats.readers import read_image


@pytest.mark.parametrize(
    ("chunk", "content"),
    [(b"gAMA", (45455).to_bytes(4)), (b"tEXt", b"note\0IDAT"), (b"tEXt", b"long\0" + 20_000 * b"x")],
    ids=["gamma", "the pixels' tag in a text", "a long header"],
)
def test_further_chunks_change_no_pixel(chunk, content):
    info = PngImagePlugin.PngInfo()
    info.add(chunk, content)
    for pixels in np.random.default_rng(0).integers(0, 256, (2, 9, 13), np.uint8):
        stream = io.BytesIO()
        Image.fromarray(pixels).save(stream, "PNG", pnginfo=info)
        np.testing.assert_array_equal(read_image(stream.getvalue()).pixels, pixels)


def bilevel_png(pixels, row_filter=0):
    """By the specification, where the filters of 1-bit rows work on whole bytes."""
    packed = np.pad(np.packbits(pixels, axis=1).astype(int), ((1, 0), (1, 0)))
    own, left, above, corner = packed[1:, 1:], packed[1:, :-1], packed[:-1, 1:], packed[:-1, :-1]
    neighbours = np.array([left, above, corner])
    paeth = np.choose(np.abs(left + above - corner - neighbours).argmin(axis=0), neighbours)
    rows = (own - [0, left, above, (left + above) // 2, paeth][row_filter]) % 256
    chunks = [
        b"IHDR" + struct.pack(">IIB4x", *pixels.shape[::-1], 1),
        b"IDAT" + zlib.compress(np.insert(rows, 0, row_filter, axis=1).astype(np.uint8).tobytes()),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


@pytest.mark.parametrize("row_filter", range(5))
def test_one_bit_files_of_any_width_and_filter_equal_opencvs(row_filter):
    for width in (1, 7, 8, 9, 64, 77):
        pixels = np.random.default_rng(width).random((11, width)) < 0.5
        data = bilevel_png(pixels, row_filter)
        np.testing.assert_array_equal(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE), 255 * pixels)
        np.testing.assert_array_equal(read_image(data).pixels, pixels, strict=True)


def test_a_damaged_one_bit_file_is_refused_or_read_right():
    pixels = np.random.default_rng(0).random((6, 21)) < 0.5
    data = bilevel_png(pixels)
    flipped = [data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :] for at in range(len(data))]
    cut = [data[:at] for at in range(len(data))]
    for damaged in flipped + cut:
        with suppress(InputError):
            np.testing.assert_array_equal(read_image(damaged).pixels, pixels)
