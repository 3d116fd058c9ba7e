"""Layout detection and pairing on 50,000 and 500,000 names, to show that they stay linear.

Usage: python -m benchmarks.layouts
"""

import numpy as np

from benchmarks import common
from evaluator.inputs.files.listing import Listing
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.detected import detect_layout
from evaluator.inputs.layout.detection.appearance import Appearance, Look, Pixels
from evaluator.inputs.layout.pairing import pair_files
from evaluator.inputs.layout.stated import stated_layout
from evaluator.metrics.resemblance import sketch_of

METHODS = 9
GREY_MAP = Appearance(Look.SOFT, sketch_of(np.eye(8, dtype=np.uint8)))
LAYOUTS = {
    "folders": ("gt/D/{image}.png", "pred/M{method}/D/{image}.png"),
    "clips": ("gt/D/{clip}/{frame}.png", "pred/M{method}/D/{clip}/{frame}.png"),
    "suffixes": ("GT/img_{image}.png", "Res/img_{image}_Net_{method}x.png"),
}


def seconds_for(patterns: tuple[str, str], names: int) -> float:
    listing, images = Listing("tree", {}, location="/nowhere/tree"), names // (METHODS + 1)
    for image in range(images):
        for method, pattern in enumerate([patterns[0], *[patterns[1]] * METHODS]):
            path = pattern.format(image=image, method=method, clip=f"clip{image // 25}", frame=image % 25)
            *folder, name = path.split("/")
            file = FileRef(path, path, "", "/".join([listing.location, *folder]))
            listing.folders.setdefault(("tree", *folder), []).append((name, file))

    def work() -> None:
        pixels = Pixels(lambda _: GREY_MAP)
        layout = detect_layout([listing], lambda patterns: stated_layout(patterns, None, ()), False, pixels)
        assert pair_files(layout).pairs == images * METHODS

    return common.seconds(work)


if __name__ == "__main__":
    for label, patterns in LAYOUTS.items():
        small, large = seconds_for(patterns, 50_000), seconds_for(patterns, 500_000)
        print(f"{label:10}{small:6.2f} s {large:6.2f} s   ten times the names: {large / small:.1f}× the time")
