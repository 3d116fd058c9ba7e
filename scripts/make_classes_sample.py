"""Write docs/samples/classes.zip and classes.csv: four classes, two methods, and void along the masks' edges.

Usage: python -m scripts.make_classes_sample
"""

import io
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from scripts.make_sample_data import blob
from scripts.make_training_sample import SAMPLES, write_zip

CLASSES = {"ground": (0, 0, 0), "pond": (40, 110, 220), "tree": (40, 160, 60), "house": (220, 90, 50)}
POND, TREE, HOUSE, VOID = 1, 2, 3, 255
IMAGES = 16


def as_png(labels: np.ndarray) -> bytes:
    palette = np.zeros((256, 3), np.uint8)
    palette[: len(CLASSES)] = list(CLASSES.values())
    palette[VOID] = (224, 224, 192)
    image = Image.fromarray(labels)
    image.putpalette(palette.tobytes())
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return stream.getvalue()


def files() -> Iterator[tuple[str, bytes]]:
    random = np.random.default_rng(17)
    for index in range(IMAGES):
        labels = np.zeros(blob(random, 1, 0).shape, np.uint8)
        for label, radius in ((POND, 60), (TREE, 32), (HOUSE, 24)):
            labels[blob(random, radius * random.uniform(0.7, 1.3), 0.34) > 0] = label
        edges = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
        name = f"Village/village_{index + 1:02}.png"
        yield f"gt/{name}", as_png(np.where(edges, np.uint8(VOID), labels))
        for method, slip, patch in (("Careful", 3, 14), ("Hasty", 7, 60)):
            predicted = np.roll(labels, random.integers(-slip, slip + 1, 2), (0, 1))
            predicted[(blob(random, patch, 0.3) > 0) & (predicted == TREE)] = POND
            yield f"pred/{method}/{name}", as_png(predicted)


if __name__ == "__main__":
    write_zip(SAMPLES / "classes.zip", files())
    rows = [f"{name},{red},{green},{blue}\n" for name, (red, green, blue) in CLASSES.items()]
    (SAMPLES / "classes.csv").write_text("name,r,g,b\n" + "".join(rows), newline="\n")
