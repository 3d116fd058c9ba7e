"""A score against a number of each image, such as its object's size."""

import numpy as np
import pandas as pd

from evaluator.results.frames import images_by_methods
from evaluator.results.results import Results

_BINS = 8
_FEWEST_IN_A_BIN = 3


def trend(results: Results, dataset: str, method: str, key: str, facet: str) -> pd.DataFrame:
    """A row for each of a few equally large groups of images: their median `number`, mean `score`, and count `n`."""
    scores = images_by_methods(results, dataset, key)[method]
    numbers = pd.Series(results.images.slices.numbers(dataset, facet))[scores.index].dropna()
    bins = np.clip(len(numbers) // _FEWEST_IN_A_BIN, 1, _BINS)
    # Equal numbers have one rank, and so stay together.
    groups = numbers if numbers.nunique() <= bins else np.ceil(bins * numbers.rank(pct=True))
    table = pd.DataFrame({"number": numbers, "score": scores}).dropna().groupby(groups.rename("group"))
    return table.agg(number=("number", "median"), score=("score", "mean"), n=("score", "size")).reset_index(drop=True)
