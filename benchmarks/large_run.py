"""A run of 20 methods × 5 datasets × 3,000 images.

It is made by repeating the records of a folder's pairs, so it loads and costs as a real one does.
"""

from pathlib import Path

import numpy as np

from evaluator.api.requests import make_recipe
from evaluator.engine.executors import default_workers, threads
from evaluator.engine.passes import Pass
from evaluator.engine.progress import Monitor
from evaluator.engine.saving import RunWriter
from evaluator.engine.units import Unit, score_unit
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.layout.recipe import make_plan
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.submissions import Submission
from evaluator.storage import store
from evaluator.storage.notes import Notes
from evaluator.tasks.outcomes import MASKS, Outcomes, UnitResult
from evaluator.tasks.registry import TASKS
from evaluator.tasks.scored import ScoredDataset

METHODS, DATASETS, IMAGES = [f"Method {index + 1}" for index in range(20)], 5, 3000


def make_large_run(folder: Path) -> None:
    recipe, random = make_recipe([folder]), np.random.default_rng(0)
    real = make_plan(recipe).datasets[0]
    results: dict[FileRef | None, UnitResult] = {}

    def score_and_keep(unit: Unit) -> UnitResult:
        results[unit.mask] = score_unit(unit)
        return results[unit.mask]

    measures = TASKS["binary"].measures_for(())
    with threads(score_and_keep, default_workers()) as executor:
        of_masks = Pass(executor, recipe.settings, measures, Monitor()).over(real).ranges[MASKS]
    ranges = {MASKS: of_masks} | dict.fromkeys(METHODS, SetRange(grey=255))
    manifest, lock = store.create(recipe, Notes("Large"))
    writer = RunWriter(manifest, Plan((), tuple(METHODS), ()), measures)
    for index in range(DATASETS):
        rows = random.permutation(IMAGES) % len(real.images)
        picks = {method: random.choice(list(real.predictions), IMAGES) for method in METHODS}
        files = {
            m: tuple(real.predictions[p][row] for p, row in zip(own, rows, strict=True)) for m, own in picks.items()
        }
        masks, photos = (tuple(column[row] for row in rows) for column in (real.masks, real.photos))
        copies = Outcomes()
        for image, mask in enumerate(masks):
            result = results[mask]
            copies.add(image, result._replace(maps={method: result.maps[own[image]] for method, own in picks.items()}))
        dataset = DatasetPlan(
            f"Dataset {index + 1}",
            tuple(f"{image:04}" for image in range(IMAGES)),
            masks,
            photos,
            files,
            {method: Submission(method) for method in METHODS},
        )
        writer.add(ScoredDataset(dataset, copies, ranges, recipe.settings))
    writer.finish()
    lock.release()
