"""Checking files and scoring them, at once or as a job in the background."""

import dataclasses
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, Unpack

from evaluator import workspace
from evaluator.api.arrays import as_paths
from evaluator.api.keywords import EvaluateKeywords
from evaluator.api.opened import OpenRun, open_run
from evaluator.api.own_metrics import Metrics, keys_and_functions, with_functions
from evaluator.api.requests import PathLike, Paths, make_recipe
from evaluator.api.run import Run
from evaluator.api.signatures import takes_options
from evaluator.engine import checking, cluster, growing, name_clashes
from evaluator.engine.jobs import Jobs
from evaluator.engine.progress import Monitor, Progress
from evaluator.engine.scoring import Resources, Scoring
from evaluator.errors import InputError
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.layout import stated, training
from evaluator.inputs.layout.file_sets import Layout
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.patterns import Pattern, is_pattern
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.problems import Problem
from evaluator.inputs.text import read_small_file
from evaluator.options import Settings, View
from evaluator.results.attributes import read_attributes
from evaluator.results.choices import check_choices, keys_to_choose_by
from evaluator.results.sheet_reading import read_sheet
from evaluator.results.slices import check_subset, check_unit
from evaluator.storage import store
from evaluator.storage.combining import combine_runs
from evaluator.storage.notes import Notes, read_notes, update_notes
from evaluator.storage.opening import find_run, find_stopped_run
from evaluator.storage.presets import find_preset
from evaluator.tasks import recognising
from evaluator.tasks.registry import check_options, task_of

OnProgress = Callable[[Progress], None]


def _with_attributes(plan: Plan, run_id: str, file: PathLike, encoding: str | None) -> Plan:
    path = workspace.absolute(file)
    names = {dataset.name: dataset.images for dataset in plan.datasets}
    read = read_attributes(names, read_small_file(path), path.name, encoding)
    update_notes(store.folder_of(run_id), lambda old: old.with_attributes(read.attributes).with_table_file(path))
    return dataclasses.replace(plan, problems=(*plan.problems, Problem("reading", path.name, read.report)))


def _with_sheet(plan: Plan, run_id: str, file: PathLike, encoding: str | None, base: OpenRun | None) -> Plan:
    path = workspace.absolute(file)
    methods = list(dict.fromkeys([*(base.whole.methods if base else ()), *plan.methods]))
    datasets = list(
        dict.fromkeys([*(base.whole.datasets if base else ()), *(dataset.name for dataset in plan.datasets)])
    )
    read = read_sheet(methods, datasets, read_small_file(path), path.name, encoding)
    update_notes(store.folder_of(run_id), lambda old: old.with_sheet(read.sheet, methods).with_table_file(path))
    return dataclasses.replace(plan, problems=(*plan.problems, Problem("reading", path.name, read.report)))


def _check_view(plan: Plan, run_id: str, view: View, base: OpenRun | None) -> None:
    submissions = {dataset.name: list(dataset.submissions.values()) for dataset in plan.datasets}
    for dataset in base.stored.datasets if base else ():
        submissions.setdefault(dataset, []).extend(base.stored.submissions(dataset) if base else ())
    check_choices(view, submissions, [submission for of_dataset in submissions.values() for submission in of_dataset])
    attributes = read_notes(store.folder_of(run_id)).attributes
    check_subset(view.subset, {dataset.name: dataset.images for dataset in plan.datasets}, attributes)
    if view.unit:
        check_unit(view.unit, attributes)


