"""Datasets that a method calls by another name, such as NJUD for NJU2K."""

from collections.abc import Iterator, Mapping, Sequence

from evaluator.inputs.layout.detection.claims import Masks, Proposal
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.places import Pointer
from evaluator.inputs.layout.detection.series import Series
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import fold
from evaluator.metrics.resemblance import Fit

_MOST_CANDIDATES = 30  # More folders of masks are clips, which go by one name.


def _shows_the_same_images(series: Series, masks: Masks, evidence: Evidence) -> bool:
    if series.names != masks.series.names:
        return False
    by_name = {fold(masks.series.bare(file.stem)): file for file in masks.series.files}
    return evidence.likeness([(file, by_name[fold(file.stem)]) for file in series.files]).fit >= Fit.FAIR


def find_aliases(
    lost: Sequence[Series], pointers: Mapping[Series, Pointer], proposal: Proposal, evidence: Evidence
) -> Iterator[tuple[Series, Masks]]:
    """`lost` are the folders whose path names no masks. Only masks that the folders beside them lack are tried."""
    if len(proposal.masks) > _MOST_CANDIDATES:
        return
    taken: dict[tuple[object, ...], set[Masks]] = {}
    for series, pointer in pointers.items():
        taken.setdefault((series.source, series.folder[:-1]), set()).update(pointer.targets)
    for series in lost:
        beside = taken.get((series.source, series.folder[:-1]))
        if not beside or meaning(series.folder[-1]).is_plain:
            continue
        free = [masks for masks in proposal.masks if masks.levels and masks not in beside]
        fitting = [masks for masks in free if _shows_the_same_images(series, masks, evidence)]
        if len(fitting) == 1:
            beside.add(fitting[0])
            yield series, fitting[0]
