"""The public `Recorder`: scoring inside a training loop."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any, Self, Unpack

from evaluator.api.keywords import SettingKeywords
from evaluator.api.opened import OpenRun
from evaluator.api.requests import Keys, make_recipe
from evaluator.api.run import Run
from evaluator.api.signatures import takes_options
from evaluator.engine.recording import Pair, Step, npy_bytes
from evaluator.errors import InputError
from evaluator.inputs.formats.tensors import as_batch, as_image
from evaluator.inputs.names import is_image, split_extension
from evaluator.inputs.problems import KINDS
from evaluator.inputs.submissions import Submission
from evaluator.inputs.text import printable
from evaluator.metrics.registry import find_metric, keys_needing_photos, parse_keys
from evaluator.options import Settings, View
from evaluator.storage import commits
from evaluator.storage.notes import Notes
from evaluator.storage.presets import BUILT_IN, find_preset, usual_preset
from evaluator.storage.recorded import RecordedRun


def _image_name(name: Any) -> str:
    """As that of a file: without its extension, and with its folder as the group unless it is absolute."""
    text = os.fspath(name) if isinstance(name, os.PathLike) else str(name.item() if hasattr(name, "item") else name)
    text = printable(text).replace("\\", "/")
    path = PureWindowsPath(text)  # It knows the roots of every system.
    text = path.name if path.root else text.strip("/")
    if not text:
        raise InputError("An image's name is empty.")
    return split_extension(text)[0] if is_image(text) else text


class Recorder:
    """Scores batches as they leave a model, and stores each step in a run that the dashboard shows at once.

    Recorders with one `name` write to one run: after a crash, from several processes, and for other methods,
    seeds and datasets. Use each from one thread.

    Parameters
    ----------
    name : str
        The run's name.
    method, dataset : str
        Whose maps these are, and of what. By default the method is called as the run.
    seed : str or int, optional
        One of several repeats of the method.
    preset : str, optional
        The name of a preset, which gives metrics, view options and the stretch.
    metrics : str or iterable of str, optional
        The keys of extra metrics to compute besides the standard ones.
    keep : int
        Each step keeps, for the viewer, the maps of so many fixed images and of so many of its worst.
    **settings
        Those of `evaluate`, such as `logits` and `stretch`.

    Examples
    --------
    >>> recorder = evaluator.Recorder("exp42", method="Ours", dataset="val")
    >>> recorder.add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
    >>> recorder.commit(step=1)["dice_bin"]
    1.0
    """

    @takes_options(Settings)
    def __init__(
        self,
        name: str,
        *,
        method: str | None = None,
        dataset: str = "val",
        seed: str | int | None = None,
        preset: str | None = None,
        metrics: Keys = None,
        keep: int = 8,
        **settings: Unpack[SettingKeywords],
    ) -> None:
        if not (str(name).strip() and str(dataset).strip()) or seed == "":
            raise InputError("A recorder's name, dataset and seed must not be empty.")
        if keep < 0:
            raise InputError(f"keep must be 0 or more, not {keep}.")
        chosen = find_preset(preset) if preset else None
        keys = parse_keys(metrics or ())
        self._recipe = make_recipe(preset=chosen, metrics=keys, **settings)
        if needy := keys_needing_photos(self._recipe.metrics):
            raise InputError(f"{needy[0]} needs the photos, which a recorder does not take.")
        self._name = str(name)
        self._dataset = str(dataset)
        self._submission = Submission(str(method or name), None if seed is None else str(seed))
        self._notes = Notes(
            self._name, preset=chosen, columns=keys and parse_keys([*(chosen.columns if chosen else ()), *keys])
        )
        self._keep = keep
        self._step = self._new_step()
        self._warned: set[str] = set()
        commits.check_resumable(self._name, self._recipe)

    def _new_step(self) -> Step:
        settings = self._recipe.settings
        columns = self._notes.columns or (self._notes.preset or BUILT_IN[usual_preset(settings)]).columns
        return Step(self._recipe, self._keep, find_metric(columns[0], settings.task))

    def add(self, predictions: Any, masks: Any, names: Iterable[Any] | None = None) -> None:
        """Score a batch. After an error nothing of it counts, and the earlier batches stay.

        Parameters
        ----------
        predictions, masks : array, tensor or list of them
            Shaped (B, H, W) or (B, 1, H, W), or a list of maps of any sizes. They are read as `.npy` files
            of them would be, and each prediction is resized to its mask. For classes, predictions may be
            scores shaped (B, C, H, W).
        names : iterable, optional
            A name for each image, the same in every step. An image that comes twice counts once. A folder is
            its group, but of an absolute path only the file's name counts. Without names
            the images are numbered as they come, which suits one process that does not shuffle.

        Returns
        -------
        None

        Examples
        --------
        >>> evaluator.Recorder("exp42").add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
        """
        maps = as_batch(predictions, "The predictions")
        truths = as_batch(masks, "The masks")
        if names is None:
            names = range(len(self._step), len(self._step) + len(maps))
        images = [_image_name(name) for name in ([names] if isinstance(names, str | os.PathLike) else names)]
        if not len(maps) == len(truths) == len(images):
            raise InputError(f"The batch has {len(maps)} predictions, {len(truths)} masks and {len(images)} names.")
        pairs = []
        for image, values, truth in zip(images, maps, truths, strict=True):
            of_map = npy_bytes(as_image(values, f"The prediction for {image}", self._recipe.settings.task != "binary"))
            pairs.append(Pair(image, of_map, npy_bytes(as_image(truth, f"The mask of {image}"))))
        self._step.add(pairs)

    def merge(self, *others: Self) -> Self:
        """Take over what other recorders have not yet committed, such as those gathered from other processes.

        Parameters
        ----------
        *others : Recorder
            Of the same method, seed, dataset, settings and metrics.

        Returns
        -------
        Recorder
            This one.

        Examples
        --------
        >>> other = evaluator.Recorder("exp42")
        >>> other.add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
        >>> evaluator.Recorder("exp42").merge(other).commit(step=2)["mae"]
        0.0
        """
        own = self._submission, self._dataset, self._recipe
        if any((other._submission, other._dataset, other._recipe) != own for other in others):
            raise InputError("Only recorders of the same method, seed, dataset, settings and metrics can be merged.")
        for other in others:
            self._step.absorb(other._step)
        return self

    def commit(self, step: int | None = None) -> dict[str, float]:
        """Store the batches since the last commit as one step, whole or not at all.

        Parameters
        ----------
        step : int, optional
            The epoch or iteration. If it was committed before, the newer scores of its images count.

        Returns
        -------
        dict
            The step's score for each key, as it is now stored: with what other processes have committed so far.

        Examples
        --------
        >>> recorder = evaluator.Recorder("exp42", seed=0)
        >>> recorder.add([[[0.1, 0.9]]], [[[0, 1]]], ["first"])
        >>> recorder.commit(step=3)["iou_bin"]
        1.0
        """
        if not self._step:
            raise InputError("There is nothing to commit. Add a batch first.")
        submission = self._submission._replace(step=View(step=step).step)
        key = commits.cell_key(self._dataset, submission)
        with commits.committing(self._name, key, self._recipe, self._notes) as folder:
            self._step.write(folder, self._dataset, submission)
            for mask in self._step.kept_masks:
                commits.keep_mask(self._name, folder, mask)
        self._step = self._new_step()

        stored = OpenRun(RecordedRun(commits.recorded_folder(self._name), cell_key=key))
        view = self._notes.preset.view if self._notes.preset else View()
        results = stored.whole.in_view(replace(view, select=None, threshold_from=None, step=None, seed=None))
        for problem in results.problems:
            if KINDS[problem.kind].severity != "note" and problem.kind not in self._warned:
                self._warned.add(problem.kind)
                warnings.warn(problem.text, stacklevel=2)
        scores = results.scores(self._dataset, submission.method)
        keys = dict.fromkeys([*results.reported_keys, *self._recipe.metrics])
        return {key: scores.value(results.metric(key), results.view) for key in keys}

    @property
    def run(self) -> Run:
        """All that has been committed under this name so far."""
        folder = commits.recorded_folder(self._name)
        if not folder.exists():
            raise InputError(f"Nothing has been committed to {self._name} yet.")
        return Run(OpenRun(RecordedRun(folder)))
