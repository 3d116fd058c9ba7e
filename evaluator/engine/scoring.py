"""Scoring a run, from its recipe to its tables."""

import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, Timeout

from evaluator import own_files, workspace
from evaluator.advice import Use
from evaluator.engine import cluster, growing
from evaluator.engine.cache import Cache
from evaluator.engine.executors import Executor, JobSize, default_workers, processes_for, threads
from evaluator.engine.name_clashes import check_guessed_names
from evaluator.engine.passes import Pass, typical_pixels
from evaluator.engine.progress import Monitor
from evaluator.engine.reuse import file_range_with_cache, score_with_cache
from evaluator.engine.saving import RunWriter
from evaluator.engine.units import Unit, pixel_weight, score_unit
from evaluator.engine.warmup import COMPILING, load_measures
from evaluator.errors import Cancelled, InputError, StorageError
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.files.zips import close_zips
from evaluator.inputs.layout.corrections import apply_corrections
from evaluator.inputs.layout.describing import OutlineRow
from evaluator.inputs.layout.doubts import question_about_methods
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.recipe import Recipe, plan_of
from evaluator.inputs.layout.training import with_joining_note
from evaluator.inputs.names import some_of
from evaluator.inputs.pixels.ranges import file_range
from evaluator.storage import store, tidying
from evaluator.storage.manifest import FORMAT, Manifest, program_version
from evaluator.storage.notes import Notes
from evaluator.storage.own_values import carry_over
from evaluator.storage.stored import StoredRun
from evaluator.tasks.doubts import question_about_values
from evaluator.tasks.outcomes import UnitResult
from evaluator.tasks.recognising import check_one_foreground, recognise
from evaluator.tasks.registry import extra_keys, task_of

Review = Callable[[Plan], Plan]
WAITING = "Waiting for another job to finish"


@dataclass(frozen=True)
class Resources:
    """What scoring may use. None of it changes a number."""

    workers: int | None = None
    cache: bool = True
    client: Any = None  # a Dask client
    roots: Roots = ANYWHERE

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError(f"workers must be at least 1, not {self.workers}.")


@contextmanager
def taking_turn(monitor: Monitor) -> Iterator[None]:
    """One job at a time in a workspace, whichever process it is in, so that jobs do not fight over cores."""
    turn = workspace.lock("scoring")
    while not turn.is_locked:
        monitor.check()
        with workspace.writing(), suppress(Timeout):
            turn.acquire(timeout=0.2)
        if not turn.is_locked:
            monitor.begin(WAITING)
    try:
        yield
    finally:
        turn.release()


def _choose_executor(
    size: JobSize, workers: int, client: Any, cache: Cache | None, monitor: Monitor
) -> AbstractContextManager[Executor]:
    score: Callable[[Unit], UnitResult] = score_unit
    if client is not None:  # Each thread waits for one unit on the cluster.
        score = partial(cluster.score_remotely, client=client, monitor=monitor)
        workers = min(max(3 * cluster.cluster_threads(client), workers), 256)
    elif processes := processes_for(size, workers, uses_cache=cache is not None):
        return nullcontext(processes)
    return threads(partial(score_with_cache, cache=cache, compute=score) if cache else score, workers)


