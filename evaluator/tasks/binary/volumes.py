"""One foreground in a volume: all that follows from histograms, and surface distances in millimetres."""

from dataclasses import replace

import numpy as np

from evaluator.metrics.mask import Mask, per_mask
from evaluator.metrics.measure import Case, Fields, Measure, floats
from evaluator.metrics.metric import Metric
from evaluator.metrics.surfaces import Surface, Surfaces, border_distances, surface_overlap
from evaluator.tasks.binary.definitions import METRICS as OF_IMAGES
from evaluator.tasks.binary.measures import counts


@per_mask
def _mask_surface(mask: Mask, depth: int, spacing: tuple[float, ...]) -> Surface:
    return Surfaces(mask.bytes.reshape(depth, -1, mask.width), spacing).of([1])


def _surface_scores(case: Case) -> Fields:
    voxels = case.prediction.above().view(np.uint8).reshape(case.depth, -1, case.mask.width)
    predicted = Surfaces(voxels, case.spacing).of([1])
    actual = _mask_surface(case.mask, case.depth, case.spacing)
    return border_distances(predicted, actual) | {
        "nsd": surface_overlap(predicted, actual, case.settings.nsd_tolerance)
    }


_DISTANCES = ("hd95", "assd", "hd", "hd95_max")
_surfaces = Measure(
    "surfaces", _surface_scores, np.dtype(floats(*_DISTANCES, "nsd")), settings=("nsd_tolerance",), is_standard=True
)
VOLUME_MEASURES = {counts.name: counts, _surfaces.name: _surfaces}


def _in_space(key: str) -> Metric:
    metric = OF_IMAGES[key]
    definition = metric.definition.replace("pixels", "millimetres").replace("outlines' length", "surfaces' area")
    return replace(
        metric,
        definition=definition.replace("outline", "surface"),
        measure=_surfaces.name,
        is_distance=key in _DISTANCES,
    )


VOLUME_METRICS = (
    {"dice_bin": OF_IMAGES["dice_bin"]}
    | {key: _in_space(key) for key in (*_DISTANCES, "nsd")}
    | {key: metric for key, metric in OF_IMAGES.items() if metric.measure == counts.name}
)
