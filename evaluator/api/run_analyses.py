"""The methods of `Run` that compare methods and explain their scores."""

from collections.abc import Callable
from typing import Unpack

import pandas as pd

from evaluator.analysis import (
    anomalies,
    errors,
    failures,
    objects,
    paired,
    published,
    ranks,
    reliability,
    thresholds,
)
from evaluator.analysis.instances import error_counts
from evaluator.analysis.spread import boxes
from evaluator.api.keywords import ViewKeywords
from evaluator.api.opened import Names, OpenRun
from evaluator.api.signatures import takes_options
from evaluator.options import View
from evaluator.results.results import Results


class Analyses:
    _opened: OpenRun

    @takes_options(View)
    def compare(
        self,
        a: str,
        b: str,
        metric: str | None = None,
        *,
        preset: str | None = None,
        dataset: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """Test whether one method is really better than another, on the images that both have.

        Parameters
        ----------
        a, b : str
            The two methods.
        metric : str, optional
            A metric's key. By default the first of the preset, or of the columns that the run opens with.
        preset : str, optional
            The name of a preset, which gives view options.
        dataset : str or sequence of str, optional
            Only these, in this order.
        {options}

        Returns
        -------
        DataFrame
            A row per dataset: `difference` (A − B) with its 95% interval from `low` to `high`, the test's
            `p_value`, `p_holm` over the rows, A's `wins`, `ties` and `losses`, and a `verdict` in words.

        Examples
        --------
        >>> run.compare("BorderPrior", "SpectralResidual", "mae").verdict[0]
        'BorderPrior is better than SpectralResidual: its lead of ... in MAE is beyond chance.'
        """
        key = metric or self._opened.first_key(preset)
        return paired.compare(self._opened.results(preset, dataset, **view), a, b, key)

    @takes_options(View)
    def ranks(
        self,
        metric: str | None = None,
        *,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """How often each method that has every image takes each rank under resampling.

        Parameters
        ----------
        metric : str, optional
            A metric's key.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per `dataset`, `method` and `rank`, with the `share` of the resamples that give it.

        Examples
        --------
        >>> float(run.ranks("mae", dataset="Seabed").share.sum().round(9))
        4.0
        """
        return ranks.rank_table(
            self._opened.results(preset, dataset, method, **view), metric or self._opened.first_key(preset)
        )

    def _by_dataset(self, results: Results, table_of: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        tables = {dataset: table_of(dataset) for dataset in results.datasets if results.methods_on(dataset)}
        return pd.concat(tables, names=["dataset", "row"]).reset_index().drop(columns="row")

    @takes_options(View)
    def pairwise(
        self,
        metric: str | None = None,
        *,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """Test every method against every other, with Holm's correction over each dataset's pairs.

        Parameters
        ----------
        metric : str, optional
            A metric's key.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per `dataset` and pair `a` and `b`: `n`, `difference`, `p_value`, `p_holm`, and the `winner` or None.

        Examples
        --------
        >>> len(run.pairwise("mae", dataset="Seabed"))
        6
        """
        results = self._opened.results(preset, dataset, method, **view)
        key = metric or self._opened.first_key(preset)
        return self._by_dataset(results, lambda name: paired.pairwise_tests(results, name, key))

    @takes_options(View)
    def spreads(
        self,
        metric: str | None = None,
        *,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """The numbers of each method's box plot.

        Parameters
        ----------
        metric : str, optional
            The key of a metric with per-image values.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per `dataset` and `method`: `low_whisker`, `lower_quartile`, `median`, `upper_quartile`,
            `high_whisker`, `mean`, and the values of the `outliers`.

        Examples
        --------
        >>> len(run.spreads("mae"))
        8
        """
        results = self._opened.results(preset, dataset, method, **view)
        chosen = results.metric(metric or results.metric(self._opened.first_key(preset)).per_image_key, per_image=True)

        def table_of(name: str) -> pd.DataFrame:
            return pd.DataFrame({"method": own} | box._asdict() for own, box in boxes(results, name, chosen).items())

        return self._by_dataset(results, table_of)

    @takes_options(View)
    def sequences(
        self,
        metric: str | None = None,
        *,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """The mean score of each clip, or other sub-folder.

        Parameters
        ----------
        metric : str, optional
            The key of a metric with per-image values.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per `dataset`, `sequence` and `method`: the `value`, and the count `n` of its frames.

        Examples
        --------
        >>> run.sequences("mae", method="BorderPrior").n.tolist()
        [24, 24]
        """
        results = self._opened.results(preset, dataset, method, **view)
        key = metric or results.metric(self._opened.first_key(preset)).per_image_key

        def table_of(name: str) -> pd.DataFrame:
            means, counts = failures.by_sequence(results, name, key)
            table = pd.DataFrame({"value": means.stack(), "n": counts.stack()})
            return table.rename_axis(["sequence", "method"]).reset_index()

        return self._by_dataset(results, table_of)

    @takes_options(View)
    def image_scores(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The highest score of each anomaly map.

        Parameters
        ----------
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per `dataset`, `method` and `image`: whether it `has_defect`, and its `score`.

        Examples
        --------
        >>> int(evaluator.evaluate("docs/samples/anomaly.zip").image_scores(method="Careful").has_defect.sum())
        20
        """
        results = self._opened.results(preset, dataset, method, **view)
        results.metric("image_auc")
        tables = {cell: anomalies.image_scores(results, *cell) for cell in results.cells if len(results.rows(*cell))}
        return pd.concat(tables, names=["dataset", "method", "row"]).reset_index().drop(columns="row")

    @takes_options(View)
    def slices(
        self,
        facet: str,
        metric: str | None = None,
        *,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """Each method's score on each slice of a facet.

        Parameters
        ----------
        facet : str
            "size", "objects", "border", "shape", "group", "starred", or one of `attributes`.
        metric : str, optional
            A metric's key.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per `dataset`, `slice` and `method`: `n`, `n_expected`, `value`, and its 95% interval from
            `low` to `high`, which is NaN under 10 images.

        Examples
        --------
        >>> run.slices("size", dataset="Seabed", method="BorderPrior").slice.tolist()
        ['size:small', 'size:medium', 'size:large']
        """
        results = self._opened.results(preset, dataset, method, **view)
        key = metric or self._opened.first_key(preset)
        parts = [failures.by_slice(results, name, key, [facet]) for name in results.datasets]
        return pd.concat(parts, ignore_index=True).drop(columns="label")

    @takes_options(View)
    def curve_band(
        self,
        method: str,
        dataset: str,
        curve: str = "f",
        *,
        minus: str | None = None,
        preset: str | None = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """One method's curve, or its difference from another's, with a pointwise 95% band.

        Parameters
        ----------
        method, dataset : str
            Whose curve it is.
        curve : str
            A column of `curves`.
        minus : str, optional
            A method whose curve is taken off, image by image.
        preset : str, optional
            The name of a preset, which gives view options.
        {options}

        Returns
        -------
        DataFrame
            A row per `threshold`: `mean`, `low` and `high`. Without `minus`, also the quantiles of the
            images' curves, `q10`, `q25`, `q50`, `q75` and `q90`.

        Examples
        --------
        >>> gap = run.curve_band("BorderPrior", "Seabed", minus="SpectralResidual")
        >>> bool(gap.low[100] > 0)
        True
        """
        results = self._opened.results(preset, dataset, [method, minus or method], **view)
        return thresholds.band_frame(results, dataset, method, curve, minus)

    @takes_options(View)
    def at_threshold(
        self,
        method: str,
        dataset: str,
        threshold_level: int,
        curve: str = "f",
        *,
        preset: str | None = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """Each image's score at one threshold, and what it loses against the dataset's best.

        Parameters
        ----------
        method, dataset : str
            Whose images they are.
        threshold_level : int
            In 0..255, as in `curves`.
        curve : str
            A column of `curves`.
        preset : str, optional
            The name of a preset, which gives view options.
        {options}

        Returns
        -------
        DataFrame
            A row per image: `image`, `value`, `at_best`, `loss`, and the counts `tp`, `fp`, `tn` and `fn`.

        Examples
        --------
        >>> run.at_threshold("BorderPrior", "Seabed", 128).shape
        (24, 8)
        """
        results = self._opened.results(preset, dataset, method, **view)
        return thresholds.at_threshold(results, dataset, method, curve, threshold_level).images.reset_index(drop=True)

    @takes_options(View)
    def errors(
        self,
        *,
        minus: str | None = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """What each method's pooled IoU loses to each kind of error. The run needs the preset `errors`.

        Parameters
        ----------
        minus : str, optional
            A method whose losses are taken off those of the others.
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset and method: `iou` and the six `err_` keys, which add up to 1. With `minus`, a row per
            dataset, method and `key`: both losses (`a` and `b`) and their `gap`, from `low` to `high`.
            For instances, a row has the count of each kind of error.

        Examples
        --------
        >>> run = evaluator.evaluate("sample_data", preset="errors")
        >>> run.errors(dataset="Seabed", method="ColourContrast", minus="BorderPrior").shape
        (6, 9)
        """
        results = self._opened.results(preset, dataset, method, **view)
        if results.task.has("instances"):
            return error_counts(results)
        return errors.error_shares(results) if minus is None else errors.gaps_from(results, minus)

    @takes_options(View)
    def objects(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """How many objects each method finds, misses and invents. The run needs the preset `errors`.

        Parameters
        ----------
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset and method: `objects`, `found`, `missed`, `invented`, the objects and the recall
            of each size in pixels, and the scores.

        Examples
        --------
        >>> counts = evaluator.evaluate("sample_data", preset="errors").objects(min_object=20)
        >>> bool((counts.found + counts.missed == counts.objects).all())
        True
        """
        return objects.object_counts(self._opened.results(preset, dataset, method, **view))

    @takes_options(View)
    def calibration(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The points of a reliability diagram. They mean little unless the run was scored with `stretch=False`.

        Parameters
        ----------
        {selection}
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method and `bin` of 16 levels: its `pixels`, their mean `confidence`, and their
            `object_share`.

        Examples
        --------
        >>> len(run.calibration(dataset="Seabed", method="BorderPrior"))
        16
        """
        return reliability.reliability(self._opened.results(preset, dataset, method, **view))

    @takes_options(View)
    def explain(
        self,
        method: str,
        dataset: str,
        metric: str,
        value: str | float,
        *,
        preset: str | None = None,
        **view: Unpack[ViewKeywords],
    ) -> pd.DataFrame:
        """Find the variant of a metric that gives a published number.

        Parameters
        ----------
        method, dataset : str
            Whose number it is.
        metric : str
            The key of any mode of the metric.
        value : str or float
            The number as the paper prints it. As text it keeps its last zeros, which make the match stricter.
        preset : str, optional
            The name of a preset. Its view options, and those given here, are tried besides the usual ones.
        {options}

        Returns
        -------
        DataFrame
            A row per variant, the nearest first: `key`, `label`, `options`, `n`, `value`, `gap`, and
            whether it `matches` the printed digits.

        Examples
        --------
        >>> run.explain("BorderPrior", "Meadow", "s", ".808").matches.tolist()[0]
        True
        """
        return published.explain(self._opened.results(preset, **view), dataset, method, metric, str(value)).variants
