"""Which of a run's images a view keeps, and in which units it averages them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evaluator.memo import Memo
from evaluator.options import View
from evaluator.results.choices import Choices
from evaluator.results.slices import Slices
from evaluator.results.source import RecordSource
from evaluator.tasks.registry import task_of


def _within_trim(masks: pd.DataFrame, trim: tuple[int, int]) -> np.ndarray:
    frames = masks.groupby("group_code")
    is_after_start = frames.cumcount() >= trim[0]
    is_before_end = frames.cumcount(ascending=False) >= trim[1]
    return (is_after_start & is_before_end).to_numpy()


@dataclass(frozen=True)
class Images:
    """Each array has one value for each of a dataset's masks."""

    source: RecordSource
    view: View
    slices: Slices
    common_to: Choices | None = None  # Keep only the images that all of these choices have.
    only_row: int | None = None
    _memo: Memo = field(default_factory=Memo, init=False)

    def _find_wanted(self, dataset: str) -> np.ndarray:
        masks = self.source.masks(dataset)
        if self.only_row is not None:
            return np.arange(len(masks)) == self.only_row
        wanted = np.ones(len(masks), np.bool_)
        if any(self.view.trim):
            wanted &= _within_trim(masks, self.view.trim)
        if self.view.empty == "skip":
            wanted &= ((masks.area > 0) | ~masks.readable).to_numpy()
        if self.view.subset:
            wanted &= self.slices.keeps(dataset, self.view.subset)
        return wanted

    def wanted(self, dataset: str) -> np.ndarray:
        """Return True for each mask that the view asks for, whichever methods have a map of it."""
        return self._memo.get(("wanted", dataset), lambda: self._find_wanted(dataset))

    def _find_kept(self, dataset: str) -> np.ndarray:
        kept = self.wanted(dataset)
        if self.common_to is None:
            return kept
        # Hidden methods count too, so that hiding one changes no score. A method without any map does not.
        for method in self.source.methods:
            for pick in self.common_to.picks(dataset, method):
                if len(rows := self.source.rows(dataset, pick.submission.name)):
                    kept = kept & np.isin(np.arange(len(kept)), rows)
        return kept

    def kept(self, dataset: str) -> np.ndarray:
        """Return True for each wanted mask that `missing="common"` does not drop."""
        return self._memo.get(("kept", dataset), lambda: self._find_kept(dataset))

    def expected(self, dataset: str) -> int:
        return int(self.kept(dataset).sum())

    def _readable(self, dataset: str) -> np.ndarray:
        return self._memo.get(("readable", dataset), lambda: self.source.masks(dataset).readable.to_numpy())

    def scorable(self, dataset: str) -> np.ndarray:
        """Return True for each mask that is kept and could be read."""
        return self.kept(dataset) & self._readable(dataset)

    def loses_some_to_common(self, dataset: str) -> bool:
        return bool((self.wanted(dataset) & self._readable(dataset) & ~self.kept(dataset)).any())

    def names_in_slice(self, dataset: str) -> set[str]:
        def find() -> set[str]:
            return set(self.source.masks(dataset).image[self.slices.keeps(dataset, self.view.subset)])

        return self._memo.get(("names in slice", dataset), find)

    def has_groups(self, dataset: str) -> bool:
        """Return True for clips and the like. The sub-folders of anomalies are kinds of defect, and only slices."""
        return bool(self.source.masks(dataset).group_code.any()) and not task_of(self.source.settings).has("scores")

    def _find_unit_codes(self, dataset: str) -> np.ndarray | None:
        values = self.slices.values(dataset, self.view.unit) if self.view.unit else None
        if values is None or not values.any():
            return self.source.masks(dataset).group_code.to_numpy() if self.has_groups(dataset) else None
        return pd.factorize(np.where(values == "", np.arange(len(values)), values))[0]

    def unit_codes(self, dataset: str) -> np.ndarray | None:
        """Return the clip, or the value of the view's attribute, that each mask is resampled with. None without any."""
        return self._memo.get(("units", dataset), lambda: self._find_unit_codes(dataset))

    @property
    def weighs_units_alike(self) -> bool:
        return self.view.average == "groups" or bool(self.view.unit)

    def averaging_codes(self, dataset: str) -> np.ndarray | None:
        """Return the unit within which each mask is averaged first, or None if all images weigh the same."""
        codes = self.unit_codes(dataset) if self.weighs_units_alike else None
        if codes is None and self.view.average == "groups":
            return np.zeros(len(self.source.masks(dataset)), np.int64)
        return codes