class Scoring:
    """A claimed run that is yet to be scored."""

    def __init__(self, manifest: Manifest, lock: BaseFileLock, is_new: bool) -> None:
        self.id = manifest.id
        self._manifest = manifest
        self._lock = lock
        self._is_new = is_new

    @classmethod
    def new(cls, recipe: Recipe, notes: Notes | None = None) -> "Scoring":
        notes = notes or Notes()
        return cls(*store.create(recipe, replace(notes, name=notes.name or recipe.default_name)), is_new=True)

    @classmethod
    def resume(cls, run_id: str) -> "Scoring":
        info = store.describe(run_id)
        if info.manifest is None or info.state not in ("interrupted", "cancelled"):
            raise StorageError(info.error or f"Run {run_id} is {info.state}, so there is nothing to resume.")
        manifest = replace(info.manifest, status="started", format=FORMAT, version=program_version())
        return cls(manifest, store.claim(run_id), is_new=False)

    def run(self, resources: Resources, monitor: Monitor, review: Review = lambda plan: plan) -> StoredRun:
        """`review` sees the plan before anything is scored, and may refuse it or add to its problems."""
        unpacked_before = set(own_files.on_shelf("unpacked"))
        try:
            if not self._is_new:
                store.save_manifest(self._manifest)
            with taking_turn(monitor):
                if self._manifest.recipe.base:
                    self._score_on_its_base(resources, monitor, review)
                else:
                    self._score(resources, monitor, review)
        except Cancelled:
            store.save_manifest(replace(self._manifest, status="cancelled"))
            raise
        except InputError:
            if self._is_new:
                with workspace.writing():
                    store.remove_folder(store.folder_of(self.id))  # There is nothing to resume.
                tidying.remove_unused(set(own_files.on_shelf("unpacked")) - unpacked_before)
            raise
        finally:
            self._lock.release()
            close_zips()
        return store.open_run(self.id)

    def _score_on_its_base(self, resources: Resources, monitor: Monitor, review: Review) -> None:
        scratch = workspace.folder("runs", f".{self.id}-new")
        try:
            self._score(resources, monitor, review, scratch)
            base = growing.open_base(self._manifest.recipe, resources.roots)
            assert base is not None
            new = carry_over(base, StoredRun(scratch))
            store.save_manifest(growing.merge(store.folder_of(self.id), self._manifest, base, new))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _score(self, resources: Resources, monitor: Monitor, review: Review, folder: Path | None = None) -> None:
        recipe = self._manifest.recipe
        monitor.begin("Listing the files")
        layout = apply_corrections(growing.find_layout(recipe, resources.roots), recipe.corrections)
        if layout.question and recipe.may_ask:
            raise layout.question.as_error()
        plan = review(with_joining_note(recipe, layout, plan_of(recipe, layout, resources.roots), resources.roots))
        if base := growing.open_base(recipe, resources.roots):
            check_guessed_names(recipe, layout, plan, base)
        recognition = recognise(plan, recipe, resources.roots)
        extras = extra_keys(recipe.metrics, task_of(recognition.settings))
        recipe = replace(recipe, settings=recognition.settings, metrics=extras, possible_tasks=())
        if recognition.why:
            line = OutlineRow("Task", recipe.settings.task, f"recognised: {recognition.why}")
            plan = replace(plan, outline=(*plan.outline, line))
        self._manifest = replace(self._manifest, recipe=replace(recipe, may_ask=False))
        if unknown := [method for method in recipe.settings.invert if method not in plan.methods and not recipe.base]:
            raise InputError(f"There is no method {unknown[0]} to invert. The methods are {some_of(plan.methods, 8)}.")
        task = task_of(recipe.settings)
        measures = task.measures_for(recipe.metrics)
        needy = task.keys_needing_photos(recipe.metrics)
        if needy and not any(any(dataset.photos) for dataset in plan.datasets):
            raise InputError(f"{needy[0]} needs the photos, and none were found. Give them with ", Use("images"), ".")
        names = [measure.name for measure in measures]
        load_measures(task, names, lambda: monitor.begin(COMPILING))
        workers = resources.workers or default_workers()
        size = JobSize(plan.pairs, math.ceil(typical_pixels(plan) * pixel_weight(task, names)))
        with (
            closing(Cache()) if resources.cache else nullcontext() as cache,
            _choose_executor(size, workers, resources.client, cache, monitor) as executor,
        ):
            range_of = partial(file_range_with_cache, cache=cache) if cache else file_range
            scoring = Pass(executor, recipe.settings, measures, monitor, range_of)
            monitor.begin("Scoring", plan.pairs)
            writer = RunWriter(self._manifest, plan, measures, folder, workers)
            for dataset in plan.datasets:
                scored = scoring.over(dataset)
                if not recognition.saw_labels:
                    check_one_foreground(scored)
                writer.add(scored)
        given = [source.path for source in recipe.sources if source.role == "prediction"]
        if recipe.may_ask and (question := question_about_methods(layout, writer.problems, given)):
            raise question.as_error()
        if recipe.may_ask and (doubt := question_about_values(writer.problems, recipe.settings)):
            raise doubt
        writer.finish()
