"""Write docs/samples/training.zip: two recipes with three seeds and six epochs each, on val and test.

The maps are the masks with noise that falls as training goes on, and then rises again as it overfits.
Usage: python -m scripts.make_training_sample
"""

import zipfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from scripts.make_sample_data import blob, clouds

SAMPLES = Path(__file__).resolve().parents[1] / "docs" / "samples"
SIZE, IMAGES, SEEDS = (48, 36), 12, 3
NOISE_BY_EPOCH = {"Plain": (1.5, 1.0, 0.7, 0.62, 0.75, 0.9), "Augmented": (1.7, 1.15, 0.75, 0.5, 0.38, 0.45)}


def small(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels.astype(np.float32), SIZE, interpolation=cv2.INTER_AREA)


def files() -> Iterator[tuple[str, np.ndarray]]:
    random = np.random.default_rng(15)
    luck = {(method, seed): random.normal(1, 0.06) for method in NOISE_BY_EPOCH for seed in range(SEEDS)}
    for dataset, index in product(("val", "test"), range(IMAGES)):
        name = f"{dataset}/{dataset}_{index + 1:02}.png"
        mask = small(blob(random, random.uniform(35, 75), 0.2)) > 0.5
        yield f"masks/{name}", mask * np.uint8(255)
        blurred = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1.5)
        for (method, seed), factor in luck.items():
            lasting = small(clouds(random, 4)) - 0.5
            for epoch, noise in enumerate(NOISE_BY_EPOCH[method], 1):
                errors = noise * factor * (1.6 * lasting + 0.8 * (small(clouds(random, 5)) - 0.5))
                # The offset makes the model timid, so that its best threshold lies below 0.5.
                probabilities = 1 / (1 + np.exp(-7 * (blurred + errors - 0.68)))
                greys = np.round(15 * probabilities).astype(np.uint8) * np.uint8(17)
                yield f"runs/{method}/seed_{seed}/epoch_{epoch}/{name}", greys


def write_zip(path: Path, members: Iterator[tuple[str, bytes]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members:
            archive.writestr(zipfile.ZipInfo(name), data)  # without a date, so that the file stays the same


def as_png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_COMPRESSION, 9])[1].tobytes()


if __name__ == "__main__":
    write_zip(SAMPLES / "training.zip", ((name, as_png(pixels)) for name, pixels in files()))
