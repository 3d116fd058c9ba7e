"""The classes in the dataset.json of nnU-Net and of the Medical Segmentation Decathlon."""

import json

from pydantic import BaseModel, NonNegativeInt

from evaluator.inputs.sheets.classes import as_table
from evaluator.metrics.labels import IGNORED
from evaluator.options import LabelClass

FILE_NAME = "dataset.json"


class _Description(BaseModel):
    labels: dict[str, NonNegativeInt | list[NonNegativeInt] | str]


def _class(key: str, value: int | list[int] | str) -> LabelClass:
    """Version 2 maps names to labels or regions, and version 1 labels to names."""
    name, labels = (value, int(key)) if isinstance(value, str) and key.isdecimal() else (key, value)
    values = tuple(labels) if isinstance(labels, list) else (int(labels),)
    label = IGNORED if name == "ignore" else values[0]
    return LabelClass(label, name, None, () if values == (label,) else values)


def read_nnunet_classes(data: bytes, file_name: str) -> tuple[LabelClass, ...]:
    """Return nothing for another program's file of that name."""
    try:
        classes = [_class(*entry) for entry in _Description.model_validate(json.loads(data)).labels.items()]
    except (ValueError, IndexError):
        return ()
    return as_table(classes, file_name)
