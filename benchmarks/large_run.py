"""A run of 20 methods × 5 datasets × 3,000 images.

It is made by repeating the records of a folder's pairs, so it loads and costs as a real one does.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from evaluator.api.requests import make_recipe
from evaluator.engine.passes import MASKS, Pass, default_workers
from evaluator.engine.progress import Monitor
from evaluator.engine.saving import RunWriter
from evaluator.engine.units import score_unit
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.layout.recipe import make_plan
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.submissions import Submission
from evaluator.metrics.registry import measures_for
from evaluator.storage import store
from evaluator.storage.notes import Notes

METHODS, DATASETS, IMAGES = [f"Method {index + 1}" for index in range(20)], 5, 3000


def make_large_run(folder: Path) -> None:
    recipe, random = make_recipe([folder]), np.random.default_rng(0)
    real = make_plan(recipe).datasets[0]
    outcomes, ranges = Pass(score_unit, recipe.settings, measures_for(()), default_workers(), Monitor()).over(real)
    manifest, lock = store.create(recipe, Notes("Large"))
    writer = RunWriter(manifest, Plan((), tuple(METHODS), ()), measures_for(()))
    for index in range(DATASETS):
        rows = random.permutation(IMAGES) % len(real.images)
        picks = {method: random.choice(list(real.predictions), IMAGES) for method in METHODS}
        files = {
            m: tuple(real.predictions[p][row] for p, row in zip(own, rows, strict=True)) for m, own in picks.items()
        }
        masks, photos = (tuple(column[row] for row in rows) for column in (real.masks, real.photos))
        copies = [
            replace(found, maps={method: found.maps[own[image]] for method, own in picks.items()})
            for image, row in enumerate(rows)
            if (found := outcomes[row])
        ]
        dataset = DatasetPlan(
            f"Dataset {index + 1}",
            tuple(f"{image:04}" for image in range(IMAGES)),
            masks,
            photos,
            files,
            {method: Submission(method) for method in METHODS},
        )
        writer.add(dataset, copies, {MASKS: ranges[MASKS]} | dict.fromkeys(METHODS, SetRange(grey=255)))
    writer.finish()
    lock.release()
