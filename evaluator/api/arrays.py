"""Arrays and tensors as inputs of `evaluate`. They are kept in the workspace as a zip, and read as its files are."""

import io
import os
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import npy_bytes
from evaluator.inputs.formats.tensors import as_array, as_batch
from evaluator.inputs.layout.patterns import escaped
from evaluator.inputs.names import counted, is_image, split_extension
from evaluator.storage.uploads import store_upload

Images = dict[str, Any]  # by name
ByDataset = dict[str, Images]
_DATASET, _METHOD = "arrays", "Method"  # where none is named


def holds_arrays(given: Any) -> bool:
    """Return True unless it is None or only paths."""
    if isinstance(given, Mapping | list | tuple):
        return any(map(holds_arrays, given.values() if isinstance(given, Mapping) else given))
    is_path = isinstance(given, str | os.PathLike)
    return not is_path and (hasattr(given, "shape") or isinstance(given, int | float))


def _is_a_set(given: Any) -> bool:
    """Return True for several images, and False for one, which may be nested lists."""
    return isinstance(given, Mapping) or (
        isinstance(given, list | tuple) and all(hasattr(one, "shape") for one in given)
    )


def _images(given: Any, what: str) -> Images:
    if isinstance(given, Mapping):
        return {str(name): image for name, image in given.items()}
    return {str(number): image for number, image in enumerate(as_batch(given, what))}


def _by_dataset(given: Any, what: str) -> ByDataset:
    """Without datasets, the images stand under ""."""
    if isinstance(given, Mapping) and all(map(_is_a_set, given.values())):
        return {str(dataset): _images(images, what) for dataset, images in given.items()}
    return {"": _images(given, what)}


def _by_method(given: Any, masks: ByDataset) -> dict[str, Any]:
    names = {name for images in masks.values() for name in images} | masks.keys()
    is_one_method = not isinstance(given, Mapping) or not names.isdisjoint(map(str, given))
    is_one_method |= not masks and isinstance(given, Mapping) and not all(map(_is_a_set, given.values()))
    return {_METHOD: given} if is_one_method else {str(method): own for method, own in given.items()}


def _file(image: Any, name: str, is_photo: bool) -> bytes:
    array = as_array(image)
    if array.dtype.kind not in "buif":
        raise InputError(f"{name} holds {array.dtype}, and no numbers.")
    if not (is_photo and array.dtype == np.uint8 and array.shape[2:] == (3,)):
        return npy_bytes(array)
    stream = io.BytesIO()
    Image.fromarray(array).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


class _Packer:
    def __init__(self) -> None:
        self.stream = io.BytesIO()
        self.archive = zipfile.ZipFile(self.stream, "w")
        self.patterns: list[tuple[str, str, str]] = []  # each one's keyword, name and place in the zip

    def add(self, keyword: str, name: str, images: Images) -> None:
        folder = f"{keyword}{len(self.patterns)}"
        for image, array in images.items():
            if {"", ".", ".."} & set(image.split("/")) or "\\" in image:
                raise InputError(f"{image!r} cannot name an image. Use a name such as frame1 or clip/frame1.")
            stem = split_extension(image)[0] if is_image(image) else image
            entry = zipfile.ZipInfo(f"{folder}/{stem}.{'png' if keyword == 'images' else 'npy'}")
            self.archive.writestr(entry, _file(array, image, keyword == "images"), zipfile.ZIP_DEFLATED, 1)
        for depth in sorted({image.count("/") for image in images}):
            groups = ["{group}"] if depth == 1 else [f"{{group{level + 1}}}" for level in range(depth)]
            self.patterns.append((keyword, name, "/".join([folder, *groups, "{image}.*"])))


def _check_lengths(given: Any, masks: Any, method: str) -> None:
    """Sequences pair by their order, which means nothing unless they are equally long."""
    if not (isinstance(given, Mapping) or isinstance(masks, Mapping)) and holds_arrays(masks):
        counts = len(as_batch(given, "The predictions")), len(as_batch(masks, "The masks"))
        if counts[0] != counts[1]:
            raise InputError(f"{method} has {counted(counts[0], 'prediction')} for {counted(counts[1], 'mask')}.")


def as_paths(**given: Any) -> dict[str, Any]:
    """Return `evaluate`'s gt, preds and images, with patterns in the place of any arrays."""
    if not any(map(holds_arrays, given.values())):
        return given
    packer = _Packer()
    paths: dict[str, Any] = {keyword: {} if holds_arrays(own) else own for keyword, own in given.items()}
    masks = _by_dataset(given["gt"], "The masks") if holds_arrays(given["gt"]) else {}
    for dataset, images in masks.items():
        packer.add("gt", dataset or _DATASET, images)
    for method, own in _by_method(given["preds"], masks).items() if holds_arrays(given["preds"]) else ():
        if not holds_arrays(own):
            paths["preds"][method] = own
            continue
        _check_lengths(own, given["gt"], method)
        for dataset, images in _by_dataset(own, "The predictions").items():
            if dataset and dataset in masks:
                _check_lengths(own[dataset], given["gt"][dataset], method)
            packer.add("preds", f"{method}@{dataset}" if dataset else method, images)
    for dataset, images in _by_dataset(given["images"], "The photos").items() if holds_arrays(given["images"]) else ():
        packer.add("images", f"@{dataset}" if dataset else "", images)
    packer.archive.close()
    stored = escaped(str(store_upload("arrays.zip", packer.stream.getvalue())))
    for keyword, name, pattern in packer.patterns:
        paths[keyword].setdefault(name, []).append(f"{stored}/{pattern}")
    return paths
