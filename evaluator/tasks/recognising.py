"""Which task some files are of. Where two would give different tables, the user is asked."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluator.advice import Use
from evaluator.errors import AmbiguousInput, Reading
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.files.sidecars import sidecars
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.names import some_of
from evaluator.inputs.pixels.labels import HIGHEST_LABEL, are_counted
from evaluator.inputs.sheets import nnunet
from evaluator.metrics.labels import COLOUR, label_text
from evaluator.options import LabelClass, Settings
from evaluator.tasks.classes.known_tables import CITYSCAPES
from evaluator.tasks.label_samples import Labels, LabelSet, Sample, agreement
from evaluator.tasks.registry import check_settings, for_volumes, task_of
from evaluator.tasks.scored import ScoredDataset
from evaluator.tasks.volumes import has_volumes

Pairs = Sequence[tuple[Labels, Labels | None]]

_MOST_GREY_CLASSES = 7  # More levels than these are graded saliency.
_LEAST_AGREEMENT = 0.1  # Below it, the two sides do not mean the same by their labels.
_MOST_CHANCE_AGREEMENT = 0.5  # Ids that both sides count from the top left agree now and then.
_MANY_INSTANCES = 8  # in an image
_WHITES = {255, 65535, COLOUR | 0xFFFFFF}
_AS_CLASSES = Reading((Use("task", "classes"),), "Each label is a class, and a wrong class is an error.")
_AS_OBJECTS = Reading((Use("task", "objects"),), "Each label is an object that is followed through its clip.")
_AS_ONE = Reading((Use("task", "binary"),), "All labels are one foreground, so a wrong label costs nothing.")


_AS_INSTANCES = Reading(
    (Use("task", "instances"),), "Each label is one object, whatever number the other side gives it."
)


class Recognition(NamedTuple):
    settings: Settings
    why: str  # "" if the task was stated
    saw_labels: bool = True  # The sample of masks had several.


def _are_evenly_spaced(levels: Collection[int]) -> bool:
    step = max(levels) / len(levels)
    return all(abs(level - place * step) <= 1.5 for place, level in enumerate(sorted(levels), 1))


def _are_grey_levels(labels: Collection[int]) -> bool:
    """Return True for greys that lie far apart, unlike indices, which are counted off, and unlike colours."""
    return max(labels) <= 255 and min(labels) > HIGHEST_LABEL and not are_counted(labels)


def _has_clips(plan: Plan) -> bool:
    images = [image for dataset in plan.datasets for image in dataset.images[:1]]
    has_folders = all("/" in image for image in images) or any(problem.kind == "clips" for problem in plan.problems)
    return has_folders and all(image.rpartition("/")[2].isdecimal() for image in images)


def _with_known_numbering(
    masks: LabelSet, methods: Sequence[Pairs], settings: Settings, of_shapes: bool
) -> Recognition:
    """Map the two sides onto each other if Cityscapes' table fits, and ask if the masks count from one."""

    def agreements(under: Settings) -> list[float]:
        return [agreement(masks, pairs, under) for pairs in methods]

    unmapped = agreements(settings)
    if max(agreements(settings.changed(reduce_zero_label=True))) > max(0.5, 2 * max(unmapped)):
        shifted = Reading(
            (Use("task", "classes"), Use("reduce_zero_label", True)),
            "The masks' 0 is ignored and their other labels are lowered by one, as for ADE20K.",
        )
        as_they_stand = _AS_CLASSES._replace(line="The labels are scored as they stand.")
        raise AmbiguousInput("The maps' labels are mostly one below the masks'. Why?", [shifted, as_they_stand])
    in_cityscapes = settings.changed(classes=CITYSCAPES)
    gains = zip(unmapped, agreements(in_cityscapes), strict=True)
    if any(after > max(0.5, 2 * before) for before, after in gains):
        return Recognition(in_cityscapes, "both sides hold Cityscapes' classes")
    are_numbered = LabelSet([prediction for _, prediction in methods[0]]).numbers_instances(settings)
    if are_numbered and max(unmapped) < _MOST_CHANCE_AGREEMENT and (of_shapes or masks.numbers_instances(settings)):
        return Recognition(settings.changed(task="instances"), "each object has an id of its own")
    if are_numbered and not of_shapes and masks.numbers_instances(settings, fewest=_MANY_INSTANCES):
        raise AmbiguousInput("Each label is one region, on both sides. What are they?", [_AS_INSTANCES, _AS_CLASSES])
    if max(unmapped) < _LEAST_AGREEMENT:
        question = "The maps hardly ever have the masks' labels, as when both number instances. What are they?"
        raise AmbiguousInput(question, [_AS_INSTANCES, _AS_ONE, _AS_CLASSES])
    return Recognition(settings, "both sides hold several labels")


