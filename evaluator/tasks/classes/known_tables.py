"""The classes of two datasets, which `--classes` takes by name."""

from collections.abc import Collection

from evaluator.metrics.labels import IGNORED, VOID_INDEX, usual_colour
from evaluator.options import LabelClass

VOC_VOID_COLOUR = usual_colour(VOID_INDEX)
_VOC_NAMES = (
    "background", "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow",
    "diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa", "train", "tvmonitor",
)  # fmt: skip
VOC = tuple(LabelClass(label, name, usual_colour(label)) for label, name in enumerate(_VOC_NAMES))

# The name, the id and the colour of each class that is evaluated, in the order of the train ids.
_CITYSCAPES_ROWS = (
    ("road", 7, 0x804080), ("sidewalk", 8, 0xF423E8), ("building", 11, 0x464646), ("wall", 12, 0x66669C),
    ("fence", 13, 0xBE9999), ("pole", 17, 0x999999), ("traffic light", 19, 0xFAAA1E), ("traffic sign", 20, 0xDCDC00),
    ("vegetation", 21, 0x6B8E23), ("terrain", 22, 0x98FB98), ("sky", 23, 0x4682B4), ("person", 24, 0xDC143C),
    ("rider", 25, 0xFF0000), ("car", 26, 0x00008E), ("truck", 27, 0x000046), ("bus", 28, 0x003C64),
    ("train", 31, 0x005064), ("motorcycle", 32, 0x0000E6), ("bicycle", 33, 0x770B20),
)  # fmt: skip
_CITYSCAPES_IDS = range(34)
# Those of the ids that are not evaluated.
_CITYSCAPES_VOID_COLOURS = (0, 0x6F4A00, 0x510051, 0xFAAAA0, 0xE6968C, 0xB4A5B4, 0x966464, 0x96785A, 0x00005A, 0x00006E)
CITYSCAPES = (
    *(LabelClass(train_id, name, colour) for train_id, (name, _, colour) in enumerate(_CITYSCAPES_ROWS)),
    *(LabelClass(IGNORED, "ignore", colour) for colour in _CITYSCAPES_VOID_COLOURS),
)

KNOWN_TABLES = {"cityscapes": CITYSCAPES, "voc": VOC}


def cityscapes_labels(indices: Collection[int]) -> dict[int, int]:
    """Return the train id of each index. A set holds ids, and not train ids, if any is too high for a train id."""
    train_ids = range(len(_CITYSCAPES_ROWS))
    void = len(train_ids)  # Some programs put it after the last class.
    if not any(index in _CITYSCAPES_IDS and index > void for index in indices):
        return {train_id: train_id for train_id in train_ids} | {void: IGNORED, VOID_INDEX: IGNORED}
    evaluated = {label_id: train_id for train_id, (_, label_id, _) in enumerate(_CITYSCAPES_ROWS)}
    return dict.fromkeys([*_CITYSCAPES_IDS, VOID_INDEX], IGNORED) | evaluated
