"""Masks in formats that Maskboard cannot read. They are reported, so that nobody thinks that they were scored."""

import re
from collections.abc import Sequence

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_start

START = 1 << 16  # the bytes that tell a text format
_BY_ENDING = {
    "mhd": "two-file MetaImage", "hdr": "two-file Analyze or NIfTI", "dcm": "DICOM",
    "mat": "MATLAB", "exr": "OpenEXR", "jp2": "JPEG 2000", "avif": "AVIF", "heic": "HEIC", "tga": "TGA",
}  # fmt: skip
_BY_CONTENT = {
    "json": {"LabelMe": rb'"shapes"\s*:\s*\[', "COCO": rb'"segmentation"\s*:|"images"\s*:\s*\[\s*\{[^}]*"file_name"'},
    "txt": {"YOLO": rb"\A\s*\d+([ \t]+[01]?\.?\d+(e-\d+)?){4}"},
}
_ENDING = re.compile(rf"\.({'|'.join(map(re.escape, [*_BY_ENDING, *_BY_CONTENT]))})$", re.IGNORECASE)
_MOST_OPENED = 4


def foreign_ending(name: str) -> str | None:
    ending = _ENDING.search(name)
    return ending[1].lower() if ending else None


def format_of(ending: str, files: Sequence[FileRef]) -> str | None:
    """That of one folder's files with one ending; None for other text, such as logs."""
    if ending in _BY_ENDING:
        return _BY_ENDING[ending]
    for file in files[:_MOST_OPENED]:
        try:
            start = read_start(file, START)
        except InputError:
            continue
        for name, signature in _BY_CONTENT[ending].items():
            if re.search(signature, start):
                return name
    return None
