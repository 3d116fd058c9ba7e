"""One image's instances, as the annotation files of every format are converted to them."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Annotated, Any

import msgspec
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats.stored import DAMAGED, Header, Stored
from evaluator.metrics.instances import NO_CLASS, Instances, runs_of_texts
from evaluator.metrics.labels import IGNORED, VOID_INDEX, usual_colour

SIGNATURE = b"Maskboard shapes\n"
_LAST_INDEX = 254  # of a palette; the next is void
_PALETTE = np.array([(*usual_colour(index).to_bytes(3), 255) for index in range(256)], np.uint8)


class Shape(msgspec.Struct, array_like=True):
    label: int  # IGNORED for a region that counts for nothing
    counts: bytes  # COCO's compressed run lengths
    confidence: float = math.nan
    is_crowd: bool = False
    area: float = math.nan


class Shapes(msgspec.Struct, array_like=True):
    height: Annotated[int, msgspec.Meta(gt=0)]
    width: Annotated[int, msgspec.Meta(gt=0)]
    shapes: list[Shape]  # the most confident first
    image_id: int = 0

    def as_bytes(self) -> bytes:
        return SIGNATURE + msgspec.msgpack.encode(self)

    def as_instances(self) -> Instances:
        texts = [shape.counts for shape in self.shapes]
        *runs, faults = read_runs(texts, self.height * self.width)
        if faults:
            raise InputError(DAMAGED)
        facts = np.array([(one.label, one.confidence, one.is_crowd, one.area) for one in self.shapes]).reshape(-1, 4)
        labels, confidences, are_crowds, areas = facts.T
        about = np.arange(1, len(texts) + 1), labels.astype(np.int64), confidences, are_crowds > 0, areas
        return Instances((self.height, self.width), runs[0], runs[1], runs[2], *about, self.image_id)


def read_runs(texts: Sequence[bytes], pixels: int) -> tuple[Any, Any, Any, int]:
    ends = np.array(list(accumulate(map(len, texts))), np.int64)
    return runs_of_texts(np.frombuffer(bytearray().join(texts), np.uint8), ends, pixels)


def _as_labels(instances: Instances) -> Stored:
    """The most confident shape is on top, and without confidences the last one."""
    order = range(len(instances))
    in_turn = order if np.isnan(instances.confidences).all() else order[::-1]
    labels = np.where(instances.labels == NO_CLASS, 1, instances.labels)
    if labels.max(initial=0) > _LAST_INDEX:
        return Stored(instances.drawn(np.maximum(labels, 0).astype(np.uint16), in_turn))
    indices = np.where(labels == IGNORED, VOID_INDEX, labels).astype(np.uint8)
    return Stored(instances.drawn(indices, in_turn), _PALETTE)


def read_shapes(data: bytes) -> Header:
    try:
        shapes = msgspec.msgpack.decode(data[len(SIGNATURE) :], type=Shapes)
    except msgspec.DecodeError:
        raise InputError(DAMAGED) from None
    return Header(shapes.height, shapes.width, lambda: _as_labels(shapes.as_instances()), instances=shapes.as_instances)