@takes_options(Settings, View)
def evaluate(
    *sources: Paths,
    gt: Any = None,
    preds: Any = None,
    images: Any = None,
    region: PathLike | None = None,
    dataset_json: PathLike | None = None,
    method_json: Paths = None,
    attributes: PathLike | None = None,
    sheet: PathLike | None = None,
    add_to: PathLike | None = None,
    replace: bool = False,
    encoding: str | None = None,
    preset: str | None = None,
    metrics: Metrics = None,
    name: str = "",
    workers: int | None = None,
    cache: bool = True,
    client: Any = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[EvaluateKeywords],
) -> Run:
    """Score folders or archives of predictions against masks, and store the run.

    Bad files are left out and listed in `Run.problems`. The settings are fixed for the run. The view
    options, from `beta2` on, become the defaults of the returned `Run` and are not stored.

    Parameters
    ----------
    *sources : path or iterable of paths
        Folders or archives whose layout is detected.
    gt : path, iterable of paths or mapping, optional
        The masks; as a mapping, by the name of their dataset. Here and in the next two, a path may be a
        pattern with `{dataset}`, `{method}`, `{group}` and `{image}`, which no detection touches. All three
        also take arrays or tensors: a sequence of them, a mapping by the images' names, or such by dataset.
    preds : path, iterable of paths or mapping, optional
        The predictions; as a mapping, by the name of their method. Patterns may have `{seed}` and `{step}`.
    images : path or iterable of paths, optional
        The photos.
    region : path, optional
        Masks of the pixels that count, such as a field of view: a folder, a pattern, or one image for all.
    dataset_json, method_json : path, optional
        PySODEvalToolkit's configs, in the place of all the above. There may be several of methods.
    attributes : path, optional
        A table of attributes to store with the run; see `Run.add_attributes`.
    sheet : path, optional
        A methods sheet to store with the run; see `Run.add_sheet`.
    add_to : str or path, optional
        A run, as `load_run` takes it. The new run has its stored methods as well, and its settings, metrics
        and notes. Without masks among the sources, that run's are used. Without any source, its own files are
        scored again, to add `metrics`.
    replace : bool
        With `add_to`, let a method whose detected name that run already has take its row. Without it, only a
        name that was given in `preds` does.
    encoding : str, optional
        That of text files, and of names in archives that do not state theirs. By default it is detected.
    preset : str, optional
        The name of a preset, which gives metrics, view options and the stretch. The run opens with it.
    metrics : str, function or iterable of them, optional
        The keys of extra metrics to compute besides the standard ones, and functions of your own; see `Metric`.
    name : str
        The run's name. By default that of its sources.
    workers : int, optional
        How many threads score. By default as many as the process has cores.
    cache : bool
        Reuse the records of pairs that were scored before, and keep the new ones.
    client, scheduler : optional
        A Dask client, or the address of a Dask scheduler, to score on a cluster.
    progress : callable, optional
        Called as the work goes on, with an object that has `stage`, `done`, `total` (pairs) and `run_id`.
    {options}

    Returns
    -------
    Run

    Raises
    ------
    AmbiguousInput
        If the files can be read in several ways. Its `choices` are the keywords to add for each.
    MaskboardError
        If an option is wrong or nothing can be scored. Its message names the cause.

    Examples
    --------
    >>> run = evaluator.evaluate(gt="sample_data/gt", preds={"Ours": "sample_data/pred/BorderPrior"}, metrics="hd95")
    >>> run.methods
    ('Ours',)
    """
    base = open_run(add_to) if add_to is not None else None
    chosen = find_preset(preset) if preset else base.notes.preset if base else None
    metrics, functions = keys_and_functions(metrics)
    view = (chosen.view if chosen else View()).changed(**View.among(options))
    recipe = make_recipe(
        sources,
        **as_paths(gt=gt, preds=preds, images=images),
        region=region,
        dataset_json=dataset_json,
        method_json=method_json,
        encoding=encoding,
        preset=chosen,
        metrics=[*metrics, *keys_to_choose_by(view)],
        view=view,
        base=base.as_base() if base else None,
        replaces=replace,
        **Settings.among(options),
    )
    if base and not recipe.paths:
        recipe = dataclasses.replace(base.with_metrics(recipe.metrics), settings=recipe.settings)
    check_options(view, task_of(recipe.settings))
    notes = base.notes if base else Notes()
    beside = chosen.columns if chosen else (notes.columns or base.opening_preset().columns) if base else ()
    columns = (*beside, *metrics) if metrics else notes.columns
    columns = tuple(dict.fromkeys([*columns, *(metric.name for metric in functions)])) if columns else ()
    notes = dataclasses.replace(notes, name=name or notes.name, preset=chosen, columns=columns)

    def review(plan: Plan) -> Plan:
        """Read the user's tables and check the view as soon as the names are known, before the slow part."""
        if attributes is not None:
            plan = _with_attributes(plan, scoring.id, attributes, recipe.encoding)
        if sheet is not None:
            plan = _with_sheet(plan, scoring.id, sheet, recipe.encoding, base)
        _check_view(plan, scoring.id, view, base)
        return plan

    with cluster.connect(scheduler) if scheduler else nullcontext(client) as connected:
        resources = Resources(workers, cache, connected)
        scoring = Scoring.new(recipe, notes)
        stored = scoring.run(resources, Monitor(progress, scoring.id), review)
    return Run(OpenRun(with_functions(stored, functions), view))


