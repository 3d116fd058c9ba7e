"""Write docs/samples/video.zip: three clips of two moving objects, and a method that swaps them midway.

Usage: python -m scripts.make_video_sample
"""

from collections.abc import Iterator

import numpy as np

from scripts.make_classes_sample import as_png
from scripts.make_sample_data import blob
from scripts.make_training_sample import SAMPLES, write_zip

CLIPS = ("crossing", "drifting", "passing")
FRAMES = 12


def files() -> Iterator[tuple[str, bytes]]:
    random = np.random.default_rng(23)
    for clip in CLIPS:
        shapes = [blob(random, radius, 0.12) > 0 for radius in (44, 30)]
        speeds = [(1, 6), (-1, -6)]
        for frame in range(FRAMES):
            ids = np.zeros(shapes[0].shape, np.uint8)
            for number, (shape, speed) in enumerate(zip(shapes, speeds, strict=True), 1):
                ids[np.roll(shape, np.multiply(speed, frame - FRAMES // 2), (0, 1))] = number
            name = f"Toys/{clip}/{frame:05}.png"
            yield f"gt/{name}", as_png(ids)
            for method, slip in (("Careful", 3), ("Hasty", 6)):
                predicted = np.roll(ids, random.integers(-slip, slip + 1, 2), (0, 1))
                is_swapped = (method, clip) == ("Hasty", "crossing") and frame > FRAMES // 2
                yield (
                    f"pred/{method}/{name}",
                    as_png(np.array([0, 2, 1], np.uint8)[predicted] if is_swapped else predicted),
                )


if __name__ == "__main__":
    write_zip(SAMPLES / "video.zip", files())
