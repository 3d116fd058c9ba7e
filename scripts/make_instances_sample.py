"""Write docs/samples/instances.zip: made-up photos of fruit, their COCO file, and two methods' results.

Usage: python -m scripts.make_instances_sample
"""

import json
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from scripts.make_training_sample import SAMPLES, write_zip

IMAGES, HEIGHT, WIDTH = 16, 180, 240
CLASSES = {1: ("apple", (60, 60, 200)), 2: ("lime", (70, 190, 110))}  # with their colours, as BGR


def outline(x: float, y: float, radius: float, angle: float) -> np.ndarray:
    axes = round(radius), round(0.8 * radius)
    return np.asarray(cv2.ellipse2Poly((round(x), round(y)), axes, round(angle), 0, 359, 24))


def entry(image: int, label: int, place: np.ndarray, **rest: Any) -> dict[str, Any]:
    return {"image_id": image, "category_id": label, "segmentation": [outline(*place).ravel().tolist()], **rest}


def files() -> Iterator[tuple[str, bytes]]:
    random = np.random.default_rng(28)
    images = []
    annotations: list[dict[str, Any]] = []
    results: dict[str, list[dict[str, Any]]] = {"Careful": [], "Hasty": []}
    for image in range(1, IMAGES + 1):
        photo = np.full((HEIGHT, WIDTH, 3), (170, 200, 215), np.uint8)
        for cell in random.permutation(12)[: random.integers(3, 8)]:
            label = int(random.integers(1, 3))
            place = np.array([30 + 60 * (cell % 4), 30 + 60 * (cell // 4), 19, 90]) + random.uniform(-1, 1, 4) * [
                7,
                7,
                8,
                90,
            ]
            cv2.fillPoly(photo, [outline(*place)], CLASSES[label][1], cv2.LINE_AA)
            annotations.append(entry(image, label, place, id=len(annotations) + 1, iscrowd=0))
            for method, slip, blunders in (("Careful", 1.0, 0.05), ("Hasty", 2.6, 0.17)):
                for _ in range(random.choice(3, p=[blunders, 1 - 2 * blunders, blunders])):
                    error = random.normal(0, slip, 4) * [1, 1, 0.5, 3]
                    seen = 3 - label if random.random() < blunders / 2 else label
                    score = round(float(np.clip(1 - np.hypot(*error[:2]) / 9, 0.1, 0.99)), 3)
                    results[method].append(entry(image, seen, place + error, score=score))
        name = f"fruit_{image:02}.jpg"
        images.append({"id": image, "file_name": name, "height": HEIGHT, "width": WIDTH})
        yield f"Fruit/images/{name}", cv2.imencode(".jpg", photo)[1].tobytes()
    categories = [{"id": label, "name": name} for label, (name, _) in CLASSES.items()]
    yield (
        "Fruit/annotations.json",
        json.dumps({"images": images, "annotations": annotations, "categories": categories}).encode(),
    )
    for method, entries in results.items():
        yield f"results/{method}.json", json.dumps(entries).encode()


if __name__ == "__main__":
    write_zip(SAMPLES / "instances.zip", files())