def _of_two_valued_maps(levels: set[int], settings: Settings) -> Recognition:
    """For masks of a few flat greys."""
    if len(levels) > 2 and _are_evenly_spaced(levels):
        return Recognition(settings.changed(task="classes"), "the masks hold evenly spaced greys")
    lowest, highest = min(levels), max(levels)
    greys = some_of(list(map(str, sorted(levels))))
    raise AmbiguousInput(
        f"The masks hold the greys {greys}, and the maps two values. Which are object?",
        [
            Reading((Use("mask_threshold", 0),), f"Every grey from {lowest} up is object."),
            Reading((Use("mask_threshold", highest - 1),), f"Only {highest} is object."),
            Reading(
                (Use("ignore_value", lowest), *_AS_ONE.options),
                f"Pixels of {lowest} are unsure, and count for nothing.",
            ),
        ],
    )


def _are_shapes(files: Iterable[FileRef | None]) -> bool:
    """Return True if they come from annotation files."""
    return any(file.part for file in files if file)


def _by_values(plan: Plan, settings: Settings) -> Recognition:
    """`settings` are those of one foreground, which is the task unless the files show another."""
    of_classes = replace(settings, task="classes")
    sample = Sample(plan, of_classes)
    coding = sample.masks.coding(of_classes)
    foregrounds = sample.masks.foregrounds(coding)
    labels = set().union(*foregrounds)
    of_shapes = _are_shapes(plan.datasets[0].masks)
    if sample.masks.is_soft or len(labels) < 2 - of_shapes:
        return Recognition(settings, "the masks hold one foreground", saw_labels=False)
    are_levels = _are_grey_levels(labels) and not of_shapes
    if are_levels and (len(labels) > _MOST_GREY_CLASSES or max(map(len, foregrounds)) < 2):
        return Recognition(settings, "the masks are graded")

    methods = sample.read_maps()
    of_labels: list[Pairs] = []
    of_one_label: list[Pairs] = []
    two_valued = 0
    for pairs in methods:
        maps = LabelSet([prediction for _, prediction in pairs])
        predicted = set() if maps.is_soft else set().union(*maps.foregrounds(maps.coding(of_classes, coding)))
        # Maps of superpixels are flat as well, but have greys of their own.
        has_own_greys = are_levels and not predicted <= labels and max(predicted) > _MOST_GREY_CLASSES
        if len(predicted) > 1 and not has_own_greys:
            of_labels.append(pairs)
        elif len(predicted) == 1 and (are_levels or predicted <= _WHITES):
            two_valued += 1
        elif len(predicted) == 1:
            of_one_label.append(pairs)

    if not of_labels and len(labels) < 2:
        return Recognition(settings, "the masks hold one foreground")
    if not (of_labels or of_one_label):
        if are_levels and two_valued == len(methods):  # A soft map beside them shows that the masks are graded.
            return _of_two_valued_maps(labels, settings)
        return Recognition(settings, "the masks are graded" if are_levels else "the maps tell no labels apart")
    question = (
        f"The masks hold several labels, such as {some_of(list(map(label_text, sorted(labels))))}. What are they?"
    )
    if _has_clips(plan) and not (are_levels or settings.volumes):
        raise AmbiguousInput(question, [_AS_OBJECTS, _AS_CLASSES, _AS_ONE])
    if not of_labels or len(of_labels) + len(of_one_label) < len(methods):
        raise AmbiguousInput(question, [_AS_CLASSES, _AS_ONE])
    return _with_known_numbering(sample.masks, of_labels, of_classes, of_shapes)


