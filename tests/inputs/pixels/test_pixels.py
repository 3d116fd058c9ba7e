"""One small benchmark in each file form must score as its clean copy does."""

import io
import struct
import zlib

import cv2
import matplotlib
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import evaluator
from evaluator import api
from evaluator.errors import InputError
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.pixels.photos import as_photo
from evaluator.reports.models.provenance import protocol_sentence
from tests.support import assert_same_scores, encoded, kinds, make_map, make_mask, make_photo, write

MASKS = [make_mask(seed) for seed in range(3)]
MAPS = [make_map(mask, 7) for mask in MASKS]
VOC = [0, 0, 0, 128, 0, 0, 0, 128, 0, *[128] * (252 * 3), 224, 224, 192]


@pytest.fixture
def scored(tmp_path_factory):
    """Score masks and maps given as arrays or as bytes. Every file is called .png: forms are told by content."""

    def run(masks=MASKS, maps=MAPS, **settings):
        root = tmp_path_factory.mktemp("set")
        for folder, files in (("gt", masks), ("M", maps)):
            for index, content in enumerate(files):
                write(root / folder / f"{index}.png", content)
        return evaluator.evaluate(gt=root / "gt", preds={"M": root / "M"}, **settings)

    return run


def with_palette(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(palette)
    return image


def turned(pixels, file_format="PNG"):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(np.rot90(pixels).copy(), file_format, exif=exif, lossless=True)


def tiff(*pages, **options):
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream) as writer:
        for page in pages:
            writer.write(page, **options)
    return stream.getvalue()


def npz(**arrays):
    stream = io.BytesIO()
    np.savez_compressed(stream, **arrays)
    return stream.getvalue()


def stack(*channels):
    return np.dstack(np.broadcast_arrays(*channels)).astype(np.uint8)


