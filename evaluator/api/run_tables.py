"""The methods of `Run` that give its scores as tables."""

from typing import Unpack

import pandas as pd

from evaluator.analysis import (
    classes,
    structures,
    tracks,
    training,
)
from evaluator.api.keywords import ViewKeywords
from evaluator.api.opened import Names, OpenRun
from evaluator.api.requests import Keys
from evaluator.api.signatures import takes_options
from evaluator.options import View
from evaluator.reports.models.lines import curves_frame
from evaluator.results import frames


class ScoreTables:
    _opened: OpenRun

    @takes_options(View)
    def summary(
        self,
        *,
        metrics: Keys = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """The scores of each method on each dataset.

        Parameters
        ----------
        metrics : str or iterable of str, optional
            The keys of the columns. By default the preset's, or without one every metric that was asked for.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset and method: `dataset`, `method`, `n` (the images that were scored),
            `n_expected` (the masks that the view keeps), then the keys. Where they apply, `seeds`, `step`,
            `level` and each key's `_sd` follow; `steps` and `levels` are by seed, where the seeds differ.

        Examples
        --------
        >>> run.summary(metrics="s,mae", method="BorderPrior", empty="skip")[["dataset", "n"]]
          dataset   n
        0  Meadow  23
        1  Seabed  24
        """
        results = self._opened.results(preset, dataset, method, **view)
        return frames.summary(results, self._opened.columns(metrics, preset))

    @takes_options(View)
    def per_image(
        self,
        *,
        metrics: Keys = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """The scores of each image. Each column averages to its value in `summary`.

        Parameters
        ----------
        metrics : str or iterable of str, optional
            The keys of the columns, as in `summary`. Those without a per-image value are left out.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per scored image: `dataset`, `method`, `image`, then the keys.

        Examples
        --------
        >>> run.per_image(metrics="mae", dataset="Seabed", method="BorderPrior").shape
        (24, 4)
        """
        results = self._opened.results(preset, dataset, method, **view)
        return frames.per_image(results, self._opened.columns(metrics, preset))

    @takes_options(View)
    def progress(
        self,
        *,
        metrics: Keys = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """The scores of every checkpoint.

        Parameters
        ----------
        metrics : str or iterable of str, optional
            The keys of the columns, as in `summary`.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per `dataset`, `method`, `seed` and `step`: `n`, `n_expected`, then the keys.

        Examples
        --------
        >>> pattern = "docs/samples/training.zip/runs/{method}/seed_{seed}/epoch_{step}/{dataset}/{image}.png"
        >>> trained = evaluator.evaluate(gt="docs/samples/training.zip/masks", preds=pattern)
        >>> trained.progress(metrics="dice_bin", dataset="val", method="Plain", seed="0").step.tolist()
        [1, 2, 3, 4, 5, 6]
        """
        results = self._opened.results(preset, dataset, method, **view)
        return training.progress(results, self._opened.columns(metrics, preset))

    @takes_options(View)
    def curves(
        self,
        kind: str | None = None,
        *,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """The mean curves over the thresholds. Threshold t keeps the pixels whose level is t or more.

        Parameters
        ----------
        kind : str, optional
            For instances, whose curves have different points: "pr", "confidence" or "iou".
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method and threshold, 0 up to 255: `dataset`, `method`, `threshold`,
            `precision`, `recall`, `f`, then the other curves. Instances and anomaly maps have thresholds of their own.

        Examples
        --------
        >>> curves = run.curves(dataset="Seabed", method="BorderPrior")
        >>> len(curves), float(curves.recall[0])
        (256, 1.0)
        """
        return curves_frame(self._opened.results(preset, dataset, method, **view), kind)

    @takes_options(View)
    def per_class(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The scores of each class, for `task="classes"`.

        Parameters
        ----------
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method and class that occurs: `label`, `name`, `iou`, `dice`, `precision`, `recall`
            and its `pixels` in the masks. The means of the scores in `per_structure` follow.

        Examples
        --------
        >>> run = evaluator.evaluate("docs/samples/classes.zip", task="classes", classes="docs/samples/classes.csv")
        >>> run.per_class(method="Careful").name.tolist()
        ['ground', 'pond', 'tree', 'house']
        """
        return classes.per_class(self._opened.results(preset, dataset, method, **view))

    @takes_options(View)
    def per_structure(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The scores and the size of each structure in each case, for volumes and for classes.

        Parameters
        ----------
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method, `image` and structure that either side has: `label`, `name`, `dice_case`,
            `iou_case`, any of `hd95`, `assd` and `nsd`, then `voxels`, `predicted_voxels`, `ml` and `predicted_ml`.

        Examples
        --------
        >>> evaluator.evaluate("docs/samples/volumes.zip").per_structure().name.unique().tolist()
        ['liver', 'kidney', 'tumour']
        """
        return structures.per_structure(self._opened.results(preset, dataset, method, **view))

    @takes_options(View)
    def confusion(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The cells of the confusion matrices that are not zero, for `task="classes"`.

        Parameters
        ----------
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method, `actual` and `predicted` class: its `pixels`, and their `share` of the actual.

        Examples
        --------
        >>> cells = evaluator.evaluate("docs/samples/classes.zip", task="classes").confusion(method="Careful")
        >>> cells.pivot(index="actual", columns="predicted", values="pixels").shape
        (4, 4)
        """
        return classes.confusion_table(self._opened.results(preset, dataset, method, **view))

    @takes_options(View)
    def per_object(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The scores of each object in video, for `task="objects"`.

        Parameters
        ----------
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method, `clip` and `object`: its `frames`, then the keys.

        Examples
        --------
        >>> evaluator.evaluate("docs/samples/classes.zip", task="objects").per_object(method="Careful").object.tolist()
        [1, 2, 3]
        """
        return tracks.per_object(self._opened.results(preset, dataset, method, **view))
