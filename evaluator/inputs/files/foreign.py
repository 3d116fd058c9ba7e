"""Files that are no pictures: annotation files, and masks in formats that Maskboard cannot read."""

import re
from collections.abc import Sequence
from contextlib import suppress

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_start

_START = 1 << 16  # the bytes that tell a text format
UNREADABLE = {
    "mhd": "two-file MetaImage", "hdr": "two-file Analyze or NIfTI", "dcm": "DICOM",
    "mat": "MATLAB", "exr": "OpenEXR", "jp2": "JPEG 2000", "avif": "AVIF", "heic": "HEIC", "tga": "TGA",
}  # fmt: skip
_SIGNATURES = {
    "json": {
        "LabelMe": rb'"shapes"\s*:\s*\[',
        "COCO": rb'"segmentation"\s*:|"images"\s*:\s*\[\s*\{[^}]*"file_name"|"image_id"\s*:[^}]*"(bbox|category_id)"',
    },
    "txt": {"YOLO": rb"\A(\xef\xbb\xbf)?\s*\d+(\.0*)?([ \t,]+(-?[01]?\.\d+|[01]\b|\d\.?\d*e-\d+)(e-\d+)?){4}"},
    "csv": {"SAM": rb"\Aid,area,bbox_x0"},
}
_ENDING = re.compile(
    rf"\.({'|'.join([*UNREADABLE, 'json', 'txt', 'yaml'])})$|(?<![^/\\])metadata\.(csv)$", re.IGNORECASE
)
_LISTS_OF_NAMES = ("classes.txt", "labels.txt", "class_names.txt", "dataset.json")
_MOST_OPENED = 40


def foreign_ending(name: str) -> str | None:
    ending = _ENDING.search(name)
    return (ending[1] or ending[2]).lower() if ending else None


def _format_of(file: FileRef) -> str | None:
    signatures = _SIGNATURES.get(foreign_ending(file.shown) or "", {})
    with suppress(InputError):
        start = read_start(file, _START) if signatures else b""
        return next((name for name, signature in signatures.items() if re.search(signature, start)), None)
    return None


def annotation_formats(files: Sequence[FileRef]) -> dict[str, list[FileRef]]:
    """Return one folder's files of one ending by their format. Other text, such as logs, has none."""
    files = [file for file in files if file.shown.rpartition("/")[2].lower() not in _LISTS_OF_NAMES]
    found: dict[str, list[FileRef]] = {}
    for file in files[:_MOST_OPENED]:
        form = _format_of(file)
        if form == "COCO":
            found.setdefault(form, []).append(file)
        elif form:  # These have a file for each image, which may be empty.
            return {form: files}
    return found
