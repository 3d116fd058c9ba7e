"""The public `Run`."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from evaluator import workspace
from evaluator.analysis import (
    classes,
    errors,
    failures,
    objects,
    paired,
    published,
    ranks,
    reliability,
    thresholds,
    tracks,
    training,
)
from evaluator.api.keywords import ExportKeywords, ViewKeywords
from evaluator.api.opened import Names, OpenRun, open_run
from evaluator.api.requests import Keys, PathLike
from evaluator.api.signatures import takes_options
from evaluator.inputs.problems import Problem
from evaluator.inputs.text import read_small_file
from evaluator.options import View
from evaluator.reports.options import ExportOptions
from evaluator.results import frames


class Run:
    """A scored run, from `evaluate` or `load_run`.

    Its tables are arithmetic on stored records, so no view option rereads an image.
    Threads may share a run.

    Examples
    --------
    >>> run = evaluator.evaluate("sample_data")
    >>> run.datasets
    ('Meadow', 'Seabed')
    """

    def __init__(self, opened: OpenRun) -> None:
        self._opened = opened

    def __repr__(self) -> str:
        return f"<Run {self.id}: {len(self.methods)} methods on {', '.join(self.datasets)}>"

    @property
    def id(self) -> str:
        """The name by which `load_run`, the commands and the dashboard find it."""
        return self._opened.id

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods' names."""
        return tuple(self._opened.whole.methods)

    @property
    def datasets(self) -> tuple[str, ...]:
        """The datasets' names."""
        return self._opened.whole.datasets

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that it was scored with, by keyword."""
        return asdict(self._opened.recipe.settings)

    @property
    def problems(self) -> list[Problem]:
        """What was wrong with, or unusual about, its files."""
        return [replace(problem, message=str(problem.message)) for problem in self._opened.whole.source.problems]

    @property
    def ours(self) -> str | None:
        """The method that pages and exports highlight. Setting it stores it with the run."""
        return self._opened.ours

    @ours.setter
    def ours(self, method: str | None) -> None:
        self._opened.set_ours(method)

    @property
    def layout(self) -> pd.DataFrame:
        """Which folders were the masks, the methods and the photos, and which were left out."""
        return pd.DataFrame(map(vars, self._opened.outline), columns=["heading", "where", "contents"])

    @property
    def attributes(self) -> tuple[str, ...]:
        """The names of the attributes that were added to it."""
        return tuple(self._opened.notes.attributes)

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
        preset : str, optional
            The name of a preset, which gives columns and view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
        preset : str, optional
            The name of a preset, which gives columns and view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
        preset : str, optional
            The name of a preset, which gives columns and view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
            self._opened.results(preset, dataset, method, **view), metric or self._opened.whole.usual_key
        )

    @takes_options(View)
    def curves(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The mean curves over the thresholds. Threshold t keeps the pixels whose level is t or more.

        Parameters
        ----------
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method and threshold, 0 up to 255: `dataset`, `method`, `threshold`,
            `precision`, `recall`, `f`, then the other curves.

        Examples
        --------
        >>> curves = run.curves(dataset="Seabed", method="BorderPrior")
        >>> len(curves), float(curves.recall[0])
        (256, 1.0)
        """
        return frames.curves(self._opened.results(preset, dataset, method, **view))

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
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
        parts = [failures.by_slice(results, name, metric or results.usual_key, [facet]) for name in results.datasets]
        return pd.concat(parts, ignore_index=True).drop(columns="label")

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
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
        {options}

        Returns
        -------
        DataFrame
            A row per dataset and method: `iou` and the six `err_` keys, which add up to 1. With `minus`, a row per
            dataset, method and `key`: both losses (`a` and `b`) and their `gap`, from `low` to `high`.

        Examples
        --------
        >>> run = evaluator.evaluate("sample_data", preset="errors")
        >>> run.errors(dataset="Seabed", method="ColourContrast", minus="BorderPrior").shape
        (6, 9)
        """
        results = self._opened.results(preset, dataset, method, **view)
        return errors.error_shares(results) if minus is None else errors.gaps_from(results, minus)

    @takes_options(View)
    def objects(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """How many objects each method finds, misses and invents. The run needs the preset `errors`.

        Parameters
        ----------
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
    def per_class(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The scores of each class, for `task="classes"`.

        Parameters
        ----------
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
        {options}

        Returns
        -------
        DataFrame
            A row per dataset, method and class that occurs: `label`, `name`, `iou`, `dice`, `precision`, `recall`
            and its `pixels` in the masks.

        Examples
        --------
        >>> run = evaluator.evaluate("docs/samples/classes.zip", task="classes", classes="docs/samples/classes.csv")
        >>> run.per_class(method="Careful").name.tolist()
        ['ground', 'pond', 'tree', 'house']
        """
        return classes.per_class(self._opened.results(preset, dataset, method, **view))

    @takes_options(View)
    def confusion(
        self, *, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Unpack[ViewKeywords]
    ) -> pd.DataFrame:
        """The cells of the confusion matrices that are not zero, for `task="classes"`.

        Parameters
        ----------
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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
        preset : str, optional
            The name of a preset, which gives view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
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

    @takes_options(View)
    def compare(
        self,
        a: str,
        b: str,
        metric: str = "s",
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
        metric : str
            A metric's key, but not `f_max_pr`. Classes and objects have no S, and take mIoU and J&F in its place.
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
        key = self._opened.whole.usual_key if metric == "s" else metric
        return paired.compare(self._opened.results(preset, dataset, **view), a, b, key)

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

    def add_attributes(self, path: PathLike, *, encoding: str | None = None) -> str:
        """Store attributes of the images, to slice by with `subset="attribute:value"`.

        Parameters
        ----------
        path : path
            A CSV or .xlsx table with a column of image or sequence names and a column per attribute,
            or a list of names.
        encoding : str, optional
            That of a text file. By default it is detected.

        Returns
        -------
        str
            What was read: the encoding, a few values of each attribute, and names that match no image.

        Examples
        --------
        >>> _ = Path("light.csv").write_text("image,light\\nmeadow_01,dark\\nmeadow_02,bright")
        >>> run.add_attributes("light.csv").splitlines()[0]
        'Read light for 2 images.'
        """
        file = workspace.absolute(path)
        return self._opened.add_attributes(read_small_file(file), file.name, encoding, file).report

    def add_sheet(self, path: PathLike, *, encoding: str | None = None) -> str:
        """Store a methods sheet, in the place of any earlier one. Exports and pages then follow it.

        Parameters
        ----------
        path : path
            A CSV or .xlsx table with a row per method. The columns `method`, `label`, `cite`, `group` and `ours`
            have their meaning, a column `<dataset>/<key>` holds quoted scores, and any other is a fact to show.
        encoding : str, optional
            That of a text file. By default it is detected.

        Returns
        -------
        str
            What was read, and which rows and columns are not shown.

        Examples
        --------
        >>> _ = Path("methods.csv").write_text("method,venue,Meadow/s\\nEarlier,CVPR,.70\\nBorderPrior,,")
        >>> run.add_sheet("methods.csv").splitlines()[0]
        'Read 2 methods and 1 quoted score; facts: venue.'
        """
        file = workspace.absolute(path)
        return self._opened.add_sheet(read_small_file(file), file.name, encoding, file)

    def rename_attribute(self, name: str, new_name: str) -> None:
        """Give an attribute another name.

        Parameters
        ----------
        name, new_name : str
            One of `attributes`, and a name that no other has.

        Returns
        -------
        None

        Examples
        --------
        >>> _ = Path("hard.txt").write_text("meadow_01")
        >>> _ = run.add_attributes("hard.txt")
        >>> run.rename_attribute("hard", "occluded")
        >>> run.attributes
        ('occluded',)
        """
        self._opened.rename_attribute(name, new_name)

    def remove_attribute(self, name: str) -> None:
        """Remove an attribute from all datasets.

        Parameters
        ----------
        name : str
            One of `attributes`.

        Returns
        -------
        None

        Examples
        --------
        >>> _ = Path("hard.txt").write_text("meadow_01")
        >>> _ = run.add_attributes("hard.txt")
        >>> run.remove_attribute("hard")
        >>> run.attributes
        ()
        """
        self._opened.remove_attribute(name)

    @takes_options(ExportOptions, View)
    def export(
        self,
        out: PathLike,
        *,
        metrics: Keys = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        names: Mapping[str, str] | None = None,
        ours: str | None = None,
        **options: Unpack[ExportKeywords],
    ) -> list[str]:
        """Write a table, a figure, a report or the whole run.

        Parameters
        ----------
        out : path
            The file. Its extension gives the format: .tex, .md, .csv, .json, .xlsx, .pdf, .svg, .png,
            .html, .npy or .maskboard.
        metrics : str or iterable of str, optional
            The keys of the columns. By default the preset's, or those that the run opens with.
        preset : str, optional
            The name of a preset, which gives columns and view options.
        dataset, method : str or sequence of str, optional
            Only these, in this order.
        names : mapping, optional
            The name to show for a method.
        ours : str, optional
            The method to highlight. By default `Run.ours`.
        {options}

        Returns
        -------
        list of str
            Warnings: that a LaTeX table or a figure will not fit a page, or that the sheet quotes other scores.

        Examples
        --------
        >>> run.export("table.tex", names={"BorderPrior": "Ours"}, ours="BorderPrior", leading_zero=False)
        []
        >>> "Ours & " in Path("table.tex").read_text("utf-8")
        True
        """
        results = self._opened.results(preset, dataset, method, **View.among(options)).labelled(names or {}, ours)
        keys = self._opened.columns(metrics, preset) or self._opened.opening_preset().columns
        return self._opened.export_file(
            results, keys, Path(out), ExportOptions().changed(**ExportOptions.among(options))
        )


def load_run(id_or_path: PathLike) -> Run:
    """Open a stored run.

    Parameters
    ----------
    id_or_path : str or path
        A run's id, "latest", a run's folder, or a shared `.maskboard` file.

    Returns
    -------
    Run

    Examples
    --------
    >>> evaluator.load_run("latest").id == run.id
    True
    """
    return Run(open_run(id_or_path))