def combine(*runs: "PathLike | Run", name: str = "") -> Run:
    """Store several runs as one, from their records alone: neither their maps nor the cache are needed.

    Datasets pair by their masks, whatever they are called. The runs themselves stay as they are.

    Parameters
    ----------
    *runs : Run, id or path
        Two or more, as `load_run` takes them. Where they differ in names, notes or sheets, the first has its way.
    name : str
        The new run's name. By default theirs, joined.

    Returns
    -------
    Run

    Raises
    ------
    MaskboardError
        If their settings differ, or a dataset's masks do, or they have different maps under one method's name.

    Examples
    --------
    >>> later = evaluator.evaluate(gt="sample_data/gt", preds={"Later": "sample_data/pred/BorderPrior"})
    >>> evaluator.combine(run, later).methods[-1]
    'Later'
    """
    if len(runs) < 2:
        raise InputError("Give at least two runs to combine.")
    stored = [run._opened.stored if isinstance(run, Run) else find_run(run) for run in runs]
    return Run(OpenRun(combine_runs(stored, name)))


def resume(id_or_path: str, workers: int | None = None, progress: OnProgress | None = None) -> OpenRun:
    resources = Resources(workers)
    scoring = Scoring.resume(find_stopped_run(id_or_path))
    return OpenRun(scoring.run(resources, Monitor(progress, scoring.id)))


def start_job(recipe: Recipe, notes: Notes, jobs: Jobs, roots: Roots) -> str:
    """Score in the background. Returns the new run's id."""
    return jobs.start(Scoring.new(recipe, notes), Resources(roots=roots)).run_id


def resume_job(run_id: str, jobs: Jobs, roots: Roots) -> None:
    jobs.start(Scoring.resume(run_id), Resources(roots=roots))


def find_layout(recipe: Recipe, roots: Roots = ANYWHERE) -> Layout:
    """What the recipe's sources hold, before its corrections."""
    return growing.find_layout(recipe, roots)


def taken_names(recipe: Recipe, layout: Layout, plan: Plan, roots: Roots = ANYWHERE) -> list[str]:
    """Return the methods whose maps would replace others of that name in the run that is added to."""
    base = growing.open_base(recipe, roots)
    return name_clashes.taken_names(recipe, layout, plan, base) if base else []


def count_matches(source: Source, roots: Roots = ANYWHERE, encoding: str | None = None) -> str:
    """What a pattern matches, in words. A plain folder counts as the pattern of all that is in it."""
    path = roots.check(source.path)
    return stated.count_matches(Pattern(path if is_pattern(path) else path / "**" / "{image}", roots), encoding)


def find_joining_patterns(recipe: Recipe, layout: Layout, plan: Plan, roots: Roots = ANYWHERE) -> tuple[Source, ...]:
    """Patterns that would read methods such as seed_0 and epoch_10 as seeds and steps; none if there are no such."""
    return training.joining_patterns(recipe, layout, plan, roots)


def recognise(plan: Plan, recipe: Recipe, roots: Roots = ANYWHERE) -> recognising.Recognition:
    """Return the settings that a sample of the files calls for, or raise `AmbiguousInput`."""
    return recognising.recognise(plan, recipe, roots)


def check(plan: Plan, settings: Settings, quick: bool = False, progress: OnProgress | None = None) -> checking.Check:
    """Read the files as scoring would: all of them, or if `quick` as many as a couple of seconds allow."""
    most_pairs = checking.quick_sample_size(plan) if quick else None
    return checking.check_files(plan, settings, most_pairs, Monitor(progress))
