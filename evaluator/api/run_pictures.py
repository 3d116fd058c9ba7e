"""The methods of `Run` that draw, for a notebook. The libraries for that load on use."""

import io
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.analysis.paper import with_usual_average
from evaluator.api.keywords import ExportKeywords, ViewKeywords
from evaluator.api.opened import Names, OpenRun
from evaluator.api.requests import Keys
from evaluator.api.signatures import takes_options
from evaluator.options import View
from evaluator.reports.export import figure_export
from evaluator.reports.honouring import check_honoured, refuse_all_but
from evaluator.reports.models.contents import Contents
from evaluator.reports.options import ExportOptions

if TYPE_CHECKING:
    import matplotlib.figure
    import PIL.Image
    import plotly.graph_objects

_SCREEN_DPI = 150
_OF_CHARTS = {"by", "class_score", "of_class", "facts", "difference_from", "look_into", "look_at", "rename_column"}


class Pictures:
    _opened: OpenRun

    def _contents(
        self, kind: str, metrics: Keys, preset: str | None, dataset: Names, method: Names, options: Mapping[str, Any]
    ) -> Contents:
        results = self._opened.results(preset, dataset, method, **View.among(options))
        keys = self._opened.columns(metrics, preset) or self._opened.opening_preset().columns
        return Contents(results, keys, ExportOptions().changed(**ExportOptions.among(options) | {"figure": kind}))

    def _repr_html_(self) -> str:
        from evaluator.reports.html.board import notebook_html

        results = self._opened.results()
        board = build_leaderboard(results, self._opened.opening_preset().columns)
        return notebook_html(with_usual_average(board, results))

    @takes_options(ExportOptions, View)
    def plot(
        self,
        kind: str = "pr",
        *,
        metrics: Keys = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **options: Unpack[ExportKeywords],
    ) -> "plotly.graph_objects.Figure":
        """Any chart of the dashboard.

        Parameters
        ----------
        kind : str
            One that `figure` takes, or "slices", "scatter", "differences", "timeline", "calibration",
            "structures", "volumes" or "scores". All but the curves and the trend are of one dataset.
        metrics : str or iterable of str, optional
            Its first key is the one to show. By default the run's first column.
        {selection}
        {options}

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> run.plot("box", metrics="mae", dataset="Seabed").layout.xaxis.title.text
        'MAE ↓'
        """
        from evaluator.reports.plotly.charts import chart_of

        contents = self._contents(kind, metrics, preset, dataset, method, options)
        refuse_all_but(contents.options, {"figure", *_OF_CHARTS}, "a chart on the screen")
        return chart_of(contents).update_layout(template="plotly_white")

    @takes_options(ExportOptions, View)
    def figure(
        self,
        kind: str = "pr",
        *,
        metrics: Keys = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        names: Mapping[str, str] | None = None,
        ours: str | None = None,
        **options: Unpack[ExportKeywords],
    ) -> "matplotlib.figure.Figure":
        """The figure that `export` would write, to look at or to change.

        Parameters
        ----------
        kind : str
            As `export`'s `figure`.
        metrics : str or iterable of str, optional
            The keys to show. By default the preset's, or those that the run opens with.
        {selection}
        names : mapping, optional
            The name to show for a method.
        ours : str, optional
            The method to highlight.
        {options}

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> run.figure("pr", rename_dataset="Meadow=Fields").axes[0].get_title()
        'Fields'
        """
        from evaluator.reports.matplotlib.figures import paper_figure
        from evaluator.reports.matplotlib.style import saved

        contents = self._contents(kind, metrics, preset, dataset, method, options)
        contents = replace(contents, results=contents.results.labelled(names or {}, ours))
        check_honoured(contents.options, "pdf", contents.results.task.has("thresholds"))
        figure = paper_figure(contents)
        # A notebook shows a figure by itself only once pyplot has been used.
        vars(figure)["_repr_png_"] = partial(saved, figure, contents.results, "png", _SCREEN_DPI)
        return figure

    @takes_options(View)
    def show(
        self,
        image: str | int,
        *,
        metrics: Keys = None,
        preset: str | None = None,
        dataset: Names = None,
        method: Names = None,
        **view: Unpack[ViewKeywords],
    ) -> "PIL.Image.Image":
        """One image's photo and mask, and each method's errors and score.

        Parameters
        ----------
        image : str or int
            Its name, or DATASET/NAME. A volume shows its worst slice, or the one after an @.
        metrics : str or iterable of str, optional
            Its first key is the score to print, and says where the maps are cut.
        {selection}
        {options}

        Returns
        -------
        PIL.Image.Image

        Examples
        --------
        >>> run.show("seabed_01").mode
        'RGB'
        """
        import PIL.Image

        looks = {"image": [str(image)], "errors": True, "scores": True}
        contents = self._contents("qualitative", metrics, preset, dataset, method, {**view, **looks})
        dpi = max(_SCREEN_DPI, 25 * len(contents.results.methods))
        return PIL.Image.open(io.BytesIO(figure_export(contents, "png", dpi).data)).convert("RGB")