def _described_classes(plan: Plan, roots: Roots) -> tuple[tuple[LabelClass, ...], str]:
    """Return the classes that nnU-Net's files give for every dataset, and the name of one such file."""
    tables = {}
    for dataset in plan.datasets:
        firsts = (next(filter(None, files), None) for files in (dataset.masks, *dataset.predictions.values()))
        found = sidecars(filter(None, firsts), nnunet.FILE_NAME, roots)
        described = ((nnunet.read_nnunet_classes(data, file.shown), file.shown) for file, data in found)
        table, name = next((pair for pair in described if pair[0]), ((), ""))
        tables[table] = name
    return next(iter(tables.items())) if len(tables) == 1 else ((), "")


def _choose_task(plan: Plan, recipe: Recipe, roots: Roots) -> Recognition:
    settings, possible = recipe.settings, recipe.possible_tasks or (recipe.settings.task,)
    first = plan.datasets[0]
    if len(possible) > 1 and plan.has_normal_images:
        return Recognition(settings.changed(task="anomaly"), "the normal images have maps and no masks")
    if len(possible) > 1 and "instances" in possible and any(map(_are_shapes, first.predictions.values())):
        of_classes = settings.changed(task="classes")
        if _are_shapes(first.masks) or Sample(plan, of_classes).masks.numbers_instances(of_classes):
            return Recognition(settings.changed(task="instances"), "the predictions are lists of shapes")
    if "classes" in possible and not (settings.classes or plan.classes):
        table, file_name = _described_classes(plan, roots)
        # One structure is one foreground, unless there is a label to ignore.
        if table and (len(table) > 2 or possible == ("classes",)):
            return Recognition(settings.changed(task="classes", classes=table), f"{file_name} lists the classes")
    if len(set(possible) & {"binary", "classes", "instances"}) < 2:
        return Recognition(settings, "")
    try:
        found = _by_values(plan, settings)
    except AmbiguousInput as question:
        readings = [one for one in question.readings if one.keywords.get("task", "binary") in possible]
        if len(readings) > 1:
            raise AmbiguousInput(question.question, readings) from None
        return Recognition(settings, "")
    return found if found.settings.task in possible else Recognition(settings, "")


def recognise(plan: Plan, recipe: Recipe, roots: Roots = ANYWHERE) -> Recognition:
    """Complete the settings with what the files tell. A run that is added to has settled all of that."""
    if recipe.base:
        return Recognition(recipe.settings, "")
    settings = recipe.settings
    are_volumes = settings.volumes or settings.stack or bool(settings.spacing) or has_volumes(plan)
    found = _choose_task(plan, replace(recipe, settings=settings.changed(volumes=are_volumes)), roots)
    if are_volumes:
        found = found._replace(settings=for_volumes(found.settings), why=found.why and f"{found.why}, in volumes")
    if task_of(found.settings).has("names") and not found.settings.classes:
        found = found._replace(settings=found.settings.changed(classes=plan.classes))
    check_settings(found.settings)
    return found


def check_one_foreground(scored: ScoredDataset) -> None:
    """Ask after all, if scoring has met labels on both sides that the sample lacked."""
    sets = [scored.outcomes.masks, *scored.outcomes.maps.values()]
    has_labels = [len(set().union(*files.merged.values())) > 1 for files in sets]
    if has_labels[0] and any(has_labels[1:]):
        raise AmbiguousInput(
            f"A few masks of {scored.plan.name} hold several labels. What are they?", [_AS_CLASSES, _AS_ONE]
        )
