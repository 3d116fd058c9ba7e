"""Settings: the options that change a run's records."""

from dataclasses import dataclass
from typing import Literal, get_args

from evaluator.errors import InputError

Resize = Literal["bilinear", "nearest", "bicubic", "area", "none"]


@dataclass(frozen=True)
class Settings:
    stretch: bool = True
    resize: Resize = "bilinear"
    mask_threshold: int | None = None  # None: 128, or 0 for masks that never exceed 128
    object_labels: tuple[int, ...] = ()
    void_value: int | None = None
    logits: bool = False
    nsd_tolerance: float = 2.0

    def __post_init__(self) -> None:
        if self.resize not in get_args(Resize):
            raise InputError(f"resize must be one of {', '.join(get_args(Resize))}, not {self.resize!r}.")
        if self.mask_threshold is not None and self.mask_threshold not in range(255):
            raise InputError(f"The mask threshold must be a whole number in 0..254, not {self.mask_threshold}.")
        if self.mask_threshold is not None and self.object_labels:
            raise InputError("Give either a mask threshold or object labels, not both.")
        labels = [*self.object_labels, *([] if self.void_value is None else [self.void_value])]
        if any(label not in range(256) for label in labels):
            raise InputError("Object labels and the void value must be whole numbers in 0..255.")
        if self.void_value in self.object_labels:
            raise InputError(f"{self.void_value} cannot be both an object label and the void value.")
        if not 0 <= self.nsd_tolerance < float("inf"):
            raise InputError(f"The surface Dice tolerance must be 0 or more, not {self.nsd_tolerance}.")
        # NumPy's numbers are neither JSON nor the same cache key as Python's.
        kinds = {"mask_threshold": int, "void_value": int, "logits": bool, "nsd_tolerance": float}
        for name, kind in kinds.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, kind(getattr(self, name)))

    @property
    def explains_masks(self) -> bool:
        """Whether the user has said what the masks' values mean."""
        return self.mask_threshold is not None or bool(self.object_labels) or self.void_value is not None


def parse_numbers(text: str, what: str) -> tuple[int, ...]:
    try:
        return tuple(int(part) for part in text.replace(",", " ").split())
    except ValueError:
        raise InputError(f"{what} must be whole numbers such as 1,2, not {text!r}.") from None
