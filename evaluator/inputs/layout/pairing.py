"""Pairing a layout's files by name, never by order."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from evaluator.advice import Message, Use, joined
from evaluator.errors import IncompleteInput, InputError
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.formats.readers import same_picture
from evaluator.inputs.layout.describing import OutlineRow, outline
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.layout.seeds import joining_folds, seeds_without_a_dataset
from evaluator.inputs.names import counted, fold, folder_key, natural_key, some_of, without_hashes
from evaluator.inputs.problems import Problem, ProblemKind, group_problems
from evaluator.inputs.submissions import Submission, last_steps
from evaluator.options import LabelClass

_LAST_WORD = re.compile(r"[-_. ][^\W\d_][^-_. /]*$")
Same = Callable[[FileRef, FileRef], bool]


@dataclass(frozen=True)
class DatasetPlan:
    """Each tuple has an entry for each image, in natural order; None where there is no usable file."""

    name: str
    images: tuple[str, ...]
    masks: tuple[FileRef | None, ...]
    photos: tuple[FileRef | None, ...]
    predictions: dict[str, tuple[FileRef | None, ...]]  # by the names of the submissions
    submissions: dict[str, Submission]
    regions: tuple[FileRef | None, ...] = ()  # empty without --region

    @cached_property
    def finished(self) -> list[str]:
        """The submissions without the earlier checkpoints, which may well be blank or equal to each other."""
        return [submission.name for submission in last_steps(self.submissions.values())]


@dataclass(frozen=True)
class Plan:
    datasets: tuple[DatasetPlan, ...]
    methods: tuple[str, ...]
    problems: tuple[Problem, ...]
    mask_sources: tuple[str, ...] = ()
    outline: tuple[OutlineRow, ...] = ()
    classes: tuple[LabelClass, ...] = ()  # that its annotation files name
    has_normal_images: bool = False  # They came without masks, and were given empty ones.

    @property
    def headline(self) -> str:
        return headline(len(self.methods), len(self.datasets), self.pairs)

    @cached_property
    def pairs(self) -> int:
        return sum(
            bool(mask and file)
            for dataset in self.datasets
            for files in dataset.predictions.values()
            for mask, file in zip(dataset.masks, files, strict=True)
        )


def headline(methods: int, datasets: int, pairs: int) -> str:
    return ", ".join([counted(methods, "method"), counted(datasets, "dataset"), counted(pairs, "pair")])


def _by_image(files: Iterable[NamedFile]) -> dict[str, list[FileRef]]:
    by_image: dict[str, list[FileRef]] = {}
    for image, file in files:
        by_image.setdefault(image, []).append(file)
    return by_image


class _Dataset:
    def __init__(self, name: str, masks: list[FileSet], same: Same, problems: list[Problem]) -> None:
        self.name = name
        self._same = same
        self._problems = problems
        by_image = _by_image(named for file_set in masks for named in file_set.files)
        self._short = without_hashes(by_image)
        by_image = {self._short[image]: files for image, files in by_image.items()}
        self.images = sorted(by_image, key=natural_key)
        self._rows = {image: row for row, image in enumerate(self.images)}
        self._folded: dict[str, list[int]] = {}
        for row, image in enumerate(self.images):
            self._folded.setdefault(fold(image), []).append(row)
        self.masks = tuple(self._only(by_image[image], "", image) for image in self.images)
        self._shown = [by_image[image][0].shown for image in self.images]

    def _report(self, kind: ProblemKind, path: str, message: str, method: str, image: str = "") -> None:
        self._problems.append(Problem(kind, path, message, self.name, method, image))

    def _only(self, files: list[FileRef], method: str, image: str) -> FileRef | None:
        """The one file for an image. Copies of it are no tie."""
        if len(files) == 1 or all(self._same(files[0], other) for other in files[1:]):
            return files[0]
        for file in files:
            self._report("ambiguous", file.shown, "Different files have this image's name. Keep one.", method, image)
        return None

    def _candidates(self, sets: list[FileSet]) -> tuple[dict[int, list[FileRef]], list[FileRef], list[FileRef]]:
        """The best candidates by row, the files that lost to them, and the files without a mask."""
        exact: dict[int, list[FileRef]] = {}
        close: dict[int, list[FileRef]] = {}
        others = []
        files_of_sets = [named for file_set in sets for named in file_set.files]
        short = without_hashes(image for image, _ in files_of_sets if image not in self._short)
        for given, file in files_of_sets:
            image = self._short.get(given) or short[given]
            if (row := self._rows.get(image)) is not None:
                exact.setdefault(row, []).append(file)
            elif len(rows := self._folded.get(fold(image), [])) == 1:
                close.setdefault(rows[0], []).append(file)
            else:
                others.append(NamedFile(image, file))
        losers = [file for row, files in close.items() if row in exact for file in files]
        best = close | exact
        strays: list[FileRef] = []
        for image, file in others:  # 0001_crf is a second candidate for 0001.
            (losers if self._rows.get(_LAST_WORD.sub("", image)) in best else strays).append(file)
        return best, losers, strays

    def photos(self, sets: list[FileSet]) -> tuple[FileRef | None, ...]:
        best, _, _ = self._candidates(sets)
        return tuple(best[row][0] if row in best else None for row in range(len(self.images)))

    def predictions(self, method: str, sets: list[FileSet]) -> tuple[FileRef | None, ...] | None:
        """None if no name pairs."""
        best, losers, strays = self._candidates(sets)
        for file in losers:
            self._report("duplicate", file.shown, "Another file has the mask's exact name.", method)
        for file in strays:
            self._report("unpaired", file.shown, "No mask has this name.", method)
        if not best:
            return None
        example_row = next(iter(best))
        for row in range(len(self.images)):
            if row not in best:
                path = _path_like(best[example_row][0].shown, self.images[example_row], self.images[row])
                self._report(
                    "missing", path, f"{method} has no prediction for {self._shown[row]}.", method, self.images[row]
                )
        return tuple(
            self._only(best[row], method, image) if row in best else None for row, image in enumerate(self.images)
        )


def _path_like(example: str, example_image: str, image: str) -> str:
    """Where a missing file would be, judging by one that exists."""
    path, tail = example, ""
    for old, new in zip(example_image.split("/")[::-1], image.split("/")[::-1], strict=False):
        folder, slash, name = path.rpartition("/")
        while folder and old not in name:
            tail = slash + name + tail
            folder, slash, name = folder.rpartition("/")
        if old not in name:
            return f"{example.rpartition('/')[0]}/{image}".lstrip("/")
        path, tail = folder, slash + name.replace(old, new, 1) + tail
    return path + tail


def _may_be_maps(file_set: FileSet) -> bool:
    """Photos, edges and other splits that come with the masks are not."""
    return file_set.role == "prediction" or bool(file_set.why_ignored and file_set.why_ignored.kind == "unpaired")


def _nothing_pairs(layout: Layout, problems: list[Problem]) -> InputError:
    def examples(sets: Iterable[FileSet]) -> str:
        return ", ".join([named.file.shown for file_set in sets for named in file_set.files[:3]][:6])

    masks = examples(file_set for file_set in layout.sets if file_set.role == "mask")
    others = examples(file_set for file_set in layout.sets if file_set.role in ("prediction", "ignored"))
    error = InputError
    if not layout.sets:
        message = "No images were found."
    elif not masks:
        error = IncompleteInput
        seen = others or examples(layout.sets)
        message = Message(
            f"No masks were found among files such as {seen}. Add them, or name them with ", Use("gt"), "."
        )
    elif not others or not any(map(_may_be_maps, layout.sets)):
        error = IncompleteInput
        message = Message(
            f"No predictions were found, only masks such as {masks}. Add them, or name them with ", Use("preds"), "."
        )
    else:
        message = f"Nothing pairs. Masks are named like {masks}; the other files like {others}."
    datasets = {
        role: sorted({one.dataset for one in layout.sets if one.role == role}) for role in ("mask", "prediction")
    }
    if all(datasets.values()) and set(map(folder_key, datasets["mask"])).isdisjoint(
        map(folder_key, datasets["prediction"])
    ):
        of_masks, of_maps = some_of(datasets["mask"]), some_of(datasets["prediction"])
        message = Message(message, f" The masks are of {of_masks}, the predictions of {of_maps}.")
    causes = [group.examples[0] for group in group_problems(problems) if group.kind in ("unreadable", "ambiguous")]
    causes += [problem.text for problem in layout.problems if problem.kind == "left_out"][:3]
    return error(joined("\n", [message, *causes]))


def pair_files(layout: Layout, same: Same = same_picture) -> Plan:
    problems = list(layout.problems)
    by_dataset: dict[str, list[FileSet]] = {}
    for file_set in layout.sets:
        if file_set.role != "ignored":
            by_dataset.setdefault(folder_key(file_set.dataset), []).append(file_set)
        elif file_set.why_ignored:
            problems.append(file_set.why_ignored)
    datasets = []
    for sets in by_dataset.values():
        masks = [file_set for file_set in sets if file_set.role == "mask"]
        by_submission: dict[Submission, list[FileSet]] = {}
        for file_set in joining_folds([one for one in sets if one.role == "prediction"], problems):
            by_submission.setdefault(file_set.submission, []).append(file_set)
        dataset = _Dataset((masks or sets)[0].dataset, masks, same, problems)
        predictions = {
            submission.name: files
            for submission in sorted(by_submission, key=lambda submission: submission.order)
            if (files := dataset.predictions(submission.name, by_submission[submission]))
        }
        if predictions:
            photos = dataset.photos([file_set for file_set in sets if file_set.role == "photo"])
            submissions = {one.name: one for one in by_submission if one.name in predictions}
            images = tuple(dataset.images)
            datasets.append(DatasetPlan(dataset.name, images, dataset.masks, photos, predictions, submissions))
        elif masks:
            problems.append(Problem("left_out", masks[0].where, "No method has predictions for these masks."))
    problems += seeds_without_a_dataset({dataset.name: dataset.submissions.values() for dataset in datasets})
    methods = sorted({one.method for dataset in datasets for one in dataset.submissions.values()}, key=natural_key)
    scored = {folder_key(dataset.name) for dataset in datasets}
    sources = dict.fromkeys(one.source for one in layout.sets if one.role == "mask" and one.source)
    plan = Plan(
        datasets=tuple(sorted(datasets, key=lambda dataset: natural_key(dataset.name))),
        methods=tuple(methods),
        problems=tuple(problems),
        mask_sources=tuple(sources),
        classes=layout.classes,
        has_normal_images=layout.has_normal_images,
        outline=outline(
            one if folder_key(one.dataset) in scored else replace(one, role="ignored") for one in layout.sets
        ),
    )
    if not plan.pairs:
        raise _nothing_pairs(layout, problems)
    return plan
