"""Trees of masks, methods and decoys, whose right scores are known from the arrays that were written."""

import zlib

import cv2
import numpy as np

from tests.support import make_map, make_mask, make_photo, write

SHAPE = (48, 56)
SQUARE = np.ones((3, 3), np.uint8)


def _seed(*parts):
    return zlib.crc32(repr(parts).encode())


def _binary(values):
    return (cv2.GaussianBlur(values, (0, 0), 1) > 128) * np.uint8(255)


def _grey_photo(mask, seed):
    return np.uint8(70 + mask // 5 + np.random.default_rng(seed).integers(0, 80, SHAPE))


# How each kind of file follows from an image's mask.
KINDS = {
    "mask": lambda mask, seed: mask,
    "soft": lambda mask, seed: make_map(mask, seed, 0.1),
    "binary": lambda mask, seed: _binary(make_map(mask, seed, 0.5)),
    "observer": lambda mask, seed: np.roll(mask, 1, axis=1),
    "photo": make_photo,
    "grey": _grey_photo,
    "edge": lambda mask, seed: mask - cv2.erode(mask, SQUARE),
    "trimap": lambda mask, seed: np.maximum(cv2.erode(mask, SQUARE), cv2.dilate(mask, SQUARE) & 128),
    "disc": lambda mask, seed: cv2.circle(np.zeros(SHAPE, np.uint8), (28, 24), 22 + seed % 2, 255, -1),
}


class Tree:
    """`of` names the images that a folder shows; folders with the same `of` belong together."""

    def __init__(self, root, images=6):
        self.root = root
        self.images = images
        self._dice = {}

    def add(self, pattern, kind="mask", of="test"):
        scores = []
        for image in range(self.images):
            mask = make_mask(_seed(of, image), SHAPE)
            pixels = KINDS[kind](mask, _seed(pattern, image))
            write(self.root / pattern.format(n=image + 1, x=f"{image + 1:04}", w="abcdefghijklmnop"[image] * 3), pixels)
            if kind != "photo":
                x = pixels / 255
                stretched = (x - x.min()) / np.ptp(x) > 0.5
                scores.append(2 * np.sum(stretched & (mask > 0)) / (stretched.sum() + np.sum(mask > 0)))
        self._dice[pattern] = scores
        return self

    def dice(self, *patterns):
        """Of the maps in these folders against their true masks."""
        return float(np.mean([score for pattern in patterns for score in self._dice[pattern]]))


def build(root, description):
    """Each line is a pattern, a kind, optionally `of`, and for a method "-> dataset:method". Returns the right Dice."""
    tree = Tree(root)
    cells = {}
    for line in description.strip().splitlines():
        files, _, cell = line.partition("->")
        pattern, *rest = files.split()
        tree.add(pattern, *rest)
        if cell:
            cells.setdefault(cell.strip(), []).append(pattern)
    return {cell: tree.dice(*patterns) for cell, patterns in cells.items()}


def dice_of(run, **view):
    return {f"{row.dataset}:{row.method}": row.dice_bin for row in run.summary(**view).itertuples()}
