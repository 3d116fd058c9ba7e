"""Every setting and view option. A field here is all that a flag, a keyword, a control and a cache key need."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from evaluator.advice import Use
from evaluator.declaring import (
    Choice,
    Lengths,
    Number,
    OneOrMore,
    Options,
    Reach,
    Rows,
    Switch,
    Text,
    Texts,
    WholeNumbers,
    option,
    several,
)
from evaluator.errors import InputError

# They are listed without importing them, which takes a second.
_TASK_FOLDERS = (path.parent.name for path in Path(__file__).with_name("tasks").glob("*/task.py"))
TASK_NAMES = tuple(sorted(_TASK_FOLDERS, key=lambda name: (name != "binary", name)))
AUTO = "auto"  # as a task, asks for it to be recognised; the settings of a run never have it


PLANES = ("axial", "coronal", "sagittal")  # across a volume's first, second and third axis


class LabelClass(NamedTuple):
    label: int  # -1 for pixels that are ignored
    name: str
    colour: int | None = None  # 0xRRGGBB
    values: tuple[int, ...] = ()  # those that mean it in the masks, if they are not just its label
    predicted: tuple[int, ...] = ()  # those that mean it in the maps, if they differ from the masks'

    def in_files(self, is_mask: bool) -> tuple[int, ...]:
        return (() if is_mask else self.predicted) or self.values or (self.label,)


def classes_overlap(classes: Iterable[LabelClass]) -> bool:
    """Return True if a value of the masks belongs to several classes, as in a whole tumour and its core."""
    values = [value for row in classes if row.label >= 0 for value in row.in_files(is_mask=True)]
    return len(set(values)) < len(values)


@dataclass(frozen=True)
class Settings(Options):
    """Settings change the records, so they are fixed for a run."""

    stretch: bool = option(
        Switch(),
        True,
        "Min-max stretch each map",
        "Stretch each map from its minimum to its maximum, as nearly all saliency papers do. Floats get it only "
        "if it is asked for.",
        reach="maps",
        in_presets=True,
    )
    resize: str = option(
        Choice(("bilinear", "nearest", "bicubic", "area", "none")),
        "bilinear",
        "Resize maps to their masks",
        "How a map is fitted to its mask. With none, a map of another size is unreadable.",
        reach="maps",
    )
    mask_threshold: int | None = option(
        Number(0, 254, is_whole=True),
        None,
        "Mask threshold",
        "Mask values above it are object. Without it: 128, or 0 for masks that never exceed 128.",
        metavar="N",
        phrase="masks were cut above {}".format,
        needs="foreground",
    )
    object_labels: tuple[int, ...] = option(
        WholeNumbers("whole numbers in 0..255, such as 1,2", high=255),
        (),
        "Object labels",
        "The mask values or palette indices that are object, such as 1,2.",
        metavar="N,N",
        phrase=lambda labels: f"labels {', '.join(map(str, labels))} were object",
        needs="foreground",
    )
    void_value: int | None = option(
        Number(0, 255, is_whole=True),
        None,
        "Void value",
        "The mask value that is background in both maps.",
        metavar="N",
        phrase="value {} was void".format,
        needs="void",
    )
    logits: bool = option(
        Switch(),
        False,
        "Float maps are logits",
        "Apply a sigmoid to float maps.",
        reach="maps",
        phrase=lambda _: "logits went through a sigmoid",
    )
    nsd_tolerance: float = option(
        Number(0),
        2.0,
        "Surface Dice tolerance",
        "The tolerance of surface Dice: in pixels, or for volumes with a spacing in millimetres.",
        metavar="LENGTH",
        reach="measures",
        needs="surfaces",
    )
    ignore_value: int | tuple[int, ...] | None = option(
        OneOrMore("whole numbers in -32768..65535, such as 255 or 0,255", low=-32768, high=65535),
        None,
        "Ignored values",
        "The mask values whose pixels count for nothing.",
        metavar="V[,V...]",
        phrase=lambda values: f"pixels of value {' or '.join(map(str, several(values)))} were ignored",
    )
    task: str = option(
        Choice((AUTO, *TASK_NAMES)),
        "binary",
        "Task",
        "One foreground, several classes, instances, anomaly scores, or objects in video. With auto, the files tell.",
        shown_default=AUTO,
        in_presets=True,
    )
    classes: tuple[LabelClass, ...] = option(
        Rows(LabelClass),
        (),
        "Table of classes",
        "The classes' names and colours: a table headed name,r,g,b or label,name, a list of names, cityscapes or voc.",
        metavar="FILE",
        reach="measures",
        needs="names",
        has_own_control=True,
    )
    match_ids: bool = option(
        Switch(),
        False,
        "Match the ids",
        "Assign predicted ids to each clip's objects first, for the best J&F.",
        reach="measures",
        in_presets=True,
        phrase=lambda _: "predicted ids were matched to the objects",
        needs="tracks",
    )
    late_objects: bool = option(
        Switch(),
        True,
        "Score objects that enter late",
        "Score an object that a clip's first mask lacks, from the frame after its own first. DAVIS does not.",
        reach="measures",
        in_presets=True,
        phrase=lambda _: "only the objects of each clip's first mask were scored",
        needs="tracks",
    )
    reduce_zero_label: bool = option(
        Switch(),
        False,
        "Reduce the zero label",
        "Ignore the masks' 0 and lower their other labels by one, as for ADE20K.",
        reach="measures",
        phrase=lambda _: "the masks' 0 was ignored and their other labels were lowered by one",
        needs="classes",
    )
    stretch_floats: bool = option(
        Switch(),
        False,
        "Stretch float maps too",
        "Stretch floats and logits as well. Asking for the stretch turns it on.",
        reach="maps",
    )

    float_greys: bool = option(
        Switch(),
        False,
        "Float maps are greys",
        "Read float maps as greys in 0..255.",
        reach="maps",
        phrase=lambda _: "floats were read as greys in 0..255",
        needs="thresholds",
    )
    invert: tuple[str, ...] = option(
        Texts(),
        (),
        "Methods to invert",
        "Invert this method's maps, in which the object is dark. Several may be given.",
        metavar="METHOD",
        reach="measures",  # It reaches the cache through the ranges of those methods' sets.
        phrase=lambda methods: f"the maps of {', '.join(methods)} were inverted",
        needs="thresholds",
        is_of_the_files=True,
        has_own_control=True,
    )
    volumes: bool = option(
        Switch(),
        False,
        "The cases are volumes",
        "Take every case as a volume. The masks tell this by themselves.",
        needs="depth",
        has_own_control=True,
    )
    stack: bool = option(
        Switch(),
        False,
        "Stack the slices",
        "Make one volume of each group's pictures, in natural order.",
        phrase=lambda _: "each case's slices were stacked",
        needs="depth",
    )
    spacing: tuple[float, ...] = option(
        Lengths(),
        (),
        "Spacing",
        "The millimetres between slices, rows and columns, for volumes whose files state none.",
        metavar="Z,Y,X",
        phrase=lambda sides: f"voxels measured {' × '.join(f'{side:g}' for side in sides)} mm",
        needs="depth",
    )
    trust_shapes: bool = option(
        Switch(),
        False,
        "Trust equal shapes",
        "Take a volume of its mask's shape to lie on the mask's grid, even if its header says otherwise.",
        needs="depth",
        is_of_the_files=True,
    )
    as_is: bool = option(
        Switch(),
        False,
        "Score doubtful files as they are",
        "Score the files as they are read, even where their values look wrong.",
        reach="measures",
        is_of_the_files=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.logits and self.float_greys:
            raise InputError("Floats are either logits or greys, not both.")
        if self.mask_threshold is not None and self.object_labels:
            raise InputError("Give either a mask threshold or object labels, not both.")
        if self.void_value is not None and self.ignore_value is not None:
            raise InputError("Give either a void value or an ignored value, not both.")
        for value in set(self.voids) & set(self.object_labels):
            raise InputError(f"{value} cannot be both an object label and the void value.")

    @property
    def ignored(self) -> tuple[int, ...]:
        return several(self.ignore_value)

    @property
    def voids(self) -> tuple[int, ...]:
        """The mask values that geometric metrics see as background in both maps."""
        return several(self.void_value) or self.ignored

    @property
    def explains_masks(self) -> bool:
        """Return True if the user has said what the masks' values mean."""
        return self.mask_threshold is not None or bool(self.object_labels or self.voids)

    def reaching(self, reach: Reach) -> dict[str, Any]:
        return {name: getattr(self, name) for name, declared in self.declared().items() if declared.reach == reach}