# form -> (writer, whether it is reported)
ANY = {
    "BMP": (lambda a: encoded(a, "BMP"), False),
    "TIFF": (lambda a: encoded(a, "TIFF", compression="tiff_lzw"), False),
    "WebP": (lambda a: encoded(a, "WEBP", lossless=True), False),
    "GIF": (lambda a: encoded(a, "GIF"), False),
    "grey palette": (
        lambda a: encoded(with_palette(255 - a, np.repeat(np.arange(256)[::-1], 3).tolist())),
        False,
    ),
    "RGB": (lambda a: stack(a, a, a), False),
    "opaque RGBA": (lambda a: stack(a, a, a, 255), False),
    "opaque LA": (lambda a: stack(a, 255), False),
    "almost opaque": (lambda a: stack(a, a, a, 255 - np.eye(40, 48)), False),
    "one clear pixel": (lambda a: stack(a, np.pad([[0]], [(0, 39), (0, 47)], constant_values=255)), False),
    "alpha of zeros": (lambda a: stack(a, a, a, 0), False),
    "colour key": (lambda a: encoded(stack(a, a, a), transparency=(int(a.min()),) * 3), False),
    "cut-out of a grey photo": (lambda a: stack(*[make_photo(a, 0)[..., 1]] * 3, a), True),
    "cut-out": (lambda a: stack(*make_photo(a, 0).transpose(2, 0, 1), a), True),
    "cut-out LA": (lambda a: stack(90, a), True),
    "cut-out TIFF": (lambda a: encoded(stack(9, 90, 200, a), "TIFF"), True),
    "cut-out WebP": (lambda a: encoded(stack(9, 90, 200, a), "WEBP", lossless=True), True),
    "16-bit": (lambda a: a.astype(np.uint16) * 257, True),
    "16-bit RGB": (
        lambda a: cv2.imencode(".png", np.dstack([a.astype(np.uint16) * 256] * 3))[1].tobytes(),
        True,
    ),
    "8-bit in 16": (lambda a: a.astype(np.uint16), True),
    "float TIFF": (lambda a: encoded(np.float32(a / 255), "TIFF"), True),
    "float64 TIFF": (lambda a: tiff(a / 255), True),
    "float16 big-endian TIFF": (lambda a: tiff((a / 255).astype(">f2")), True),
    "planar TIFF": (lambda a: tiff(np.stack([a] * 3), photometric="rgb", planarconfig="separate"), False),
    "three grey samples": (lambda a: tiff(stack(a, a, a), photometric="minisblack", planarconfig="contig"), False),
    "LZMA TIFF": (lambda a: tiff(a, compression="lzma"), False),
    "tiled Zstandard TIFF": (lambda a: tiff(a, compression="zstd", tile=(16, 16)), False),
    "TIFF with overviews": (lambda a: tiff(a, a[::2, ::2], a[::4, ::4]), False),
    "white-is-zero TIFF": (lambda a: tiff(255 - a, photometric="miniswhite"), False),
    "PGM": (lambda a: encoded(a, "PPM"), False),
    "PPM": (lambda a: encoded(stack(a, a, a), "PPM"), False),
    "npz": (lambda a: npz(probabilities=a / 255), True),
    "XMP orientation": (lambda a: encoded(a, "WEBP", lossless=True, xmp=b'<x tiff:Orientation="6"/>'), False),
    "npy uint8": (lambda a: encoded(np.asfortranarray(a), "NPY"), False),
    "npy int64": (lambda a: encoded(a.astype(np.int64), "NPY"), True),
    "npy (1, H, W)": (lambda a: encoded(np.float32(a / 255)[None], "NPY"), True),
    "npy (H, W, 1)": (lambda a: encoded((a / 255).astype(">f8")[..., None], "NPY"), True),
    "EXIF PNG": (turned, False),
    "EXIF TIFF": (lambda a: turned(a, "TIFF"), False),
    "EXIF WebP": (lambda a: turned(a, "WEBP"), False),
}
TWO_VALUED = {
    "1-bit": (lambda a: a > 0, False),
    "1-bit TIFF": (lambda a: encoded(a > 0, "TIFF"), False),
    "fax TIFF": (lambda a: encoded(a > 0, "TIFF", compression="group4"), False),
    "boolean TIFF": (lambda a: tiff(a > 0), False),
    "PBM": (lambda a: encoded(a > 0, "PPM"), False),
    "palette TIFF": (lambda a: encoded(with_palette(a // 255, VOC), "TIFF"), True),
    "0/1": (lambda a: a // 255, True),
    "npy bool": (lambda a: encoded(a > 0, "NPY"), False),
    "VOC palette": (
        lambda a: encoded(with_palette(a // 255 * np.uint8(1 + (np.arange(48) > 20)), VOC)),
        True,
    ),
    "red on black": (lambda a: stack(a // 2, 0, 0), True),
    "red on white": (lambda a: stack(255, 255 - a, 255 - a), True),
    "two colours on white": (lambda a: stack(255 - a * (np.arange(48) > 20), 255 - a // 2, 255 - a), True),
    "dark colours": (lambda a: stack(0, a // 255 * (np.arange(48) > 20), a // 255 * 3), True),
}
MASKS_ONLY = {
    "0/128": (lambda a: a // 255 * 128, True),
    "small labels": (lambda a: a // 255 * np.uint8(1 + np.arange(48) // 10), True),
    "float 0/255": (lambda a: encoded(a.astype(float), "NPY"), False),
    "16-bit 0/1000": (lambda a: a // 255 * np.uint16(1000), True),
}
SEVERAL_LABELS = ("VOC palette", "dark colours", "small labels", "two colours on white")


@pytest.mark.parametrize("form", ANY | TWO_VALUED | MASKS_ONLY)
def test_a_form_of_masks(scored, form):
    convert, is_reported = (ANY | TWO_VALUED | MASKS_ONLY)[form]
    run = scored(masks=list(map(convert, MASKS)))
    assert_same_scores(run, scored())
    assert kinds(run) == ["labels"] * (form in SEVERAL_LABELS) + ["reading"] * is_reported


@pytest.mark.parametrize("form", ANY | TWO_VALUED)
def test_a_form_of_predictions(scored, form):
    convert, is_reported = (ANY | TWO_VALUED)[form]
    maps = MAPS if form in ANY else [(values > 128) * np.uint8(255) for values in MAPS]
    run = scored(maps=list(map(convert, maps)), stretch=False)
    assert_same_scores(run, scored(maps=maps, stretch=False))
    assert kinds(run) == ["labels"] * (form in SEVERAL_LABELS) + ["reading"] * is_reported


@pytest.mark.parametrize("channels", [1, 3])
def test_jpeg_is_read_as_opencv_reads_it(scored, channels):
    masks, maps = (
        [encoded(np.dstack([a] * channels).squeeze(), "JPEG", quality=95) for a in own] for own in (MASKS, MAPS)
    )
    decoded = ([cv2.imdecode(np.frombuffer(data, np.uint8), 0) for data in own] for own in (masks, maps))
    run = scored(masks, maps)
    assert_same_scores(run, scored(*decoded))
    assert kinds(run) == ["graded"] * 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_is_applied_as_pillow_does(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for file_format in ("PNG", "JPEG", "TIFF"):
        path = write(tmp_path / "a.png", encoded(MAPS[0], file_format, exif=exif))
        with path.open("rb") as file:
            expected = np.asarray(ImageOps.exif_transpose(Image.open(file))).astype(int)
        assert np.abs(read_image(path.read_bytes()).pixels - expected).max() <= 1
        assert np.abs(as_photo(read_image(path.read_bytes()))[..., 0] - expected).max() <= 1


@pytest.mark.parametrize("position", [0, 2])
def test_one_faint_file_does_not_change_how_its_set_is_read(scored, position):
    masks, maps = list(MASKS), list(MAPS)
    masks[position], maps[position] = MASKS[position] // 255 * 100, MASKS[position] // 255
    run = scored(masks, maps, stretch=False)
    assert run.per_image().mae[position] == pytest.approx(maps[position].mean() / 255)
    assert kinds(run) == ["empty", "graded"]
    wide = [values.astype(np.uint16) * (1 if index == position else 257) for index, values in enumerate(MAPS)]
    assert scored(maps=wide).per_image().mae[position] == pytest.approx(MASKS[position].mean() / 255)


def test_each_bit_depth_of_a_set_is_decided_on_its_own(scored):
    mixed = [MASKS[0] > 0, MASKS[1] // 255, MASKS[2].astype(np.uint16) // 255]
    assert_same_scores(scored(mixed, [MAPS[0], MAPS[1].astype(np.uint16), MAPS[2]]), scored())


def test_blank_and_whole_cut_outs_follow_their_set(scored):
    maps = [MAPS[0], MAPS[0] * 0, MAPS[0] * 0 + 255]
    assert_same_scores(scored(maps=list(map(ANY["cut-out"][0], maps))), scored(maps=maps))


def test_void_is_background_in_both_maps(scored):
    void = np.zeros((40, 48), bool)
    void[10:22] = True
    labels = [np.where(void, 255, mask // 255).astype(np.uint8) for mask in MASKS]
    expected = scored([mask * ~void for mask in MASKS], [values * ~void for values in MAPS])
    assert_same_scores(scored([encoded(with_palette(one, VOC)) for one in labels]), expected)
    assert_same_scores(scored(labels, void_value=255), expected)
    assert_same_scores(scored(labels, void_value=255, object_labels=[1]), expected)
    for masks in (labels, [MASKS[0], *labels[1:]]):
        with pytest.raises(InputError, match=r"png: The masks hold labels.*ignore_value=255.*object_labels"):
            scored(masks)


def test_object_labels_choose_a_class_in_masks_and_label_maps(scored):
    labels = [np.where(mask > 0, 2, np.arange(48) % 2).astype(np.uint8) for mask in MASKS]
    assert_same_scores(scored(labels, labels[::-1], object_labels="2"), scored(maps=MASKS[::-1]))
    assert "labels" in kinds(scored(maps=labels))
    nested = [cv2.erode(mask, np.ones((5, 5))) // 255 + mask // 255 for mask in MASKS]
    assert "suspect" in kinds(scored(maps=nested, as_is=True))


@pytest.mark.parametrize(
    "maps", [[mask // 255 for mask in MASKS], [np.where(m > 0, 128, np.arange(48) % 2 * 255) for m in MASKS]]
)
def test_labels_that_cannot_be_applied_to_the_maps_are_warned_about(scored, maps):
    run = scored(
        [mask // 255 * 128 for mask in MASKS], list(map(np.uint8, maps)), object_labels=np.uint8(128), as_is=True
    )
    assert "suspect" in kinds(run)


@pytest.mark.parametrize(("count", "dtype"), [(2, np.uint8), (30, np.uint8), (200, np.uint8), (900, np.uint16)])
def test_every_label_is_object_on_both_sides(scored, count, dtype):
    stripes = count - np.arange(48) // 6 % count
    masks, maps = ([(mask > 0) * stripes.astype(dtype) for mask in side] for side in (MASKS, np.roll(MASKS, 2, axis=1)))
    run = scored(masks, maps, task="binary")
    assert_same_scores(run, scored(maps=np.roll(MASKS, 2, axis=1)))
    assert kinds(run).count("labels") == 2


def test_one_label_a_file_is_still_several_in_the_set(scored):
    masks = [encoded(with_palette(mask // 255 * np.uint8(index + 1), VOC)) for index, mask in enumerate(MASKS)]
    assert kinds(scored(masks)) == ["labels", "reading"]


def test_many_labels_beside_255_are_ambiguous(scored):
    masks = [np.where(np.arange(48) < 3, 255, (mask > 0) * (40 + np.arange(48) // 12)) for mask in MASKS]
    with pytest.raises(InputError, match="ignore_value=255"):
        scored(list(map(np.uint8, masks)))


@pytest.mark.parametrize(("noise", "files"), [(0, 1), (4, 1), (4, 3)])
def test_a_dark_patch_is_no_label(scored, noise, files):
    patch = np.zeros((40, 48), np.uint8)
    patch[:14] = 12
    patch[13] += np.uint8(np.arange(48) % (noise + 1))
    run = scored([mask | patch * (index < files) for index, mask in enumerate(MASKS)])
    assert_same_scores(run, scored())
    assert kinds(run) == ["graded"] * files


def test_an_empty_mask_on_white_is_empty(scored):
    masks = [MASKS[0] * 0, *MASKS[1:]]
    assert_same_scores(scored(list(map(TWO_VALUED["red on white"][0], masks))), scored(masks))


def test_a_faint_map_that_the_stretch_makes_an_object_is_noted(scored):
    run = scored(maps=[MAPS[0], MASKS[1] // 255, MAPS[2]])
    stretched = scored(maps=[MAPS[0], MASKS[1], MAPS[2]])
    as_stored = ["dataset", "auc_pooled", "ap_pooled"]
    assert run.summary().drop(columns=as_stored).equals(stretched.summary().drop(columns=as_stored))
    assert run.summary().auc_pooled[0] < stretched.summary().auc_pooled[0]
    assert [(problem.kind, problem.path) for problem in run.problems] == [("stretched", "M/1.png")]


def test_outputs_of_one_size_are_only_resized_unless_they_are_transposed(scored):
    assert kinds(scored(maps=[cv2.resize(values, (64, 64)) for values in MAPS])) == ["resized"] * 3
    assert kinds(scored(maps=[values.T.copy() for values in MAPS])).count("aspect") == 3


def test_float_labels_are_read_alike_in_every_file(scored):
    labels = [np.where(mask > 0, 1.0, 2.0 * (index == 1)) for index, mask in enumerate(MASKS)]
    assert_same_scores(scored([encoded(one, "NPY") for one in labels], object_labels=1), scored())


def test_a_faint_tint_in_a_black_and_white_map_is_no_object(scored):
    tinted = [stack(mask, mask, mask | (np.arange(48) % 2)) for mask in MASKS]
    assert scored(maps=tinted, mask_threshold=np.int64(128)).summary().iou_bin[0] == 1


def test_graded_masks_are_cut_above_128_and_counted(scored):
    graded = [np.where(mask > 0, 129, 128 * (np.arange(48) % 2)).astype(np.uint8) for mask in MASKS]
    run = scored(graded)
    assert_same_scores(run, scored())
    assert kinds(run) == ["graded"] * 3
    assert_same_scores(scored([mask // 255 * 30 + 40 for mask in MASKS], mask_threshold=50), scored())


def test_logits_need_their_setting(scored):
    logits = [encoded(np.log(values / (255 - values)), "NPY") for values in MAPS]
    with pytest.raises(InputError, match=r"0\.png: The floats span -.*logits=True"):
        scored(maps=logits)
    assert_same_scores(scored(maps=logits, logits=True), scored(stretch=False))
    assert_same_scores(scored(maps=logits, logits=True, stretch=True), scored())
    assert "suspect" in kinds(scored(maps=[encoded(values / 255, "NPY") for values in MAPS], logits=True, as_is=True))


def test_heat_maps_are_refused(scored):
    with pytest.raises(InputError, match=r"M/0\.png: It is in colour, like a heat map"):
        scored(maps=[matplotlib.colormaps["viridis"](values, bytes=True) for values in MAPS])


def test_faint_floats_stay_faint_in_scores_and_pictures(scored):
    faint = [np.float32(mask > 0) * 0.12 for mask in MASKS]
    files = scored(maps=[encoded(values, "NPY") for values in faint])
    recorder = evaluator.Recorder("faint")
    recorder.add(faint, MASKS)
    assert recorder.commit(step=1)["dice_bin"] == files.summary().dice_bin[0] == 0
    assert evaluator.score(faint[0], MASKS[0])["dice_bin"] == 0
    for run in (files, recorder.run):
        results = api.open_run(run.id).whole
        ((dataset, method),) = results.cells
        pictured = results.source.sample(dataset, 0).prediction(results.pictured(dataset, method).name)
        assert pictured.scaled().max() == pytest.approx(0.12, abs=0.002)
        assert "normalised unless they were floats" in protocol_sentence(results, ["s"])
    assert "floats" not in protocol_sentence(api.open_run(scored().id).whole, ["s"])
    assert scored(maps=[encoded(values, "NPY") for values in faint], stretch=True).summary().dice_bin[0] == 1


@pytest.mark.parametrize("peak", [1020, 4080])
def test_16_bit_maps_of_a_small_range_keep_their_levels(scored, peak):
    maps = [values.copy() for values in MAPS]
    maps[-1][0, 0] = 255
    assert_same_scores(scored(maps=[values.astype(np.uint16) * (peak // 255) for values in maps]), scored(maps=maps))


def test_score_reads_a_mask_as_a_file_is_read():
    labels = MASKS[0] // 255
    assert evaluator.score(MASKS[0], labels * np.uint8([200, 201]).repeat(24))["dice_bin"] == 1
    labels[:4] = 255
    with pytest.raises(InputError, match="labels as well as 255"):
        evaluator.score(MASKS[0], labels)


def test_inverted_maps_and_copies_are_warned_about(scored, tmp_path):
    assert kinds(scored(maps=[255 - values for values in MAPS], as_is=True)) == ["inverted"]
    for index, values in enumerate(MAPS):
        for folder, content in (("gt", MASKS[index]), ("A", values), ("B", encoded(values, "BMP"))):
            write(tmp_path / folder / f"{index}.png", content)
    assert kinds(evaluator.evaluate(tmp_path)) == ["copy", "copy"]


@pytest.mark.parametrize(
    ("rule", "flag"),
    [
        ("bilinear", cv2.INTER_LINEAR),
        ("nearest", cv2.INTER_NEAREST),
        ("bicubic", cv2.INTER_CUBIC),
        ("area", cv2.INTER_AREA),
    ],
)
def test_other_sizes_are_resized_and_counted(scored, rule, flag):
    maps = [cv2.resize(values, size) for values, size in zip(MAPS, [(97, 80), (30, 90), (40, 48)], strict=True)]
    run = scored(maps=maps, resize=rule)
    assert_same_scores(run, scored(maps=[cv2.resize(values, (48, 40), interpolation=flag) for values in maps]))
    assert kinds(run) == ["aspect"] * 2 + ["resized"] * 3
    assert "swapped" in run.problems[-1].message
    assert scored(maps=[MAPS[0], *maps[1:]], resize="none").summary().n[0] == 1


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 0, 0, 0, 0)
    return encoded(MAPS[0])[:12] + header + struct.pack(">I", zlib.crc32(header)) + encoded(MAPS[0])[33:]


def pages(file_format):
    return encoded(MAPS[0], file_format, save_all=True, append_images=[Image.fromarray(MAPS[1])])


def damaged_scan():
    data = encoded(MAPS[0], "JPEG")
    return data[:-400] + data[-2:]


UNREADABLE = {
    "damaged JPEG scan": (damaged_scan(), "damaged"),
    "12-bit JPEG": (encoded(MAPS[0], "JPEG").replace(b"\xff\xc0\0\x0b\x08", b"\xff\xc0\0\x0b\x0c"), "cannot read"),
    "CMYK TIFF": (encoded(Image.fromarray(MAPS[0]).convert("CMYK"), "TIFF"), "colour space SEPARATED"),
    "complex TIFF": (tiff(MAPS[0] * 1j), "complex128 values, which Maskboard cannot read"),
    "two arrays": (npz(a=MAPS[0], b=MAPS[1]), "holds a, b"),
    "empty": (b"", "is empty"),
    "text": (b"hello", "not a PNG"),
    "LFS": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "pickle": (encoded(np.array([{}]), "NPY"), "pickled"),
    "volume": (encoded(np.zeros((5, 40, 48)), "NPY"), "shape"),
    "NaN": (encoded(np.full((40, 48), np.nan), "NPY"), "NaN"),
    "floats above 1": (encoded(MAPS[0] * 1.0, "NPY"), "not 0 to 1"),
    "too large": (huge_png(), "150 megapixels. Set MASKBOARD_MAX_MEGAPIXELS"),
    "flipped bit": (encoded(MAPS[0])[:300] + b"\x55" + encoded(MAPS[0])[301:], "damaged"),
    **{f"{kind} pages": (pages(kind), "several pages") for kind in ("GIF", "PNG", "WEBP")},
    **{
        f"cut {kind} at {share}": (data[: int(len(data) * share)], "truncated")
        for kind in ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "GIF", "NPY", "PPM")
        for data in [encoded(MAPS[0], kind)]
        for share in (0.03, 0.7)
    },
}


@pytest.mark.parametrize("form", UNREADABLE)
def test_an_unreadable_prediction_is_named_and_the_rest_is_scored(scored, form):
    content, cause = UNREADABLE[form]
    run = scored(maps=[content, *MAPS[1:]])
    (problem,) = run.problems
    assert (problem.kind, problem.path) == ("unreadable", "M/0.png")
    assert cause in problem.message
    assert run.summary()[["n", "n_expected"]].to_numpy().tolist() == [[2, 3]]
    assert run.summary().s[0] == scored(MASKS[1:], MAPS[1:]).summary().s[0]


@pytest.mark.parametrize("content", [b"", make_photo(MASKS[0], 0)], ids=["empty", "photo"])
def test_an_unreadable_mask_still_counts_as_expected(scored, content):
    run = scored([content, *MASKS[1:]])
    assert [(problem.kind, problem.path) for problem in run.problems] == [("unreadable", "gt/0.png")]
    assert run.summary()[["n", "n_expected"]].to_numpy().tolist() == [[2, 3]]
