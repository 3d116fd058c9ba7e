"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

RunName = Annotated[str, Argument(metavar="RUN", help='A run\'s id or folder, a shared file, or "latest".')]
Sources = Annotated[
    list[Path] | None, Argument(metavar="[SOURCE]...", help="Folders or archives; the layout is detected.")
]

Gt = Annotated[list[Path] | None, Option(metavar="PATH", help="The masks.")]
Pred = Annotated[list[str] | None, Option(metavar="[NAME=]PATH", help="One method's maps; repeat it for more.")]
Images = Annotated[list[Path] | None, Option(metavar="PATH", help="The photos.")]
DatasetJson = Annotated[Path | None, Option(metavar="FILE", help="PySODEvalToolkit's dataset config.")]
MethodJson = Annotated[list[Path] | None, Option(metavar="FILE", help="PySODEvalToolkit's method config; repeatable.")]

Stretch = Annotated[bool | None, Option("--stretch/--no-stretch", help="Min-max normalise each map. [default: on]")]
Resize = Annotated[
    Literal["bilinear", "nearest", "bicubic", "area", "none"], Option(help="How a map is fitted to its mask.")
]
MaskThreshold = Annotated[int | None, Option(metavar="N", help="Mask values above it are object. [default: 128]")]
ObjectLabels = Annotated[str, Option(metavar="N,N", help="The mask values that are object.")]
VoidValue = Annotated[int | None, Option(metavar="N", help="The mask value that is background in both maps.")]
Logits = Annotated[bool, Option("--logits", help="Apply a sigmoid to float maps.")]
NsdTolerance = Annotated[float, Option(metavar="PIXELS", help="The tolerance of surface Dice.")]

Preset = Annotated[
    str | None,
    Option(metavar="NAME", help="sod, cod, polyp, dis, cosod, video, davis, medical, or a saved one."),
]
Metrics = Annotated[str, Option(metavar="KEY,KEY", help="The columns; `maskboard metrics` lists the keys.")]
Metric = Annotated[str, Option(metavar="KEY", help="The metric.")]
Datasets = Annotated[list[str] | None, Option(metavar="NAME", help="Only this dataset; repeatable.")]

Beta2 = Annotated[float | None, Option("--beta2", help="β² of the F-measure. [default: 0.3]")]
Threshold = Annotated[float | None, Option(help="The fixed threshold of _bin and _pooled. [default: 0.5]")]
Missing = Annotated[
    Literal["own", "common"] | None,
    Option(help="Score each method on its own images, or on those that all have."),
]
Empty = Annotated[Literal["keep", "skip"] | None, Option(help="What to do with empty masks. [default: keep]")]
Average = Annotated[Literal["images", "groups"] | None, Option(help="Weigh images or sub-folders equally.")]
Trim = Annotated[str | None, Option(metavar="FIRST,LAST", help="Frames to drop from each group.")]
Subset = Annotated[list[str] | None, Option(metavar="FACET:VALUE", help="A slice such as size:small; repeatable.")]
Attributes = Annotated[Path | None, Option(metavar="FILE", help="A CSV or list of names to slice by; it is stored.")]

Workers = Annotated[int | None, Option(min=1, metavar="N", help="Threads. [default: the usable cores]")]
Strict = Annotated[bool, Option("--strict", help="Exit with 1 if a file was missing or unreadable.")]
TableOrJson = Annotated[Literal["table", "json"], Option("--format")]