view_option = partial(option, in_presets=True)


def split_criterion(text: str) -> tuple[str, str]:
    """The two parts of DATASET:KEY. A dataset's name may have colons, and a key any letter case."""
    dataset, _, key = text.rpartition(":")
    return dataset.strip(), key.strip().lower()


@dataclass(frozen=True)
class View(Options):
    """View options change only the arithmetic on a run's records, and never reread an image."""

    beta2: float = view_option(
        Number(0, excludes_low=True),
        0.3,
        "β² of the F-measure",
        "β² of the F-measure.",
        phrase="β² = {:g}".format,
        needs="thresholds",
    )
    threshold: float = view_option(
        Number(0, 1),
        0.5,
        "Fixed threshold",
        "The threshold of the metrics called fixed (_bin) or pooled.",
        phrase="fixed threshold {:g}".format,
        needs="thresholds",
    )
    missing: str = view_option(
        Choice(("own", "common")),
        "own",
        "Images of methods that miss files",
        "Score each method on its own images, or on those that all methods have in common.",
        phrase=lambda _: "only images that all methods have",
        effect="images",
    )
    empty: str = view_option(
        Choice(("keep", "skip", "perfect")),
        "keep",
        "Empty masks",
        "Keep images whose mask is empty, or skip them. With perfect, an empty prediction on one scores 1 "
        "in precision, recall, IoU, Dice and F.",
        phrase={"skip": "empty masks skipped", "perfect": "an empty prediction on an empty mask scores 1"}.__getitem__,
    )
    average: str = view_option(
        Choice(("images", "groups")),
        "images",
        "Average over",
        "Weigh all images equally, or all groups (sub-folders, such as clips).",
        phrase=lambda _: "averaged by group",
        effect="images",
        needs="thresholds",
    )
    trim: tuple[int, int] = view_option(
        WholeNumbers("two counts of frames, first and last, such as 1,1", parts=("first", "last")),
        (0, 0),
        "Frames to drop",
        "How many frames to drop from the start and from the end of each group.",
        metavar="FIRST,LAST",
        phrase="first {0[0]} and last {0[1]} frames dropped".format,
        effect="images",
    )
    subset: tuple[str, ...] = view_option(
        Texts(),
        (),
        "Slice",
        "Only the images of a slice, such as size:small. Several may be given.",
        metavar="FACET:VALUE",
        phrase=lambda slices: f"only {', '.join(slices)}",
        effect="images",
        has_own_control=True,
    )
    unit: str | None = view_option(
        Text(),
        None,
        "Unit",
        "An attribute, such as a patient. Its values weigh the same, and the images of each are resampled together.",
        metavar="ATTRIBUTE",
        phrase="averaged by {}".format,
        effect="images",
        has_own_control=True,
    )
    match_iou: float = view_option(
        Number(0, 1),
        0.5,
        "Matching IoU",
        "An object and a predicted region match above this IoU.",
        metavar="X",
        phrase="objects matched above IoU {:g}".format,
        measures=("objects", "instances"),
        has_own_control=True,
        needs="matches",
    )
    min_object: int = view_option(
        Number(0, is_whole=True),
        0,
        "Smallest object, in pixels",
        "Smaller regions of masks and maps do not count as objects.",
        metavar="N",
        phrase="objects of {:,} pixels or more".format,
        measures=("objects", "instances"),
        has_own_control=True,
        needs="matches",
    )
    min_confidence: float = view_option(
        Number(0),
        0.0,
        "Lowest confidence",
        "Less confident instances do not count as predictions. AP ranks them all.",
        metavar="X",
        phrase="confidences from {:.4g}".format,
        measures=("instances",),
        has_own_control=True,
        needs="instances",
    )
    score_threshold: float | None = view_option(
        Number(-math.inf),
        None,
        "Threshold",
        "The anomaly score from which a pixel is an alarm. Without it, that of each method's best F1.",
        metavar="X",
        phrase="alarms from the score {:.6g}".format,
        measures=("ranking",),
        has_own_control=True,
        needs="scores",
    )
    exclude_class: tuple[str, ...] = view_option(
        Texts(),
        (),
        "Classes left out of the means",
        "Leave a class, such as the background, out of the means. Several may be given.",
        metavar="NAME|LABEL",
        phrase=lambda texts: f"means without {', '.join(text.partition('=')[2] or text for text in texts)}",
        needs="names",
        has_own_control=True,
    )
    select: str | None = view_option(
        Text(),
        None,
        "Checkpoint",
        "Take each method's and seed's best step by a metric on one dataset, such as val:dice_bin, and not its last.",
        metavar="DATASET:KEY",
        phrase=lambda text: "each seed's best step by {1} on {0}".format(*split_criterion(text)),
        effect="choice",
        has_own_control=True,
    )
    threshold_from: str | None = view_option(
        Text(),
        None,
        "Threshold",
        "Cut each method and seed at its best threshold on one dataset, such as val:dice, for _bin and _pooled.",
        metavar="DATASET:NAME",
        phrase=lambda text: "fixed threshold at each one's best for {1} on {0}".format(*split_criterion(text)),
        effect="choice",
        has_own_control=True,
        needs="thresholds",
    )
    step: int | None = view_option(
        Number(0, is_whole=True),
        None,
        "Step",
        "Show this checkpoint.",
        metavar="N",
        phrase="step {}".format,
        effect="choice",
        has_own_control=True,
    )
    seed: str | None = view_option(
        Text(),
        None,
        "Seed",
        "Show only this seed.",
        metavar="SEED",
        phrase="only seed {}".format,
        effect="choice",
        has_own_control=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.select and self.step is not None:
            raise InputError("Give either ", Use("select"), " or ", Use("step"), ", not both.")

    @property
    def excluded_labels(self) -> list[int]:
        """Results spell each excluded class as label=name."""
        return [int(text.partition("=")[0]) for text in self.exclude_class]
