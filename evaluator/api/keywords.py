"""The options as type checkers see them. Written by `python -m scripts.make_keywords`; do not edit."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypedDict


class ViewKeywords(TypedDict, total=False):
    beta2: float | None
    threshold: float | None
    missing: Literal["own", "common"] | None
    empty: Literal["keep", "skip", "perfect"] | None
    average: Literal["images", "groups"] | None
    trim: str | int | Iterable[int] | None
    subset: str | Iterable[str] | None
    unit: str | None
    match_iou: float | None
    min_object: int | None
    min_confidence: float | None
    score_threshold: float | None
    exclude_class: str | Iterable[str] | None
    select: str | None
    threshold_from: str | None
    step: int | None
    seed: str | None


class SettingKeywords(TypedDict, total=False):
    stretch: bool | None
    resize: Literal["bilinear", "nearest", "bicubic", "area", "none"]
    mask_threshold: int | None
    object_labels: str | int | Iterable[int]
    void_value: int | None
    logits: bool
    nsd_tolerance: float
    ignore_value: str | int | Iterable[int] | None
    task: Literal["auto", "binary", "anomaly", "classes", "instances", "objects"] | None
    classes: str | Path
    match_ids: bool | None
    late_objects: bool | None
    reduce_zero_label: bool
    stretch_floats: bool
    float_greys: bool
    invert: str | Iterable[str]
    volumes: bool
    stack: bool
    spacing: str | Iterable[float]
    trust_shapes: bool
    as_is: bool


class EvaluateKeywords(ViewKeywords, SettingKeywords):
    pass


class ExportKeywords(ViewKeywords, total=False):
    table: Literal["summary", "per-image", "curves", "progress", "errors", "objects", "calibration", "classes", "confusion", "structures", "per-object", "slices", "tests", "problems"]  # fmt: skip  # noqa: E501
    by: str
    class_score: Literal["iou", "dice", "precision", "recall", "dice_case", "iou_case", "hd95", "assd", "nsd"] | None
    of_class: str | None
    decimals: int
    leading_zero: bool
    transpose: bool
    percent: bool
    colours: bool
    rank_in_groups: bool
    order: Literal["auto", "ours-last", "as-given"]
    facts: str | Iterable[str]
    with_average: bool
    gains: bool
    spread: Literal["none", "sd", "quartiles", "interval"]
    against: str | None
    caption: str | None
    label: str | None
    rename_dataset: str | Iterable[str]
    rename_column: str | Iterable[str]
    maths: bool
    figure: str
    width: Literal["one", "two"]
    zoom: Literal["all", "leaders"]
    xlim: str | Iterable[float] | None
    ylim: str | Iterable[float] | None
    nrows: int | None
    ncols: int | None
    difference_from: str | None
    look_into: str | None
    look_at: str
    rows: Literal["auto", "starred", "spread"]
    scores: bool
    errors: bool
    contours: bool
    image: str | Iterable[str]
    row_name: str | Iterable[str]
    plane: Literal["axial", "coronal", "sagittal"]
    inset: bool
    with_images: bool
