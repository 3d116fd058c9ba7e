"""The public `Run`."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from evaluator.api.keywords import ExportKeywords
from evaluator.api.opened import Names, OpenRun, open_run
from evaluator.api.own_metrics import Metrics
from evaluator.api.requests import Keys, PathLike
from evaluator.api.run_analyses import Analyses
from evaluator.api.run_notes import AddedFiles
from evaluator.api.run_pictures import Pictures
from evaluator.api.run_tables import ScoreTables
from evaluator.api.signatures import takes_options
from evaluator.inputs.problems import Problem
from evaluator.options import View
from evaluator.reports.options import ExportOptions


class Run(ScoreTables, Analyses, Pictures, AddedFiles):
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

    def add_metrics(self, metrics: Metrics) -> "Run":
        """Make a run that has these metrics too. Only they are computed, as far as the cache has the rest.

        Parameters
        ----------
        metrics : str, function or iterable of them
            Keys, or functions of your own; see `Metric`.

        Returns
        -------
        Run
            A new one. This one stays as it is.

        Examples
        --------
        >>> "hd95" in run.add_metrics("hd95").summary()
        True
        """
        from evaluator.api.scoring import evaluate

        return evaluate(add_to=self._opened.stored.folder, metrics=metrics)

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
        {selection}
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
