"""What the tasks share whose cases are volumes."""

from contextlib import suppress

import numpy as np

from evaluator.advice import Message, Use
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.readers import decode, read_header
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.layout.detection.series import spread
from evaluator.inputs.layout.pairing import Plan
from evaluator.metrics.mask import MaskFacts, ObjectShape
from evaluator.options import Settings
from evaluator.tasks.scored import ScoredDataset

_MASKS_LOOKED_AT = 5


def facts_of(shape: ObjectShape, stored: Stored, settings: Settings) -> MaskFacts:
    """A volume's `shape` is that of its slices below each other, which tells only how many voxels are object."""
    if stored.grid is None:
        return shape.facts()
    depth, height, width = stored.grid.shape
    return MaskFacts(height, width, shape.area, 0, 0, False, depth, stored.grid.spacing or settings.spacing)


def refuse_masks_without_spacing(scored: ScoredDataset) -> None:
    """Distances in voxels must not be averaged with those in millimetres."""
    facts = scored.outcomes.facts
    lacking = [row for row, own in facts.items() if not own.spacing]
    for row in lacking if len(lacking) < len(facts) else ():
        scored.outcomes.refuse_mask(row, Message("It states no spacing, as the others do. Give ", Use("spacing"), "."))


def _is_volume(mask: FileRef) -> bool:
    header = read_header(read_bytes(mask))
    if header.as_volume is None:
        return header.grid is not None
    # Floats of three axes are one-hot classes if they add up to 1 along the first.
    scores = decode(header).scores
    return scores is not None and not np.allclose(scores.sum(axis=0), 1, atol=1e-3)


def has_volumes(plan: Plan) -> bool:
    """Return True if most of a few masks are volumes."""
    answers = []
    for mask in spread([mask for dataset in plan.datasets for mask in dataset.masks if mask], _MASKS_LOOKED_AT):
        with suppress(InputError, MemoryError):  # Scoring reports it.
            answers.append(_is_volume(mask))
    return 2 * sum(answers) > len(answers)
