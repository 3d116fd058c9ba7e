"""The standard streams, which a service or a windowed program may not have."""

import os
import sys


def open_missing_streams() -> None:
    """Point a stream that is None at the null device, since libraries such as loky flush both unasked."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
