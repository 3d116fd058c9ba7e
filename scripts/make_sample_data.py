"""Write sample_data/: synthetic photos with masks, and four simple saliency algorithms run on them.

Usage: python scripts/make_sample_data.py [FOLDER]
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

HEIGHT, WIDTH, IMAGES, SEED = 240, 320, 24, 7
# The backdrop's two colours (RGB), and how much of its own colour an object keeps.
DATASETS = {
    "Meadow": ((58, 104, 52), (168, 184, 104), (0.55, 1.0)),
    "Seabed": ((34, 82, 112), (176, 168, 132), (0.25, 0.65)),
}
OBJECT_COLOURS = (
    (214, 58, 48),
    (240, 170, 40),
    (142, 70, 176),
    (236, 232, 222),
    (228, 110, 160),
    (50, 42, 40),
)


def clouds(random: Generator, cells: int) -> np.ndarray:
    """Smooth noise in 0..1, with finer octaves on top."""
    octaves = [
        cv2.resize(random.random((cells * 2**n, cells * 2**n)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) / 1.7**n
        for n in range(5)
    ]
    return unit(np.sum(octaves, axis=0))


def unit(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / np.ptp(values)


def blob(random: Generator, radius: float, spread: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 180)
    wobble = sum(random.uniform(0, 0.42 / k) * np.cos(k * angles + random.uniform(0, 7)) for k in range(2, 7))
    centre = np.array([WIDTH, HEIGHT]) * (0.5 + random.uniform(-spread, spread, 2))
    outline = centre + radius * np.reshape(1 + wobble, (-1, 1)) * np.column_stack(
        [1.2 * np.cos(angles), np.sin(angles)]
    )
    return cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), [outline.astype(np.int32)], (1,))


def twig(random: Generator) -> np.ndarray:
    shape = np.zeros((HEIGHT, WIDTH), np.uint8)

    def grow(start: np.ndarray, angle: float, thickness: int) -> None:
        end = start + random.uniform(28, 48) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(shape, start.astype(int).tolist(), end.astype(int).tolist(), (1,), thickness)
        for turn in (-0.5, 0.5) if thickness > 2 else ():
            grow(end, angle + turn + random.normal(0, 0.2), thickness - 2)

    grow(np.array([WIDTH * random.uniform(0.35, 0.65), HEIGHT * 0.85]), -np.pi / 2, 8)
    return shape


def scene(random: Generator, dataset: str, index: int) -> tuple[np.ndarray, np.ndarray]:
    dark, light, contrast = DATASETS[dataset]
    mix = clouds(random, 3)[..., None]
    photo = mix * np.array(light) + (1 - mix) * np.array(dark)
    for _ in range(random.integers(1, 5)):  # stones, which are not the object
        stone = cv2.GaussianBlur(blob(random, random.uniform(5, 13), 0.48).astype(float), (0, 0), 1.6)[..., None]
        photo += 0.6 * stone * (random.uniform(70, 220) + random.normal(0, 14, 3) - photo)
    kinds = [
        lambda: [blob(random, random.uniform(72, 88), 0.1)],
        lambda: [blob(random, random.uniform(46, 62), 0.2)],
        lambda: [blob(random, random.uniform(10, 22), 0.3)],
        lambda: [twig(random)],
        lambda: [blob(random, random.uniform(16, 36), 0.36) for _ in range(random.integers(2, 5))],
        lambda: [blob(random, random.uniform(46, 66), 0.42)],
    ]
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    for shape in [] if (dataset, index) == ("Meadow", IMAGES - 1) else kinds[index % len(kinds)]():
        colour = np.array(OBJECT_COLOURS[random.integers(len(OBJECT_COLOURS))])
        skin = colour * (0.62 + 0.55 * clouds(random, 5)[..., None])
        cover = cv2.GaussianBlur(shape.astype(float), (0, 0), 0.8)[..., None] * random.uniform(*contrast)
        photo += cover * (skin - photo)
        mask |= shape
    return np.clip(photo + random.normal(0, 2.5, photo.shape), 0, 255).astype(np.uint8), mask * np.uint8(255)


def colour_contrast(lab: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the mean colour."""
    return np.linalg.norm(cv2.GaussianBlur(lab, (5, 5), 0) - lab.mean(axis=(0, 1)), axis=2)


def border_prior(lab: np.ndarray) -> np.ndarray:
    """The Mahalanobis distance from the colours of the frame."""
    smooth = cv2.GaussianBlur(lab, (0, 0), 1.5)
    frame = np.concatenate([smooth[[0, -1]].reshape(-1, 3), smooth[:, [0, -1]].reshape(-1, 3)])
    offsets = smooth - frame.mean(axis=0)
    return np.sqrt(((offsets @ np.linalg.inv(np.cov(frame.T) + 12 * np.eye(3))) * offsets).sum(axis=2))


def centre_rarity(lab: np.ndarray) -> np.ndarray:
    """Hues that are more common in the middle than elsewhere."""
    codes = (cv2.GaussianBlur(lab, (0, 0), 2)[..., 1:] // 7 + 20).astype(int) @ [1, 64]
    rows, columns = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    middle = np.exp(-(rows**2 + columns**2) / 0.5)
    share = np.bincount(codes.ravel(), middle.ravel()) / (np.bincount(codes.ravel()) + 20)
    return cv2.GaussianBlur(share[codes] ** 3, (0, 0), 1.5)


def spectral_residual(lab: np.ndarray) -> np.ndarray:
    """What stands out from the smooth part of each channel's log spectrum."""
    energy = np.zeros((48, 64))
    for channel in cv2.split(cv2.resize(lab, (64, 48), interpolation=cv2.INTER_AREA)):
        spectrum = np.fft.fft2(channel)
        amplitude = np.log1p(np.abs(spectrum))
        residual = amplitude - cv2.blur(amplitude, (3, 3))
        energy += channel.std() * np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)))) ** 2
    return cv2.resize(cv2.GaussianBlur(energy, (0, 0), 2.2), (WIDTH, HEIGHT))


METHODS = {
    "BorderPrior": border_prior,
    "CentreRarity": centre_rarity,
    "ColourContrast": colour_contrast,
    "SpectralResidual": spectral_residual,
}


def write(path: Path, pixels: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    options = [cv2.IMWRITE_JPEG_QUALITY, 85] if path.suffix == ".jpg" else [cv2.IMWRITE_PNG_COMPRESSION, 9]
    path.write_bytes(cv2.imencode(path.suffix, pixels, options)[1].tobytes())


def write_scenes(root: Path) -> None:
    random = np.random.default_rng(SEED)
    for dataset in DATASETS:
        for index in range(IMAGES):
            photo, mask = scene(random, dataset, index)
            name = f"{dataset.lower()}_{index + 1:02}"
            write(root / "images" / dataset / f"{name}.jpg", photo[..., ::-1])
            write(root / "gt" / dataset / f"{name}.png", mask)


def write_maps(photos: Path, root: Path) -> None:
    for path in photos.glob("*/*.jpg"):
        photo = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
        lab = cv2.cvtColor(np.asarray(photo, np.float32) / 255, cv2.COLOR_BGR2LAB)
        for method, saliency in METHODS.items():
            values = np.round(255 * unit(saliency(lab))).astype(np.uint8)
            write(root / "pred" / method / path.parent.name / f"{path.stem}.png", values)


def main(root: Path) -> None:
    write_scenes(root)
    write_maps(root / "images", root)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "sample_data")
