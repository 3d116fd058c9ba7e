"""Write docs/samples/volumes.zip: made-up abdomens in nnU-Net's layout, with scans and two methods.

Usage: python -m scripts.make_volumes_sample
"""

import gzip
import json
from collections.abc import Iterator

import nibabel
import numpy as np

from scripts.make_training_sample import SAMPLES, write_zip

CASES = 12
SHAPE, SPACING = (64, 52, 24), (5.0, 5.0, 8.0)  # right, anterior, superior
LIVER, KIDNEY, TUMOUR = 1, 2, 3
AIR, FAT, TISSUES = -1000, -80, (0, 70, 160, 10)  # Hounsfield units


def ellipsoid(centre: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Both are shares of the volume's sides."""
    places = np.moveaxis(np.indices(SHAPE), 0, -1) / SHAPE
    return np.square((places - centre) / radii).sum(axis=-1) < 1


def as_nifti(voxels: np.ndarray) -> bytes:
    return gzip.compress(nibabel.Nifti1Image(voxels, np.diag([*SPACING, 1])).to_bytes(), mtime=0)


def drawn(organs: dict[int, tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    labels = np.zeros(SHAPE, np.uint8)
    for label, shape in organs.items():
        labels[ellipsoid(*shape)] = label
    return labels


def files() -> Iterator[tuple[str, bytes]]:
    random = np.random.default_rng(27)
    names = {"background": 0, "liver": LIVER, "kidney": KIDNEY, "tumour": TUMOUR}
    yield "Abdomen/dataset.json", json.dumps({"labels": names, "file_ending": ".nii.gz"}).encode()
    usual = {
        LIVER: ([0.66, 0.55, 0.6], [0.2, 0.24, 0.3]),
        KIDNEY: ([0.3, 0.36, 0.4], [0.09, 0.1, 0.22]),
        TUMOUR: ([0.68, 0.58, 0.6], [0.06, 0.07, 0.1]),
    }
    body = ellipsoid(np.full(3, 0.5), np.array([0.46, 0.42, 9]))
    for number in range(1, CASES + 1):
        case = f"case_{number:02}"
        organs = {
            label: (centre + random.normal(0, 0.02, 3), radii * random.uniform(0.75, 1.2, 3))
            for label, (centre, radii) in usual.items()
        }
        mask = drawn(organs)
        scan = np.where(mask > 0, np.take(TISSUES, mask), np.where(body, FAT, AIR))
        yield f"Abdomen/imagesTs/{case}_0000.nii.gz", as_nifti(scan.astype(np.int16))
        yield f"Abdomen/labelsTs/{case}.nii.gz", as_nifti(mask)
        for method, slip in (("Careful", 0.008), ("Hasty", 0.02)):
            seen = {
                label: (centre + random.normal(0, slip, 3), radii + random.normal(0, slip / 2, 3))
                for label, (centre, radii) in organs.items()
            }
            if method == "Hasty" and number == 7:
                del seen[TUMOUR]
            yield f"predictions/{method}/{case}.nii.gz", as_nifti(drawn(seen))


if __name__ == "__main__":
    write_zip(SAMPLES / "volumes.zip", files())
