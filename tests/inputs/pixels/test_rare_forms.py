"""Instance labels at any count and size, and files that are sound though a decoder frowns."""

import sys
from contextlib import suppress

import cv2
import numpy as np
import pytest
from PIL import Image

import evaluator
from evaluator.errors import InputError
from evaluator.inputs.formats.readers import read_image
from tests.support import assert_same_scores, encoded, kinds, make_map, make_mask, without_collecting, write

MASKS = [make_mask(seed) for seed in range(3)]
MAPS = [make_map(mask, 7) for mask in MASKS]
JPEG = encoded(MAPS[0], "JPEG")


def scored(root, masks, maps, **settings):
    for folder, files in (("gt", masks), ("M", maps)):
        for index, content in enumerate(files):
            write(root / folder / f"{index}.png", content)
    return evaluator.evaluate(gt=root / "gt", preds={"M": root / "M"}, **settings)


def nuclei(count, radius, shift=0, dtype=np.uint16):
    labels = np.zeros((240, 240), np.uint16)
    for number in range(count):
        row, column = divmod(number, 18)
        cv2.circle(labels, (8 + 13 * column + shift, 8 + 13 * row), radius, number + 1, -1)
    return labels.astype(dtype)


def binary(images):
    return [(image > 0) * np.uint8(255) for image in images]


@pytest.mark.parametrize("counts", [(5, 1), (60, 60), (255, 255), (300, 255, 80)], ids=str)
@pytest.mark.parametrize("radius", [1, 5])
@pytest.mark.parametrize("side", ["masks", "maps", "both"])
def test_instances_are_object_at_any_count_and_size(tmp_path, counts, radius, side):
    dtype = np.uint8 if max(counts) < 256 else np.uint16
    masks = [nuclei(count, radius, 0, dtype) for count in counts]
    maps = [nuclei(count, radius, 1, dtype) for count in counts]
    sides = binary(masks) if side == "maps" else masks, binary(maps) if side == "masks" else maps
    run = scored(tmp_path / "a", *sides, task="binary" if side == "both" else "auto")
    assert_same_scores(run, scored(tmp_path / "b", binary(masks), binary(maps)))
    assert "labels" in kinds(run)


def test_a_smooth_faint_map_is_not_labels(tmp_path):
    masks = [make_mask(seed, (200, 240)) for seed in range(3)]
    run = scored(tmp_path, masks, [cv2.GaussianBlur(mask, (0, 0), 20) // 6 for mask in masks])
    assert "labels" not in kinds(run)


def test_a_jpeg_of_0_and_128_is_asked_about(tmp_path):
    masks = [encoded(np.minimum(mask, 128), "JPEG", quality=90) for mask in MASKS]
    with pytest.raises(evaluator.AmbiguousInput, match="mask_threshold=64"):
        scored(tmp_path, masks, MAPS)
    assert_same_scores(scored(tmp_path, masks, MAPS, mask_threshold=64), scored(tmp_path / "clean", MASKS, MAPS))


def test_a_palette_map_that_is_all_void_is_warned_about(tmp_path):
    maps = [Image.fromarray(mask) for mask in MASKS]
    for image in maps:
        image.putpalette([0] * 765 + [255, 0, 0])
    assert any(
        "index 255" in problem.message
        for problem in scored(tmp_path, MASKS, maps, as_is=True).problems
        if problem.kind == "suspect"
    )


@pytest.mark.parametrize(
    "data",
    [
        JPEG[:-2] + bytes(16) + JPEG[-2:],
        JPEG.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1),
        JPEG.replace(b"JFIF\0\1", b"JFIF\0\2", 1),
    ],
    ids=["padded", "a gap in the header", "JFIF 2"],
)
def test_a_sound_jpeg_is_read_and_its_cut_copy_is_not(data):
    np.testing.assert_array_equal(read_image(data).pixels, read_image(JPEG).pixels)
    with pytest.raises(InputError, match="truncated"):
        read_image(data[: len(data) // 2])


def test_a_ycbcr_tiff_is_read(tmp_path):
    maps = [encoded(Image.fromarray(values).convert("YCbCr"), "TIFF") for values in MAPS]
    assert_same_scores(scored(tmp_path / "a", MASKS, maps), scored(tmp_path / "b", MASKS, MAPS))


@pytest.mark.parametrize("form", ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"])
@pytest.mark.parametrize("kept_share", [1, 0.5])
def test_a_file_is_let_go_without_waiting_for_the_collector(form, kept_share):
    whole = encoded(MAPS[0], form)
    data = whole[: int(kept_share * len(whole))]
    with without_collecting():
        holders = sys.getrefcount(data)
        with suppress(InputError):
            read_image(data)
        assert sys.getrefcount(data) == holders
