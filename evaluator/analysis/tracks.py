"""Scores by object in video."""

import pandas as pd

from evaluator.results.results import Results
from evaluator.tasks.objects.definitions import ON_A_FRAME
from evaluator.tasks.objects.measures import tracks


def object_frames(results: Results, dataset: str, method: str) -> pd.DataFrame:
    """A row per object and frame: the mask's `row`, `clip`, `object` and the keys. With seeds, they are their means."""
    results.metric("davis_j_recall")  # refuses a run of another task
    rows = results.rows(dataset, method)
    clips = results.source.masks(dataset).group.to_numpy()
    parts = []
    for seed in results.seed_scores(dataset, method):
        records = seed.records(tracks.name)
        columns = records.columns
        place = {"row": rows[records.pairs], "clip": clips[rows[records.pairs]], "object": columns["object"]}
        values = {key: formula(columns["davis_j"], columns["davis_f"]) for key, formula in ON_A_FRAME.items()}
        parts.append(pd.DataFrame(place | values))
    table = pd.concat(parts).query("object > 0")
    return table.groupby(["row", "clip", "object"], as_index=False).mean()


def per_object(results: Results) -> pd.DataFrame:
    """A row per dataset, method, `clip` and `object`: its `frames` and the keys, which average to the summary's."""
    parts = {}
    for cell in results.cells:
        by_object = object_frames(results, *cell).groupby(["clip", "object"], sort=False)
        parts[cell] = by_object.size().to_frame("frames").join(by_object[list(ON_A_FRAME)].mean())
    return pd.concat(parts, names=["dataset", "method"]).reset_index()
