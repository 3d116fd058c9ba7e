"""Write docs/samples/anomaly.zip: two synthetic categories in MVTec AD's layout, and two methods' float maps."""

import io
from collections.abc import Iterator

import cv2
import numpy as np

from scripts.make_training_sample import SAMPLES, write_zip

SIDE, MAP_SIDE, IMAGES = 128, 32, 5
# Each method's noise and blur, and the offset and the factor that give its scores their unit.
METHODS = {"Careful": (0.25, 2, 0.0, 1.0), "Hasty": (0.5, 6, 40.0, 15.0)}


def defect(kind: str, random: np.random.Generator) -> np.ndarray:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    start, end = (random.integers(20, SIDE - 20, 2).tolist() for _ in range(2))
    if kind == "scratch":
        cv2.line(mask, start, end, 255, 5)
    if kind == "stain":
        cv2.circle(mask, start, int(random.integers(7, 16)), 255, -1)
    return mask


def anomaly_map(mask: np.ndarray, method: str, random: np.random.Generator) -> bytes:
    noise, blur, offset, factor = METHODS[method]
    response = cv2.GaussianBlur(mask / 255, (0, 0), blur) * random.uniform(0.4, 1.2)
    scores = cv2.resize(response, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA)
    scores += noise * cv2.GaussianBlur(random.normal(size=scores.shape), (0, 0), 1.2)
    stream = io.BytesIO()
    np.save(stream, (offset + factor * scores).astype(np.float32))
    return stream.getvalue()


def files() -> Iterator[tuple[str, bytes]]:
    random = np.random.default_rng(29)
    rows, columns = np.indices((SIDE, SIDE))
    for category, texture in (("fabric", np.sin(rows) * np.sin(columns)), ("wood", np.sin(columns / 3 + rows / 20))):
        for kind in ("good", "scratch", "stain"):
            for image in (f"{kind}/{number:03}" for number in range(IMAGES)):
                mask = defect(kind, random)
                photo = (160 + 25 * texture - 0.3 * mask).astype(np.uint8)
                yield f"{category}/test/{image}.png", cv2.imencode(".png", photo)[1].tobytes()
                if kind != "good":
                    yield f"{category}/ground_truth/{image}_mask.png", cv2.imencode(".png", mask)[1].tobytes()
                for method in METHODS:
                    yield f"results/{method}/{category}/test/{image}.npy", anomaly_map(mask, method, random)


if __name__ == "__main__":
    write_zip(SAMPLES / "anomaly.zip", files())
