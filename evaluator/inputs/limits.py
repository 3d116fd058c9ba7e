"""Size limits. Each is raised with an environment variable."""

import os
from typing import NamedTuple

from evaluator.errors import InputError


class Limit(NamedTuple):
    variable: str
    default: float
    unit: str
    scale: float = 1

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable) or str(self.default)
        try:
            return int(float(text) * self.scale)
        except (ValueError, OverflowError):
            raise InputError(f"{self.variable} must be a number of {self.unit}, not {text!r}.") from None

    def check(self, amount: float, what: str) -> None:
        if amount > self.value:
            raise InputError(
                f"{what} exceeds the limit of {self.value / self.scale:,.10g} {self.unit}. "
                f"Set {self.variable} to raise it."
            )


PIXELS = Limit("MASKBOARD_MAX_MEGAPIXELS", 150, "megapixels", 1e6)
VOXELS = Limit("MASKBOARD_MAX_MEGAVOXELS", 1500, "million voxels", 1e6)
ANNOTATIONS = Limit("MASKBOARD_MAX_ANNOTATIONS_GB", 2, "GB", 2**30)
UPLOAD = Limit("MASKBOARD_MAX_UPLOAD_GB", 2, "GB", 2**30)
GUEST_UPLOAD = Limit("MASKBOARD_GUEST_UPLOAD_MB", 500, "MB", 2**20)
GUEST_QUEUE = Limit("MASKBOARD_GUEST_QUEUE", 3, "waiting entries")
BOARD_QUEUE = Limit("MASKBOARD_BOARD_QUEUE", 30, "waiting entries")
ENTRIES = Limit("MASKBOARD_MAX_ENTRIES", 2_000_000, "entries")
UNPACKED = Limit("MASKBOARD_MAX_UNPACKED_GB", 50, "GB", 2**30)
ENTRY = Limit("MASKBOARD_MAX_ENTRY_GB", 1, "GB", 2**30)
NESTING = Limit("MASKBOARD_MAX_NESTING", 2, "levels")
CLASSES = Limit("MASKBOARD_MAX_CLASSES", 4096, "classes or objects")
CACHE = Limit("MASKBOARD_CACHE_GB", 2, "GB", 2**30)
